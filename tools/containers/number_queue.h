/* Queues of numbers, each in 4 KiB of memory however long it grows. Zeroed ones are empty. */
#ifndef TOOLS_CONTAINERS_NUMBER_QUEUE_H
#define TOOLS_CONTAINERS_NUMBER_QUEUE_H

#include "containers/spill.h"

/* Where the middle of many queues is kept. */
typedef struct {
    spill file;
    uint64_t chunks;
} queue_store;

typedef struct {
    struct queue_chunk *head, *tail;
    uint32_t taken;               /* from `head` */
    uint64_t stored, first, last; /* how many chunks are in the store, and where */
} number_queue;

void queue_push(number_queue *queue, queue_store *store, uint64_t number);

/* The oldest number; NULL if there is none. */
const uint64_t *queue_front(number_queue *queue, queue_store *store);

/* Removes what queue_front gave. */
static inline void queue_pop(number_queue *queue) {
    queue->taken++;
}

void queue_free(number_queue *queue);

#endif
