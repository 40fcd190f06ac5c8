/* Whatever cuts the spans, every output must give its consumer the profile that tbreport gives. */
#include <stdio.h>

#include "convert/consumers.h"
#include "convert/traces.h"
#include "report/traces.h"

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
            trace_damage("result/*.tb");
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

/* The last two are damaged. A complete span across a hole would only partly overlap its callers. */
Test(convert_totals, random_filters_over_gaps_depth_and_damage) {
    const unsigned kinds[] = {WITH_GAPS | WITH_CRASH,
                              WITH_COMPLETE_SPANS | WITH_COARSE_CLOCK,
                              WITH_COMPLETE_SPANS | WITH_GAPS | WITH_CRASH,
                              WITH_DEEP_STACKS | WITH_GAPS,
                              WITH_GAPS,
                              WITH_DEEP_STACKS | WITH_GAPS};
    const char *others[] = {"", "--min-duration 20us", "--name 'f[0-5]'"};
    uint64_t seed = 7;
    for (unsigned round = 0; round < 36; round++) {
        if (round % 6 == 0) {
            expect(0, "rm -rf result");
            write_calls("result", round, 1600, kinds[round / 6]);
            if (round / 6 >= 4) trace_damage("result/*.tb");
        }
        char input[128];
        uint64_t from = next_random(&seed) % 10000 * 125;
        snprintf(input, sizeof input, "result --from %luns --to %luns %s", from,
                 from + 250000 + next_random(&seed) % 5000 * 125, others[round % 3]);
        expect(0,
               "rm -rf out* slice; for out in slice out.otf2; do"
               " tbconvert %s -o $out || [ $? = 2 ] || exit; done",
               input);
        const char *wanted = report_profile(input);
        assert_same_text(checked_profile("slice"), wanted, input);
        assert_same_text(otf2_profile("out.otf2"), wanted, input);
    }
}

/* The profile that the report, a slice and an export must all give for `result`. */
static void expect_everywhere(const char *filters, const char *profile) {
    char input[128];
    snprintf(input, sizeof input, "result %s", filters);
    expect(0,
           "rm -rf out* slice; for out in slice out.otf2; do"
           " tbconvert %s -o $out || [ $? = 2 ] || exit; done",
           input);
    assert_same_text(report_profile(input), profile, input);
    assert_same_text(report_profile("slice"), profile, "the slice");
    assert_same_text(otf2_profile("out.otf2"), profile, "the export");
}

static void write_span(trace t, const char *name, uint64_t start, uint64_t end) {
    trace_event(t, start, TB_SPAN, name, &(tb_value){end - start});
}

Test(convert_totals, a_minimum_judges_spans_that_a_drop_opens_or_interrupts) {
    trace t = trace_open("result", -1);
    trace_play(t, "main@0");
    trace_event(t, 10, TB_DROP, NULL, (tb_value[]){{10}, {3}, {TB_DROP_UPSTREAM}, {0}, {3}});
    trace_play(t, "@25 @125 @225 @325");
    trace_close(t);
    expect_everywhere("--min-duration 50ns", "<unknown> 2 205 205\nmain 1 110 315\n");
}

Test(convert_totals, a_minimum_judges_a_span_whole_across_a_pause) {
    trace t = trace_open("result", -1);
    write_span(t, "first", 0, 60);
    trace_play(t, "main@100");
    trace_event(t, 110, TB_PAUSE, NULL, NULL);
    trace_event(t, 120, TB_RESUME, NULL, NULL);
    trace_play(t, "@200");
    trace_close(t);
    expect_everywhere("--min-duration 50ns", "first 1 60 60\nmain 1 90 90\n");
}

/* `main` and 199 calls of `f`. The second block of events has the last 149 enters. */
static void write_deep_stack(void) {
    trace t = trace_open("result", -1);
    trace_play(t, "main@0");
    tb_name f = tb_intern(t.writer, "f");
    for (uint64_t time = 1; time < 200; time++) {
        tb_enter(t.stream, time, f);
        if (time == 50 || time == 199) tb_sync(t.writer, NULL);
    }
    trace_event(t, 200, TB_INSTANT, NULL, NULL);
    tb_sync(t.writer, NULL);
    tb_unwind(t.stream, 1000, 0);
    trace_close(t);
}

Test(convert_totals, outer_spans_are_named_and_judged_in_a_deep_window) {
    write_deep_stack();
    expect_everywhere("--from 200ns --to 300ns", "f 199 100 100\nmain 1 0 100\n");
    expect_everywhere("--from 200ns --to 300ns --min-duration 290ns",
                      "f 10 100 100\nmain 1 0 100\n");
}

Test(convert_totals, a_span_that_lives_through_a_deep_hole_is_one_long_call) {
    write_deep_stack();
    expect(0, "at=$(tbdump --frames --json result | jq -s 'map(select(.section == \"events\"))[1]"
              " | .offset + .size - 4') && printf hole | dd of=$(echo result/*.tb) bs=1 seek=$at "
              "conv=notrunc");
    expect_everywhere("", "f 199 850 850\nmain 1 1 851\n");
    expect_everywhere("--min-duration 995ns", "f 5 850 850\nmain 1 1 851\n");
}

