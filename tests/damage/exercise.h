/* What must hold of any bytes at all. Text that a call gives is the promise that was broken. */
#ifndef TESTS_DAMAGE_EXERCISE_H
#define TESTS_DAMAGE_EXERCISE_H

#include <tracebook.h>

typedef enum { EVENTS, NAMED_EVENTS, BATCHES, SECTIONS, CHECK } manner;

typedef struct {
    tb_status status;
    uint64_t events, digest; /* the digest does not depend on the order */
    uint64_t text;           /* a sum over all else that was read */
    const char *broken;
} reading;

reading exercise_read(const char *path, tb_reader_options options, manner how);

/* Reads all that the API offers; the bits of `choice` pick the options of a second reading. */
const char *exercise_reader(const char *path, uint64_t choice);

/* Checks, repairs, checks again and repairs again. `path` is a file. */
const char *exercise_repair(const char *path, uint32_t flags);

#endif
