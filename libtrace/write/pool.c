#include "write/pool.h"

#include <stdlib.h>

bool pool_start(slot_pool *pool, journal_file *journal, uint32_t size) {
    *pool = (slot_pool){journal, size, .slots = os_reallocate(NULL, size * sizeof(slot)),
                        .places = os_reallocate(NULL, size * sizeof *pool->places)};
    for (size_t i = 0; pool->places && i < size; i++) atomic_init(&pool->places[i], NULL);
    return pool->slots && pool->places;
}

void pool_free(slot_pool *pool) {
    for (size_t i = 0; i < pool->made; i++) journal_free_large_slot(&pool->slots[i]);
    free(pool->slots);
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
    if (pool->retry_at && tb_now() < pool->retry_at) return false;
    uint32_t made = pool->made;
    do
        if (made == pool->size) return false;
    while (!atomic_compare_exchange_weak(&pool->made, &made, made + 1));
    slot *large = journal_add_large_slot(pool->journal, pool->slots);
    pool->retry_at = large ? 0 : tb_now() + RETRY_DELAY;
    if (large)
        put(pool, large);
    else
        pool->made--;
    return large;
}
