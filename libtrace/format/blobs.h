/* The text and bytes of a block. One that comes again is given by its number (spec/events.md). */
#ifndef FORMAT_BLOBS_H
#define FORMAT_BLOBS_H

#include <tracebook.h>

#include "base/memory.h"

enum { BLOBS_REMEMBERED = 8192, BLOB_TABLE_BITS = 14 };

typedef struct {
    uint32_t count;
    uint32_t ends[1 + BLOBS_REMEMBERED];  /* in the part, by number plus one */
    uint16_t table[1 << BLOB_TABLE_BITS]; /* numbers plus one */
} blob_encoder;

void blob_encode(blob_encoder *known, sink *column, sink *blobs, tb_bytes value);
void blob_encoder_reset(blob_encoder *known);

typedef struct {
    budget *memory;
    ARRAY_OF(tb_bytes) known;
} blob_decoder;

/* A fault, or a lack of memory, fails a cursor. */
tb_bytes blob_decode(blob_decoder *all, cursor *column, cursor *blobs);

#endif
