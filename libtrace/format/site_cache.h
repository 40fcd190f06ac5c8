/* Finds the sites of journal records without decoding each in full. */
#ifndef FORMAT_SITE_CACHE_H
#define FORMAT_SITE_CACHE_H

#include "format/sites.h"
#include "format/stretch.h"

enum { SHORT_CACHE_BITS = 14, LONG_CACHE_BITS = 10 };

/* The head of a long record that has been checked. */
typedef struct {
    record_head head;
    uint64_t block;
    const layout *fields;
    uint16_t token, last_values;
} known_head;

typedef struct {
    uint16_t token; /* little-endian */
    int16_t step;   /* in depth */
} short_site;

/* Zeroed, it is ready after site_cache_reset. New sites are written to `out`. */
typedef struct {
    site_encoder sites;
    uint64_t records[1 << SHORT_CACHE_BITS]; /* short ones, with a delta of 0 */
    short_site shorts[1 << SHORT_CACHE_BITS];
    uint16_t used[1 << SHORT_CACHE_BITS]; /* positions */
    size_t used_count;
    known_head heads[1 << LONG_CACHE_BITS];
    uint64_t block; /* counts from 1 */
} site_cache;

void site_cache_reset(site_cache *cache);

/* A hash of bits 16 to 47, where most of a label lies and no small delta. They can be loaded as
 * they are. The factor spreads consecutive ids evenly, as well as addresses. */
static ALWAYS_INLINE size_t short_position(const uint64_t *stored) {
    uint32_t middle;
    memcpy(&middle, (const uint8_t *)stored + 2, sizeof middle);
    return le32toh(middle) * UINT32_C(0x9e3278dd) >> (32 - SHORT_CACHE_BITS);
}

void site_cache_learn_short(site_cache *cache, sink *out, size_t position, uint64_t word);

/* `word` is a short record with a delta of 0. */
static ALWAYS_INLINE short_site site_cache_find_short(site_cache *cache, sink *out, uint64_t word) {
    size_t position = short_position(&(uint64_t){htole64(word)});
    if (UNLIKELY(cache->records[position] != word))
        site_cache_learn_short(cache, out, position, word);
    return cache->shorts[position];
}

/* Passes short records and fills both columns, for as long as their sites are known and their
 * deltas small. Gives how many it took; it can leave the last few. */
size_t site_cache_fill(const site_cache *cache, stretch *walk, const uint64_t *words, size_t length,
                       uint16_t *tokens, uint8_t *deltas);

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
