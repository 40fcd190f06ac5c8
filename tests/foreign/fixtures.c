/* Real traces with known answers, from ../shared/fixtures if that is there. */
#include <inttypes.h>

#include "foreign/support.h"

TestSuite(foreign_fixtures, .init = scratch_enter, .fini = scratch_leave);

typedef struct {
    char path[256];
    uint64_t least, most;
    bool intact;
} fixture;

/* `program` is awk that turns a manifest's rows into: path, count, whether it is intact. */
static void for_each(const char *set, const char *program, size_t expected,
                     void (*test)(const fixture *)) {
    if (run("ln -s \"$TOP\"/../shared/fixtures/%s set && test -d set/", set).status)
        cr_skip_test("../shared/fixtures is not there");
    size_t count = 0;
    for (const char *row = expect(0, "awk -F '\\t' '%s' set/MANIFEST.tsv", program); *row;
         row = strchr(row, '\n') + 1, count++) {
        fixture one = {0};
        char *end;
        int size = (int)strcspn(row, " ");
        snprintf(one.path, sizeof one.path, "set/%.*s", size, row);
        one.least = one.most = strtoull(row + size, &end, 10);
        if (*end == '.') one.most = strtoull(end + 2, &end, 10);
        one.intact = end[1] == '1';
        if (strstr(one.path, ".tar.xz")) {
            expect(0, "mkdir unpacked && tar xf %s -C unpacked --strip-components=1", one.path);
            snprintf(one.path, sizeof one.path, "unpacked");
        }
        test(&one);
        expect(0, "rm -rf copy result");
    }
    cr_assert_geq(count, expected);
}

static uint64_t check_and_repair(const fixture *one) {
    outcome check = run("tbcheck --json %s >report", one->path);
    uint64_t events = number_from("jq .events report");
    cr_expect(events >= one->least && events <= one->most, "%s: %" PRIu64 " events", one->path,
              events);
    cr_expect(one->intact ? check.status == 0 : (check.status | 2) == 6, "%s: status %d", one->path,
              check.status);
    expect(check.status ? (check.status & 2) | 1 : 0, "tbrepair %s -o copy", one->path);
    cr_expect_eq(number_from("tbcheck --json copy >report && jq .events report"), events, "%s",
                 one->path);
    import_whole(format_of(one->path), one->path, "result");
    return events;
}

static void test_json(const fixture *one) {
    uint64_t events = check_and_repair(one);
    cr_expect_eq(number_from("jq '.traceEvents? // . | length' copy"), events, "%s", one->path);
    if (one->intact)
        expect(0, "gzip -cdf %s | jq -cS . >want && jq -cS . copy | cmp - want", one->path);
}

static void test_otf2(const fixture *one) {
    uint64_t events = check_and_repair(one);
    cr_expect_eq(printed_events("copy"), events, "%s", one->path);
    if (one->intact) expect(0, "otf2-print %s/*.otf2 | cmp - printed", one->path);
    if (one->intact || strstr(one->path, "def-missing") || !strstr(one->path, "set/") ||
        strstr(one->path, "killed"))
        return;
    /* No line is new. */
    expect(0,
           "otf2-print set/otf2/%s-intact/*.otf2 | sort >want && sort printed | comm -23 - want "
           ">new && ! test -s new",
           strstr(one->path, "eztrace") ? "eztrace" : "writer");
}

Test(foreign_fixtures, made_json) {
    for_each("made", "$2 == \"chrome-json\" {print $1, $5, $4 ~ /^none/}", 15, test_json);
}

Test(foreign_fixtures, made_otf2) {
    for_each("made", "$2 == \"otf2\" {print $1, $5, $4 ~ /^none/}", 16, test_otf2);
}

Test(foreign_fixtures, public_json) {
    for_each("public", "/^chrome/ {print $1, $6, 1}", 11, test_json);
}

Test(foreign_fixtures, public_otf2) {
    for_each("public", "/^otf2/ {print $1, $6, 1}", 3, test_otf2);
}
