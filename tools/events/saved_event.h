/* Events copied into bytes, so that they outlive their batch. */
#ifndef TOOLS_EVENTS_SAVED_EVENT_H
#define TOOLS_EVENTS_SAVED_EVENT_H

#include "events/trace_event.h"

/* In words, which keeps stack frames aligned. */
typedef ARRAY_OF(uint64_t) word_array;

typedef struct {
    trace_event event;
    tb_value values[TB_MAX_FIELDS];
} loaded_event;

/* Appends the event, but not its track. */
void event_save(word_array *words, const trace_event *event);

/* The result points into `words`. Gives the word after the event. */
const uint64_t *event_load(const uint64_t *words, track *owner, loaded_event *loaded);

#endif
