/* tbcheck, tbrepair and tbdump as a user meets them. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <tracebook.h>
#include <unistd.h>

#include "support/harness.h"

TestSuite(core_tools, .init = scratch_enter, .fini = scratch_leave);

/* Ten blocks of 1000 events inside "main", then three events that are only in the journal. */
static void write_run(const char *result, const char *name, bool killed) {
    pid_t child = fork();
    if (child == 0) {
        tb_writer *writer = tb_writer_open(
            result, &(tb_writer_options){.size = sizeof(tb_writer_options), .flags = TB_NO_THREAD},
            NULL);
        tb_stream *stream = tb_stream_open(writer, name);
        tb_name step = tb_intern(writer, name);
        tb_enter(stream, 5000, tb_intern(writer, "main"));
        for (uint64_t i = 1; i < 10000; i++) {
            tb_counter(stream, 5000 + i * 1000, step, (int64_t)(i * i * i % 1009));
            if (i % 1000 == 999) tb_sync(writer, NULL);
        }
        tb_enter(stream, 10005000, tb_intern(writer, "late"));
        tb_enter(stream, 10005001, step);
        tb_exit(stream, 10005002);
        if (killed) raise(SIGKILL);
        _exit(tb_writer_close(writer, NULL));
    }
    int status;
    cr_assert(waitpid(child, &status, 0) == child && status == (killed ? SIGKILL : 0));
}

static const char *summary(int status, const char *path) {
    expect(status, "tbcheck --json %s >check.json", path);
    return expect(0, "jq -j '[.verdict, .events, .lost_events] | tojson' check.json");
}

static void damage_block(int which) {
    expect(0,
           "at=$(tbdump --frames -j result | jq -s '[.[] | select(.events)][%d].offset + 200') && "
           "printf XXXX | dd of=$(ls result/*.tb) bs=1 seek=$at conv=notrunc",
           which);
}

Test(core_tools, a_killed_run_comes_back_whole) {
    write_run("result", "step", true);
    expect(
        0,
        "printf 'torn frame' >>$(ls result/*.tb) && cksum result/* >before && tbdump result >dump");
    const char *told = expect(4, "tbcheck result/");
    assert_contains(
        told, "result/: interrupted, nothing lost\n  10,003 events in 1 stream over 10.00 ms");
    assert_contains(told, "Next: tbrepair --truncate-bad-tail result/\n");
    assert_contains(expect(4, "tbrepair -n --truncate-bad-tail result"),
                    "would remove a bad tail of 10 B; would add 3 events");
    const char *last = expect(0, "tbdump --tail 1 result");
    assert_contains(last, "exit  step\n");
    assert_contains(last,
                    "innermost first:\n  since 0.010000000  late\n  since 0.000000000  main\n");
    expect(0, "cksum result/* | cmp - before");

    expect(1, "tbrepair --truncate-bad-tail result");
    cr_assert_str_eq(summary(0, "result"), "[\"clean\",10003,0]");
    expect(0, "tbdump result | cmp - dump && ! grep -q 'torn frame' result/* && ! ls result/*.tbj");
    expect(0, "cksum result/* >before && tbrepair result && cksum result/* | cmp - before");
    assert_contains(expect(0, "tbdump --section strings result"), "id=3 text=\"late\"");
}

Test(core_tools, loss_is_named_and_touches_only_answers_that_need_it) {
    write_run("result", "step", false);
    damage_block(4);
    assert_contains(expect(6, "tbcheck result"),
                    "stream 1 (step) lost 1000 events, numbers 4000 to 4999, after 0.003999000 s "
                    "up to 0.004999000 s");
    cr_assert_str_eq(summary(6, "--quick result"), "[\"damaged\",9003,1000]");
    outcome dump = run("tbdump result >dump");
    cr_assert_eq(dump.status, 2);
    assert_contains(dump.err, "fails its checksum");
    assert_contains(dump.err, "lost 1000 events");
    cr_assert_str_eq(run("tbdump --to 2ms result").err, "");
    assert_contains(expect(0, "tbdump --frames result 2>&1 | grep bad"), "rule=5");

    expect(3, "tbrepair result");
    cr_assert_str_eq(summary(0, "result"), "[\"clean\",9003,1000]");
    dump = run("tbdump result | cmp - dump && tbdump result");
    cr_assert_eq(dump.status, 0);
    assert_contains(dump.err, "lost 1000 events");
    cr_assert_str_eq(run("tbdump --from 6ms result").err, "");
}

Test(core_tools, without_its_journal_the_loss_is_unknown) {
    write_run("result", "step", true);
    expect(0, "rm result/*.tbj");
    cr_assert_str_eq(summary(6, "result"), "[\"damaged\",10000,null]");
    expect(2, "tbdump result");
    expect(3, "tbrepair result");
    cr_assert_str_eq(summary(0, "result"), "[\"clean\",10000,null]");
}

Test(core_tools, repairing_a_copy_leaves_the_input_alone) {
    write_run("result", "step", true);
    expect(0, "cksum result/* >before");
    expect(1, "tbrepair result -o copy");
    expect(1, "tbrepair result/*.tb -o single.tb");
    expect(8, "tbrepair result -o copy");
    expect(8, "tbrepair missing -o other");
    expect(0, "cksum result/* | cmp - before");
    cr_assert_str_eq(summary(0, "copy"), "[\"clean\",10003,0]");
    cr_assert_str_eq(summary(0, "single.tb"), "[\"clean\",10003,0]");
    cr_assert_str_eq(expect(0, "ls"), "before\ncheck.json\ncopy\nresult\nsingle.tb\n");
}

