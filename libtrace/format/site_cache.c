#include "format/site_cache.h"

#include "format/directory.h"

static size_t position_of(uint64_t word) {
    return spread(word >> DELTA_BITS, SHORT_CACHE_BITS);
}

void site_cache_reset(site_cache *cache) {
    site_encoder_reset(&cache->sites);
    while (cache->used_count) cache->records[cache->used[--cache->used_count]] = 0;
    cache->records[0] = -(uint64_t)DELTA_LIMIT; /* a zero word hashes here, and must not match */
    cache->block++;
}

uint16_t site_cache_token(site_cache *cache, sink *out, uint64_t word) {
    size_t position = position_of(word);
    if (word - cache->records[position] >= DELTA_LIMIT) {
        tb_type type = record_tag(word) == TAG_EXIT ? TB_EXIT : TB_ENTER;
        record event = {.type = type, .fields = &kind_layouts[type]};
        event.labelled = short_label(word, &event.label);
        if (!cache->records[position]) cache->used[cache->used_count++] = (uint16_t)position;
        cache->records[position] = word - word % DELTA_LIMIT;
        cache->tokens[position] = htole16((uint16_t)site_token(&cache->sites, out, &event));
    }
    return cache->tokens[position];
}

/* Most of the cost of sealing. */
size_t site_cache_fill(const site_cache *cache, const uint64_t *words, size_t length,
                       uint16_t *tokens, uint8_t *deltas) {
    enum { STRIDE = 8 };
    size_t i = 0;
    for (; i + STRIDE <= length; i += STRIDE) {
#pragma GCC unroll 8
        for (size_t k = 0; k < STRIDE; k++) {
            uint64_t word = le64toh((words + i)[k]);
            size_t position = position_of(word);
            uint64_t delta = word - cache->records[position]; /* huge after a miss */
            if (UNLIKELY(delta >= DELTA_ESCAPE)) return i + k;
            (tokens + i)[k] = cache->tokens[position];
            (deltas + i)[k] = (uint8_t)delta;
        }
    }
    return i;
}

bool site_cache_learn(site_cache *cache, sink *out, known_head *known) {
    site_encoder *sites = &cache->sites;
    record event;
    layout own;
    known->block = 0;
    int token = record_of_head(&known->head, &event, &own) ? site_token(sites, out, &event) : -1;
    if (token < 0) return false;
    *known =
        (known_head){known->head, cache->block, &sites->layouts[sites->layout_of[event.type] - 1],
                     (uint16_t)token, sites->keys[token].values};
    return true;
}
