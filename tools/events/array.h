/* Arrays that grow. */
#ifndef TOOLS_EVENTS_ARRAY_H
#define TOOLS_EVENTS_ARRAY_H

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

/* Adds an item, and gives its address. */
#define ARRAY_PUSH(array) (ARRAY_RESERVE(array, 1), &(array).items[(array).count++])

#define ARRAY_LAST(array) (&(array).items[(array).count - 1])

#endif
