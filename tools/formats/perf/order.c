#include "formats/perf/order.h"

#include <string.h>

#include "containers/numbers.h"
#include "containers/sorter.h"

enum { KEY_TIME = 1 };

struct time_queue {
    void (*release)(void *context, uint64_t time, tb_bytes record);
    void *context;
    size_t memory;
    uint64_t latest, settled; /* the highest time so far, and at the end of the previous round */
    sorter *due, *later;      /* the records up to `settled`, and the others */
};

time_queue *queue_open(size_t memory,
                       void (*release)(void *context, uint64_t time, tb_bytes record),
                       void *context) {
    time_queue *queue = tool_need(malloc(sizeof *queue));
    *queue = (time_queue){release, context, memory / 2, .due = sorter_new(memory / 2),
                          .later = sorter_new(memory / 2)};
    return queue;
}

void queue_add(time_queue *queue, uint64_t time, tb_bytes record) {
    sorter *records = time <= queue->settled ? queue->due : queue->later;
    memcpy(sorter_append_numbered(records, 0, time, 0, record.size), record.data, record.size);
    queue->latest = larger(queue->latest, time);
}

static void release_all(const time_queue *queue, sorter *records) {
    sort_scan *scan = sort_scan_open(records, 0);
    for (const sort_record *next; (next = sort_scan_next(scan));)
        queue->release(queue->context, record_number(next, KEY_TIME),
                       (tb_bytes){(const char *)record_data(next), next->data_size});
    sort_scan_close(scan);
    sorter_free(records);
}

void queue_end_round(time_queue *queue) {
    release_all(queue, queue->due);
    queue->due = queue->later;
    queue->later = sorter_new(queue->memory);
    queue->settled = queue->latest;
}

void queue_close(time_queue *queue) {
    release_all(queue, queue->due);
    release_all(queue, queue->later);
    free(queue);
}
