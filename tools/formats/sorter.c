#include "formats/sorter.h"

#include <string.h>

#include "containers/array.h"
#include "containers/spill.h"

enum { LEAST_RUN_BUFFER = 512, WRITE_BUFFER = 256 << 10 };

typedef struct {
    sort_key key;
    uint64_t place; /* in `bytes`; when merging, the index of a run. Either keeps ties in order. */
} entry;

typedef struct {
    uint64_t next, end; /* in the file */
    char *buffer;
    size_t start, filled;
} run;

struct sorter {
    size_t memory, used, delivered, run_buffer;
    bool reading;
    char *bytes;
    ARRAY_OF(entry) entries; /* when merging, a heap of each run's first record */
    ARRAY_OF(run) runs;
    spill file;
    char buffer[WRITE_BUFFER];
};

sorter *sorter_open(size_t memory) {
    sorter *records = tool_need(calloc(1, sizeof *records));
    records->memory = memory - WRITE_BUFFER;
    records->bytes = tool_need(malloc(records->memory));
    return records;
}

void sorter_close(sorter *records) {
    spill_close(&records->file);
    free(records->runs.items);
    free(records->entries.items);
    free(records->bytes);
    free(records);
}

static inline bool precedes(const entry *a, const entry *b) {
    if (a->key.group != b->key.group) return a->key.group < b->key.group;
    if (a->key.time != b->key.time) return a->key.time < b->key.time;
    return a->key.rank != b->key.rank ? a->key.rank < b->key.rank : a->place < b->place;
}

static int compare(const void *a, const void *b) {
    return precedes(a, b) ? -1 : 1;
}

static void sort_entries(sorter *records) {
    if (records->entries.count)
        qsort(records->entries.items, records->entries.count, sizeof(entry), compare);
}

static void write_run(sorter *records) {
    sort_entries(records);
    uint64_t first = records->file.size;
    size_t used = 0;
    for (size_t i = 0; i < records->entries.count; i++) {
        const entry *next = &records->entries.items[i];
        if (used + sizeof next->key + next->key.size > WRITE_BUFFER) {
            spill_append(&records->file, records->buffer, used);
            used = 0;
        }
        memcpy(records->buffer + used, &next->key, sizeof next->key);
        memcpy(records->buffer + used + sizeof next->key, records->bytes + next->place,
               next->key.size);
        used += sizeof next->key + next->key.size;
    }
    spill_append(&records->file, records->buffer, used);
    *ARRAY_PUSH(records->runs) = (run){.next = first, .end = records->file.size};
    records->entries.count = records->used = 0;
}

/* The records get half the memory. The entries get a quarter, since qsort copies them. */
char *sorter_add(sorter *records, sort_key key) {
    if (records->used + key.size > records->memory / 2 ||
        records->entries.count * sizeof(entry) > records->memory / 4)
        write_run(records);
    *ARRAY_PUSH(records->entries) = (entry){key, records->used};
    records->used += key.size;
    return records->bytes + records->used - key.size;
}

static bool read_run(sorter *records, run *from, void *into, size_t size) {
    for (size_t done = 0; done < size;) {
        if (from->start == from->filled) {
            if (from->next == from->end) return false;
            uint64_t left = from->end - from->next;
            from->filled = left < records->run_buffer ? (size_t)left : records->run_buffer;
            spill_read(&records->file, from->next, from->buffer, from->filled);
            from->next += from->filled;
            from->start = 0;
        }
        size_t part = from->filled - from->start;
        if (part > size - done) part = size - done;
        memcpy((char *)into + done, from->buffer + from->start, part);
        from->start += part;
        done += part;
    }
    return true;
}

static void begin_merge(sorter *records) {
    write_run(records);
    size_t count = records->runs.count;
    records->run_buffer = records->memory / 2 / count;
    if (records->run_buffer < LEAST_RUN_BUFFER) records->run_buffer = LEAST_RUN_BUFFER;
    records->bytes = tool_need(reallocarray(records->bytes, count, records->run_buffer));
    for (size_t i = 0; i < count; i++) {
        entry first = {.place = i};
        records->runs.items[i].buffer = records->bytes + i * records->run_buffer;
        if (read_run(records, &records->runs.items[i], &first.key, sizeof first.key))
            *ARRAY_PUSH(records->entries) = first;
    }
    sort_entries(records); /* a sorted array is a heap */
}

static void sift_down(entry *heap, size_t count) {
    for (size_t i = 0, child; (child = 2 * i + 1) < count; i = child) {
        if (child + 1 < count && precedes(&heap[child + 1], &heap[child])) child++;
        if (precedes(&heap[i], &heap[child])) return;
        entry parent = heap[i];
        heap[i] = heap[child];
        heap[child] = parent;
    }
}

static const char *next_merged(sorter *records, sort_key *key) {
    entry *top = records->entries.items;
    run *from = &records->runs.items[top->place];
    *key = top->key;
    read_run(records, from, records->buffer, key->size);
    if (!read_run(records, from, &top->key, sizeof top->key)) *top = top[--records->entries.count];
    sift_down(top, records->entries.count);
    return records->buffer;
}

const char *sorter_next(sorter *records, sort_key *key) {
    if (!records->reading) (records->runs.count ? begin_merge : sort_entries)(records);
    records->reading = true;
    if (records->delivered == records->entries.count) return NULL;
    if (records->runs.count) return next_merged(records, key);
    const entry *next = &records->entries.items[records->delivered++];
    *key = next->key;
    return records->bytes + next->place;
}
