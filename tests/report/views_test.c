#include <stdio.h>

#include "report/traces.h"

TestSuite(report_views, .init = scratch_enter, .fini = scratch_leave);

Test(report_views, the_summary_tells_of_the_run) {
    trace t = trace_open("result", -1);
    const char *properties[] = {"command", "./app 3", "cpu",   "Z80", "cpus",           "4", "os",
                                "6.1",     "host",    "node1", "end", "signal SIGKILL", NULL};
    for (const char **p = properties; *p; p += 2) tb_set_property(t.writer, p[0], p[1]);
    for (int i = 0; i < 30; i++) {
        char script[64];
        snprintf(script, sizeof script, "f%d@%d @%d", i, 100 * i, 101 * i + 1);
        trace_play(t, script);
    }
    trace_close(t);
    assert_contains(expect(0, "tbreport result"), "Command   ./app 3\n"
                                                  "Platform  node1, Z80, 4 CPUs, 6.1\n"
                                                  "Elapsed   2.93 us\n"
                                                  "Read      60 events in 1 stream, 1 file\n"
                                                  "Ended     signal SIGKILL\n"
                                                  "Lost      nothing\n"
                                                  "\n"
                                                  "Spans, top 10 of 30\n");
    expect(0, "test $(tbreport result | wc -l) -le 24");
    expect_json("result", ".functions | length", "30");
    expect_json("--top 1 result", "[.functions[].function]", "[\"f29\"]");
}

Test(report_views, ranks_messages_and_collectives) {
    trace_ring("result", 3, 10);
    expect_json(
        "result",
        ".functions[] | [.self_ns, .rank_min, .rank_max, .imbalance_percent, .busiest_rank]",
        "[\"6000\",\"1000\",\"3000\",50,2]");
    expect_json("--by rank result", "[.functions[] | [.rank, .self_ns]]",
                "[[0,\"1000\"],[1,\"2000\"],[2,\"3000\"]]");
    expect_json("--by host result", "[.functions[].self_ns]", "[\"6000\"]");
    expect_json("--rank 0,2 result", "[.summary.missing_ranks, .functions[].self_ns]",
                "[\"\",\"4000\"]");
    cr_assert_str_eq(expect(0, "tbreport --messages --csv result"),
                     "sender,receiver,sent,sent_bytes,send_ns,received,received_bytes,receive_ns\n"
                     "2,0,10,300,50,10,300,70\n1,2,10,200,50,10,200,70\n0,1,10,100,50,10,100,70\n");
    expect_json("--collectives result", "[.collectives[][]]",
                "[\"MPI_Allreduce\",\"world\",\"60\",30,240,480,\"10\",\"30\",50,2]");
    expect_json("--min-duration 6ns result", "[.messages[0] | .sent, .received]", "[0,10]");
    expect_json("--type send result", "[.summary.events, .functions, .collectives]", "[30,[],[]]");
    assert_contains(expect(0, "tbreport result"),
                    "30 messages of 600 B in all, 30 collective calls");
    assert_contains(expect(0, "tbreport --folded --by rank result"), "rank 1;compute 2000\n");
}

Test(report_views, a_copy_doubles_nothing_and_a_missing_rank_is_named) {
    trace_ring("result", 5, 2);
    expect(0, "tbreport --json result >before && cp result/rank1-* result/backup.tb"
              " && tbreport --json result | cmp - before && rm result/rank[034]-*");
    assert_contains(expect(0, "tbreport result"), "Lost      ranks without events: 0,3-4\n");
}

Test(report_views, the_rank_that_ended_differently_is_named) {
    for (int rank = 0; rank < 4; rank++) {
        trace t = trace_open("result", rank);
        tb_set_property(t.writer, "end", rank == 2 ? "signal SIGKILL" : "signal SIGTERM");
        trace_close(t);
    }
    assert_contains(expect(0, "tbreport result"),
                    "Ended     signal SIGKILL (rank 2); signal SIGTERM (rank 0 and 2 others)\n");
}

static uint64_t location(trace t, const char *function, uint32_t line, uint64_t inlined_into) {
    tb_location place = {function, "app.c", line, TB_LOCATION_NATIVE, (uint32_t)inlined_into};
    return TB_LOCATION_FRAME(tb_define(
        t.writer, &(tb_definition){.section = TB_SECTION_LOCATIONS, .location = place}, NULL));
}

static void sample(trace t, const char *event, const uint64_t *frames, uint32_t count,
                   uint64_t weight, uint64_t thread) {
    trace_event(t, 100, TB_SAMPLE, event,
                (tb_value[]){{.stack = {frames, count, 0}}, {.u = weight}, {.u = thread}});
}

