/* perf writes one CPU's buffer after another. This queue puts the records into time order. */
#ifndef TOOLS_FORMATS_PERF_ORDER_H
#define TOOLS_FORMATS_PERF_ORDER_H

#include <tracebook.h>

typedef struct time_queue time_queue;

/* `release` gets each record once; those of one time keep their order. What does not fit `memory`
 * waits in a temporary file. */
time_queue *queue_open(size_t memory,
                       void (*release)(void *context, uint64_t time, tb_bytes record),
                       void *context);

void queue_add(time_queue *queue, uint64_t time, tb_bytes record);

/* All buffers have been emptied once more: nothing older than the previous round can come. */
void queue_end_round(time_queue *queue);

/* Releases the rest. */
void queue_close(time_queue *queue);

#endif
