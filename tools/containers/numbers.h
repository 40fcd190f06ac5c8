/* Arithmetic on times and counts that cannot wrap around. */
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

#endif
