#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report/traces.h"

TestSuite(report_spans, .init = scratch_enter, .fini = scratch_leave);

static const char recursive[] = "main@0 f@10 f@20 g@30 @40 @50 @60 g@70 @90 @100";

Test(report_spans, recursion_counts_once_in_the_total) {
    trace_make("result", recursive);
    expect_profile("result", "f 2 40 50 0, g 2 30 30 0, main 1 30 100 0");
    cr_assert_str_eq(expect(0, "tbreport --functions result"),
                     "Spans\n"
                     "       SELF    SELF%      TOTAL   TOTAL%  CALLS  FUNCTION\n"
                     "      40 ns   40.00%      50 ns   50.00%      2  f\n"
                     "      30 ns   30.00%     100 ns  100.00%      1  main\n"
                     "      30 ns   30.00%      30 ns   30.00%      2  g\n");
    cr_assert_str_eq(expect(0, "tbreport --folded result"),
                     "main 30\nmain;f 20\nmain;f;f 20\nmain;f;f;g 10\nmain;g 20\n");
}

Test(report_spans, callers_and_callees) {
    trace_make("result", recursive);
    const char *rows = "[(.callers // .callees)[] | [.caller, .function, .calls, .total_ns]]";
    expect_json("--callers g result", rows, "[[\"main\",\"g\",1,\"20\"],[\"f\",\"g\",1,\"10\"]]");
    expect_json("--callees f result", rows, "[[\"f\",\"f\",1,\"30\"],[\"f\",\"g\",1,\"10\"]]");
    expect_json("--callers 'm*' result", rows, "[[\"<root>\",\"main\",1,\"100\"]]");
    assert_contains(expect(0, "tbreport --callers g result"), "  main -> g\n");
    assert_contains(run("tbreport --callers h result").err, "no callers of 'h'");
    trace_make("operators", "main@0 operator[]@1 @2 @3");
    expect_json("--callers 'operator[]' operators", ".callers[].caller", "main");
}

Test(report_spans, a_window_cuts_spans) {
    trace_make("result", recursive);
    expect_profile("--from 25ns --to 55ns result", "f 2 20 30 2, g 1 10 10 0, main 1 0 30 1");
    expect_profile("--from 62ns --to 68ns result", "main 1 6 6 1");
    expect_profile("--from 1s result", "");
    assert_contains(expect(0, "tbreport --to 55ns result"), "Cut       2 spans");
}

Test(report_spans, a_crash_cuts_spans_at_the_last_event) {
    pid_t child = fork();
    if (!child) {
        trace_play(trace_open("result", -1), "main@0 f@10 @30 g@40 h@45 @50");
        raise(SIGKILL);
    }
    cr_assert_eq(waitpid(child, NULL, 0), child);
    expect_profile("result", "f 1 20 20 0, g 1 5 10 1, h 1 5 5 0, main 1 20 50 1");
    assert_contains(expect(0, "tbreport result"), "1 file interrupted\nLost      nothing\n");
}

Test(report_spans, drops_and_pauses_count_for_nobody) {
    trace t = trace_open("result", -1);
    trace_play(t, "main@0 f@10");
    trace_event(t, 20, TB_DROP, NULL,
                (tb_value[]){{.u = 1000}, {.u = 7}, {.u = TB_DROP_NO_ROOM}, {.u = 1}, {.u = 1}});
    trace_play(t, "@1025");
    trace_event(t, 1030, TB_PAUSE, NULL, NULL);
    trace_event(t, 5000, TB_RESUME, NULL, NULL);
    trace_play(t, "@5001");
    trace_close(t);
    expect_profile("result", "<unknown> 1 5 5 1, f 1 10 10 1, main 1 16 31 1");
    expect_profile("--min-duration 2us result", "main 1 31 31 1");
    expect_json("result", ".summary | [.dropped_events, .events]", "[7,6]");
    assert_contains(run("tbreport --folded result").err, "7 events were dropped");
}

Test(report_spans, no_span_swallows_a_hole) {
    enum { TICKS = 200000 };
    trace t = trace_open("result", -1);
    trace_play(t, "main@0");
    tb_name tick = tb_intern(t.writer, "tick");
    for (uint64_t i = 0, seed = 1; i < TICKS; i++) {
        tb_enter(t.stream, 100 * i + 1, tick);
        tb_exit(t.stream, 100 * i + 2 + next_random(&seed) % 50);
    }
    tb_exit(t.stream, 100 * TICKS);
    trace_close(t);
    trace_damage("result/*.tb");
    outcome report = run("tbreport --jobs 1 --json result >one.json");
    cr_assert_eq(report.status, 2);
    assert_contains(report.err, "result/");
    cr_assert_str_eq(run("tbreport --jobs 3 --json result >three.json").err, report.err);
    expect(0, "cmp one.json three.json");
    expect(0,
           "jq -e '.summary.lost_events as $lost | $lost > 0 and $lost + .summary.events == %d"
           " and (.functions[] | select(.function == \"main\") | .calls == 1 and .cut == 1"
           " and (%d - (.total_ns | tonumber) - 50 * $lost | fabs) < 200)' one.json",
           2 * TICKS + 2, 100 * TICKS);
    expect(2, "tbreport --html page.html result");
    expect(0, "grep -E '\"columns\":\"[A-Z]+!+[A-Z]+ *\"' page.html");
    expect(3, "tbrepair result");
    assert_contains(expect(0, "tbreport result"), "(tbcheck explains");
}

