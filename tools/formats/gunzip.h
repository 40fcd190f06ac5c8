/* Reads a gzip file as far as it can be believed. zlib's own gzread withholds the last good bytes
 * before an error, and decodes a zeroed page into repeats of earlier text. */
#ifndef TOOLS_FORMATS_GUNZIP_H
#define TOOLS_FORMATS_GUNZIP_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct gunzip gunzip;

typedef enum { GUNZIP_READING, GUNZIP_WHOLE, GUNZIP_CUT, GUNZIP_CORRUPT } gunzip_state;

/* Reads the first `size` bytes of `file`, which stays the caller's. */
gunzip *gunzip_open(int file, uint64_t size);
void gunzip_close(gunzip *in);

/* As read(2). After 0, the state says why. */
ssize_t gunzip_read(gunzip *in, char *buffer, size_t size);
gunzip_state gunzip_ending(const gunzip *in);
uint64_t gunzip_consumed(const gunzip *in);

/* How the file will end. The first call reads all of it. */
gunzip_state gunzip_foresee(gunzip *in);

#endif
