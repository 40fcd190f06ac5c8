/* Finds the mapping in force at an address and a time, however many overlap there: a JIT puts
 * thousands of ranges into one, and a plug-in comes and goes at the same address. */
#ifndef READ_ATLAS_H
#define READ_ATLAS_H

#include <tracebook.h>

#include "base/memory.h"

typedef struct {
    uint32_t process; /* 0 for the kernel's */
    uint32_t id;
    uint64_t start, end, time, file_offset;
    bool unmapped;
} mapping;

/* A segment tree over the stretches between the edges of all mappings. A zeroed one is empty. */
typedef struct {
    ARRAY_OF(mapping) mappings;
    ARRAY_OF(uint32_t) edges;  /* twice a mapping's index, plus one for its end */
    ARRAY_OF(uint32_t) starts; /* of each node's list */
    ARRAY_OF(struct cover) covers;
} atlas;

/* Once `mappings` is filled. Without memory, nothing will be found. */
void atlas_build(atlas *own, budget *memory);

/* Also narrows the place's validity by every mapping that covers the address. */
const mapping *atlas_find(const atlas *own, uint32_t process, uint64_t time, uint64_t address,
                          tb_place *place);
void atlas_free(atlas *own, budget *memory);

#endif
