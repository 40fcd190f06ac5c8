/* Whatever cuts the spans, every output must give its consumer the profile that tbreport gives. */
#include <stdio.h>

#include "convert/consumers.h"
#include "convert/traces.h"

TestSuite(convert_totals, .init = scratch_enter, .fini = scratch_leave);

typedef struct {
    unsigned flags;
    bool damaged;
    char filters[64];
} scenario;

static const scenario scenarios[] = {
    {0, false, ""},
    {WITH_COMPLETE_SPANS, false, "--from 400125ns --to 1420us"},
    {WITH_GAPS | WITH_CRASH, false, ""},
    {0, true, "--from 100us"},
    {WITH_GAPS, false, "--name 'f[1-4]' --thread 100-101"},
    {WITH_COMPLETE_SPANS, false, "--min-duration 8us"},
};

static void compare_all(const char *output, const char *(*profile)(const char *)) {
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        const scenario *each = &scenarios[i];
        char input[128];
        expect(0, "rm -rf ./*");
        write_calls("result", i, 2000, each->flags);
        if (each->damaged)
            damage_middle("result");
        else
            write_calls("result", i + 100, 800, 0);
        snprintf(input, sizeof input, "result %s", each->filters);
        expect(each->damaged ? 2 : 0, "tbconvert %s -o %s", input, output);
        assert_same_text(profile(output), report_profile(input), input);
    }
}

static const char *checked_profile(const char *result) {
    expect(0, "tbcheck %s", result);
    return report_profile(result);
}

Test(convert_totals, slice) {
    compare_all("slice", checked_profile);
}

Test(convert_totals, perfetto) {
    compare_all("out.pftrace", perfetto_profile);
}

Test(convert_totals, chrome) {
    compare_all("out.json", perfetto_profile);
}

Test(convert_totals, pprof) {
    compare_all("out.pb.gz", pprof_profile);
}

Test(convert_totals, otf2) {
    compare_all("out.otf2", otf2_profile);
}

Test(convert_totals, random_windows_over_gaps_and_damage) {
    uint64_t seed = 7;
    for (unsigned round = 0; round < 24; round++) {
        if (round % 6 == 0) {
            expect(0, "rm -rf result");
            write_calls("result", round, 1600, WITH_GAPS | (round % 18 ? 0 : WITH_CRASH));
            if (round % 12) damage_middle("result");
        }
        char input[128];
        uint64_t from = next_random(&seed) % 12000 * 125,
                 length = 250000 + next_random(&seed) % 5000 * 125;
        snprintf(input, sizeof input, "result --from %luns --to %luns %s", from, from + length,
                 round % 5 == 4 ? "--name 'f[0-5]'" : "");
        expect(0,
               "rm -rf out* slice; for out in slice out.pb.gz; do tbconvert %s -o $out || [ $? = 2 "
               "] || exit; done",
               input);
        const char *wanted = report_profile(input);
        assert_same_text(checked_profile("slice"), wanted, input);
        assert_same_text(pprof_profile("out.pb.gz"), wanted, input);
    }
}

Test(convert_totals, a_minimum_judges_spans_that_a_drop_opens_or_interrupts) {
    tb_writer *writer = open_writer("result");
    tb_stream *stream = open_thread(writer, "main", 1);
    tb_enter(stream, 0, tb_intern(writer, "main"));
    tb_write(stream, 10, TB_DROP, 0, (tb_value[]){{10}, {3}, {TB_DROP_UPSTREAM}, {0}, {3}});
    for (uint64_t time = 25; time < 400; time += 100) tb_exit(stream, time);
    close_writer(writer);
    expect(0, "tbconvert result --min-duration 50ns -o out.pb.gz");
    cr_assert_str_eq(pprof_profile("out.pb.gz"), "<unknown> 2 205 205\nmain 1 110 315\n");
}

Test(convert_totals, open_spans_end_at_the_latest_event_not_the_last_written) {
    tb_writer *writer = open_writer("result");
    tb_stream *stream = open_thread(writer, "main", 1);
    tb_enter(stream, 0, tb_intern(writer, "main"));
    tb_instant(stream, 90, 0);
    tb_instant(stream, 20, 0);
    close_writer(writer);
    expect(0, "tbconvert result -o out.pb.gz");
    cr_assert_str_eq(pprof_profile("out.pb.gz"), "main 1 90 90\n");
}

Test(convert_totals, a_window_can_start_or_end_in_a_pause) {
    tb_writer *writer = open_writer("result");
    tb_stream *stream = open_thread(writer, "main", 1);
    tb_enter(stream, 0, tb_intern(writer, "main"));
    tb_write(stream, 10, TB_PAUSE, 0, NULL);
    tb_write(stream, 60, TB_RESUME, 0, NULL);
    tb_exit(stream, 100);
    close_writer(writer);
    expect(
        0,
        "tbconvert result --from 30ns -o late.pb.gz && tbconvert result --to 30ns -o early.pb.gz");
    cr_assert_str_eq(pprof_profile("late.pb.gz"), "main 1 40 40\n");
    cr_assert_str_eq(pprof_profile("early.pb.gz"), "main 1 10 10\n");
}
