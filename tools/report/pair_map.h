/* A hash map from two numbers to an index that is not 0, for the loops that run once an event. */
#ifndef TOOLS_REPORT_PAIR_MAP_H
#define TOOLS_REPORT_PAIR_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t first;
    uint32_t second, index;
} pair_slot;

/* Zeroed at first; free `slots` at the end. */
typedef struct {
    pair_slot *slots;
    size_t capacity, count;
    uint64_t multiplier;
    unsigned shift;
} pair_map;

void pair_map_grow(pair_map *map);

/* Where the pair's index is kept. If that is 0 the pair is new, and the caller must set it. */
static inline uint32_t *pair_map_find(pair_map *map, uint64_t first, uint32_t second) {
    if (map->count >= map->capacity / 2) pair_map_grow(map);
    uint64_t mixed = (first + second * UINT64_C(0x9e3779b97f4a7c15)) * map->multiplier;
    size_t at = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93) >> map->shift;
    for (;; at = (at + 1) & (map->capacity - 1)) {
        pair_slot *slot = &map->slots[at];
        if (!slot->index) {
            *slot = (pair_slot){first, second, 0};
            map->count++;
        }
        if (slot->first == first && slot->second == second) return &slot->index;
    }
}

#endif
