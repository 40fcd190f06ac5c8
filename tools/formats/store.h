/* Items by key, charged to a pass's memory. One with only `pass` set is empty. */
#ifndef TOOLS_FORMATS_STORE_H
#define TOOLS_FORMATS_STORE_H

#include "containers/array.h"
#include "containers/id_map.h"
#include "formats/pass.h"

typedef struct {
    format_pass *pass;
    const char *contents; /* for the message when they do not fit: "definitions" */
    ARRAY_OF(void *) all; /* in the order added */
    id_map by_key;
    size_t charged;
} store;

static inline void *store_find(const store *items, uint64_t key) {
    return (void *)(uintptr_t)id_map_get(&items->by_key, key);
}

/* A zeroed item, which hides any earlier one with its key. NULL, and a failure, past the budget. */
void *store_add(store *items, uint64_t key, size_t size);

void store_clear(store *items);

#endif
