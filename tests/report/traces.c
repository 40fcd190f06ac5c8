#include "report/traces.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/kind.h"

trace trace_open(const char *result, int rank) {
    char prefix[32];
    snprintf(prefix, sizeof prefix, "rank%d", rank);
    /* Some tests write in a forked child, which ThreadSanitizer lets start no thread. */
    tb_writer_options options = {
        .size = sizeof options, .flags = TB_NEVER_DROP | TB_NO_THREAD, .file_prefix = prefix};
    trace t = {.writer = tb_writer_open(result, &options, NULL)};
    cr_assert(t.writer);
    if (rank >= 0) cr_assert_eq(tb_set_property(t.writer, "rank", prefix + 4), TB_OK);
    t.stream = tb_stream_open(t.writer, "main");
    return t;
}

trace trace_open_remapped(const char *result, const char *first, const char *second) {
    trace t = trace_open(result, -1);
    for (uint64_t i = 0; i < 2; i++) {
        tb_module module = {
            .time = 100 * i, .start = 0x1000, .end = 0x2000, .path = i ? second : first};
        tb_define(t.writer, &(tb_definition){TB_SECTION_MODULES, .module = module}, NULL);
    }
    return t;
}

void trace_close(trace t) {
    cr_assert_eq(tb_writer_close(t.writer, NULL), TB_OK);
}

void trace_play(trace t, const char *script) {
    char *copy = strdup(script), *rest = copy;
    for (char *word; (word = strsep(&rest, " "));) {
        const char *name = strsep(&word, "@");
        uint64_t time = strtoull(word, NULL, 10);
        tb_status status =
            *name ? tb_enter(t.stream, time, tb_intern(t.writer, name)) : tb_exit(t.stream, time);
        if (status != TB_OK) cr_assert_fail("%s@%s was refused", name, word);
    }
    free(copy);
}

void trace_make(const char *result, const char *script) {
    trace t = trace_open(result, -1);
    trace_play(t, script);
    trace_close(t);
}

void trace_event(trace t, uint64_t time, tb_kind kind, const char *name, const tb_value *values) {
    if (tb_write(t.stream, time, kind, name ? tb_intern(t.writer, name) : 0, values,
                 kind_layouts[kind].count) != TB_OK)
        cr_assert_fail("an event of kind %u was refused", kind);
}

static void write_round(trace t, int rank, int ranks, uint64_t time) {
    tb_value world = {.u = tb_intern(t.writer, "world")};
    int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    tb_enter(t.stream, time, tb_intern(t.writer, "compute"));
    tb_exit(t.stream, time += 100 * (uint64_t)(rank + 1));
    trace_event(t, time, TB_SEND, "MPI_Send",
                (tb_value[]){{.u = 5}, {.i = next}, {.i = 0}, {.i = 10 * (rank + 1)}, world});
    trace_event(
        t, time + 5, TB_RECEIVE, "MPI_Recv",
        (tb_value[]){{.u = 7}, {.i = previous}, {.i = 0}, {.i = 10 * (previous + 1)}, world});
    trace_event(t, time + 12, TB_COLLECTIVE, "MPI_Allreduce",
                (tb_value[]){{.i = 1 + rank}, {.i = -1}, {.u = 8}, {.u = 16}, world});
}

void trace_ring(const char *result, int ranks, int rounds) {
    char size[16];
    snprintf(size, sizeof size, "%d", ranks);
    for (int rank = 0; rank < ranks; rank++) {
        trace t = trace_open(result, rank);
        tb_set_property(t.writer, "world_size", size);
        for (int round = 0; round < rounds; round++)
            write_round(t, rank, ranks, 1000 + (uint64_t)(200 * ranks * round + rank));
        trace_close(t);
    }
}

void trace_damage(const char *pattern) {
    expect(0,
           "for f in %s; do printf 'no trace' | "
           "dd of=\"$f\" bs=1 seek=$(($(stat -c %%s \"$f\") / 2)) conv=notrunc; done",
           pattern);
}

void expect_json(const char *arguments, const char *filter, const char *expected) {
    const char *got =
        expect(0, "tbreport --json %s >report.json && jq -cj '%s' report.json", arguments, filter);
    cr_assert_str_eq(got, expected, "tbreport %s gave\n%.2000s\nnot\n%s", arguments, got, expected);
}

void expect_profile(const char *arguments, const char *expected) {
    expect_json(arguments,
                "[.functions[] | \"\\(.function) \\(.calls) \\(.self_ns) \\(.total_ns) \\(.cut)\"]"
                " | sort | join(\", \")",
                expected);
}
