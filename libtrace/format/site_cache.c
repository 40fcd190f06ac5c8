#include "format/site_cache.h"

#include "format/times.h"

void site_cache_reset(site_cache *cache) {
    site_encoder_reset(&cache->sites);
    while (cache->used_count) cache->records[cache->used[--cache->used_count]] = 0;
    /* Words near 0 hash here, and must not match. No word near this one does. */
    cache->records[0] = UINT64_C(1) << 32;
    cache->block++;
}

void site_cache_learn_short(site_cache *cache, sink *out, size_t position, uint64_t word) {
    tb_type type = record_tag(word) == TAG_EXIT ? TB_EXIT : TB_ENTER;
    record event = {.type = type, .fields = &kind_layouts[type]};
    event.labelled = short_label(word, &event.label);
    if (!cache->records[position]) cache->used[cache->used_count++] = (uint16_t)position;
    cache->records[position] = word;
    cache->shorts[position] = (short_site){
        htole16((uint16_t)site_token(&cache->sites, out, &event)), type == TB_EXIT ? -1 : 1};
}

/* Most of the cost of sealing. */
size_t site_cache_fill(const site_cache *cache, stretch *walk, const uint64_t *words, size_t length,
                       uint16_t *tokens, uint8_t *deltas) {
    enum { STRIDE = 8 };
    stretch own = *walk; /* which the stores cannot change */
    const short_site *shorts = cache->shorts;
    __asm__("" : "+r"(shorts)); /* or gcc adds its offset to each position */
    size_t i = 0;
    for (; i + STRIDE <= length; i += STRIDE) {
#pragma GCC unroll 8
        for (size_t k = 0; k < STRIDE; k++) {
            size_t position = short_position(words + i + k);
            uint64_t delta = le64toh((words + i)[k]) - cache->records[position];
            if (UNLIKELY(delta >= FIRST_ESCAPE)) return *walk = own, i + k; /* huge after a miss */
            const short_site *site = &shorts[position];
            stretch_pass(&own, delta, site->step);
            (tokens + i)[k] = site->token;
            (deltas + i)[k] = (uint8_t)delta;
        }
    }
    return *walk = own, i;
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
