/* Spans and other events in a sorter: by track, then by start, then longest first. */
#ifndef TOOLS_EVENTS_SPAN_SORTER_H
#define TOOLS_EVENTS_SPAN_SORTER_H

#include "containers/sorter.h"
#include "events/pairs.h"

/* A pair_callback whose context is the sorter. A record's data is the two saved events. */
void sort_pair(void *sorting, const trace_event *first, const trace_event *last);

static inline uint32_t sorted_track(const sort_record *pair) {
    return (uint32_t)record_number(pair, 0);
}

static inline uint64_t sorted_start(const sort_record *pair) {
    return record_number(pair, 1);
}

static inline uint64_t sorted_end(const sort_record *pair) {
    return ~record_number(pair, 2);
}

/* Hands out the pairs in order, and frees the sorter. */
void replay_sorted(sorter *sorting, track *const *tracks, pair_callback *take, void *context);

#endif