Test(report_views, samples) {
    trace t = trace_open("result", -1);
    uint64_t top = location(t, "main", 3, 0), f = location(t, "f", 10, 0);
    uint64_t small = location(t, "small", 20, location(t, "f", 11, 0));
    sample(t, "cpu", (uint64_t[]){f, f, top}, 3, 1, 7);
    sample(t, "cpu", (uint64_t[]){f, top}, 2, 1, 7);
    sample(t, "cpu", (uint64_t[]){small, top}, 2, 100, 8);
    sample(t, "faults", NULL, 0, 1, 7);
    trace_close(t);
    const char *rows = "[.functions[] | [.function, .self_samples, .total_samples, .total_weight]]";
    expect_json("--name cpu result", rows,
                "[[\"f\",2,3,\"102\"],[\"small\",1,1,\"100\"],[\"main\",0,3,\"102\"]]");
    expect_json("--name cpu --no-inline result", rows,
                "[[\"f\",3,3,\"102\"],[\"main\",0,3,\"102\"]]");
    expect_json("--weight --top 1 result", "[.functions[] | [.event, .function]]",
                "[[\"cpu\",\"small\"],[\"faults\",\"<no stack>\"]]");
    expect_json("--by thread --name cpu --top 1 result", "[.functions[] | [.thread, .function]]",
                "[[7,\"f\"],[8,\"small\"]]");
    expect_json("--lines --name cpu result", "[.lines[] | [.file, .line, .self_samples]]",
                "[[\"app.c\",10,2],[\"app.c\",20,1],[\"app.c\",3,0],[\"app.c\",11,0]]");
    expect_json("--callers f result", "[.callers[] | [.caller, .total_samples]]",
                "[[\"main\",3],[\"f\",1]]");
    outcome folded = run("tbreport --folded result");
    cr_assert_str_eq(folded.out, "main;f 1\nmain;f;f 1\nmain;f;small 1\n");
    assert_contains(folded.err, "folding only cpu");
    assert_contains(expect(0, "tbreport --folded --weight result"), "main;f;small 100\n");
}

Test(report_views, an_address_means_what_was_mapped_at_the_time) {
    trace t = trace_open_remapped("result", "/first.so", "/second.so");
    for (uint64_t time = 10; time < 200; time += 40) {
        tb_enter_frame(t.stream, time, 0x1010);
        tb_exit(t.stream, time + 1);
    }
    trace_close(t);
    expect_profile("result", "first.so+0x10 3 3 3 0, second.so+0x10 2 2 2 0");
    assert_contains(expect(0, "tbreport result"), "tbfinalize");
}

Test(report_views, text_from_a_trace_stays_text) {
    trace_make("result", "=cmd|\"x\",y@0 @5 a;b\n\x1b[2J\xff@5 @7 -1@7 @8");
    cr_assert_str_eq(expect(0, "tbreport --csv result | cut -d, -f2- | tail -n +2"),
                     "\"'=cmd|\"\"x\"\",y\",5,,,5,,,1,0\n"
                     "\"a;b\\x0a\\x1b[2J\\xff\",2,,,2,,,1,0\n"
                     "\"'-1\",1,,,1,,,1,0\n");
    assert_contains(expect(0, "tbreport --folded result"), "\na:b\\x0a\\x1b[2J\\xff 2\n");
    assert_contains(expect(0, "tbreport result"), "  a;b\\x0a\\x1b[2J\\xff\n");
    expect_json("result", ".functions[1].function", "a;b\n\x1b[2J\\xff");
}

Test(report_views, text_is_escaped_wherever_in_a_long_name_it_needs_to_be) {
    enum { SIZE = 40 };
    const char *odd = "\x1f\x7f\x80\"\\<";
    trace t = trace_open("result", -1);
    for (size_t i = 0; i < SIZE * strlen(odd); i++) {
        char name[SIZE + 1] = "";
        memset(name, '~', SIZE);
        name[i % SIZE] = odd[i / SIZE];
        tb_enter(t.stream, 2 * i, tb_intern(t.writer, name));
        tb_exit(t.stream, 2 * i + 1);
    }
    trace_close(t);
    const char *counted = "tr -d '~' | LC_ALL=C sort | uniq -c | tr -s ' \\n' ' '";
    cr_assert_str_eq(expect(0, "tbreport --folded result | %s", counted),
                     " 40 \" 1 40 < 1 40 \\ 1 40 \\x1f 1 40 \\x7f 1 40 \\x80 1 ");
    cr_assert_str_eq(
        expect(0, "tbreport --json result | grep -o '\"function\":[^,]*' | cut -c12- | %s",
               counted),
        " 40 \"\\\"\" 40 \"\\\\\" 40 \"\\\\x80\" 40 \"\\u001f\" 40 \"\\u003c\" 40 \"\\u007f\" ");
}

Test(report_views, an_empty_result_and_wrong_requests) {
    trace_close(trace_open("result", -1));
    assert_contains(expect(0, "tbreport result"), "0 events");
    expect_json("result", "[.functions, .messages, .summary.elapsed_ns]", "[[],[],\"0\"]");
    assert_contains(expect(0, "tbreport --csv result"), "event,function,self_ns");
    expect(0, "tbreport --html page.html result");
    expect(8, "tbreport nowhere");
    expect(8, "tbreport result >/dev/full");
    const char *wrong[] = {"--json --csv",
                           "--lines --messages",
                           "--folded --json",
                           "--by color",
                           "--top 0",
                           "--messages --by rank",
                           NULL};
    for (const char **options = wrong; *options; options++)
        expect(16, "tbreport %s result", *options);
}
