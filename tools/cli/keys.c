#include "cli/keys.h"

#include <stdio.h>
#include <string.h>

#include "containers/id_map.h"

static bool claim(object_keys *keys, const char *name) {
    uint64_t hash = id_of_bytes(0, name, strlen(name));
    for (size_t i = 0; i < keys->count; i++)
        if (keys->hashes[i] == hash) return false;
    if (keys->count < sizeof keys->hashes / sizeof hash) keys->hashes[keys->count++] = hash;
    return true;
}

const char *distinct_key(object_keys *keys, const char *name) {
    if (claim(keys, name)) return name;
    for (unsigned number = 2;; number++) {
        snprintf(keys->renamed, sizeof keys->renamed, "%.240s_%u", name, number);
        if (claim(keys, keys->renamed)) return keys->renamed;
    }
}
