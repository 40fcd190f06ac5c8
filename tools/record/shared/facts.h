/* What the recorder and the preloaded libraries both find out and write down. */
#ifndef TOOLS_RECORD_SHARED_FACTS_H
#define TOOLS_RECORD_SHARED_FACTS_H

#include "record/shared/board.h"

/* This process's place in a parallel job, as its launcher tells it; else -1 and 0. */
void launcher_rank(int *rank, int *world_size);

/* 0 if the writer has no room. Other calls would take that for the calling process. */
uint32_t write_process(tb_writer *writer, tb_process process);

bool write_clock_pair(tb_writer *writer, tb_clock_pair pair);

/* Adds the alignments with rank 0's clock that are new since `*written`. */
void write_alignments(tb_writer *writer, const run_board *board, _Atomic uint32_t *written);

/* Properties. `stream` is 0 for the file's own. */
void write_text(tb_writer *writer, uint32_t stream, const char *key, const char *value);
void write_number(tb_writer *writer, uint32_t stream, const char *key, uint64_t value);
void write_rank(tb_writer *writer, int rank, int world_size);
void write_stack_use(tb_writer *writer, uint32_t stream, uint64_t size, uint64_t high_water);

void write_drop(tb_stream *stream, uint64_t from, uint64_t to, uint64_t count, tb_drop_cause cause);

#endif
