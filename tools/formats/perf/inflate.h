/* The compressed records of a file are pieces of one zstd stream, which holds more records. */
#ifndef TOOLS_FORMATS_PERF_INFLATE_H
#define TOOLS_FORMATS_PERF_INFLATE_H

#include <zstd.h>

#include "formats/perf/record.h"

typedef struct {
    ZSTD_DCtx *stream; /* NULL before the first piece */
    ZSTD_inBuffer piece;
    char *buffer;
    size_t start, end;
    bool is_drained;
    bool is_broken;   /* a piece is lost, and the later ones depend on it */
    bool is_too_wide; /* its window does not fit the memory budget */
} inflater;

/* The zstd bytes of a compressed record, of which `record` may be only the start. */
tb_bytes piece_of(tb_bytes record, bool big_endian);

/* Whether a piece is a whole number of zstd blocks, which confirms its length. */
bool is_whole_blocks(tb_bytes piece);

/* False if the stream is broken and this piece does not start a new one. */
bool inflater_feed(inflater *state, tb_bytes piece, size_t memory);

/* The next record, valid until the next call. False when the piece is used up, or it breaks. */
bool inflater_next(inflater *state, const perf_layout *layout, perf_record *record);

void inflater_close(inflater *state);

#endif
