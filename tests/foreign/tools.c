/* The tools on foreign traces, as a user meets them. */
#include "foreign/support.h"

static void with_traces(void) {
    scratch_enter();
    expect(0, "awk -v events=800 -f \"$TOP\"/bench/foreign/write_json.awk >whole.json &&"
              "head -n 402 whole.json | head -c -9 >'cut one' && mkdir tmp");
    setenv("TMPDIR", "tmp", 1);
}

TestSuite(foreign_tools, .init = with_traces, .fini = scratch_leave);

Test(foreign_tools, check_names_the_command_that_repairs) {
    expect(0, "cp 'cut one' before");
    assert_contains(expect(0, "tbcheck whole.json"), "no checksums");
    cr_assert_str_eq(checked("'cut one'", "[.verdict,.events,.lost_events,.problems[0].rule]"),
                     "[\"damaged\",400,null,102]");
    assert_contains(expect(6, "tbrepair -n 'cut one'"),
                    "Next: tbrepair 'cut one' -o 'repaired-cut one'\n");
    assert_contains(expect(8, "tbrepair 'cut one'"),
                    "Next: tbrepair 'cut one' -o 'repaired-cut one'\n");
    expect(3, "eval $(tbcheck 'cut one' | sed -n 's/^Next: //p')");
    cr_assert_eq(number_from("jq '.traceEvents | length' repaired-*"), 400);
    expect(0, "cmp 'cut one' before && tbrepair whole.json");
}

Test(foreign_tools, a_copy_replaces_nothing_and_is_whole_or_absent) {
    assert_contains(run("tbrepair 'cut one' -o whole.json").err, "exists");
    expect(8, "tbrepair 'cut one' -o 'cut one'");
    expect(8, "trap '' XFSZ; ulimit -f 8; tbrepair whole.json -o full");
    expect(8, "\"$BUILT\"/bench/write_otf2 run 1 1 && touch two.def && tbrepair run -o two.otf2");
    expect(16, "tbrepair whole.json 'cut one' -o both");
    cr_assert_str_eq(expect(0, "ls -A"), "cut one\nrun\ntmp\ntwo.def\nwhole.json\n");
    cr_assert_str_eq(checked("whole.json", ".events"), "800");
}

Test(foreign_tools, a_private_trace_gives_a_private_copy) {
    expect(0, "umask 022; chmod 644 whole.json; tbrepair whole.json -o open; chmod 600 whole.json; "
              "tbrepair whole.json -o private");
    cr_assert_str_eq(expect(0, "stat -c %%a open private"), "644\n600\n");
}

Test(foreign_tools, formats_mix_with_each_other_and_with_results) {
    expect(0, "\"$BUILT\"/bench/write_otf2 run 2 10");
    import_whole(format_of("whole.json"), "whole.json", "result");
    cr_assert_str_eq(checked("result run 'cut one'", "[.events, .files[].verdict]"),
                     "[1440,\"clean\",\"clean\",\"damaged\"]");
    cr_assert_eq(number_from("tbdump result run whole.json | wc -l"), 1840);
    cr_assert_eq(number_from("tbdump --host unknown whole.json | wc -l"), 800);
    assert_contains(run("tbrepair result 'cut one'").err, "with -o");
}

Test(foreign_tools, a_trace_in_progress_is_live) {
    expect(0, "exec 3>>'cut one'; tbcheck --json 'cut one' >report && jq -e '.verdict == \"live\"' "
              "report");
    expect(8, "exec 3>>'cut one'; tbrepair 'cut one' -o copy");
    expect(
        0,
        "! test -e copy && exec 3>>'cut one' && tbrepair --force 'cut one' -o copy && jq . copy");
}

Test(foreign_tools, an_empty_or_zeroed_file_is_not_taken_for_a_result) {
    expect(0, "touch empty.json && head -c 9000 /dev/zero >zero.json && touch perf.data");
    cr_assert_str_eq(checked("empty.json zero.json", "[.files[].verdict, .events]"),
                     "[\"damaged\",\"damaged\",0]");
    expect(0,
           "tbrepair empty.json; tbrepair perf.data; ! test -s empty.json && ! test -s perf.data");
}

Test(foreign_tools, what_cannot_be_read_is_named) {
    const char *const cases[][3] = {
        {"echo binary", "r000hs.tb6", "VTune"},
        {"echo binary", "app.stf", ".stf format is unsupported"},
        {"iconv -t UTF-16 whole.json", "wide.json", "iconv"},
        {"echo '{\"name\":\"package\"}'", "package.json", "no Chrome trace"},
        {"echo '[{\"a\":1},{\"a\":2}]'", "rows", "no Chrome trace"},
        {"echo '[{\"a\":1},{\"a\":2},{'", "cut-rows", "no Chrome trace"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        outcome check = run("%s >%s && tbcheck %s", cases[i][0], cases[i][1], cases[i][1]);
        cr_assert_eq(check.status, 8, "%s", cases[i][1]);
        assert_contains(check.err, cases[i][2]);
        assert_contains(run("tbdump %s", cases[i][1]).err, cases[i][2]);
        cr_assert_str_eq(checked(cases[i][1], ".verdict"), "unsupported");
        expect(0, "tbrepair %s -o copy; test $? = 8 && ! test -e copy", cases[i][1]);
    }
}

Test(foreign_tools, reading_tells_of_loss_and_leaves_nothing_behind) {
    outcome dump = run("tbdump 'cut one' >dump");
    cr_assert_eq(dump.status, 2);
    assert_contains(dump.err, "cut one: the trace breaks off");
    cr_assert_str_eq(expect(0, "ls -A tmp"), "");
    /* Nobody reads the pipe, so the tool is stuck with its import open until it is killed. */
    expect(0, "awk -v events=8000 -f \"$TOP\"/bench/foreign/write_json.awk >more.json; mkfifo pipe;"
              "tbdump more.json >pipe & exec 3<pipe; head -c1 <&3; test -n \"$(ls -A tmp)\" && "
              "kill -9 $! &&"
              "timeout 60 sh -c 'while test -n \"$(ls -A tmp)\"; do sleep 0.02; done'");
}

Test(foreign_tools, memory_does_not_follow_the_input) {
    expect(0, "awk -v events=300000 -f \"$TOP\"/bench/foreign/write_json.awk >big.json && "
              "\"$BUILT\"/bench/write_otf2 big 1 200000");
    /* What a sanitizer adds is in the small run too. */
    uint64_t base = peak_memory(0, "tbdump --memory 16M --tail 1 whole.json");
    const char *const commands[] = {"tbcheck big.json", "tbrepair big.json -o copy.json",
                                    "tbdump --memory 16M --tail 1 big.json", "tbcheck big",
                                    "tbrepair big -o copy"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        cr_expect_lt(peak_memory(0, commands[i]), 2 * base + 16, "%s", commands[i]);
}
