#include "record/shared/facts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void launcher_rank(int *rank, int *world_size) {
    static const char *const variables[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *place = getenv(variables[i][0]), *size = getenv(variables[i][1]);
        if (!place || !size) continue;
        *rank = (int)strtol(place, NULL, 10);
        *world_size = (int)strtol(size, NULL, 10);
        if (*rank >= 0 && *rank < *world_size) return;
    }
    *rank = -1;
    *world_size = 0;
}

uint32_t write_process(tb_writer *writer, tb_process process) {
    return tb_define(writer, &(tb_definition){.section = TB_SECTION_PROCESSES, .process = process},
                     NULL);
}

bool write_clock_pair(tb_writer *writer, tb_clock_pair pair) {
    return tb_define(writer, &(tb_definition){.section = TB_SECTION_CLOCKS, .clock = pair}, NULL);
}

void write_alignments(tb_writer *writer, const run_board *board, _Atomic uint32_t *written) {
    while (*written < board->alignment_count && *written < MAX_ALIGNMENTS &&
           write_clock_pair(writer, board->alignments[*written]))
        ++*written;
}

void write_text(tb_writer *writer, uint32_t stream, const char *key, const char *value) {
    tb_define(writer,
              &(tb_definition){.section = TB_SECTION_PROPERTIES,
                               .property = {.stream = stream, .key = key, .value = value}},
              NULL);
}

void write_number(tb_writer *writer, uint32_t stream, const char *key, uint64_t value) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    write_text(writer, stream, key, text);
}

void write_rank(tb_writer *writer, int rank, int world_size) {
    if (rank < 0) return;
    write_number(writer, 0, "rank", (uint64_t)rank);
    write_number(writer, 0, "world_size", (uint64_t)world_size);
}

void write_stack_use(tb_writer *writer, uint32_t stream, uint64_t size, uint64_t high_water) {
    if (!stream) return;
    if (size) write_number(writer, stream, "stack.size", size);
    if (high_water) write_number(writer, stream, "stack.high_water", high_water);
}

void write_drop(tb_stream *stream, uint64_t from, uint64_t to, uint64_t count,
                tb_drop_cause cause) {
    tb_value values[5] = {{.u = to > from ? to - from : 0}, {.u = count}, {.u = cause}};
    tb_write(stream, from, TB_DROP, 0, values, sizeof values / sizeof *values);
}
