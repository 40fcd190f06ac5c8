/* Samples share the work of charging their frames, which must change no answer. */
#include <stdio.h>

#include "report/traces.h"

TestSuite(report_samples, .init = scratch_enter, .fini = scratch_leave);

enum { FUNCTIONS = 6, DEEPEST = 5, SAMPLES = 70000 };

typedef struct {
    uint64_t self, total, self_weight, total_weight;
} counts;

/* Function 5 is inlined into function 4, so its frame stands for both. */
static void define_functions(trace t, uint64_t *frames) {
    for (uint32_t i = 0, id = 0; i < FUNCTIONS; i++) {
        tb_location place = {(char[]){'f', (char)('0' + i), 0}, .inlined_into = i == 5 ? id : 0};
        id = tb_define(t.writer, &(tb_definition){TB_SECTION_LOCATIONS, .location = place}, NULL);
        frames[i] = TB_LOCATION_FRAME(id);
    }
}

static void write_sample(trace t, const uint64_t *frames, uint64_t *random, counts *sums) {
    uint64_t stack[DEEPEST], weight = 1 + next_random(random) % 9;
    uint32_t depth = 1 + next_random(random) % DEEPEST, seen = 0;
    for (uint32_t i = 0; i < depth; i++) {
        uint32_t function = next_random(random) % (i ? 2 : 3) * 2 + (depth > 3);
        stack[i] = frames[function];
        seen |= 1U << function | (function == 5) << 4;
        if (!i) sums[function].self++, sums[function].self_weight += weight;
    }
    for (uint32_t i = 0; i < FUNCTIONS; i++)
        if (seen >> i & 1) sums[i].total++, sums[i].total_weight += weight;
    tb_sample(t.stream, 1, 0, (tb_stack){stack, depth, 0}, weight);
}

Test(report_samples, each_counts_once_for_every_function_on_its_stack) {
    trace t = trace_open("result", -1);
    uint64_t frames[FUNCTIONS], random = 1;
    counts sums[FUNCTIONS] = {{0}};
    define_functions(t, frames);
    for (int i = 0; i < SAMPLES; i++) write_sample(t, frames, &random, sums);
    trace_close(t);
    char expected[512] = "";
    for (const counts *c = sums; c < sums + FUNCTIONS; c++)
        sprintf(expected + strlen(expected), "%s%ju %ju %ju %ju", c > sums ? ", " : "",
                (uintmax_t)c->self, (uintmax_t)c->total, (uintmax_t)c->self_weight,
                (uintmax_t)c->total_weight);
    const char *rows = ".functions | sort_by(.function) | map([.self_samples, .total_samples,"
                       " .self_weight, .total_weight] | join(\" \")) | join(\", \")";
    expect_json("--jobs 1 result", rows, expected);
    expect_json("--jobs 3 result", rows, expected);
}

Test(report_samples, equal_stacks_differ_by_the_mapping_of_their_time_and_by_being_cut) {
    trace t = trace_open_remapped("result", "/a", "/b");
    const uint64_t times[] = {10, 20, 110, 30, 120, 130, 140}, frames[] = {0x1010, 0x1021};
    for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
        tb_stack stack = {frames, 2, TB_STACK_EXACT | (times[i] == 130 ? TB_STACK_CUT : 0)};
        tb_sample(t.stream, times[i], 0, stack, 1);
    }
    trace_close(t);
    cr_assert_str_eq(expect(0, "tbreport --folded result"),
                     "<cut stack>;b+0x20;b+0x10 1\na+0x20;a+0x10 3\nb+0x20;b+0x10 3\n");
}

Test(report_samples, equal_stacks_differ_when_only_a_caller_is_mapped_again) {
    trace t = trace_open_remapped("result", "/a", "/b");
    const uint64_t times[] = {10, 99, 100, 5, 200, 7, 8}, frames[] = {0x50, 0x1021};
    for (uint32_t i = 0; i < sizeof times / sizeof *times; i++)
        tb_sample(t.stream, times[i], 0, (tb_stack){frames, i < 5 ? 2 : 0, TB_STACK_EXACT}, 1 << i);
    trace_close(t);
    cr_assert_str_eq(expect(0, "tbreport --folded --weight result"),
                     "<no stack> 96\na+0x20;0x50 11\nb+0x20;0x50 20\n");
}

Test(report_samples, threads_differ_by_any_bit_of_their_ids) {
    trace t = trace_open("result", -1);
    for (uint64_t i = 0; i < 2; i++) {
        const tb_value values[] = {{.stack = {&(uint64_t){1}, 1, 0}}, {.u = 1}, {.u = i << 63 | 5}};
        tb_write(t.stream, i, TB_SAMPLE, 0, values, 3);
    }
    trace_close(t);
    cr_assert_str_eq(expect(0, "tbreport --folded --by thread result | grep -o 'thread [0-9]*'"),
                     "thread 5\nthread 9223372036854775813\n");
}

Test(report_samples, a_profile_that_outgrows_the_memory_keeps_its_totals) {
    enum { LEAVES = 50000 };
    trace t = trace_open("result", -1);
    for (uint64_t i = 0; i < LEAVES; i++)
        tb_sample(t.stream, i, 0, (tb_stack){(uint64_t[]){0x10000 + i, 0x101}, 2, 0}, 2);
    trace_close(t);
    expect_json("--memory 16M result",
                "[.functions[] | select(.function == \"0x100\") | .total_samples, .total_weight]",
                "[50000,\"100000\"]");
}
