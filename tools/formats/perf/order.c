#include "formats/perf/order.h"

#include <string.h>

#include "events/array.h"
#include "events/spill.h"

enum { RUN_BUFFER = 80 << 10 }; /* holds the largest record */

/* In the arena, `place` is the record's offset. In a run, its bytes follow the entry. */
typedef struct {
    uint64_t time;
    uint32_t place, size;
} entry;

typedef struct {
    uint64_t offset, end; /* of what is still in the file */
    char *buffer;
    size_t start, filled;
    entry head;
} sorted_run;

struct time_queue {
    void (*release)(void *context, uint64_t time, tb_bytes record);
    void *context;
    size_t memory;
    ARRAY_OF(entry) entries;
    char *arena;
    size_t used, capacity;
    uint64_t latest, settled; /* the highest time so far, and at the end of the previous round */
    spill file;
    ARRAY_OF(sorted_run) runs;
};

time_queue *queue_open(size_t memory,
                       void (*release)(void *context, uint64_t time, tb_bytes record),
                       void *context) {
    time_queue *queue = tool_need(malloc(sizeof *queue));
    *queue = (time_queue){release, context, memory, .capacity = memory / 2};
    if (queue->capacity > UINT32_MAX) queue->capacity = UINT32_MAX;
    queue->arena = tool_need(malloc(queue->capacity));
    return queue;
}

static int by_place(const void *left, const void *right) {
    const entry *a = left, *b = right;
    return (a->place > b->place) - (a->place < b->place);
}

static int by_time(const void *left, const void *right) {
    const entry *a = left, *b = right;
    return a->time == b->time ? by_place(a, b) : a->time < b->time ? -1 : 1;
}

static void sort_entries(time_queue *queue, int (*compare)(const void *, const void *)) {
    entry *items = queue->entries.items;
    size_t sorted = 1;
    while (sorted < queue->entries.count && compare(&items[sorted - 1], &items[sorted]) < 0)
        sorted++;
    if (sorted < queue->entries.count) qsort(items, queue->entries.count, sizeof *items, compare);
}

static void release_until(time_queue *queue, uint64_t limit) {
    entry *items = queue->entries.items;
    size_t done = 0;
    sort_entries(queue, by_time);
    for (; done < queue->entries.count && items[done].time <= limit; done++)
        queue->release(queue->context, items[done].time,
                       (tb_bytes){queue->arena + items[done].place, items[done].size});
    if (!done) return;
    queue->entries.count -= done;
    memmove(items, items + done, queue->entries.count * sizeof *items);
    sort_entries(queue, by_place);
    queue->used = 0;
    for (entry *kept = items; kept < items + queue->entries.count; kept++) {
        memmove(queue->arena + queue->used, queue->arena + kept->place, kept->size);
        kept->place = (uint32_t)queue->used;
        queue->used += kept->size;
    }
}

static void write_run(time_queue *queue) {
    char *buffer = tool_need(malloc(2 * RUN_BUFFER));
    uint64_t start = queue->file.size;
    size_t filled = 0;
    sort_entries(queue, by_time);
    for (size_t i = 0; i < queue->entries.count; i++) {
        const entry *item = &queue->entries.items[i];
        memcpy(buffer + filled, item, sizeof *item);
        memcpy(buffer + filled + sizeof *item, queue->arena + item->place, item->size);
        filled += sizeof *item + item->size;
        if (filled < RUN_BUFFER && i + 1 < queue->entries.count) continue;
        spill_append(&queue->file, buffer, filled);
        filled = 0;
    }
    free(buffer);
    *ARRAY_PUSH(queue->runs) = (sorted_run){.offset = start, .end = queue->file.size};
    queue->entries.count = queue->used = 0;
}

bool queue_add(time_queue *queue, uint64_t time, tb_bytes record) {
    if (queue->used + record.size > queue->capacity ||
        queue->entries.count > queue->memory / 6 / sizeof(entry)) {
        if (queue->runs.count >= queue->memory / RUN_BUFFER) return false;
        write_run(queue);
    }
    *ARRAY_PUSH(queue->entries) = (entry){time, (uint32_t)queue->used, (uint32_t)record.size};
    memcpy(queue->arena + queue->used, record.data, record.size);
    queue->used += record.size;
    if (time > queue->latest) queue->latest = time;
    return true;
}

void queue_end_round(time_queue *queue) {
    if (!queue->runs.count) release_until(queue, queue->settled);
    queue->settled = queue->latest;
}

static const char *take_from_run(spill *file, sorted_run *run, size_t size) {
    if (run->filled - run->start < size) {
        run->filled -= run->start;
        memmove(run->buffer, run->buffer + run->start, run->filled);
        size_t room = RUN_BUFFER - run->filled;
        size_t more = run->end - run->offset < room ? (size_t)(run->end - run->offset) : room;
        if (more) spill_read(file, run->offset, run->buffer + run->filled, more);
        run->offset += more;
        run->filled += more;
        run->start = 0;
    }
    if (run->filled - run->start < size) return NULL;
    run->start += size;
    return run->buffer + run->start - size;
}

/* Reads the next entry of the run. Its `place` becomes the run's number, which breaks ties. */
static bool advance(spill *file, sorted_run *run) {
    uint32_t number = run->head.place;
    const char *bytes = take_from_run(file, run, sizeof run->head);
    if (bytes) memcpy(&run->head, bytes, sizeof run->head);
    run->head.place = number;
    return bytes;
}

static void sift_down(sorted_run *heap, size_t count, size_t at) {
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && by_time(&heap[child + 1].head, &heap[child].head) < 0) child++;
        if (by_time(&heap[at].head, &heap[child].head) < 0) return;
        sorted_run parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static void merge_runs(time_queue *queue) {
    sorted_run *heap = queue->runs.items;
    size_t count = queue->runs.count;
    for (size_t i = count; i--;) {
        heap[i].buffer = tool_need(malloc(RUN_BUFFER));
        heap[i].head.place = (uint32_t)i;
        advance(&queue->file, &heap[i]);
        sift_down(heap, count, i);
    }
    for (; count; sift_down(heap, count, 0)) {
        tb_bytes record = {take_from_run(&queue->file, heap, heap->head.size), heap->head.size};
        queue->release(queue->context, heap->head.time, record);
        if (advance(&queue->file, heap)) continue;
        free(heap->buffer);
        *heap = heap[--count];
    }
}

void queue_close(time_queue *queue) {
    if (!queue->runs.count) release_until(queue, UINT64_MAX);
    if (queue->entries.count) write_run(queue);
    free(queue->arena);
    free(queue->entries.items);
    merge_runs(queue);
    free(queue->runs.items);
    spill_close(&queue->file);
    free(queue);
}
