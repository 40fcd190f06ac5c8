#include "containers/sorter.h"

#include <string.h>

#include "containers/id_map.h"
#include "containers/numbers.h"

/* So many runs of a level merge into one of the next: a record is rewritten a logarithmic number
 * of times, and a scan needs few buffers. */
enum { FAN_IN = 32 };

typedef struct {
    uint64_t starts[SORT_SECTIONS + 1];
    unsigned level;
} run;

struct sorter {
    size_t memory;
    record_combiner *combine; /* or NULL */
    const void *context;
    word_array records;
    ARRAY_OF(size_t) order; /* offsets in `records` */
    bool sorted;
    id_map index; /* for combining: from the hash of a key to its offset, plus 1 */
    run_writer out;
    ARRAY_OF(run) runs;
};

struct sort_scan {
    sorter *sorter;
    size_t next, end; /* in `order` */
    run_reader *readers;
    size_t reader_count;
    run_reader **queue; /* those with a record left, the one that is next in order last */
    size_t queued;
    bool given; /* the first record, which stays in place until the next call */
    word_array combined;
};

static inline int compare(const sort_record *a, const sort_record *b) {
    enum { FEW_WORDS = 8 }; /* most keys differ in these; call paths can share kilobytes */
    size_t count = whole_words(smaller(a->key_size, b->key_size)), few = smaller(count, FEW_WORDS);
    for (size_t i = 0; i < few; i++)
        if (a->words[i] != b->words[i]) return be64toh(a->words[i]) < be64toh(b->words[i]) ? -1 : 1;
    int order =
        count > few ? memcmp(a->words + few, b->words + few, (count - few) * sizeof *a->words) : 0;
    return order ? order : (a->key_size > b->key_size) - (a->key_size < b->key_size);
}

static sort_record *record_at(const sorter *sorting, size_t offset) {
    return (sort_record *)(sorting->records.items + offset);
}

static int compare_offsets(const void *left, const void *right, void *sorting) {
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = compare(record_at(sorting, a), record_at(sorting, b));
    return order ? order : (a > b) - (a < b);
}

