/* Numbers the things that a format defines once, in bounded memory: when it is full it forgets all,
 * and what comes again gets a second number. */
#ifndef TOOLS_EXPORT_DICTIONARY_H
#define TOOLS_EXPORT_DICTIONARY_H

#include <tracebook.h>

#include "containers/id_map.h"

typedef struct {
    size_t memory;
    uint32_t last; /* the highest number given; the first is 1 */
    id_map numbers;
} dictionary;

/* True if the number is new, so that the caller must define it. */
static inline bool dictionary_add(dictionary *known, uint64_t key, uint32_t *number) {
    if ((*number = (uint32_t)id_map_get(&known->numbers, key))) return false;
    if (known->numbers.count > known->memory / ID_MAP_COST) id_map_clear(&known->numbers);
    id_map_set(&known->numbers, key, *number = ++known->last);
    return true;
}

static inline uint64_t id_of_text(tb_bytes text) {
    return id_of_bytes(0, text.data, text.size);
}

#endif
