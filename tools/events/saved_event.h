/* Events copied into bytes, so that they outlive their batch. */
#ifndef TOOLS_EVENTS_SAVED_EVENT_H
#define TOOLS_EVENTS_SAVED_EVENT_H

#include "events/trace_event.h"

typedef struct {
    trace_event event;
    tb_value values[TB_MAX_FIELDS];
} loaded_event;

/* The room that an event takes. It is in words, which keeps stack frames aligned. */
size_t event_words(const trace_event *event);

/* Copies the event, but not its track. Gives the word after it. */
uint64_t *event_save(uint64_t *words, const trace_event *event);

/* The result points into `words`. Gives the word after the event. */
const uint64_t *event_load(const uint64_t *words, track *owner, loaded_event *loaded);

#endif
