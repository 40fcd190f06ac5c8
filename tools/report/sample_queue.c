#include "report/sample_queue.h"

#include "containers/numbers.h"
#include "events/fields.h"

static uint16_t bucket_of(const tb_stack *stack) {
    uint64_t sum = 0;
    for (uint32_t i = 1; i < stack->count; i++) sum = sum * 3 + stack->frames[i];
    return (uint16_t)spread(sum, SAMPLE_BUCKET_BITS);
}

bool sample_queue_add(sample_queue *queue, const tb_event *sample) {
    uint16_t bucket = bucket_of(&sample->values[SAMPLE_STACK].stack),
             *first = &queue->firsts[bucket];
    if (!*first) *ARRAY_PUSH(queue->used_buckets) = bucket;
    *ARRAY_PUSH(queue->samples) =
        (queued_sample){sample->time, sample->values, sample->site.name, *first};
    *first = (uint16_t)queue->samples.count;
    return queue->samples.count < MOST_QUEUED_SAMPLES;
}

const queued_sample *sample_queue_take(sample_queue *queue) {
    if (!queue->used_buckets.count) {
        queue->samples.count = 0;
        return NULL;
    }
    uint16_t *first = &queue->firsts[*ARRAY_LAST(queue->used_buckets)];
    const queued_sample *taken = &queue->samples.items[*first - 1];
    if (!(*first = (uint16_t)taken->next)) queue->used_buckets.count--;
    return taken;
}

void sample_queue_free(sample_queue *queue) {
    free(queue->samples.items);
    free(queue->used_buckets.items);
}