Test(report_spans, time_that_steps_back_counts_for_nothing) {
    trace t = trace_open("result", -1);
    trace_play(t, "main@0 f@100 @40");
    tb_sync(t.writer, NULL);
    trace_play(t, "g@50 @120 @130");
    trace_close(t);
    expect_profile("--jobs 1 result", "f 1 0 0 0, g 1 20 20 0, main 1 110 130 0");
    expect_profile("--jobs 2 result", "f 1 0 0 0, g 1 20 20 0, main 1 110 130 0");
}

Test(report_spans, complete_spans_that_only_overlap_do_not_nest) {
    trace t = trace_open("result", -1);
    for (uint64_t i = 0; i < 1000; i++)
        trace_event(t, 10 * i, TB_SPAN, "request", &(tb_value){.u = 15});
    trace_close(t);
    expect_profile("result", "request 1000 15000 15000 0");
}

Test(report_spans, complete_spans_that_cover_the_window_keep_their_nesting) {
    trace t = trace_open("result", -1);
    trace_event(t, 20, TB_SPAN, "inner", &(tb_value){.u = 60});
    trace_event(t, 10, TB_SPAN, "outer", &(tb_value){.u = 80});
    trace_close(t);
    expect_profile("--from 20ns --to 30ns result", "inner 1 10 10 1, outer 1 0 10 1");
    expect_json("result", ".summary.elapsed_ns", "80");
}

Test(report_spans, a_stack_of_depth_100000) {
    enum { DEPTH = 100000 };
    trace t = trace_open("result", -1);
    trace_play(t, "main@0");
    tb_name f = tb_intern(t.writer, "f");
    for (uint64_t i = 1; i <= DEPTH; i++) tb_enter(t.stream, i, f);
    for (uint64_t i = 1; i <= DEPTH + 1; i++) tb_exit(t.stream, DEPTH + i);
    trace_close(t);
    expect_profile("--jobs 2 result", "f 100000 199999 199999 0, main 1 2 200001 0");
    expect_profile("--from 100us result", "f 100000 100000 100000 99999, main 1 1 100001 1");
    cr_assert_str_eq(expect(0, "tbreport --folded result | awk '{ n += $NF } END { print NR, n }'"),
                     "2049 200001\n");
    assert_contains(run("tbreport --memory 16M result").err, "too many threads or open spans");
}

Test(report_spans, threads_that_have_ended_keep_no_stack) {
    enum { THREADS = 3000, DEPTH = 60 };
    trace t = trace_open("result", -1);
    tb_name f = tb_intern(t.writer, "f");
    for (int i = 0; i < THREADS; i++) {
        tb_stream *stream = tb_stream_open(t.writer, "worker");
        while (tb_depth(stream) < DEPTH) tb_enter(stream, 0, f);
        tb_unwind(stream, 1, 0);
        tb_stream_close(stream);
    }
    trace_close(t);
    expect_profile("--memory 16M result", "f 180000 3000 3000 0");
}

Test(report_spans, names_that_outgrow_the_memory_go_to_disk) {
    enum { NAMES = 150000 };
    trace t = trace_open("result", -1);
    trace_play(t, "main@0");
    for (uint64_t i = 0; i < 2 * NAMES; i++) {
        char name[64];
        snprintf(name, sizeof name, "a_function_with_the_number_%ju", (uintmax_t)(i % NAMES));
        tb_enter(t.stream, 10 * i, tb_intern(t.writer, name));
        tb_exit(t.stream, 10 * i + 1 + i % 5);
    }
    trace_close(t);
    expect(0,
           "tbreport --csv --memory 1G result >large && tbreport --csv --memory 16M result >small"
           " && cmp large small && test $(grep -c ',2,0$' small) = %d",
           NAMES);
    expect(0, "tbreport --folded --memory 16M result | awk '{ n += $NF } END { exit n != %d }'",
           20 * NAMES - 5);
    /* It exits in the midst of reading, which a leak check would mind. */
    outcome refused =
        run("ASAN_OPTIONS=detect_leaks=0 TMPDIR=missing tbreport --memory 16M result");
    cr_assert_eq(refused.status, 8);
    assert_contains(refused.err, "missing: cannot use a temporary file");
}
