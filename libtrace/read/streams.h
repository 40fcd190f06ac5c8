/* Streams as a reader sees them: their definitions, with the properties applied. */
#ifndef READ_STREAMS_H
#define READ_STREAMS_H

#include "read/trace.h"

typedef enum {
    STREAM_UNJUDGED,
    STREAM_REFUSED,
    STREAM_TAKEN,
    STREAM_SAMPLES_ONLY /* those of its samples that name a wanted thread */
} stream_choice;

typedef struct {
    tb_stream_info info;
    stream_choice choice;
    uint64_t next;   /* the number after the last event that was considered */
    uint32_t strand; /* in a merge, plus one */
} stream_state;

/* NULL if there is no memory for it. */
stream_state *stream_state_of(trace *source, uint32_t id);

const char *trace_property(trace *source, uint32_t process, uint32_t stream, const char *key);
void streams_free(trace *source);

#endif
