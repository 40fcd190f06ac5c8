/* Holds back samples of one batch. It merges those with equal stacks, and gives those with the same
 * callers one after the other, which is cheapest to charge. The order changes no answer. */
#ifndef TOOLS_REPORT_SAMPLE_QUEUE_H
#define TOOLS_REPORT_SAMPLE_QUEUE_H

#include "containers/array.h"

enum { SAMPLE_BUCKET_BITS = 12, SAMPLE_STACK_BITS = 14, MOST_QUEUED_SAMPLES = 1 << 14 };

/* It stands for `count` samples, of which it is the earliest. Links are places plus one. */
typedef struct {
    uint64_t time, latest, weight;
    const tb_value *values;
    tb_name event;
    uint16_t count;
    uint16_t next;   /* in its bucket */
    uint16_t merged; /* the next of those that it stands for */
} queued_sample;

/* A zeroed one is empty. */
typedef struct {
    ARRAY_OF(queued_sample) samples;
    ARRAY_OF(uint16_t) used_buckets;
    uint16_t firsts[1 << SAMPLE_BUCKET_BITS];
    uint16_t by_stack[1 << SAMPLE_STACK_BITS]; /* guesses, which may be stale */
} sample_queue;

/* False once it is full; then take all. */
bool sample_queue_add(sample_queue *queue, const tb_event *sample);

/* NULL once it is empty. */
const queued_sample *sample_queue_take(sample_queue *queue);

/* Puts back what was just taken, as single samples. */
void sample_queue_part(sample_queue *queue, const queued_sample *taken);
void sample_queue_free(sample_queue *queue);

#endif
