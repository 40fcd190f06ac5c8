/* Address ranges that may overlap, each with a value: symbols, functions, compilation units. */
#ifndef TOOLS_BIND_RANGES_H
#define TOOLS_BIND_RANGES_H

#include "containers/array.h"

typedef struct {
    uint64_t start, end;
    uint64_t reach; /* the highest end of this range and all before it */
    const void *value;
    uint32_t rank; /* among ranges with one start, the highest is found first */
} range;

typedef ARRAY_OF(range) range_table;

/* An open range has no known size: it ends at the next start, but not past `limit`. */
void ranges_add(range_table *table, uint64_t start, uint64_t end, const void *value, uint32_t rank);
void ranges_add_open(range_table *table, uint64_t start, uint64_t limit, const void *value,
                     uint32_t rank);
void ranges_sort(range_table *table);

/* The range that holds `address` and starts last; then the others that hold it. NULL if none.
 * An open range, such as a label within a function, comes first only if no other holds it. */
const range *ranges_find(const range_table *table, uint64_t address);
const range *ranges_find_next(const range_table *table, const range *found, uint64_t address);

void ranges_free(range_table *table);

#endif
