/* Finds the sites of journal records without decoding each in full. */
#ifndef FORMAT_SITE_CACHE_H
#define FORMAT_SITE_CACHE_H

#include "format/sites.h"

enum { SHORT_CACHE_BITS = 14, LONG_CACHE_BITS = 10 };

/* The head of a long record that has been checked. */
typedef struct {
    record_head head;
    uint64_t block;
    const layout *fields;
    uint16_t token, last_values;
} known_head;

/* Zeroed, it is ready after site_cache_reset. New sites are written to `out`. */
typedef struct {
    site_encoder sites;
    uint64_t
        shorts[1 << SHORT_CACHE_BITS];    /* each a record, with its token in place of its delta */
    uint16_t used[1 << SHORT_CACHE_BITS]; /* positions */
    size_t used_count;
    known_head heads[1 << LONG_CACHE_BITS];
    uint64_t block; /* counts from 1 */
} site_cache;

void site_cache_reset(site_cache *cache);

/* A hash of the 32 bits above a small delta, where most of a label lies. The factor spreads
 * consecutive ids evenly, as well as addresses. */
static ALWAYS_INLINE uint32_t short_position(uint64_t word) {
    return (uint32_t)(word >> 16) * UINT32_C(0x9e3278dd) >> (32 - SHORT_CACHE_BITS);
}

_Static_assert((int)SITE_SLOTS <= (int)DELTA_LIMIT, "a token fits the place of a delta");

static ALWAYS_INLINE uint16_t entry_token(uint64_t entry) {
    return (uint16_t)entry % DELTA_LIMIT;
}

static ALWAYS_INLINE uint64_t entry_record(uint64_t entry) {
    return entry - entry % DELTA_LIMIT;
}

void site_cache_learn_short(site_cache *cache, sink *out, size_t position, uint64_t word);

/* The token of a short record with a delta of 0. */
static ALWAYS_INLINE uint16_t site_cache_find_short(site_cache *cache, sink *out, uint64_t word) {
    size_t position = short_position(word);
    if (UNLIKELY(entry_record(cache->shorts[position]) != word))
        site_cache_learn_short(cache, out, position, word);
    return entry_token(cache->shorts[position]);
}

/* Completes `known`, which has its head. False if that is not valid. */
bool site_cache_learn(site_cache *cache, sink *out, known_head *known);

/* NULL if the head is not valid. */
static ALWAYS_INLINE const known_head *site_cache_find(site_cache *cache, sink *out,
                                                       record_head head) {
    known_head *known =
        &cache->heads[spread((head.first >> LABELLED_SHIFT) + head.frame, LONG_CACHE_BITS)];
    if (LIKELY(!((known->head.first ^ head.first) | (known->head.frame ^ head.frame) |
                 (known->head.packed[0] ^ head.packed[0]) |
                 (known->head.packed[1] ^ head.packed[1]) | (known->block ^ cache->block))))
        return known;
    known->head = head;
    return site_cache_learn(cache, out, known) ? known : NULL;
}

#endif
