#include "format/site_cache.h"

void site_cache_reset(site_cache *cache) {
    site_encoder_reset(&cache->sites);
    while (cache->used_count) cache->shorts[cache->used[--cache->used_count]] = 0;
    /* Words near 0 hash here, and must not match. No word near this one does. */
    cache->shorts[0] = UINT64_C(1) << 32;
    cache->block++;
}

void site_cache_learn_short(site_cache *cache, sink *out, size_t position, uint64_t word) {
    tb_type type = record_tag(word) == TAG_EXIT ? TB_EXIT : TB_ENTER;
    record event = {.type = type, .fields = &kind_layouts[type]};
    event.labelled = short_label(word, &event.label);
    if (!cache->shorts[position]) cache->used[cache->used_count++] = (uint16_t)position;
    cache->shorts[position] = word | (uint64_t)site_token(&cache->sites, out, &event);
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
