/* Joins the enters and exits of one track into whole spans. A span comes when it ends, but never
 * before a parent that starts at the same time: a stable sort by start then keeps them nested. */
#ifndef TOOLS_EVENTS_PAIRS_H
#define TOOLS_EVENTS_PAIRS_H

#include "events/saved_event.h"

/* `last` is the exit, or NULL for an event that is whole by itself. */
typedef void pair_callback(void *context, const trace_event *first, const trace_event *last);

typedef struct {
    uint64_t time;
    size_t first, last; /* in `saved`; `last` is 0 if there is none */
} held_pair;

/* A zeroed one is empty. */
typedef struct {
    word_array saved;
    ARRAY_OF(held_pair) held; /* open spans, and closed ones that wait for their parent */
    ARRAY_OF(size_t) open;    /* in `held` */
} span_pairs;

void pairs_add(span_pairs *pairs, const trace_event *event, pair_callback *take, void *context);
void pairs_free(span_pairs *pairs);

/* A span whose exit steps back in time has no length. */
static inline uint64_t pair_end(const trace_event *first, const trace_event *last) {
    return !last ? event_end(first) : last->time > first->time ? last->time : first->time;
}

#endif
