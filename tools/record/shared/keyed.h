/* A set of structures whose first member is a uint64_t key. A zeroed one is empty. */
#ifndef TOOLS_RECORD_SHARED_KEYED_H
#define TOOLS_RECORD_SHARED_KEYED_H

#include <search.h>
#include <stdint.h>

typedef struct {
    void *root;
} keyed_set;

static inline int keyed_compare(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static inline void *keyed_find(const keyed_set *set, uint64_t key) {
    void **slot = tfind(&key, &set->root, keyed_compare);
    return slot ? *slot : NULL;
}

/* Replaces any item with the same key. Gives `item`, or NULL if there is no memory. */
static inline void *keyed_put(keyed_set *set, void *item) {
    void **slot = tsearch(item, &set->root, keyed_compare);
    return slot ? *slot = item : NULL;
}

/* Does nothing if another item has replaced this one. */
static inline void keyed_remove(keyed_set *set, const void *item) {
    if (keyed_find(set, *(const uint64_t *)item) == item) tdelete(item, &set->root, keyed_compare);
}

#endif
