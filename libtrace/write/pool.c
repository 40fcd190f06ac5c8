#include "write/pool.h"

#include <stdlib.h>

bool pool_start(slot_pool *pool, journal_file *journal, uint32_t size) {
    *pool = (slot_pool){journal, size, os_reallocate(NULL, size * sizeof *pool->places), 0, 0, 0};
    for (size_t i = 0; pool->places && i < size; i++) atomic_init(&pool->places[i], NULL);
    return pool->places;
}

void pool_free(slot_pool *pool) {
    free(pool->places);
}

slot *pool_take(slot_pool *pool) {
    for (size_t i = 0; i < pool->size; i++) {
        slot *large = pool->places[i] ? atomic_exchange(&pool->places[i], NULL) : NULL;
        if (!large) continue;
        pool->lent++;
        return large;
    }
    return NULL;
}

static void put(slot_pool *pool, slot *large) {
    for (size_t i = 0;; i = (i + 1) % pool->size) {
        slot *vacant = NULL;
        if (!pool->places[i] && atomic_compare_exchange_strong(&pool->places[i], &vacant, large))
            return;
    }
}

void pool_return(slot_pool *pool, slot *large) {
    pool->lent--;
    put(pool, large);
}

bool pool_grow(slot_pool *pool) {
    if (pool->made >= pool->size) return false;
    slot *large = pool->made++ < pool->size ? journal_add_large_slot(pool->journal) : NULL;
    if (large)
        put(pool, large);
    else
        pool->made--;
    return large;
}
