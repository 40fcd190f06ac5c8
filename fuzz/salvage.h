/* What must hold for any bytes in a foreign format. The fuzz targets and the sweeps share it. */
#ifndef FUZZ_SALVAGE_H
#define FUZZ_SALVAGE_H

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/pass.h"
#include "formats/staging.h"

static inline void require(bool holds, const char *promise) {
    if (holds) return;
    fprintf(stderr, "broken: %s\n", promise);
    abort();
}

static inline tb_report pass_over(const trace_format *format, const char *path, const char *output,
                                  tb_writer *writer) {
    format_pass pass = pass_begin(path, &(tb_check_options){.memory = 32 << 20});
    pass.output = output;
    pass.writer = writer;
    format->scan(&pass);
    return pass.report;
}

/* Checks `path`, and repairs it into `copy`, which must not exist. */
static inline tb_report salvage(const trace_format *format, const char *path, const char *copy) {
    tb_report checked = pass_over(format, path, NULL, NULL);
    tb_report repaired = pass_over(format, path, copy, NULL);
    if (checked.failure || repaired.failure == TB_MEMORY) return checked;
    if (repaired.failure == TB_LOST && !checked.events) return checked; /* nothing to salvage */
    require(repaired.events == checked.events && repaired.verdict == checked.verdict,
            "check and repair agree");
    tb_report again = pass_over(format, copy, NULL, NULL);
    require(again.verdict == TB_CLEAN, "the repaired copy is clean");
    require(again.events == checked.events, "the repaired copy has every event");
    return checked;
}

/* Imports `path` into `result`, which must not exist. */
static inline tb_report import_whole(const trace_format *format, const char *path,
                                     const char *result) {
    tb_writer_options options = {.size = sizeof options, .flags = TB_NEVER_DROP | TB_NO_THREAD};
    tb_writer *writer = tb_writer_open(result, &options, NULL);
    require(writer, "a result can be created");
    tb_report imported = pass_over(format, path, NULL, writer), stored;
    require(tb_writer_close(writer, NULL) == TB_OK, "the result can be closed");
    require(imported.failure != TB_INVALID, "the writer takes every event");
    require(tb_check(result, NULL, &stored, NULL) == TB_OK, "the result can be read");
    require(stored.verdict == TB_CLEAN, "the result is clean");
    require(imported.failure || stored.events == imported.events, "the import has every event");
    return imported;
}

static inline void write_bytes(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "input is written");
}

/* A path in a scratch directory that lasts as long as the process. Valid for seven more calls. */
static inline const char *scratch_path(const char *name) {
    static staging scratch;
    static char paths[8][PATH_MAX + NAME_MAX];
    static unsigned calls;
    if (!calls) require(staging_begin_scratch(&scratch), "there is scratch space");
    char *path = paths[calls++ % 8];
    snprintf(path, sizeof *paths, "%s/%s", scratch.path, name);
    return path;
}

typedef struct {
    tb_report checked, imported;
    bool is_imported;
} exercised;

/* An import opens a writer, which is slow, so only one input in so many gets it. */
static inline exercised exercise(const trace_format *format, const char *name, size_t size) {
    enum { IMPORT_ONE_IN = 4 };
    const char *path = scratch_path(name), *copy = scratch_path("copy");
    format_of(path);
    exercised found = {salvage(format, path, copy), .is_imported = size % IMPORT_ONE_IN == 0};
    remove_tree(copy);
    if (found.is_imported) found.imported = import_whole(format, path, copy);
    remove_tree(copy);
    return found;
}

#endif
