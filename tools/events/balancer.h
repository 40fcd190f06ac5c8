/* Turns the batches and the losses of one file into balanced events; see balanced.h. */
#ifndef TOOLS_EVENTS_BALANCER_H
#define TOOLS_EVENTS_BALANCER_H

#include "containers/id_map.h"
#include "events/long_spans.h"
#include "events/open_spans.h"
#include "events/span_sorter.h"

typedef struct {
    uint32_t stream; /* 0 if it is not known */
    uint64_t first, lost, from, to;
} hole;

typedef struct {
    source_file source;
    event_sink *sink;
    long_spans *long_only; /* or NULL */
    id_map streams;
    sorter *late; /* events with a duration that reaches the end of the window */
    span_list outer;
    uint64_t hidden_spans; /* so far */
    ARRAY_OF(hole) holes;  /* reported, but not yet given to their streams */
} balancer;

/* Once the sink has begun the file. */
void balancer_start(balancer *self, size_t memory);

/* Safe inside the reader's callback. */
void balancer_note_loss(balancer *self, const tb_problem *problem);
void balancer_add(balancer *self, const tb_batch *batch);

/* Ends the spans that are still open, then the sink's file, and frees the tracks. */
void balancer_finish(balancer *self);

#endif
