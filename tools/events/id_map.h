/* A hash table from 64-bit keys to non-zero values. A zeroed one is empty. */
#ifndef TOOLS_EVENTS_ID_MAP_H
#define TOOLS_EVENTS_ID_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key, value; /* the slot is free if `value` is 0 */
} id_slot;

typedef struct {
    id_slot *slots;
    size_t capacity, count;
} id_map;

/* The most memory that one key costs, reached while the table grows. */
enum { ID_MAP_COST = 6 * sizeof(id_slot) };

/* 0 if the key is absent. */
uint64_t id_map_get(const id_map *map, uint64_t key);
void id_map_set(id_map *map, uint64_t key, uint64_t value);

/* Frees the table, and leaves it empty. */
void id_map_clear(id_map *map);

/* The same, for a table whose values came from malloc. */
void id_map_free_values(id_map *map);

/* One key for several values. Two of a million such keys are equal once in 30 million runs. */
uint64_t id_of_pair(uint64_t first, uint64_t second);
uint64_t id_of_bytes(uint64_t seed, const void *data, size_t size);

#endif
