/* Any bytes as a perf.data: check, repair and import must agree, and a repaired file is clean. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/pass.h"
#include "formats/perf/perf.h"
#include "formats/staging.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static staging scratch, result;
static tb_writer *shared_writer;
static char input[PATH_MAX + 16], output[PATH_MAX + 16];

static void require(bool condition) {
    if (!condition) abort();
}

static tb_report scan(const char *path, const char *repaired, tb_writer *writer) {
    format_pass pass = pass_begin(path, &(tb_check_options){.memory = 16 << 20});
    pass.output = repaired;
    pass.writer = writer;
    perf_format.scan(&pass);
    return pass.report;
}

static void close_result(void) {
    require(tb_writer_close(shared_writer, NULL) == TB_OK);
    staging_discard(&result);
}

/* Opening a result syncs, so one serves many inputs. */
static tb_writer *open_result(void) {
    static unsigned uses;
    if (uses++ % 2000 != 0) return shared_writer;
    if (shared_writer)
        close_result();
    else
        require(atexit(close_result) == 0);
    tb_writer_options options = {.size = sizeof options, .flags = TB_NEVER_DROP | TB_NO_THREAD};
    require(staging_begin_scratch(&result));
    shared_writer = tb_writer_open(result.path, &options, NULL);
    require(shared_writer);
    return shared_writer;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!*input) require(staging_begin_scratch(&scratch));
    snprintf(input, sizeof input, "%s/in", scratch.path);
    snprintf(output, sizeof output, "%s/out", scratch.path);
    unlink(input);
    unlink(output);
    FILE *file = fopen(input, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);

    tb_report checked = scan(input, NULL, NULL), repaired = scan(input, output, NULL);
    if (checked.failure || repaired.failure) return 0;
    tb_report again = scan(output, NULL, NULL);
    require(repaired.events == checked.events && again.events == checked.events);
    require(again.verdict == TB_CLEAN);
    tb_report imported = scan(input, NULL, open_result());
    require(imported.failure == TB_MEMORY ||
            (!imported.failure && imported.events == checked.events));
    return 0;
}
