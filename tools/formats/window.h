/* A window of fixed size that slides over a file of any size. */
#ifndef TOOLS_FORMATS_WINDOW_H
#define TOOLS_FORMATS_WINDOW_H

#include <tracebook.h>

#include "formats/gunzip.h"

enum {
    WINDOW_GUNZIP = 1, /* a gzip file is seen decompressed; offsets count those bytes */
    WINDOW_MAP = 2 /* what is skipped is not copied; the padding is zeros only at the file's end */
};

/* So many zero bytes follow what a peek gives, so a scanner may read whole words. */
enum { WINDOW_PADDING = 64 };

typedef struct {
    uint64_t file_size; /* when it was opened; what is appended later is not read */
    uint64_t offset;    /* of the window's first byte */
    int error;          /* errno of a failed read, which ends the input early */
    gunzip *gzip;       /* NULL unless it is decompressed */

    int file;
    char *buffer; /* `room`, or a mapping */
    char *room;
    size_t capacity, start, end;
    bool exhausted, may_map;
} window;

/* False, with errno, unless `path` is a regular file that can be read. */
bool window_open(window *in, const char *path, size_t capacity, unsigned flags);
void window_close(window *in);

void window_fill(window *in, size_t size);

/* The bytes from `offset` on: often more than `size`, and fewer only at the end of the input or if
 * `size` is above the capacity. Valid until the next peek or seek. */
static inline tb_bytes window_peek(window *in, size_t size) {
    if (in->end - in->start < size) window_fill(in, size);
    return (tb_bytes){in->buffer + in->start, in->end - in->start};
}

/* To any offset, back or past the end too. With gzip, only within the last peek. */
void window_seek(window *in, uint64_t offset);

static inline void window_skip(window *in, uint64_t size) {
    if (size <= in->end - in->start) {
        in->start += (size_t)size;
        in->offset += size;
    } else {
        window_seek(in, size > UINT64_MAX - in->offset ? UINT64_MAX : in->offset + size);
    }
}

/* How much of `file_size` is behind the window, for progress. */
uint64_t window_done(const window *in);

#endif
