/* What must hold of any bytes at all. Each gives the promise that was broken, or NULL. */
#ifndef TESTS_DAMAGE_EXERCISE_H
#define TESTS_DAMAGE_EXERCISE_H

#include <stdint.h>

/* Reads all that the API offers; the bits of `choice` pick the options of a second reading. */
const char *exercise_reader(const char *path, uint64_t choice);

/* Checks, repairs, checks again and repairs again. `path` is a file. */
const char *exercise_repair(const char *path, uint32_t flags);

#endif
