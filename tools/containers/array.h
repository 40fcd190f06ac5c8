/* Arrays that grow. */
#ifndef TOOLS_CONTAINERS_ARRAY_H
#define TOOLS_CONTAINERS_ARRAY_H

#include <stdlib.h>

#include "cli/tool.h"

/* A zeroed one is empty; free its `items`. */
#define ARRAY_OF(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

static inline void *array_grown(void *items, size_t *capacity, size_t count, size_t item_size) {
    if (items && count <= *capacity) return items;
    *capacity = count + count / 2 + 4;
    return tool_need(reallocarray(items, *capacity, item_size));
}

/* Makes room for `more` items after the last. */
#define ARRAY_RESERVE(array, more)                                                                 \
    ((array).items = array_grown((array).items, &(array).capacity, (array).count + (more),         \
                                 sizeof(__typeof__(*(array).items))))

/* Adds `more` items, which the caller fills, and gives the address of the first. */
#define ARRAY_EXTEND(array, more)                                                                  \
    (ARRAY_RESERVE(array, more), &(array).items[((array).count += (more)) - (more)])

#define ARRAY_PUSH(array) ARRAY_EXTEND(array, 1)

#define ARRAY_LAST(array) (&(array).items[(array).count - 1])

typedef ARRAY_OF(uint64_t) word_array;

static inline size_t whole_words(size_t bytes) {
    return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

#endif
