/* The oracle itself: it accepts what was written, and nothing else. */
#include "support/harness.h"
#include "support/specimen.h"

TestSuite(specimen, .init = scratch_enter, .fini = scratch_leave);

static specimen_reading reading;

Test(specimen, reads_back_closed_or_killed_with_every_codec) {
    for (unsigned seed = 0; seed < 12; seed++) {
        specimen *written = specimen_make((specimen_plan){seed, .round_events = seed < 6 ? 0 : 900,
                                                          .killed = seed % 2,
                                                          .options.codec = (tb_codec)(seed % 3)},
                                          "result");
        cr_assert(specimen_compare(written, "result", &reading), "%u: %s", seed, reading.wrong);
        cr_assert(!written->refused && !reading.status, "seed %u", seed);
        cr_assert(!reading.missing && !reading.missing_definitions, "seed %u", seed);
        uint32_t kinds = 0;
        for (size_t i = 0; i < written->count; i++) kinds |= 1U << written->events[i].site.kind;
        cr_assert_eq(kinds, (2U << TB_RESUME) - 2);
        specimen_free(written);
        expect(0, "rm -r result");
    }
}

Test(specimen, objects_to_a_changed_event_or_definition) {
    specimen *written = specimen_make((specimen_plan){0}, "result");
    uint64_t *facts[] = {&written->events[3].digest, &written->events[9].time,
                         &written->events[9].site.frame, &written->definitions[2].digest};
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) {
        ++*facts[i];
        cr_assert_not(specimen_compare(written, "result", &reading), "fact %zu", i);
        --*facts[i];
    }
    written->count--;
    cr_assert_not(specimen_compare(written, "result", &reading));
    specimen_free(written);
}
