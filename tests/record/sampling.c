#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/results.h"
#include "record/sample/rings.h"
#include "record/sample/tasks.h"

static void enter_with_subject(void) {
    scratch_enter();
    use_sampled_subject();
}

TestSuite(record_sampling, .init = enter_with_subject, .fini = scratch_leave, .timeout = 120);

Test(record_sampling, top_functions_agree_with_perf_report) {
    need("perf record -q -N -e cpu-clock -o ../trial.data true", "perf");
    expect(0, "tbrecord ./subject profile");
    assert_finalized();
    const char *line =
        expect(0, "perf record -q -N -g -F 999 -e cpu-clock ./subject profile && "
                  "perf report -i perf.data -q --stdio --no-children -g none --sort symbol | "
                  "awk 'NF { print $1 + 0, $3 }' | head -3");
    const char *expected[] = {"heavy", "medium", "light"};
    double all = (double)count_events(TB_SAMPLE, NULL);
    for (int i = 0; i < 3; i++) {
        char *rest;
        double theirs = strtod(line, &rest);
        cr_assert_eq(strncmp(rest + 1, expected[i], strlen(expected[i])), 0, "%s", line);
        cr_assert_float_eq(100 * (double)count_events(TB_SAMPLE, expected[i]) / all, theirs, 8);
        line = strchr(rest, '\n') + 1;
    }
}

static void print_sample(FILE *out, const tb_event *event) {
    const tb_stream_info *stream = event->stream;
    if (event->site.kind != TB_SAMPLE) return;
    fprintf(out, "%s %s", stream->name, stream->pid == stream->thread ? "first" : "other");
    for (uint32_t i = 0; i < event->values[0].stack.count; i++) {
        uint64_t frame = tb_stack_frame(&event->values[0].stack, i);
        fprintf(out, " %s", tb_resolve(stream->file, stream->process, event->time, frame)->name);
    }
    fprintf(out, "\nweight %" PRIu64 "\n", event->values[1].u);
}

Test(record_sampling, threads_and_children_are_followed) {
    expect(0, "tbrecord -F 500 sh -c './subject family; true'");
    const char *samples = print_events(print_sample);
    assert_contains(samples, "burner other medium burn_in_thread ");
    assert_contains(samples, "subject first light family main ");
    assert_contains(samples, "subject first heavy family main ");
    assert_contains(samples, "weight 2000000\n");
    cr_assert_eq(number_property("burner", "stack.size"), 1 << 20);
}

Test(record_sampling, a_binary_that_is_replaced_gives_no_names) {
    expect(0, "tbrecord sh -c './subject family; cat \"$BUILT\"/tests/record/traced >subject'");
    cr_assert_gt(count_events(TB_SAMPLE, NULL), 50);
    cr_assert(!strstr(print_events(print_sample), "heavy"));
}

Test(record_sampling, other_events_can_be_sampled) {
    expect(139, "tbrecord -e page-faults ./subject wild");
    cr_assert_str_eq(properties("sampling.event"), "file: page-faults\n");
    cr_assert_gt(count_events(TB_SAMPLE, NULL), 0);
}

static void attach_to(const char *mode) {
    const char *await_subject = UNTIL("[ -e ready ]");
    const char *await_samples = UNTIL("tbdump result | grep -q sample");
    expect(0,
           "./subject %s & subject=$!; %s tbrecord --pid $subject & recorder=$!; %s touch done; "
           "wait $recorder",
           mode, await_subject, await_samples);
}

Test(record_sampling, attaches_until_the_process_ends) {
    attach_to("until_told");
    assert_finalized();
    cr_assert_gt(count_events(TB_SAMPLE, "heavy"), 0);
    cr_assert_str_eq(properties("end"), "file: process exit\n");
    assert_contains(run("tbrecord -o other --pid 2147483647").err, "no process 2147483647");
}

Test(record_sampling, threads_born_during_an_attach_are_sampled_once) {
    attach_to("breeds");
    cr_assert_str_eq(
        expect(0, "tbdump result | awk '/stack=.light/ { print $2 }' | sort -u | wc -l"), "100\n");
    cr_assert_lt(count_events(TB_SAMPLE, "light"), 100 * 8 * 5 / 4);
}

/* A writer that has finished refuses every definition. */
Test(record_sampling, a_refused_process_lends_nothing_to_the_recorder_and_is_tried_again) {
    tb_writer *full = tb_writer_open("full", NULL, NULL),
              *writer = tb_writer_open("result", NULL, NULL);
    tb_writer_finish(full, NULL);
    task_table table;
    pid_t other = getppid();
    tasks_open(&table, full);
    task *refused = tasks_find(&table, other, other, SECOND);
    table.writer = writer;
    tasks_map(&table, refused->process, SECOND,
              &(mapping){4096, 8192, .protection = PROT_EXEC, .path = "/stray"});
    cr_assert_null(task_stream(&table, refused));
    tb_stream *stream = task_stream(&table, tasks_find(&table, other, other, 3 * SECOND));
    cr_assert_eq(tb_instant(stream, 1, tb_intern(writer, "tick")), TB_OK);
    tasks_close(&table);
    tb_writer_close(full, NULL);
    tb_writer_close(writer, NULL);
    expect(0, "tbdump result | grep ' %d/%d '", other, other);
    const char *modules = expect(0, "tbdump --section modules result");
    cr_assert(strstr(modules, "libc.so") && !strstr(modules, "stray"), "%s", modules);
}

