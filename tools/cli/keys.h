/* The keys of one object. A type may repeat the name of a field, and JSON readers keep only one. */
#ifndef TOOLS_CLI_KEYS_H
#define TOOLS_CLI_KEYS_H

#include <tracebook.h>

/* Set `count` to 0 for each object. */
typedef struct {
    size_t count;
    uint64_t hashes[2 * TB_MAX_FIELDS + 4]; /* an enter, its exit, and what exports add */
    char renamed[256];
} object_keys;

/* `name`, or if that is taken NAME_2, NAME_3... Valid until the next call. */
const char *distinct_key(object_keys *keys, const char *name);

#endif
