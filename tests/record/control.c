/* Limits, signals, control from another console, and what every run records. */
#include <stdlib.h>

#include "record/results.h"

TestSuite(record_control, .init = scratch_enter, .fini = scratch_leave, .timeout = 120);

Test(record_control, the_status_and_the_command_are_recorded) {
    outcome ended = run("SECRET=hunter2 tbrecord --calls sh -c 'echo out; exit 7' --x='a b' ''");
    cr_assert_eq(ended.status, 7);
    cr_assert_str_eq(ended.out, "out\n");
    assert_contains(assert_finalized(), "exit status 7");
    cr_assert_str_eq(properties("command"), "file: sh -c 'echo out; exit 7' --x='a b' ''\n");
    assert_contains(properties("os"), "Linux");
    cr_assert(!strstr(expect(0, "tbdump --section properties result"), "hunter2"));
}

Test(record_control, only_the_owner_can_read_or_control_a_run) {
    use_traced_subject();
    const char *modes =
        expect(0, "umask 0; tbrecord --calls sh -c "
                  "'./subject branch; find result -printf \"%%y%%m\\n\"' | sort -u");
    cr_assert_str_eq(modes, "d700\nf600\n");
    need("setpriv --reuid 65534 true", "root");
    outcome denied = run("cp \"$BUILT\"/bin/tbrecord . && mkdir -m 777 open && chmod 755 .. && "
                         "tbrecord --calls -o open setpriv --reuid 65534 ./tbrecord stop open");
    cr_assert_eq(denied.status, 125);
    assert_contains(denied.err, "only the user who owns a run");
}

Test(record_control, a_command_that_cannot_start_leaves_nothing) {
    expect(127, "tbrecord --calls ./absent");
    expect(126, "tbrecord --calls /");
    expect(125, "tbrecord --calls -o no/such/place true");
    cr_assert_str_eq(expect(0, "ls -A"), "");
}

Test(record_control, wrong_usage_is_refused) {
    const char *wrong[] = {"",          "-F 0 true",       "-e nothing true", "--include x true",
                           "-d 5 true", "--calls --pid 1", "-a -p 1",         "pause",
                           "stop a b"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) expect(16, "tbrecord %s", wrong[i]);
    expect(125, "tbrecord pause .");
}

Test(record_control, runs_are_mixed_only_on_request) {
    expect(0, "tbrecord --calls true");
    assert_contains(run("tbrecord --calls touch ran").err, "already holds a run");
    expect(0, "[ ! -e ran ] && tbrecord --calls --append true");
    cr_assert_str_eq(properties("end"), "file: exit status 0\nfile: exit status 0\n");
}

Test(record_control, no_finalize_leaves_addresses) {
    use_traced_subject();
    expect(0, "tbrecord --calls --no-finalize ./subject branch");
    cr_assert_eq(count_events(TB_ENTER, "leaf"), 0);
    expect(0, "tbfinalize result");
    cr_assert_eq(count_events(TB_ENTER, "leaf"), 2);
}

Test(record_control, the_duration_ends_the_recording_and_not_the_command) {
    need_sampling();
    expect(3, "tbrecord --duration 100ms sh -c '" UNTIL(
                  "tbcheck result | grep -q duration") "exit 3'");
    assert_finalized();
    cr_assert_str_eq(properties("end"), "file: duration\n");
}

Test(record_control, the_data_limit_ends_the_recording) {
    use_traced_subject();
    expect(143, "tbrecord --calls --data-limit 100K --kill ./subject endless");
    assert_finalized();
    cr_assert_str_eq(properties("end"), "file: data limit\n");
    cr_assert_lt(strtol(expect(0, "cat result/* | wc -c"), NULL, 10), 400 << 10);
}

static void pause_and_resume(const char *options, tb_kind kind) {
    const char *states = expect(
        0,
        "tbrecord %s --start-paused ./subject phases & " UNTIL(
            "[ -e first ]") "tbrecord status result && tbrecord resume result && tbrecord status "
                            "result; touch second; " UNTIL("[ -e third ]") "tbrecord pause result; "
                                                                           "touch fourth; wait $!",
        options);
    cr_assert_eq(strncmp(states, "paused", 6), 0, "%s", states);
    assert_contains(states, "\nrecording");
    assert_finalized();
    cr_assert_eq(count_events(kind, "heavy") + count_events(kind, "light"), 0);
    cr_assert_gt(count_events(kind, "medium"), 0);
    cr_assert_geq(count_events(TB_PAUSE, NULL), 2);
    cr_assert_eq(count_events(TB_RESUME, NULL), 1);
}

Test(record_control, sampling_pauses_and_resumes) {
    use_sampled_subject();
    pause_and_resume("", TB_SAMPLE);
}

Test(record_control, tracing_pauses_and_resumes) {
    use_traced_subject();
    pause_and_resume("--calls", TB_ENTER);
    cr_assert_str_eq(call_trees(), "main(phases(medium()))\n");
}

Test(record_control, stop_returns_with_the_result_finalized) {
    use_traced_subject();
    expect(0, "tbrecord --calls ./subject until_told & " UNTIL(
                  "[ -e ready ]") "tbrecord stop result && tbcheck result && kill -0 $! && touch "
                                  "done && wait $!");
    cr_assert_str_eq(properties("end"), "file: stop\n");
    cr_assert_gt(count_events(TB_ENTER, "heavy"), 0);
}

/* A shell starts background commands with SIGINT ignored, which env undoes. */
static void assert_survives(const char *kills, int status, const char *end) {
    expect(
        status,
        "rm -rf result ready; env --default-signal setsid tbrecord ./subject until_told & " UNTIL(
            "[ -e ready ]") "%s; wait $!",
        kills);
    assert_contains(assert_finalized(), end);
    cr_assert_gt(count_events(TB_SAMPLE, "heavy"), 100);
}

Test(record_control, interrupts_leave_a_good_result) {
    use_sampled_subject();
    assert_survives("kill -INT -$!", 130, "signal SIGINT");
    assert_survives("kill -INT -$!; sleep 0.01; kill -INT -$!", 130, "signal SIGINT");
    assert_survives("kill -TERM $!", 143, "signal SIGTERM");
}
