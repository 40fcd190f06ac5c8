/* A stable sort of any number of records in bounded memory; the rest waits in a temporary file. */
#ifndef TOOLS_EVENTS_SPAN_SORTER_H
#define TOOLS_EVENTS_SPAN_SORTER_H

#include "events/pairs.h"

/* Sorted by group, then by start, then longest first. */
typedef struct {
    uint32_t group;
    uint32_t size; /* of `words` */
    uint64_t start, end;
    uint64_t words[];
} sort_record;

typedef struct span_sorter span_sorter;

span_sorter *span_sorter_open(size_t memory);
void span_sorter_add(span_sorter *sorting, const sort_record *key, const uint64_t *words);

/* Adds a span or other event from pairs.h, grouped by its track. */
void span_sorter_add_pair(void *sorting, const trace_event *first, const trace_event *last);

/* After the last add. Valid until the next call; NULL at the end. */
const sort_record *span_sorter_next(span_sorter *sorting);
void span_sorter_close(span_sorter *sorting);

/* Hands out the pairs in order, and closes the sorter. */
void span_sorter_replay(span_sorter *sorting, track *const *tracks, pair_callback *take,
                        void *context);

#endif
