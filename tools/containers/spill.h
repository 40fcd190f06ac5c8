/* A nameless file in $TMPDIR for what outgrows memory. A zeroed one is empty, and is created by
 * the first write. If it cannot be written or read, the tool says why and exits. */
#ifndef TOOLS_CONTAINERS_SPILL_H
#define TOOLS_CONTAINERS_SPILL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    bool created;
    int descriptor;
    uint64_t size; /* where the next append goes; lower it to use the space again */
} spill;

/* Gives the offset at which the bytes went. */
uint64_t spill_append(spill *file, const void *data, size_t size);
void spill_write(spill *file, uint64_t offset, const void *data, size_t size);
void spill_read(spill *file, uint64_t offset, void *data, size_t size);

/* Gives back the disk space of bytes that will not be read again. */
void spill_release(spill *file, uint64_t from, uint64_t to);
void spill_close(spill *file);

#endif
