/* Real files with known answers, where ../shared/fixtures is present. */
#include <stdio.h>
#include <tracebook.h>

#include "support/harness.h"

TestSuite(perf_fixtures, .init = scratch_enter, .fini = scratch_leave);

static void link_fixtures(void) {
    if (run("ln -s $TOP/../shared/fixtures/* . && test -d made/perf").status != 0)
        cr_skip_test("../shared/fixtures is absent");
}

static long number_from(const char *text) {
    return strtol(text, NULL, 10);
}

/* Its lines are FILE, the true count or MIN..MAX, and the damage. */
static void assert_true_counts(const char *set, const char *columns, int least_files) {
    char *rows =
        (char *)expect(0, "awk -F '\\t' '/^perf/ { print %s }' %s/MANIFEST.tsv", columns, set);
    char name[100], range[40], damage[40];
    for (char *row;
         (row = strsep(&rows, "\n")) && sscanf(row, "%99s %39s %39s", name, range, damage) == 3;
         least_files--) {
        const char *dots = strstr(range, "..");
        outcome check =
            run("rm -rf in out result; cp %s/%s in; tbcheck --json in > report", set, name);
        long events = number_from(expect(0, "jq .events report"));
        cr_assert(events >= number_from(range) && events <= number_from(dots ? dots + 2 : range),
                  "%s: %ld, not %s", name, events, range);
        bool looks_whole = strcmp(damage, "none") == 0 || strstr(name, "killed-pipe");
        cr_assert_eq(check.status, looks_whole ? 0 : 6, "%s", name);
        expect(looks_whole ? 0 : 3, "tbrepair in -o out");
        expect(looks_whole ? 0 : 2, "tbconvert in -o result");
        expect(0, "cmp in %s/%s && tbcheck out", set, name);
        cr_assert_eq(number_from(expect(0, "tbcheck --json result | jq .events")), events, "%s",
                     name);
        if (strcmp(set, "made") != 0) continue; /* perf is too old for some of the others */
        expect(0, "perf script -G -F tid -i out > samples");
        cr_assert_eq(number_from(expect(0, "wc -l < samples")), events, "%s", name);
    }
    cr_assert_leq(least_files, 0);
}

Test(perf_fixtures, damaged_files_give_their_true_count) {
    link_fixtures();
    assert_true_counts("made", "$1, $5, $4", 15);
}

Test(perf_fixtures, public_files_raise_no_alarm) {
    link_fixtures();
    assert_true_counts("public", "$1, $6, \"none\"", 10);
}

/* Samples of an event whose leaf lies in a function, as perf counts them: inlined code counts for
 * the function that holds it. */
static long self_samples(const char *event_name, const char *function) {
    long count = 0;
    tb_reader *reader = tb_reader_open("result", NULL, NULL);
    for (const tb_event *event; (event = tb_reader_next(reader));) {
        tb_file *file = event->stream->file;
        if (strcmp(tb_event_name(event), event_name) != 0) continue;
        uint64_t leaf = tb_stack_frame(&event->values->stack, 0);
        tb_definition entry = {.location.function = ""};
        for (uint32_t id = tb_resolve(file, event->stream->process, event->time, leaf)->location;
             id && tb_lookup(file, TB_SECTION_LOCATIONS, id, &entry);)
            id = entry.location.inlined_into;
        count += strcmp(entry.location.function, function) == 0;
    }
    tb_reader_close(reader, NULL);
    return count;
}

Test(perf_fixtures, top_symbols_are_the_expected_ones) {
    link_fixtures();
    char *rows = (char *)expect(0, "awk '/^perf/ { print $1, $3, $4, $5, $6 }' made/EXPECTED.tsv");
    char name[100], event[100], module[100], function[100], count[20];
    int compared = 0;
    for (char *row; (row = strsep(&rows, "\n")) && sscanf(row, "%99s %99s %99s %99s %19s", name,
                                                          event, module, function, count) == 5;) {
        outcome bound = run("rm -rf result; tbconvert --search-dir made/bin made/%s -o result &&"
                            "tbfinalize --search-dir made/bin result",
                            name);
        cr_assert_eq(bound.status, 0);
        if (strncmp(module, "ld-", 3) == 0 && strstr(bound.err, module))
            continue; /* another libc */
        cr_assert_eq(self_samples(event, function), number_from(count), "%s: %s", name, function);
        compared++;
    }
    cr_assert_geq(compared, 15);
}

Test(perf_fixtures, rebuilt_binaries_are_refused) {
    link_fixtures();
    const char *names[] = {"intact", "intact-dwarf", "killed-z"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        outcome bound =
            run("rm -rf result; search='--search-dir made/bin/rebuilt';"
                "tbconvert $search made/perf/%s.data -o result; tbfinalize $search result",
                names[i]);
        assert_contains(bound.err, "947fcc9ba4c6f0f70439dedefeb54c4099817a04 is needed");
        expect(1, "tbdump --section locations result | grep -E 'hash_block|mat_mul|mandel_row'");
    }
}