/* Where a section starts in `order`. */
static size_t find_section(sorter *sorting, unsigned section) {
    size_t low = 0, high = sorting->order.count;
    if (high && !sorting->sorted)
        qsort_r(sorting->order.items, high, sizeof(size_t), compare_offsets, sorting);
    sorting->sorted = true;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (*(const uint8_t *)record_at(sorting, sorting->order.items[middle])->words < section)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const sort_record *front_of(const run_reader *in) {
    return (const sort_record *)in->record.items;
}

static bool precedes(const run_reader *a, const run_reader *b) {
    int order = compare(front_of(a), front_of(b));
    return order ? order < 0 : a < b;
}

/* The first probe is the front of the queue: runs of nearly sorted records hardly overlap. */
static void enqueue(sort_scan *scan, run_reader *in) {
    if (!run_read(in, &scan->sorter->out.file)) return;
    size_t low = 0, high = scan->queued;
    for (size_t probe = high - 1; low < high; probe = (low + high) / 2)
        if (precedes(scan->queue[probe], in))
            high = probe;
        else
            low = probe + 1;
    for (size_t i = scan->queued++; i > low; i--) scan->queue[i] = scan->queue[i - 1];
    scan->queue[low] = in;
}

/* Of the runs from `first_run` on or, if there are none, of the records in memory. */
static sort_scan *scan_from(sorter *sorting, size_t first_run, unsigned section) {
    sort_scan *scan = tool_need(malloc(sizeof *scan));
    size_t count = sorting->runs.count - first_run;
    *scan = (sort_scan){sorting,
                        find_section(sorting, section),
                        find_section(sorting, section + 1),
                        tool_need(calloc(count + 1, sizeof(run_reader))),
                        count,
                        .queue = tool_need(calloc(count + 1, sizeof(run_reader *)))};
    for (size_t i = 0; i < count; i++) {
        const uint64_t *starts = sorting->runs.items[first_run + i].starts;
        scan->readers[i] = (run_reader){.offset = starts[section], .end = starts[section + 1]};
        enqueue(scan, &scan->readers[i]);
    }
    return scan;
}

static const sort_record *peek(const sort_scan *scan) {
    if (scan->queued) return front_of(scan->queue[scan->queued - 1]);
    return scan->next < scan->end ? record_at(scan->sorter, scan->sorter->order.items[scan->next])
                                  : NULL;
}

static void advance(sort_scan *scan) {
    if (scan->queued)
        enqueue(scan, scan->queue[--scan->queued]);
    else
        scan->next++;
}

const sort_record *sort_scan_next(sort_scan *scan) {
    const sorter *sorting = scan->sorter;
    if (scan->given) advance(scan);
    const sort_record *next = peek(scan);
    scan->given = next && !sorting->combine;
    if (!next || scan->given) return next;
    ARRAY_RESERVE(scan->combined, record_words(next));
    const sort_record *record =
        memcpy(scan->combined.items, next, record_words(next) * sizeof(uint64_t));
    for (advance(scan); (next = peek(scan)) && !compare(next, record); advance(scan))
        sorting->combine(sorting->context, record, record_data(next));
    return record;
}

void sort_scan_close(sort_scan *scan) {
    for (size_t i = 0; i < scan->reader_count; i++) {
        free(scan->readers[i].buffer.items);
        free(scan->readers[i].record.items);
    }
    free(scan->readers);
    free(scan->queue);
    free(scan->combined.items);
    free(scan);
}

/* Puts one run in place of what scan_from reads. */
static void write_run(sorter *sorting, size_t first_run, unsigned level) {
    run made = {{run_end(&sorting->out)}, level};
    for (unsigned section = 0; section < SORT_SECTIONS; section++) {
        sort_scan *scan = scan_from(sorting, first_run, section);
        for (const sort_record *next; (next = sort_scan_next(scan));)
            run_write(&sorting->out, next);
        sort_scan_close(scan);
        made.starts[section + 1] = run_end(&sorting->out);
    }
    if (level)
        spill_release(&sorting->out.file, sorting->runs.items[first_run].starts[0], made.starts[0]);
    sorting->runs.count = first_run;
    *ARRAY_PUSH(sorting->runs) = made;
}

static void spill_records(sorter *sorting) {
    if (!sorting->order.count) return;
    write_run(sorting, sorting->runs.count, 0);
    sorting->records.count = sorting->order.count = 0;
    id_map_clear(&sorting->index);
    while (sorting->runs.count >= FAN_IN) {
        size_t first = sorting->runs.count - FAN_IN;
        unsigned level = sorting->runs.items[first].level;
        if (level != ARRAY_LAST(sorting->runs)->level) return;
        write_run(sorting, first, level + 1);
    }
}

sort_scan *sort_scan_open(sorter *sorting, unsigned section) {
    if (sorting->runs.count) {
        spill_records(sorting);
        free(sorting->records.items);
        sorting->records = (word_array){0};
    }
    return scan_from(sorting, 0, section);
}

void *sorter_append(sorter *sorting, tb_bytes sort_by, size_t data_size) {
    sort_record head = {(uint32_t)sort_by.size, (uint32_t)data_size};
    /* qsort_r makes a copy of `order`. */
    size_t words = sorting->records.count + record_words(&head) + 2 * sorting->order.count;
    if (words * sizeof(uint64_t) + sorting->index.count * ID_MAP_COST > sorting->memory)
        spill_records(sorting);
    *ARRAY_PUSH(sorting->order) = sorting->records.count;
    sort_record *record = (sort_record *)ARRAY_EXTEND(sorting->records, record_words(&head));
    memcpy(record, &head, sizeof head);
    record_data(record)[-1] = *ARRAY_LAST(sorting->records) = 0;
    memcpy(record->words, sort_by.data, sort_by.size);
    const size_t *last = ARRAY_LAST(sorting->order);
    sorting->sorted = sorting->order.count == 1 ||
                      (sorting->sorted && compare(record_at(sorting, last[-1]), record) <= 0);
    return record_data(record);
}

/* The index only saves memory: records that it misses are combined by the scan. */
void sorter_combine(sorter *sorting, tb_bytes sort_by, const uint64_t *data, size_t data_size) {
    uint64_t hash = id_of_bytes(0, sort_by.data, sort_by.size),
             found = id_map_get(&sorting->index, hash);
    const sort_record *same = found ? record_at(sorting, found - 1) : NULL;
    if (same && same->key_size == sort_by.size &&
        !memcmp(same->words, sort_by.data, sort_by.size)) {
        sorting->combine(sorting->context, same, data);
        return;
    }
    memcpy(sorter_append(sorting, sort_by, data_size), data, data_size);
    id_map_set(&sorting->index, hash, *ARRAY_LAST(sorting->order) + 1);
}

sorter *sorter_new_combining(size_t memory, record_combiner *combine, const void *context) {
    sorter *sorting = tool_need(malloc(sizeof *sorting));
    *sorting = (sorter){memory, combine, .context = context};
    return sorting;
}

sorter *sorter_new(size_t memory) {
    return sorter_new_combining(memory, NULL, NULL);
}

void sorter_free(sorter *sorting) {
    if (!sorting) return;
    free(sorting->records.items);
    free(sorting->order.items);
    free(sorting->runs.items);
    free(sorting->out.pending.items);
    free(sorting->out.previous_key.items);
    spill_close(&sorting->out.file);
    id_map_clear(&sorting->index);
    free(sorting);
}