Test(convert_totals, a_drop_can_hide_many_enters) {
    trace t = trace_open("result", -1);
    trace_event(t, 0, TB_DROP, NULL, (tb_value[]){{10}, {200}, {TB_DROP_UPSTREAM}, {0}, {200}});
    trace_event(t, 30, TB_INSTANT, NULL, NULL);
    trace_close(t);
    expect_everywhere("", "<unknown> 200 20 20\n");
    expect_everywhere("--name '<unknown>'", "<unknown> 200 20 20\n");
}

Test(convert_totals, unnamed_and_inlined_spans_have_one_name) {
    trace t = trace_open("result", -1);
    tb_definition place = {TB_SECTION_LOCATIONS, .location.function = "caller"};
    place.location = (tb_location){"inlined", .inlined_into = tb_define(t.writer, &place, NULL)};
    tb_enter_frame(t.stream, 0, TB_LOCATION_FRAME(tb_define(t.writer, &place, NULL)));
    write_span(t, NULL, 2, 5);
    trace_play(t, "@10");
    trace_close(t);
    expect_everywhere("", "<unknown> 1 3 3\ninlined 1 7 10\n");
}

Test(convert_totals, spans_that_a_window_makes_equal_keep_their_nesting) {
    trace t = trace_open("result", -1);
    trace_play(t, "main@0 called@20");
    write_span(t, "inner", 40, 60);
    write_span(t, "middle", 30, 60);
    write_span(t, "short", 70, 80);
    write_span(t, "long", 70, 85);
    trace_play(t, "@90");
    write_span(t, "outer", 10, 95);
    trace_play(t, "@100");
    trace_close(t);
    expect_everywhere("--from 50ns --to 75ns",
                      "called 1 10 25\ninner 1 10 10\nlong 1 0 5\n"
                      "main 1 0 25\nmiddle 1 0 10\nouter 1 0 25\nshort 1 5 5\n");
}

Test(convert_totals, only_enters_and_exits_that_step_back_count_for_nothing) {
    trace t = trace_open("result", -1);
    trace_play(t, "main@0");
    trace_event(t, 90, TB_INSTANT, NULL, NULL);
    tb_sync(t.writer, NULL);
    trace_play(t, "f@20 @30 g@25 @40 @100");
    trace_close(t);
    expect_everywhere("", "f 1 10 10\ng 1 10 10\nmain 1 80 100\n");
}

Test(convert_totals, open_spans_end_at_the_latest_event_not_the_last_written) {
    trace t = trace_open("result", -1);
    trace_play(t, "main@0");
    trace_event(t, 80, TB_SEND, NULL, (tb_value[]){{10}, {1}, {0}, {8}, {0}});
    trace_event(t, 20, TB_INSTANT, NULL, NULL);
    trace_close(t);
    expect_everywhere("", "main 1 90 90\n");
}

Test(convert_totals, a_pause_ends_at_a_resume_an_enter_or_the_window) {
    trace t = trace_open("result", -1);
    trace_play(t, "main@0");
    trace_event(t, 10, TB_PAUSE, NULL, NULL);
    trace_event(t, 60, TB_RESUME, NULL, NULL);
    trace_event(t, 70, TB_PAUSE, NULL, NULL);
    trace_play(t, "f@80 @85 @100");
    trace_close(t);
    expect_everywhere("--from 30ns", "f 1 5 5\nmain 1 25 30\n");
    expect_everywhere("--to 30ns", "main 1 10 10\n");
    expect_everywhere("--name main", "main 1 40 40\n");
}

Test(convert_totals, short_calls_still_end_a_pause_and_move_the_clock) {
    trace t = trace_open("result", -1);
    trace_play(t, "main@0");
    trace_event(t, 10, TB_PAUSE, NULL, NULL);
    trace_play(t, "brief@80 @85 brief@100 inner@101 @102 @110 late@90 @200 @300");
    trace_close(t);
    expect(0, "tbconvert --min-duration 50ns result -o out.otf2");
    assert_same_text(otf2_profile("out.otf2"), "late 1 90 90\nmain 1 140 230\n", "the export");
    expect_profile("--min-duration 50ns result", "late 1 90 90 0, main 1 140 230 1");
    expect_json("--min-duration 50ns result", ".summary.events", "5");
}

Test(convert_totals, a_short_call_hides_nothing_but_short_calls) {
    trace t = trace_open("result", -1);
    trace_play(t, "main@0 brief@10");
    write_span(t, "long", 11, 71);
    trace_play(t, "@20 back@100 inner@101 @160 @102 exact@200 @250 under@300 @349 @400");
    trace_close(t);
    expect_everywhere("--min-duration 50ns",
                      "back 1 1 60\nexact 1 50 50\ninner 1 59 59\nlong 1 60 60\nmain 1 230 400\n");
}

Test(convert_totals, a_short_call_shows_how_long_a_span_that_never_ends_has_lasted) {
    trace_make("result", "main@0 brief@60 @70 back@20");
    expect_everywhere("--min-duration 50ns", "main 1 70 70\n");
}
