/* Call paths hold long names in short, which must change no answer. */
#include <stdio.h>

#include "report/traces.h"

TestSuite(report_spellings, .init = scratch_enter, .fini = scratch_leave);

static uint64_t frame_named(trace t, const char *name) {
    return TB_LOCATION_FRAME(
        tb_define(t.writer, &(tb_definition){TB_SECTION_LOCATIONS, .location = {name}}, NULL));
}

/* Names of `least` bytes and up to five more, which differ only at their ends. */
static void expect_random_paths(size_t count, int least) {
    enum { DEPTH = 4, SAMPLES = 5000, MOST_NAMES = 4000 };
    static uint64_t frames[MOST_NAMES];
    trace t = trace_open("result", -1);
    for (size_t i = 0; i < count; i++) {
        char name[1024];
        snprintf(name, sizeof name, "%0*zu", least + (int)(i % 6), i);
        frames[i] = frame_named(t, name);
    }
    FILE *expected = fopen("stacks", "w");
    for (uint64_t time = 0, random = 1; time < SAMPLES; time++) {
        uint64_t stack[DEPTH];
        uint32_t depth = 1 + next_random(&random) % DEPTH;
        for (uint32_t left = depth; left--;) {
            size_t i = next_random(&random) % count;
            stack[left] = frames[i];
            fprintf(expected, "%0*zu%c", least + (int)(i % 6), i, left ? ';' : '\n');
        }
        tb_sample(t.stream, time, 0, (tb_stack){stack, depth, 0}, 1);
        if (time % 2000 == 0) tb_sync(t.writer, NULL);
    }
    fclose(expected);
    trace_close(t);
    expect(0, "sort stacks | uniq -c | awk '{ print $2, $1 }' | sort >expected");
    expect(0, "tbreport --folded --jobs 1 result | tee one | sort | cmp expected -");
    expect(0, "tbreport --folded --jobs 3 result | cmp one -");
    expect(0, "tbreport --folded --memory 16M result | cmp one -");
    expect(0, "tbreport --html page result && tbreport --html - --memory 16M result | cmp page -");
}

Test(report_spellings, names_around_the_length_that_is_long) {
    expect_random_paths(12, 61);
}

Test(report_spellings, more_names_than_stay_in_memory) {
    expect_random_paths(4000, 1000);
}

Test(report_spellings, a_deep_stack_needs_no_temporary_file) {
    enum { DEPTH = 2000 };
    static uint64_t stack[DEPTH];
    char name[100] = "";
    trace t = trace_open("result", -1);
    stack[0] = frame_named(t, memset(name, 'n', sizeof name - 1));
    for (size_t i = 1; i < DEPTH; i++) stack[i] = stack[0];
    tb_sample(t.stream, 1, 0, (tb_stack){stack, DEPTH, 0}, 1);
    trace_close(t);
    cr_assert_str_eq(expect(0, "TMPDIR=/none tbreport --folded result | wc -c"), "200002\n");
}

Test(report_spellings, names_with_one_hash_are_not_taken_for_each_other) {
    /* XXH3 multiplies the last word of 64 bytes by the one before, less this part of its secret. */
    const char *secret = "\xde\xd4\x6d\xe9\x83\x90\x97\xdb";
    trace t = trace_open("result", -1);
    for (int i = 0; i < 2; i++) {
        char name[65];
        snprintf(name, sizeof name, "%048d%s%08d", 0, secret, i);
        tb_sample(t.stream, 1, 0, (tb_stack){&(uint64_t){frame_named(t, name)}, 1, 0}, 1);
    }
    trace_close(t);
    assert_contains(expect(8, "tbreport --folded result 2>&1"), "have the same hash");
    expect_json("result", ".functions | length", "2");
}
