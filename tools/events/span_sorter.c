#include "events/span_sorter.h"

#include <string.h>

#include "events/spill.h"

enum {
    HEAD_WORDS = sizeof(sort_record) / sizeof(uint64_t),
    BUFFER_WORDS = 4096,
    MOST_MERGED = 32 /* runs at once, which bounds the buffers of a merge */
};

typedef struct {
    uint64_t offset, end; /* what is left of it in the file */
    word_array buffer;
    size_t at;
    const sort_record *record; /* its first; NULL when it is used up */
} run;

struct span_sorter {
    size_t memory;
    word_array records, pair;
    ARRAY_OF(size_t) order; /* offsets in `records` */
    size_t given;
    spill file;
    word_array pending; /* on their way to the file */
    ARRAY_OF(run) runs;
    run *merging[MOST_MERGED]; /* by their first records */
    size_t merging_count;
    bool reading;
};

static int compare(const sort_record *a, const sort_record *b) {
    if (a->group != b->group) return a->group < b->group ? -1 : 1;
    if (a->start != b->start) return a->start < b->start ? -1 : 1;
    return (a->end < b->end) - (a->end > b->end);
}

static int compare_offsets(const void *left, const void *right, void *records) {
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const uint64_t *words = records;
    int order = compare((const sort_record *)(words + a), (const sort_record *)(words + b));
    return order ? order : (a > b) - (a < b);
}

static void append(word_array *to, const sort_record *key, const uint64_t *words) {
    ARRAY_RESERVE(*to, HEAD_WORDS + key->size);
    memcpy(to->items + to->count, key, sizeof *key);
    memcpy(to->items + to->count + HEAD_WORDS, words, key->size * sizeof *words);
    to->count += HEAD_WORDS + key->size;
}

static void sort_memory(span_sorter *sorting) {
    if (!sorting->order.count) return;
    qsort_r(sorting->order.items, sorting->order.count, sizeof(size_t), compare_offsets,
            sorting->records.items);
}

static const sort_record *next_in_memory(span_sorter *sorting) {
    if (sorting->given == sorting->order.count) return NULL;
    return (const sort_record *)(sorting->records.items + sorting->order.items[sorting->given++]);
}

static run write_run(span_sorter *sorting, const sort_record *(*next)(span_sorter *)) {
    word_array *pending = &sorting->pending;
    uint64_t start = sorting->file.size;
    const sort_record *record;
    do {
        if ((record = next(sorting))) append(pending, record, record->words);
        if (record && pending->count < 4 * BUFFER_WORDS) continue;
        spill_append(&sorting->file, pending->items, pending->count * sizeof(uint64_t));
        pending->count = 0;
    } while (record);
    return (run){.offset = start, .end = sorting->file.size};
}

static void spill_memory(span_sorter *sorting) {
    sort_memory(sorting);
    run written = write_run(sorting, next_in_memory);
    *ARRAY_PUSH(sorting->runs) = written;
    sorting->records.count = sorting->order.count = sorting->given = 0;
}

/* Brings the next `count` words of a run into its buffer; NULL at its end. */
static const sort_record *peek(span_sorter *sorting, run *from, size_t count) {
    word_array *buffer = &from->buffer;
    size_t have = buffer->count - from->at;
    if (have < count) {
        uint64_t left = (from->end - from->offset) / sizeof(uint64_t);
        if (!left) return NULL;
        size_t more = left < count + BUFFER_WORDS ? (size_t)left : count + BUFFER_WORDS;
        if (have) memmove(buffer->items, buffer->items + from->at, have * sizeof(uint64_t));
        buffer->count = have;
        ARRAY_RESERVE(*buffer, more);
        spill_read(&sorting->file, from->offset, buffer->items + have, more * sizeof(uint64_t));
        from->offset += more * sizeof(uint64_t);
        buffer->count += more;
        from->at = 0;
    }
    return (const sort_record *)(buffer->items + from->at);
}

