#include "report/sample_queue.h"

#include <string.h>

#include "containers/numbers.h"
#include "events/fields.h"

static uint16_t bucket_of(const tb_stack *stack) {
    uint64_t sum = 0;
    for (uint32_t i = 1; i < stack->count; i++) sum = sum * 3 + stack->frames[i];
    return (uint16_t)spread(sum, SAMPLE_BUCKET_BITS);
}

static void put_in_bucket(sample_queue *queue, queued_sample *sample) {
    uint16_t bucket = bucket_of(&sample->values[SAMPLE_STACK].stack),
             *first = &queue->firsts[bucket];
    if (!*first) *ARRAY_PUSH(queue->used_buckets) = bucket;
    sample->latest = sample->time;
    sample->weight = sample->values[SAMPLE_WEIGHT].u;
    sample->count = 1;
    sample->merged = 0;
    sample->next = *first;
    *first = (uint16_t)(sample + 1 - queue->samples.items);
}

/* Equal stacks of a batch mostly share their pointer. One that was merged has no count. */
static bool may_stand_for(const queued_sample *earlier, const queued_sample *later) {
    const tb_value *a = earlier->values, *b = later->values;
    return earlier->count && earlier->time <= later->time && earlier->event == later->event &&
           a[SAMPLE_THREAD].u == b[SAMPLE_THREAD].u &&
           !memcmp(&a[SAMPLE_STACK].stack, &b[SAMPLE_STACK].stack, sizeof(tb_stack));
}

bool sample_queue_add(sample_queue *queue, const tb_event *sample) {
    queued_sample *added = ARRAY_PUSH(queue->samples);
    *added = (queued_sample){sample->time, .values = sample->values, .event = sample->site.name};
    uintptr_t frames = (uintptr_t)sample->values[SAMPLE_STACK].stack.frames;
    uint16_t place = (uint16_t)queue->samples.count,
             *guess = &queue->by_stack[spread(frames, SAMPLE_STACK_BITS)];
    queued_sample *earlier = *guess && *guess < place ? &queue->samples.items[*guess - 1] : NULL;
    if (earlier && may_stand_for(earlier, added)) {
        earlier->latest = larger(earlier->latest, added->time);
        earlier->weight += added->values[SAMPLE_WEIGHT].u;
        earlier->count++;
        added->merged = earlier->merged;
        earlier->merged = place;
    } else {
        put_in_bucket(queue, added);
        *guess = place;
    }
    return place < MOST_QUEUED_SAMPLES;
}

void sample_queue_part(sample_queue *queue, const queued_sample *taken) {
    for (size_t place = (size_t)(taken + 1 - queue->samples.items); place;) {
        queued_sample *single = &queue->samples.items[place - 1];
        place = single->merged;
        put_in_bucket(queue, single);
    }
}

const queued_sample *sample_queue_take(sample_queue *queue) {
    if (!queue->used_buckets.count) {
        queue->samples.count = 0;
        return NULL;
    }
    uint16_t *first = &queue->firsts[*ARRAY_LAST(queue->used_buckets)];
    const queued_sample *taken = &queue->samples.items[*first - 1];
    if (!(*first = taken->next)) queue->used_buckets.count--;
    return taken;
}

void sample_queue_free(sample_queue *queue) {
    free(queue->samples.items);
    free(queue->used_buckets.items);
}
