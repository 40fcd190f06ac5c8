/* The large slots that busy streams borrow. All but growth is lock-free and signal-safe. */
#ifndef WRITE_POOL_H
#define WRITE_POOL_H

#include "write/journal_file.h"

/* After a failure, how long until the next try: a host must not pay for one at each event. */
enum { RETRY_DELAY = 100 * MILLISECOND };

typedef struct {
    journal_file *journal;
    uint32_t size;
    slot *slots;
    _Atomic(slot *) *places; /* each holds a free slot, or NULL */
    _Atomic uint32_t made, lent;
    _Atomic uint32_t sealing;  /* of those lent, how many were handed to a lane */
    _Atomic uint64_t retry_at; /* 0 unless the last try to grow has failed */
} slot_pool;

bool pool_start(slot_pool *pool, journal_file *journal, uint32_t size);
void pool_free(slot_pool *pool);

/* NULL if none is free. */
slot *pool_take(slot_pool *pool);
void pool_return(slot_pool *pool, slot *large);

/* Adds a free slot; false if the pool is complete or the disk is full. */
bool pool_grow(slot_pool *pool);

/* How many slots there can be for now. */
static inline uint32_t pool_reach(const slot_pool *pool) {
    return pool->retry_at ? pool->made : pool->size;
}

static inline bool pool_is_low(const slot_pool *pool) {
    return pool->lent > pool->size - pool->size / 4;
}

/* Whether streams sit on most of the slots without filling them. */
static inline bool pool_is_hoarded(const slot_pool *pool) {
    return pool->lent > pool->sealing + pool_reach(pool) / 2;
}

#endif
