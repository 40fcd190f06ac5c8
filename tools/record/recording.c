#include "record/recording.h"

#include <inttypes.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "cli/output.h"
#include "record/faults.h"

/* Gives 0, or the exit status after saying why the run cannot start. */
static int start(recording *run) {
    const record_options *options = run->options;
    if (!result_open(&run->out, options) || !control_open(&run->channel, &run->out, options))
        return RECORDER_FAILED;
    if (options->command && !command_prepare(&run->child, options, run->channel.path))
        return RECORDER_FAILED;
    if (options->sample) {
        run->sampler = sampler_open(run->out.writer, &options->sampling, run->child.pid,
                                    options->start_paused, run->wakeups);
        if (!run->sampler) return RECORDER_FAILED;
    }
    return options->command ? command_release(&run->child, options->command[0]) : 0;
}

/* The signal, if the command died as a stack overflow makes it die; else 0. A shell in between
 * turns it into an exit status, and some runtimes turn it into an abort. */
static int fatal_signal(const command *child) {
    int number = command_exit_status(child) - 128;
    return number == SIGSEGV || number == SIGBUS || number == SIGABRT ? number : 0;
}

static void explain_command_end(recording *run) {
    command_collect(&run->child);
    int number = fatal_signal(&run->child);
    if (number && run->sampler && !run->faulted && sampler_write_overflow(run->sampler, number))
        run->faulted = run->overflowed = true;
    char *ending = command_ending(&run->child);
    run->end = text_of("%s%s", ending, number && run->overflowed ? " (stack overflow)" : "");
    free(ending);
}

static void end_collection(recording *run, sample_totals *totals) {
    run->progress.failed = run->channel.board->failures;
    recording_collect(run);
    if (!run->end) explain_command_end(run);
    tb_set_property(run->out.writer, "end", run->end);
    tb_set_property(run->out.writer, "end.seen_by", "tbrecord");
    if (run->sampler) *totals = sampler_close(run->sampler);
    run->progress.failed |= !result_close(&run->out);
}

/* One rank speaks for all, since the lines of thousands would help nobody. */
static bool is_speaker(const recording *run) {
    return !run->options->quiet && run->out.identity.rank <= 0;
}

static void say_what_is_missing(const recording *run, const sample_totals *totals) {
    const record_options *options = run->options;
    if (totals->lost)
        tool_say("the kernel lost %" PRIu64 " samples; raise --memory or lower --frequency",
                 totals->lost);
    if (totals->throttled)
        tool_say("the kernel throttled sampling %" PRIu64 " times; lower --frequency",
                 totals->throttled);
    path_list files = result_files(&run->out);
    if ((options->calls || options->mpi) && files.count <= 1 && !run->cut_short)
        tool_say("no calls were traced: the program must be linked dynamically, and %s",
                 options->calls ? "compiled with -finstrument-functions"
                                : "call MPI from C or C++");
    path_list_free(&files);
    if (run->progress.still_written)
        tool_say("%zu traced processes still run; when they have ended, run: tbfinalize %s",
                 run->progress.still_written, options->result);
}

static void say_summary(const recording *run, const sample_totals *totals) {
    static output out;
    const record_options *options = run->options;
    out.file = stderr;
    put_format(&out, "tbrecord: the run ended: %s; ", run->end);
    if (run->out.identity.rank < 0) {
        if (options->sample) put_count(&out, totals->samples);
        if (options->sample) put(&out, totals->samples == 1 ? " sample, " : " samples, ");
        put_size(&out, result_size(run->out.directory, run->out.identity.prefix));
        put(&out, "; ");
    }
    put(&out, options->no_finalize ? "next: tbfinalize " : "next: tbreport ");
    put_shell_word(&out, options->result);
    put_char(&out, '\n');
    output_flush(&out);
}

static void finalize(recording *run) {
    if (!run->options->no_finalize) finish_files(&run->out, &run->child, &run->progress);
}

/* The result is finalized as soon as recording ends, even if the command runs for days more. */
static void wind_up(recording *run) {
    sample_totals totals = {0};
    end_collection(run, &totals);
    if (run->child.pid && run->options->kill) {
        kill(run->child.pid, SIGTERM);
    } else if (run->child.pid && !command_has_ended(&run->child) && is_speaker(run)) {
        tool_say("recording ended (%s); the command runs on", run->end);
    }
    finalize(run);
    if (run->faulted && !run->options->no_finalize) faults_describe(&run->out);
    control_close(&run->channel);
    if (run->child.pid) {
        command_collect(&run->child);
        if (run->progress.still_written) finalize(run);
    }
    say_what_is_missing(run, &totals);
    if (is_speaker(run)) say_summary(run, &totals);
}

int record(const record_options *options) {
    recording run = {.options = options};
    command_take_signals(&run.child);
    run.wakeups = epoll_create1(EPOLL_CLOEXEC);
    int status = start(&run);
    if (status) {
        command_cancel(&run.child);
        if (run.sampler) sampler_close(run.sampler);
        control_close(&run.channel);
        result_discard(&run.out);
    } else {
        recording_watch(&run);
        wind_up(&run);
        status = command_exit_status(&run.child);
        if (!status && run.progress.failed) status = RECORDER_FAILED;
    }
    free(run.end);
    free(run.out.directory);
    return status;
}
