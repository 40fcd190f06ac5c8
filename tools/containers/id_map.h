/* A hash table from 64-bit keys to non-zero values. A zeroed one is empty. The order of its slots
 * differs from run to run. */
#ifndef TOOLS_CONTAINERS_ID_MAP_H
#define TOOLS_CONTAINERS_ID_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key, value; /* the slot is free if `value` is 0 */
} id_slot;

typedef struct {
    id_slot *slots;
    size_t capacity, count;
    uint64_t multiplier; /* unforeseeable, so that no input can be made to collide */
} id_map;

/* The most memory that one key costs, reached while the table grows. */
enum { ID_MAP_COST = 6 * sizeof(id_slot) };

/* The slot that has the key, or the free one where it belongs. The table must have slots. */
static inline id_slot *id_map_slot(const id_map *map, uint64_t id) {
    uint64_t mixed = id * map->multiplier;
    size_t at = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 32;
    for (;; at++) {
        id_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->key == id || !slot->value) return slot;
    }
}

/* 0 if the key is absent. */
static inline uint64_t id_map_get(const id_map *map, uint64_t id) {
    return map->count ? id_map_slot(map, id)->value : 0;
}

static inline void *id_map_pointer(const id_map *map, uint64_t id) {
    return (void *)(uintptr_t)id_map_get(map, id);
}

void id_map_set(id_map *map, uint64_t id, uint64_t value);

/* Frees the table, and leaves it empty. */
void id_map_clear(id_map *map);

/* The same, for a table whose values came from malloc. */
void id_map_free_values(id_map *map);

/* One key for several values. Two of a million such keys are equal once in 30 million runs. */
uint64_t id_of_pair(uint64_t first, uint64_t second);
uint64_t id_of_bytes(uint64_t seed, const void *data, size_t size);

/* A cheaper one, for a cache that checks the subject of what it finds: the factor is odd, so equal
 * keys with equal subjects have equal scopes. */
static inline uint64_t id_in_scope(uint64_t scope, uint64_t subject) {
    return subject + scope * UINT64_C(0x9e3779b97f4a7c15);
}

#endif