Test(core_tools, bad_input_gets_a_cause_and_a_next_step) {
    write_run("result", "step", false);
    expect(0, "mkdir empty && echo hello >text.tb && gzip -c result/*.tb >packed.tb && mkfifo pipe "
              "&& : >zero.tb");
    const char *cases[][2] = {{"missing", "No such file or directory; check the path"},
                              {"empty", "holds no .tb file"},
                              {"text.tb", "text.tb: offset 0: not a Tracebook file"},
                              {"packed.tb", "gzip"},
                              {"pipe", "not a regular file"}};
    const char *tools[] = {"tbcheck", "tbrepair", "tbdump"};
    for (size_t tool = 0; tool < 3; tool++) {
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
            outcome got = run("timeout 60 %s %s", tools[tool], cases[i][0]);
            cr_assert_eq(got.status, 8, "%s %s gave %d", tools[tool], cases[i][0], got.status);
            assert_contains(got.err, cases[i][1]);
        }
        expect(16, "%s", tools[tool]);
        expect(16, "%s --memory lots result", tools[tool]);
        assert_contains(expect(0, "%s --help", tools[tool]), "Examples:");
        assert_contains(expect(0, "%s --version", tools[tool]), TB_VERSION);
    }
    expect(16, "tbdump --from 5 result");
    expect(16, "tbdump --section nonsense result");
    expect(4, "tbcheck zero.tb");
    expect(1, "tbrepair zero.tb");
    expect(0, "tbcheck zero.tb && mv text.tb result/a.tb");
    expect(8, "tbdump result >dump");
    cr_assert_str_eq(expect(0, "wc -l <dump"), "10003\n");
}

Test(core_tools, a_thousand_files_are_summed_up_and_the_bad_ones_listed) {
    for (int i = 0; i < 1000; i++) {
        char name[32];
        snprintf(name, sizeof name, "many/%04d.tb", i);
        if (i == 0) expect(0, "mkdir many");
        write_file(name, "", 0);
    }
    write_run("many", "step", false);
    const char *told = expect(4, "ulimit -n 32; tbcheck many");
    assert_contains(told, "1,001 files");
    assert_contains(told, "1 clean, 1,000 interrupted");
    assert_contains(told, "and 980 more files");
    cr_assert_lt(strlen(told), 4000);
    cr_assert_str_eq(expect(0, "tbcheck -v many | grep -c '\\.tb: '"), "1001\n");
}

Test(core_tools, text_from_a_trace_stays_text) {
    write_run("it's \033[2J", "\033[31m\"\xff\n</script>\xc3\xa9\xe2\x80\xae", true);
    const char *shown = "\\x1b[31m\"\\xff\\x0a</script>\xc3\xa9\\xe2\\x80\\xae";
    assert_contains(expect(0, "tbdump it*"), shown);
    assert_contains(expect(0, "tbdump -s streams it*"), shown);
    cr_assert_str_eq(expect(0, "tbdump -j it* | jq -j 'select(.number == 1).name'"),
                     "\033[31m\"\\xff\n</script>\xc3\xa9\xe2\x80\xae");
    cr_assert_null(strchr(expect(4, "tbcheck -v it*"), '\033'));
    expect(1, "tbcheck it* | sed -n 's/^Next: //p' | bash");
}

Test(core_tools, every_section_prints_as_text_and_json) {
    write_run("result", "step", false);
    const char *sections[] = {"header", "strings", "processes", "streams",
                              "ends",   "index",   "footer"};
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
        assert_contains(expect(0, "tbdump -s %s result", sections[i]), "=");
        expect(0, "tbdump -j -s %s result | jq -e .file", sections[i]);
    }
    cr_assert_str_eq(expect(0, "tbdump -j -s footer result | jq .events"), "10003\n");
}

Test(core_tools, output_problems_are_quiet_or_clear) {
    write_run("result", "step", false);
    cr_assert_str_eq(run("tbdump result | head -1").err, "");
    cr_assert_str_eq(run("trap '' PIPE; tbdump result | head -1").err, "");
    outcome full = run("tbdump result >/dev/full");
    cr_assert_eq(full.status, 8);
    assert_contains(full.err, "No space left");
}

Test(core_tools, the_examples_work) {
    expect(0, "$BUILT/examples/spans && $BUILT/examples/sampler && tbcheck result");
    cr_assert_str_eq(expect(0, "$BUILT/examples/reader | grep -c '^main: parse took [0-9]* ns$'"),
                     "1000\n");
    expect(0, "test $(tbdump --type sample result | wc -l) -ge 50");
}

Test(core_tools, the_libraries_export_only_their_own_names) {
    const char *others = "| awk 'NF == 3 && $3 !~ /^(tb_|__odr_asan|__asan_|__sanitizer)/'";
    cr_assert_str_eq(expect(0, "nm -g --defined-only $BUILT/lib/libtracebook.a %s", others), "");
    cr_assert_str_eq(expect(0, "nm -D --defined-only $BUILT/lib/libtracebook.so %s", others), "");
}
