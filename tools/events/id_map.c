#include "events/id_map.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "cli/tool.h"

static id_slot *find_slot(const id_map *map, uint64_t key) {
    size_t mask = map->capacity - 1, i = (size_t)XXH3_64bits(&key, sizeof key) & mask;
    while (map->slots[i].value && map->slots[i].key != key) i = (i + 1) & mask;
    return &map->slots[i];
}

uint64_t id_map_get(const id_map *map, uint64_t key) {
    return map->count ? find_slot(map, key)->value : 0;
}

static void grow(id_map *map) {
    id_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = tool_need(calloc(map->capacity, sizeof *map->slots));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value) *find_slot(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void id_map_set(id_map *map, uint64_t key, uint64_t value) {
    if (2 * map->count >= map->capacity) grow(map);
    id_slot *slot = find_slot(map, key);
    map->count += !slot->value;
    *slot = (id_slot){key, value};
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
