#include "containers/number_queue.h"

#include <stdlib.h>

#include "cli/tool.h"

enum { CHUNK_NUMBERS = 254 };

typedef struct queue_chunk {
    uint64_t next; /* in the store: the offset of the queue's next chunk */
    uint64_t count;
    uint64_t numbers[CHUNK_NUMBERS];
} queue_chunk;

static void store_tail(number_queue *queue, queue_store *store) {
    uint64_t offset = spill_append(&store->file, queue->tail, sizeof *queue->tail);
    if (queue->stored++)
        spill_write(&store->file, queue->last, &offset, sizeof offset);
    else
        queue->first = offset;
    queue->last = offset;
    queue->tail->count = 0;
    store->chunks++;
}

static void load_head(number_queue *queue, queue_store *store) {
    queue->head = tool_need(malloc(sizeof *queue->head));
    spill_read(&store->file, queue->first, queue->head, sizeof *queue->head);
    queue->first = queue->head->next;
    queue->stored--;
    if (!--store->chunks) store->file.size = 0;
}

void queue_push(number_queue *queue, queue_store *store, uint64_t number) {
    if (!queue->tail) queue->tail = tool_need(calloc(1, sizeof *queue->tail));
    if (queue->tail->count == CHUNK_NUMBERS) store_tail(queue, store);
    queue->tail->numbers[queue->tail->count++] = number;
}

const uint64_t *queue_front(number_queue *queue, queue_store *store) {
    if (!queue->head || queue->taken == queue->head->count) {
        free(queue->head);
        queue->taken = 0;
        if (queue->stored) {
            load_head(queue, store);
        } else {
            queue->head = queue->tail;
            queue->tail = NULL;
        }
    }
    return queue->head ? &queue->head->numbers[queue->taken] : NULL;
}

void queue_free(number_queue *queue) {
    free(queue->head);
    free(queue->tail);
}
