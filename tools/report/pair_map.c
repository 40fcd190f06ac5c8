#include "report/pair_map.h"

#include <stdlib.h>

#include "cli/tool.h"

void pair_map_grow(pair_map *map) {
    pair_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 64;
    map->slots = tool_need(calloc(map->capacity, sizeof *map->slots));
    map->count = 0;
    map->shift = 64 - (unsigned)__builtin_ctzll(map->capacity);
    /* Unforeseeable, so that no input can be made to collide. */
    if (!map->multiplier) map->multiplier = tb_now() * UINT64_C(0x9e3779b97f4a7c15) | 1;
    for (size_t i = 0; i < old.capacity; i++) {
        pair_slot slot = old.slots[i];
        if (slot.index) *pair_map_find(map, slot.first, slot.second) = slot.index;
    }
    free(old.slots);
}
