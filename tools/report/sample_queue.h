/* Holds back samples of one batch, and gives those with the same callers one after the other,
 * which is cheapest to charge. The order changes no answer. */
#ifndef TOOLS_REPORT_SAMPLE_QUEUE_H
#define TOOLS_REPORT_SAMPLE_QUEUE_H

#include "containers/array.h"

enum { SAMPLE_BUCKET_BITS = 12, MOST_QUEUED_SAMPLES = 1 << 14 };

typedef struct {
    uint64_t time;
    const tb_value *values;
    tb_name event;
    uint32_t next; /* in its bucket, plus one */
} queued_sample;

/* A zeroed one is empty. */
typedef struct {
    ARRAY_OF(queued_sample) samples;
    ARRAY_OF(uint16_t) used_buckets;
    uint16_t firsts[1 << SAMPLE_BUCKET_BITS]; /* plus one */
} sample_queue;

/* False once it is full; then take all. */
bool sample_queue_add(sample_queue *queue, const tb_event *sample);

/* NULL once it is empty. */
const queued_sample *sample_queue_take(sample_queue *queue);
void sample_queue_free(sample_queue *queue);

#endif
