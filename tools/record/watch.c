/* The recorder's loop while the run lasts. */
#include <sys/epoll.h>

#include "record/faults.h"
#include "record/recording.h"
#include "record/shared/facts.h"

/* The longest that samples wait in the kernel, and requests on the board. */
enum { TICK_MILLISECONDS = 100 };

static bool is_recording(const recording *run) {
    return run->channel.board->state == RUN_RECORDING;
}

static uint64_t time_recorded(const recording *run) {
    return run->recorded + (is_recording(run) ? tb_now() - run->resumed_at : 0);
}

static void mark(recording *run, tb_kind kind) {
    tb_stream_options options = {
        .size = sizeof options, .name = "tbrecord", .flags = TB_NOT_A_THREAD};
    if (!run->timeline) run->timeline = tb_stream_open_with(run->out.writer, &options, NULL);
    tb_write(run->timeline, tb_now(), kind, 0, NULL, 0);
}

static void change_state(recording *run, run_state state) {
    if (run->channel.board->state == state) return;
    run->recorded = time_recorded(run);
    run->resumed_at = tb_now();
    if (state == RUN_RECORDING) mark(run, TB_RESUME);
    run->channel.board->state = state;
    if (run->sampler) sampler_enable(run->sampler, state == RUN_RECORDING);
    if (state == RUN_PAUSED) mark(run, TB_PAUSE);
}

/* A scan of the directory takes longer the more ranks share it, so then it is done less often. */
static bool is_over_data_limit(recording *run, bool last_look) {
    uint64_t began = tb_now();
    if (!run->options->data_limit || (began < run->next_size_check && !last_look)) return false;
    uint64_t size = result_size(run->out.directory, run->out.identity.run);
    run->next_size_check = began + 50 * (tb_now() - began);
    return size >= run->options->data_limit;
}

/* "stop", "duration" or "data limit"; NULL if none applies. */
static const char *limit_reached(recording *run, bool last_look) {
    control_request request;
    if (is_over_data_limit(run, last_look)) return "data limit";
    if (last_look) return NULL;
    if (control_next(&run->channel, &request)) {
        if (request.state == RUN_STOPPED) return "stop";
        change_state(run, (run_state)request.state);
        control_answer(&run->channel, &request);
    }
    uint64_t duration = run->options->duration;
    return duration && time_recorded(run) >= duration ? "duration" : NULL;
}

static void take_signal(recording *run) {
    int number = command_relay_signal(&run->child);
    if (!number) return;
    run->progress.interruptions = 1;
    if (!run->options->command) {
        run->end = text_of("signal %s", signal_name(number));
        return;
    }
    /* Launchers and batch systems follow SIGTERM with SIGKILL, often at once. */
    char *so_far = text_of("unknown, after %s", signal_name(number));
    tb_set_property(run->out.writer, "end", so_far);
    free(so_far);
}

static void wait_for_work(const recording *run) {
    struct epoll_event ready[64];
    uint64_t limit = run->options->duration, spent = time_recorded(run), wait = TICK_MILLISECONDS;
    if (limit && is_recording(run) && spent + wait * MILLISECOND > limit)
        wait = spent < limit ? (limit - spent) / MILLISECOND + 1 : 0;
    if (run->options->data_limit && run->options->calls && wait > 10) wait = 10;
    epoll_wait(run->wakeups, ready, sizeof ready / sizeof *ready, (int)wait);
}

void recording_collect(recording *run) {
    run_board *board = run->channel.board;
    if (run->sampler) sampler_drain(run->sampler);
    write_alignments(run->out.writer, board, &run->alignments_written);
    uint32_t faults = board->faults;
    if (faults == run->faults_taken) return;
    run->faults_taken = faults;
    run->faulted = true;
    run->overflowed |= faults_collect(&run->out);
}

void recording_watch(recording *run) {
    epoll_ctl(run->wakeups, EPOLL_CTL_ADD, run->child.signals,
              &(struct epoll_event){.events = EPOLLIN});
    run->resumed_at = tb_now();
    if (run->options->start_paused) mark(run, TB_PAUSE);
    for (bool ended = false; !ended && !run->end;) {
        wait_for_work(run);
        take_signal(run);
        ended = run->child.pid && command_has_ended(&run->child);
        recording_collect(run);
        if (run->end) break;
        const char *limit = limit_reached(run, ended);
        run->cut_short = limit;
        if (limit)
            run->end = text_of("%s", limit);
        else if (run->options->sampling.pid && sampler_target_has_ended(run->sampler))
            run->end = text_of("process exit");
    }
    change_state(run, RUN_STOPPED);
}
