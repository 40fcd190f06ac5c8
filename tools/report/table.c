#include "report/table.h"

#include <stdlib.h>
#include <xxhash.h>

#include "cli/tool.h"
#include "report/runs.h"

/* An entry is a head, its values and its key, padded to whole words. */
typedef struct {
    uint32_t key_size;
    uint32_t width : 4, hash : 28;
    uint64_t values[];
} entry;

/* An entry takes up to four slots, and qsort as much as one more. */
enum { SLOT_BYTES_PER_ENTRY = 5 * sizeof(uint32_t), MOST_ENTRIES = 1 << 27 };

struct table {
    const row_shape *shapes;
    size_t memory;
    uint64_t seed;   /* so that no input can be made to collide */
    uint64_t *words; /* the entries, from word 1 */
    size_t used, capacity, count;
    uint32_t *slots; /* where entries start: a hash table, or in key order if `sorted` */
    size_t slot_count;
    bool sorted;
    run_set *spilled;
};

struct table_scan {
    table *table;
    run_merge *merge; /* or else */
    size_t next;
    unsigned section;
    row row;
};

table *table_new(const row_shape *shapes, size_t memory) {
    table *t = tool_need(malloc(sizeof *t));
    *t = (table){
        .shapes = shapes, .memory = smaller(memory, UINT32_MAX), .seed = tb_now(), .used = 1};
    return t;
}

void table_free(table *t) {
    if (!t) return;
    runs_free(t->spilled);
    free(t->words);
    free(t->slots);
    free(t);
}

static entry *entry_at(const table *t, size_t word) {
    return (entry *)(t->words + word);
}

static tb_bytes entry_key(const entry *e) {
    return (tb_bytes){(const char *)(e->values + e->width), e->key_size};
}

static size_t entry_words(size_t width, size_t key_size) {
    return 1 + width + (key_size + 7) / 8;
}

static const row *entry_row(const entry *e, row *r) {
    r->key = entry_key(e);
    memcpy(r->values, e->values, e->width * sizeof *e->values);
    return r;
}

static void build_slots(table *t) {
    for (t->slot_count = 64; t->slot_count <= 2 * t->count;) t->slot_count *= 2;
    free(t->slots);
    t->slots = tool_need(calloc(t->slot_count, sizeof *t->slots));
    t->sorted = false;
    for (size_t word = 1; word < t->used;) {
        const entry *e = entry_at(t, word);
        size_t at = e->hash;
        while (t->slots[at &= t->slot_count - 1]) at++;
        t->slots[at] = (uint32_t)word;
        word += entry_words(e->width, e->key_size);
    }
}

static int compare_entries(const void *a, const void *b, void *t) {
    return bytes_compare(entry_key(entry_at(t, *(const uint32_t *)a)),
                         entry_key(entry_at(t, *(const uint32_t *)b)));
}

/* From the order of arrival, which is often nearly sorted and is also the order in memory. */
static void sort(table *t) {
    if (t->sorted || !t->count) return;
    for (size_t i = 0, word = 1; i < t->count; i++) {
        t->slots[i] = (uint32_t)word;
        word += entry_words(entry_at(t, word)->width, entry_at(t, word)->key_size);
    }
    qsort_r(t->slots, t->count, sizeof *t->slots, compare_entries, t);
    t->sorted = true;
}

static void spill_entries(table *t) {
    if (!t->count) return;
    if (!t->spilled) t->spilled = runs_new(t->shapes);
    sort(t);
    row r;
    for (size_t i = 0; i < t->count; i++)
        runs_write(t->spilled, entry_row(entry_at(t, t->slots[i]), &r));
    runs_end_run(t->spilled);
    t->count = 0;
    t->used = 1;
}

void table_add(table *t, tb_bytes row_key, const uint64_t *values) {
    size_t width = row_width(t->shapes, row_key), words = entry_words(width, row_key.size);
    if ((t->used + words) * 8 + t->count * SLOT_BYTES_PER_ENTRY > t->memory) spill_entries(t);
    if (t->sorted || t->slot_count <= 2 * t->count) build_slots(t);
    uint32_t hash = XXH3_64bits_withSeed(row_key.data, row_key.size, t->seed) % (2 * MOST_ENTRIES);
    size_t at = hash;
    for (; t->slots[at &= t->slot_count - 1]; at++) {
        entry *e = entry_at(t, t->slots[at]);
        if (e->hash != hash || bytes_compare(entry_key(e), row_key)) continue;
        row_combine(t->shapes[(unsigned char)*row_key.data], e->values, values);
        return;
    }
    t->words = array_grown(t->words, &t->capacity, t->used + words, sizeof *t->words);
    entry *e = entry_at(t, t->used);
    *e = (entry){(uint32_t)row_key.size, width % 16, hash % (2 * MOST_ENTRIES)};
    memcpy(e->values, values, width * sizeof *values);
    memcpy(e->values + width, row_key.data, row_key.size);
    t->slots[at] = (uint32_t)t->used;
    t->used += words;
    t->count++;
}

table_scan *table_scan_open(table *t, unsigned section) {
    table_scan *scan = tool_need(calloc(1, sizeof *scan));
    scan->table = t;
    scan->section = section;
    if (t->spilled) {
        spill_entries(t);
        scan->merge = runs_merge_open(t->spilled, section);
        return scan;
    }
    sort(t);
    for (size_t end = t->count; scan->next < end;) {
        size_t middle = (scan->next + end) / 2;
        if ((unsigned char)*entry_key(entry_at(t, t->slots[middle])).data < section)
            scan->next = middle + 1;
        else
            end = middle;
    }
    return scan;
}

const row *table_scan_next(table_scan *scan) {
    if (scan->merge) return runs_merge_next(scan->merge);
    const table *t = scan->table;
    if (scan->next == t->count) return NULL;
    const entry *e = entry_at(t, t->slots[scan->next]);
    if ((unsigned char)*entry_key(e).data != scan->section) return NULL;
    scan->next++;
    return entry_row(e, &scan->row);
}

void table_scan_close(table_scan *scan) {
    if (scan->merge) runs_merge_close(scan->merge);
    free(scan);
}

void table_absorb(table *t, table *other) {
    for (unsigned section = 0; section < TABLE_SECTIONS; section++) {
        table_scan *scan = table_scan_open(other, section);
        for (const row *r; (r = table_scan_next(scan));) table_add(t, r->key, r->values);
        table_scan_close(scan);
    }
    table_free(other);
}
