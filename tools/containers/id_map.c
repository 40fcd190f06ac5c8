#include "containers/id_map.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "cli/tool.h"

static void grow(id_map *map) {
    id_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = tool_need(calloc(map->capacity, sizeof *map->slots));
    map->multiplier = id_of_pair(tb_now(), (uintptr_t)map) | 1;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value) *id_map_slot(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void id_map_set(id_map *map, uint64_t id, uint64_t value) {
    if (2 * map->count >= map->capacity) grow(map);
    id_slot *slot = id_map_slot(map, id);
    map->count += !slot->value;
    *slot = (id_slot){id, value};
}

void id_map_clear(id_map *map) {
    free(map->slots);
    *map = (id_map){0};
}

void id_map_free_values(id_map *map) {
    for (size_t i = 0; i < map->capacity; i++) free((void *)(uintptr_t)map->slots[i].value);
    id_map_clear(map);
}

uint64_t id_of_pair(uint64_t first, uint64_t second) {
    return XXH3_64bits((uint64_t[]){first, second}, 2 * sizeof first);
}

/* Not XXH3's own seed: with a few bytes, a change in the one can undo a change in the other. */
uint64_t id_of_bytes(uint64_t seed, const void *data, size_t size) {
    return id_of_pair(seed, XXH3_64bits(data, size));
}
