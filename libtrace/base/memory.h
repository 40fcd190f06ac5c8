/* Memory drawn from a budget, and the two containers that the library needs. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/bytes.h"

typedef struct {
    size_t limit, used;
    bool exhausted; /* sticky: set when an allocation is refused, by the limit or the system */
} budget;

/* Zeroed, or NULL. */
void *budget_take(budget *from, size_t size);
void budget_give(budget *to, void *memory);
char *budget_copy_text(budget *from, const char *text);

/* A zeroed one is empty. Growth moves the items. */
#define ARRAY_OF(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
typedef ARRAY_OF(uint8_t) byte_array;

/* `items` is the address of an array's pointer. Afterwards that is not NULL. */
bool budget_grow(budget *from, void *items, size_t *capacity, size_t wanted, size_t item_size);

#define ARRAY_RESERVE(from, array, wanted)                                                         \
    budget_grow(from, &(array)->items, &(array)->capacity, wanted, sizeof(*(array)->items))
#define ARRAY_PUSH(from, array, item)                                                              \
    (ARRAY_RESERVE(from, array, (array)->count + 1) &&                                             \
     ((array)->items[(array)->count++] = (item), 1))
#define ARRAY_FREE(to, array) (budget_give(to, (array)->items), memset(array, 0, sizeof *(array)))
#define ARRAY_SORT(array, compare)                                                                 \
    ((array)->count ? qsort((array)->items, (array)->count, sizeof(*(array)->items), compare)      \
                    : (void)0)

bool bytes_append(budget *from, byte_array *array, const void *data, size_t size);

static inline int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

/* From a key to a value other than 0. A zeroed one is empty. */
typedef struct {
    struct map_slot *slots;
    size_t count;
    unsigned bits;
    uint64_t multiplier;
} map;

uint64_t map_get(const map *table, uint64_t key);
bool map_put(budget *from, map *table, uint64_t key, uint64_t value);
void map_free(budget *to, map *table);

#endif
