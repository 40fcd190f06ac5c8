/* The decoder in spec/ and the library must read the same from every file. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ship/transcript.h"
#include "support/extremes.h"
#include "support/harness.h"
#include "support/specimen.h"

TestSuite(decoder, .init = scratch_enter, .fini = scratch_leave);

static tb_verdict assert_agreement_on(const char *path) {
    FILE *out = fopen("by-library", "w");
    tb_verdict verdict = print_transcript(path, out);
    fclose(out);
    if (verdict == TB_UNSUPPORTED) {
        expect(1, "\"$BUILT/decode\" '%s' | grep ^event", path);
        return verdict;
    }
    expect(
        0,
        "export LC_ALL=C && \"$BUILT/decode\" '%s' >by-decoder && sort -o by-library by-library &&"
        " sed '%s' by-decoder | sort | diff by-library -",
        path, verdict == TB_CLEAN ? "" : "/^footer/d");
    return verdict;
}

/* Gives the worst verdict. */
static tb_verdict assert_agreement(const char *pattern) {
    glob_t files;
    tb_verdict worst = TB_CLEAN;
    cr_assert_eq(glob(pattern, 0, NULL, &files), 0, "no %s", pattern);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        tb_verdict verdict = assert_agreement_on(files.gl_pathv[i]);
        if (verdict > worst) worst = verdict;
    }
    globfree(&files);
    return worst;
}

static void assert_agreement_through_repair(tb_verdict before) {
    cr_assert_eq(assert_agreement("result/*.tb"), before);
    cr_assert_eq(tb_repair("result", NULL, NULL, NULL), TB_OK);
    cr_assert_eq(assert_agreement("result/*.tb"), TB_CLEAN);
}

Test(decoder, every_section_and_kind_in_every_codec_closed_and_killed) {
    for (uint32_t i = 0; i < 6; i++) {
        expect(0, "rm -rf result");
        specimen_plan plan = {.seed = i, .round_events = 300, .killed = i % 2};
        plan.options = (tb_writer_options){.size = sizeof plan.options, .codec = i / 2};
        specimen_free(specimen_make(plan, "result"));
        assert_agreement_through_repair(plan.killed ? TB_INTERRUPTED : TB_CLEAN);
        cr_assert_str_eq(expect(0, "cut -d' ' -f1 by-decoder | sort -u | wc -l"), "14\n");
        cr_assert_str_eq(expect(0, "grep -o ' kind [0-9]*' by-decoder | sort -u | wc -l"), "19\n");
    }
}

Test(decoder, the_edges_of_each_encoding_closed_and_killed) {
    for (int killed = 0; killed < 2; killed++) {
        expect(0, "rm -rf result");
        extremes_write("result", killed);
        assert_agreement_through_repair(killed ? TB_INTERRUPTED : TB_CLEAN);
    }
}

Test(decoder, a_flipped_bit_costs_both_the_same) {
    uint64_t random = 1;
    for (uint32_t i = 0; i < 24; i++) {
        expect(0, "rm -rf result");
        specimen_free(specimen_make((specimen_plan){.seed = i, .killed = i % 2}, "result"));
        char *path = strtok((char *)expect(0, "ls result/*.tb"), "\n");
        size_t size;
        char *bytes = read_file(path, &size);
        bytes[next_random(&random) % size] ^= 4;
        write_file(path, bytes, size);
        assert_agreement_through_repair(assert_agreement_on(path));
    }
}

/* What a small specimen lacks: wide tokens, all columns, deep spans, clocks of many pairs, large
 * slots, index nodes and checkpoints. */
static tb_writer *write_a_large_file(void) {
    static char noise[5 << 20];
    uint64_t random = 7, time = 5000, frames[40];
    for (size_t i = 0; i < sizeof noise; i++) noise[i] = (char)('a' + next_random(&random) % 26);
    tb_writer_options options = {sizeof options, .codec = TB_UNCOMPRESSED, .flags = TB_NO_THREAD};
    tb_writer *writer = tb_writer_open("result", &options, NULL);
    const tb_clock_pair pairs[] = {
        {2, 9000, 90000}, {2, 6952, 81808}, {2, 9500, 100}, {2, 13096, 91024}, {0, 50, 1000}};
    for (size_t i = 0; i < 5; i++)
        tb_define(writer, &(tb_definition){TB_SECTION_CLOCKS, .clock = pairs[i]}, NULL);
    tb_stream *stream = tb_stream_open_with(
        writer, &(tb_stream_options){sizeof(tb_stream_options), .clock = 2}, NULL);
    tb_field fields[TB_MAX_FIELDS - 1];
    for (uint32_t i = 0; i < TB_MAX_FIELDS - 1; i++)
        fields[i] = (tb_field){"f", i % 3 ? TB_SIGNED : TB_FLOAT};
    tb_type wide = tb_define_type(writer, "wide", TB_SPAN, fields, TB_MAX_FIELDS - 1);
    for (uint64_t i = 0; i < 12000; i++) {
        tb_value values[TB_MAX_FIELDS] = {{.u = i % 100}};
        for (uint32_t f = 1; f < TB_MAX_FIELDS; f++) values[f].u = next_random(&random) << i % 64;
        for (uint32_t f = 0; f < 40; f++)
            frames[f] = 4096 + f + (f < 3) * (next_random(&random) % 9);
        time +=
            next_random(&random) % 2 * 10 + (i > 4700 && i % 9 ? 20 : next_random(&random) % 400);
        if (i % 1000 < 600)
            tb_enter_frame(stream, time, 4096 + i % 700);
        else
            tb_exit(stream, time);
        if (i % 50 == 0) tb_write(stream, time, wide, 0, values, TB_MAX_FIELDS);
        if (i % 20 == 0) tb_sample(stream, time, 0, (tb_stack){frames, i % 41, i % 3}, i);
        if (i == 3000) tb_attach(writer, "noise", noise, sizeof noise);
        if (i % 4700 == 0) tb_sync(writer, NULL);
    }
    tb_enter(stream, time, 999); /* refused: a drop that is still pending */
    return writer;
}

Test(decoder, a_large_file_closed) {
    cr_assert_eq(tb_writer_close(write_a_large_file(), NULL), TB_OK);
    cr_assert_eq(assert_agreement("result/*.tb"), TB_CLEAN);
    expect(0, "tbdump --frames result | grep -w index");
    assert_contains(expect(0, "grep ^footer by-decoder"), "events 12840 lost 0 dropped 1 ");
}

Test(decoder, a_large_file_killed) {
    if (fork() == 0) _exit(!write_a_large_file());
    wait(NULL);
    assert_agreement_through_repair(TB_INTERRUPTED);
    assert_contains(expect(0, "grep ^footer by-decoder"), "events 12840 lost 0 dropped 1 ");
}

Test(decoder, every_specimen_of_the_corpus) {
    expect(0, "cp \"$TOP\"/corpus/*.tb* .");
    cr_assert_eq(assert_agreement("good-*.tb"), TB_CLEAN);
    cr_assert_eq(assert_agreement("bad-*.tb"), TB_DAMAGED);
    cr_assert_eq(assert_agreement("unsupported-*.tb"), TB_UNSUPPORTED);
}
