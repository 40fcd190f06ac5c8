/* `exchange write DIRECTORY` leaves specimens there: each codec, closed and killed.
 * `exchange read DIRECTORY SCRATCH` requires that they hold what this machine would have written,
 * and leaves repaired copies in SCRATCH. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/specimen.h"

enum { SPECIMENS = 6, PATH = 4096 };

static specimen *make(uint32_t index, const char *result) {
    specimen_plan plan = {.seed = index, .round_events = 1000, .killed = index % 2};
    plan.options = (tb_writer_options){.size = sizeof plan.options, .codec = index / 2};
    return specimen_make(plan, result);
}

static void require(bool truth, const char *path, const char *otherwise) {
    if (truth) return;
    fprintf(stderr, "%s: %s\n", path, otherwise);
    exit(1);
}

static void compare(const specimen *written, const char *path, tb_verdict verdict) {
    static specimen_reading reading;
    require(specimen_compare(written, path, &reading), path, reading.wrong);
    require(reading.status == TB_OK && !reading.missing && !reading.missing_definitions, path,
            "something is missing");
    tb_report report;
    require(tb_check(path, NULL, &report, NULL) == TB_OK && report.verdict == verdict, path,
            "wrong verdict");
    require(report.events > 1000 && report.events == reading.events, path, "wrong count");
    require((report.journal_events > 0) == (verdict == TB_INTERRUPTED), path, "wrong journal");
}

static void read_specimen(uint32_t index, const char *path, const char *scratch) {
    char own[PATH], repaired[PATH];
    snprintf(own, sizeof own, "%s/own-%u", scratch, index);
    snprintf(repaired, sizeof repaired, "%s/repaired-%u", scratch, index);
    specimen *written = make(index, own);
    compare(written, path, written->plan.killed ? TB_INTERRUPTED : TB_CLEAN);
    tb_error error;
    tb_check_options options = {.size = sizeof options, .output = repaired};
    require(tb_repair(path, &options, NULL, &error) == TB_OK, path, error.message);
    compare(written, repaired, TB_CLEAN);
    specimen_free(written);
}

int main(int argc, char **argv) {
    bool writing = argc == 3 && strcmp(argv[1], "write") == 0;
    require(writing || argc == 4, "usage", "exchange write DIRECTORY | read DIRECTORY SCRATCH");
    for (uint32_t i = 0; i < SPECIMENS; i++) {
        char path[PATH];
        snprintf(path, sizeof path, "%s/%u", argv[2], i);
        if (writing)
            specimen_free(make(i, path));
        else
            read_specimen(i, path, argv[3]);
    }
    return 0;
}