static void advance(span_sorter *sorting, run *from) {
    if (from->record) from->at += HEAD_WORDS + from->record->size;
    const sort_record *head = peek(sorting, from, HEAD_WORDS);
    from->record = head ? peek(sorting, from, HEAD_WORDS + head->size) : NULL;
    if (from->record) return;
    free(from->buffer.items);
    from->buffer = (word_array){0};
}

static bool comes_before(const run *a, const run *b) {
    int order = compare(a->record, b->record);
    return order ? order < 0 : a < b;
}

/* Events are nearly in order, so a run mostly keeps its place: cheaper than a heap. */
static void enter_merge(span_sorter *sorting, run *from) {
    advance(sorting, from);
    if (!from->record) return;
    size_t place = sorting->merging_count++;
    for (; place && comes_before(sorting->merging[place - 1], from); place--)
        sorting->merging[place] = sorting->merging[place - 1];
    sorting->merging[place] = from;
}

static void begin_merge(span_sorter *sorting, size_t first) {
    sorting->given = 0;
    for (size_t i = first; i < sorting->runs.count && i < first + MOST_MERGED; i++)
        enter_merge(sorting, &sorting->runs.items[i]);
}

static const sort_record *next_merged(span_sorter *sorting) {
    if (sorting->given++ && sorting->merging_count)
        enter_merge(sorting, sorting->merging[--sorting->merging_count]);
    return sorting->merging_count ? sorting->merging[sorting->merging_count - 1]->record : NULL;
}

static void begin_reading(span_sorter *sorting) {
    sorting->reading = true;
    if (!sorting->runs.count) {
        sort_memory(sorting);
        return;
    }
    spill_memory(sorting);
    free(sorting->records.items);
    sorting->records = (word_array){0};
    while (sorting->runs.count > MOST_MERGED) {
        size_t merged = 0;
        for (size_t first = 0; first < sorting->runs.count; first += MOST_MERGED) {
            begin_merge(sorting, first);
            sorting->runs.items[merged++] = write_run(sorting, next_merged);
        }
        sorting->runs.count = merged;
    }
    begin_merge(sorting, 0);
}

span_sorter *span_sorter_open(size_t memory) {
    span_sorter *sorting = tool_need(calloc(1, sizeof *sorting));
    sorting->memory = memory;
    return sorting;
}

void span_sorter_add(span_sorter *sorting, const sort_record *key, const uint64_t *words) {
    /* Arrays overshoot by half, and qsort_r makes a copy of `order`. */
    size_t used = (sorting->records.count + 2 * sorting->order.count) * sizeof(uint64_t);
    if (used + used / 2 > sorting->memory) spill_memory(sorting);
    *ARRAY_PUSH(sorting->order) = sorting->records.count;
    append(&sorting->records, key, words);
}

void span_sorter_add_pair(void *sorting, const trace_event *first, const trace_event *last) {
    word_array *pair = &((span_sorter *)sorting)->pair;
    pair->count = 0;
    event_save(pair, first);
    if (last) event_save(pair, last);
    sort_record key = {first->track->index, (uint32_t)pair->count, first->time,
                       pair_end(first, last)};
    span_sorter_add(sorting, &key, pair->items);
}

void span_sorter_replay(span_sorter *sorting, track *const *tracks, pair_callback *take,
                        void *context) {
    for (const sort_record *record; (record = span_sorter_next(sorting));) {
        loaded_event first, last;
        const uint64_t *rest = event_load(record->words, tracks[record->group], &first);
        bool paired = rest < record->words + record->size;
        if (paired) event_load(rest, tracks[record->group], &last);
        take(context, &first.event, paired ? &last.event : NULL);
    }
    span_sorter_close(sorting);
}

const sort_record *span_sorter_next(span_sorter *sorting) {
    if (!sorting->reading) begin_reading(sorting);
    return sorting->runs.count ? next_merged(sorting) : next_in_memory(sorting);
}

void span_sorter_close(span_sorter *sorting) {
    for (size_t i = 0; i < sorting->runs.count; i++) free(sorting->runs.items[i].buffer.items);
    free(sorting->runs.items);
    free(sorting->records.items);
    free(sorting->order.items);
    free(sorting->pair.items);
    free(sorting->pending.items);
    spill_close(&sorting->file);
    free(sorting);
}
