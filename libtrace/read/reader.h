/* How the parts of a reader fit together: the source picks runs, file by file, and they are
 * delivered as they come or through a merge. */
#ifndef READ_READER_H
#define READ_READER_H

#include "read/filter.h"
#include "read/walker.h"

/* A run that may hold wanted events. */
typedef struct {
    stream_state *stream;
    uint64_t position; /* of its frame */
    uint64_t wanted;   /* the first event number to deliver */
    uint64_t low;      /* its earliest time */
    uint32_t index;    /* in its block */
} run_choice;

typedef struct {
    size_t next_file;
    trace *current;
    file_filter in_file;
    walker walk;
    frame found;
    directory head; /* of `found`, while it has runs left */
    uint32_t run_index;
    uint64_t events_seen;
    bool skipped;
} run_source;

struct tb_reader {
    run_cursor at; /* the run being delivered, unless there is a merge */
    tb_event event;
    tb_batch batch;

    shelf *files;
    run_source source;
    struct merge *merge;
    block decoded;
    uint64_t decoded_from[2]; /* the serial of its file, and its position */
    uint64_t blocks;
    bool knows_extent, has_events;
    uint64_t start, end;
    filter wanted;
};

/* source.c */
bool source_next(tb_reader *reader, run_choice *choice);
void source_end_file(tb_reader *reader);

/* The run, decoded and in nanoseconds; NULL if it is damaged, which is told. */
const block_run *source_decode(tb_reader *reader, const run_choice *choice);
void source_start_run(tb_reader *reader, run_cursor *at, const run_choice *choice,
                      const block_run *run);

/* merge.c */
void merge_start(tb_reader *reader);
const tb_event *merge_next_event(tb_reader *reader);
bool merge_next_batch(tb_reader *reader);
const run_cursor *merge_last_used(struct merge *order);
void merge_free(tb_reader *reader);

#endif
