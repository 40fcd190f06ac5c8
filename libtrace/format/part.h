/* Parts: the compressed pieces of a payload (spec/frames.md). */
#ifndef FORMAT_PART_H
#define FORMAT_PART_H

#include <tracebook.h>

#include "base/memory.h"

typedef enum {
    PART_MIXED,   /* has repeats */
    PART_PHRASES, /* is mostly long repeats */
    PART_NOISE    /* has few repeats, but some bytes are far more common than others */
} part_texture;

/* Zeroed but for the codec, it is ready. Contexts are made on first use. */
typedef struct {
    tb_codec codec;
    void *zstd, *zlib;
} packer;

/* Stores the bytes as they are if compression fails or gains nothing. */
void part_encode(packer *with, sink *out, cursor bytes, part_texture texture);
void packer_free(packer *with);

typedef struct {
    budget *memory;
    void *zstd;
} unpacker;

typedef struct {
    size_t size; /* decoded */
    cursor stored;
} part;

/* The next part, still packed. */
part part_next(cursor *in, size_t largest);

/* Fills exactly packed.size bytes. */
bool part_decode(unpacker *with, uint8_t codec, part packed, void *out);
void unpacker_free(unpacker *with);

#endif
