/* Any bytes as a perf.data: check, repair and import must agree, and a repaired file is clean. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "containers/id_map.h"
#include "formats/pass.h"
#include "formats/perf/perf.h"
#include "formats/staging.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static staging scratch;
static char input[PATH_MAX + 16], output[PATH_MAX + 16], result[PATH_MAX + 16];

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

static void import(uint64_t events) {
    tb_writer_options options = {
        .size = sizeof options, .memory = 4 << 20, .flags = TB_NEVER_DROP | TB_NO_THREAD};
    tb_writer *writer = tb_writer_open(result, &options, NULL);
    tb_report imported = scan(input, NULL, writer), written;
    require(tb_writer_close(writer, NULL) == TB_OK);
    require(tb_check(result, NULL, &written, NULL) == TB_OK && written.verdict == TB_CLEAN);
    require(imported.failure == TB_MEMORY || (!imported.failure && written.events == events));
    remove_tree(result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!*input) require(staging_begin_scratch(&scratch));
    snprintf(input, sizeof input, "%s/in", scratch.path);
    snprintf(output, sizeof output, "%s/out", scratch.path);
    snprintf(result, sizeof result, "%s/result", scratch.path);
    unlink(input);
    unlink(output);
    FILE *file = fopen(input, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);

    tb_report checked = scan(input, NULL, NULL), repaired = scan(input, output, NULL);
    if (checked.failure || repaired.failure) return 0;
    tb_report again = scan(output, NULL, NULL);
    require(repaired.events == checked.events && again.events == checked.events);
    require(again.verdict == TB_CLEAN);
    /* A result is synced, which takes too long to do for every input. */
    if (id_of_bytes(0, data, size) % 16 == 0) import(checked.events);
    return 0;
}
