/* A mapped part of a file that cannot raise a signal. A thread has one at a time. */
#ifndef TOOLS_FORMATS_MAPPING_H
#define TOOLS_FORMATS_MAPPING_H

#include <stddef.h>
#include <stdint.h>

/* NULL if it cannot be mapped. If the file shrinks or has a bad sector, the bytes turn to zeros
 * and `*error` to EIO. */
char *mapping_open(int file, uint64_t offset, size_t size, int *error);
void mapping_close(void);

#endif
