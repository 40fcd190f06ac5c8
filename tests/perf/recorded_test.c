/* Files that perf records here, and perf's own reading of what is repaired. */
#include "support/harness.h"

#define RECORD "perf record -q -N -F 2000 "
#define USER_CLOCK "-e cpu-clock:u "

static void enter(void) {
    scratch_enter();
    expect(0, "cc -O2 -g -fomit-frame-pointer -Wl,--build-id $TOP/tests/perf/programs/nested.c -o "
              "nested");
}

TestSuite(perf_recorded, .init = enter, .fini = scratch_leave);

static void require_perf(void) {
    if (run(RECORD USER_CLOCK "-o trial true").status != 0)
        cr_skip_test("perf record does not work here");
}

static void record(const char *options) {
    if (run(RECORD USER_CLOCK "%s ./nested 60", options).status == 0) return;
    require_perf();
    cr_assert_fail("perf record refuses %s", options);
}

static long events_in(const char *path) {
    return strtol(expect(0, "tbcheck --json %s | jq .events", path), NULL, 10);
}

static long samples_by_perf(const char *path) {
    expect(0, "perf script -G -F tid -i %s > samples", path);
    return strtol(expect(0, "wc -l < samples"), NULL, 10);
}

Test(perf_recorded, each_form_has_the_count_that_perf_gives) {
    const char *forms[] = {
        "-g -o in",
        "-z -o in",
        "--threads -g -o in",
        "--threads -z -o in",
        "-d -W -I --sample-cpu --data-page-size -e '{task-clock:u,page-faults:u}:S' -o in",
        "-g -o - > in"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        expect(0, "rm -rf in out result");
        record(forms[i]);
        long count =
            strtol(expect(0, "perf report --stats -i in | awk '/SAMPLE ev/ { print $3; exit }'"),
                   NULL, 10);
        expect(0, "tbcheck in && tbrepair in -o out && tbconvert in -o result");
        cr_assert(count > 20 && events_in("in") == count && events_in("result") == count, "%s",
                  forms[i]);
        cr_assert_eq(samples_by_perf("out"), samples_by_perf("in"), "%s", forms[i]);
    }
}

Test(perf_recorded, a_killed_recording_is_rescued) {
    require_perf();
    const char *forms[] = {"-g", "-z", "--threads"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        expect(0,
               "rm -rf in out; setsid " RECORD USER_CLOCK "-m 1 %s -o in ./nested 20000 &"
               "until [ \"$(tbcheck --json in | jq '.events > 100')\" = true ]; do"
               "  kill -0 $! || exit; sleep 0.05; done;"
               "tbcheck --json in | jq -r .verdict > verdict; kill -s KILL -- -$!; wait;"
               "while tbcheck in; do sleep 0.05; done",
               forms[i]);
        cr_assert_str_eq(read_file("verdict", NULL), "live\n");
        expect(3, "tbrepair in -o out");
        expect(0, "tbcheck out && perf report --stdio -i out | grep innermost");
        cr_assert_eq(samples_by_perf("out"), events_in("in"), "%s", forms[i]);
    }
}

Test(perf_recorded, what_the_kernel_lost_is_counted_once_and_is_no_damage) {
    require_perf();
    expect(0, RECORD USER_CLOCK
           "-g -m 1 -o in sh -c 'kill -STOP $PPID; ./nested 150; kill -CONT $PPID;"
           "./nested 30' && tbconvert in -o result");
    const char *dropped = expect(0, "tbcheck --json in | jq .dropped_events");
    const char *larger_sum =
        expect(0, "perf report -D -i in | awk -F: '/PERF_RECORD_LOST: id/ { told += $NF } "
                  "/PERF_RECORD_LOST_SAMPLES: id/ { summed += $NF } "
                  "END { print (told > summed ? told : summed) }'");
    cr_assert_gt(strtol(dropped, NULL, 10), 0);
    cr_assert_str_eq(dropped, larger_sum);
    cr_assert_str_eq(expect(0, "tbcheck --json result | jq .dropped_events"), dropped);
}

Test(perf_recorded, a_missing_part_of_a_directory_is_loss) {
    record("--threads -o in");
    expect(0, "rm in/data.0");
    assert_contains(expect(6, "tbcheck in"), "missing");
}

Test(perf_recorded, dwarf_samples_are_unwound_in_parent_and_child) {
    record("--call-graph dwarf -o in");
    expect(0, "mkdir moved && mv nested moved");
    assert_contains(run("tbconvert in -o flat").err, "--search-dir");
    expect(0, "tbconvert --search-dir moved in -o result && tbfinalize --search-dir moved result &&"
              "tbreport --folded result | grep innermost > stacks");
    expect(1, "grep -v '_start;.*;main;outer;middle;innermost ' stacks");
}
