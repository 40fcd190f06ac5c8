#include "bind/ranges.h"

/* Above every caller's rank, so that a range with a size wins over an open one. */
static const uint32_t SIZED = UINT32_C(1) << 31;

void ranges_add_open(range_table *table, uint64_t start, uint64_t limit, const void *value,
                     uint32_t rank) {
    if (limit > start) *ARRAY_PUSH(*table) = (range){start, limit, 0, value, rank};
}

void ranges_add(range_table *table, uint64_t start, uint64_t end, const void *value,
                uint32_t rank) {
    ranges_add_open(table, start, end, value, rank | SIZED);
}

static int by_start_and_rank(const void *left, const void *right) {
    const range *a = left, *b = right;
    if (a->start != b->start) return a->start < b->start ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

void ranges_sort(range_table *table) {
    range *items = table->items;
    if (!table->count) return;
    qsort(items, table->count, sizeof *items, by_start_and_rank);
    uint64_t next_start = UINT64_MAX, reach = 0;
    for (size_t i = table->count; i--;) {
        if (i + 1 < table->count && items[i + 1].start > items[i].start)
            next_start = items[i + 1].start;
        if (!(items[i].rank & SIZED) && items[i].end > next_start) items[i].end = next_start;
    }
    for (size_t i = 0; i < table->count; i++) {
        if (items[i].end > reach) reach = items[i].end;
        items[i].reach = reach;
    }
}

static const range *find_below(const range_table *table, size_t limit, uint64_t address) {
    while (limit-- && table->items[limit].reach > address)
        if (table->items[limit].end > address) return &table->items[limit];
    return NULL;
}

const range *ranges_find(const range_table *table, uint64_t address) {
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const range *nearest = find_below(table, low, address), *sized = nearest;
    while (sized && !(sized->rank & SIZED)) sized = ranges_find_next(table, sized, address);
    return sized ? sized : nearest;
}

const range *ranges_find_next(const range_table *table, const range *found, uint64_t address) {
    return find_below(table, (size_t)(found - table->items), address);
}

void ranges_free(range_table *table) {
    free(table->items);
    *table = (range_table){0};
}
