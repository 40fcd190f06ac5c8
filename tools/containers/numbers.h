/* Small arithmetic on times, counts and keys. */
#ifndef TOOLS_CONTAINERS_NUMBERS_H
#define TOOLS_CONTAINERS_NUMBERS_H

#include <stdint.h>

static inline uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t add_saturating(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

/* The top `bits` of a cheap hash, for tables. */
static inline uint64_t spread(uint64_t key, unsigned bits) {
    return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

#endif