static void print_time(FILE *out, const tb_event *event) {
    if (event->site.kind == TB_SAMPLE) fprintf(out, "%" PRIu64 "\n", event->time);
}

Test(record_sampling, times_are_those_of_the_monotonic_clock) {
    uint64_t before = tb_now();
    expect(0, "tbrecord ./subject family");
    uint64_t first = strtoull(print_events(print_time), NULL, 10);
    cr_assert(first > before && first < tb_now());
}

Test(record_sampling, samples_all_cpus) {
    outcome whole = run("tbrecord --all-cpus --no-finalize ./subject family");
    if (whole.status == 125 && strstr(whole.err, "paranoid=0")) cr_skip_test("%s", whole.err);
    cr_assert_eq(whole.status, 0, "%s", whole.err);
    assert_contains(print_events(print_sample), "burner other subject+0x");
}

Test(record_sampling, killing_the_whole_group_leaves_a_profile) {
    run("setsid tbrecord ./subject until_told & recorder=$!; " UNTIL("[ -e ready ]")
            UNTIL("[ $(tbdump result | grep -c sample) -gt 150 ]") "kill -KILL -$recorder; wait");
    expect(4, "tbcheck result");
    expect(1, "tbfinalize result");
    assert_contains(expect(0, "tbcheck result"), "unknown");
    cr_assert_gt(count_events(TB_SAMPLE, "heavy"), 100);
    outcome status = run("tbrecord status result");
    cr_assert_eq(status.status, 125);
    assert_contains(status.out, "died");
}

static void print_drop(FILE *out, const tb_event *event) {
    if (event->site.kind == TB_DROP && event->values[2].u == TB_DROP_UPSTREAM)
        fprintf(out, "%" PRIu64 "\n", event->values[1].u);
}

/* The command suspends the recorder, so the buffers fill. */
Test(record_sampling, what_the_kernel_loses_is_counted) {
    outcome lossy = run("tbrecord --memory %ld sh -c 'kill -STOP $PPID; ./subject profile; "
                        "kill -CONT $PPID'",
                        4 * sysconf(_SC_NPROCESSORS_CONF) * sysconf(_SC_PAGESIZE));
    assert_contains(lossy.err, "the kernel lost");
    uint64_t seen = count_events(TB_SAMPLE, NULL);
    for (const char *line = print_events(print_drop); *line; line = strchr(line, '\n') + 1)
        seen += strtoull(line, NULL, 10);
    cr_assert(seen > 400 && seen < 900, "%" PRIu64 " samples in 600 ms", seen);
}

Test(record_sampling, buffers_fit_the_memory_on_any_number_of_cpus) {
    for (size_t rings = 1; rings <= 4096; rings++) {
        size_t size = ring_data_size(32 << 20, rings, 4096);
        cr_assert(size && !(size & (size - 1)) && (size + 4096) * rings <= 32 << 20);
    }
    const char *mapped = expect(0, "tbrecord --memory 8M sh -c 'grep perf_event /proc/$PPID/maps' "
                                   "| while IFS='- ' read -r start end rest; do "
                                   "echo $((sum += 0x$end - 0x$start)); done | tail -1");
    cr_assert(strtol(mapped, NULL, 10) > 0 && strtol(mapped, NULL, 10) <= 8 << 20, "%s", mapped);
    assert_contains(run("tbrecord -o other --memory 1K true").err, "give at least");
}

Test(record_sampling, a_refusal_names_the_setting_and_runs_nothing) {
    outcome refused = run("tbrecord -F 100000000 touch ran");
    cr_assert_eq(refused.status, 125);
    assert_contains(refused.err, "kernel.perf_event_max_sample_rate");
    cr_assert_str_eq(expect(0, "ls"), "subject\n");
}

Test(record_sampling, an_ordinary_user_samples_only_what_is_theirs) {
    need("setpriv --reuid 65534 true && [ $(cat /proc/sys/kernel/perf_event_paranoid) = 2 ]",
         "root, and kernel.perf_event_paranoid at 2");
    expect(0, "cp \"$BUILT\"/bin/tbrecord \"$BUILT\"/bin/tbfinalize . && chmod 777 . ..");
    outcome refused = run("setpriv --reuid 65534 ./tbrecord --all-cpus true");
    cr_assert_eq(refused.status, 125);
    assert_contains(refused.err, "kernel.perf_event_paranoid=0");
    expect(0, "setpriv --reuid 65534 ./tbrecord ./subject family");
    cr_assert_gt(count_events(TB_SAMPLE, "heavy"), 20);
}
