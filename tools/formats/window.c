#include "formats/window.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/mapping.h"

/* Small enough to be still in the processor's cache when it is parsed. */
enum { READ_SIZE = 128 << 10 };

/* Aligned, so that the kernel can map huge pages. */
enum { MAP_ALIGNMENT = 2 << 20, MAP_SIZE = 16 << 20 };

static bool is_gzip(int file) {
    char magic[3];
    return pread(file, magic, 3, 0) == 3 && memcmp(magic, "\x1f\x8b\x08", 3) == 0;
}

static bool prepare(window *in, unsigned flags) {
    struct stat status;
    if (in->file < 0 || fstat(in->file, &status) != 0) return false;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
        return false;
    }
    in->file_size = (uint64_t)status.st_size;
    if ((flags & WINDOW_GUNZIP) && is_gzip(in->file))
        in->gzip = gunzip_open(in->file, in->file_size);
    if (!in->gzip && in->file_size < in->capacity) in->capacity = (size_t)in->file_size + 1;
    if (!(in->buffer = in->room = malloc(in->capacity + WINDOW_PADDING))) return false;
    memset(in->buffer, 0, WINDOW_PADDING);
    in->may_map = (flags & WINDOW_MAP) && !in->gzip;
    return true;
}

bool window_open(window *in, const char *path, size_t capacity, unsigned flags) {
    *in = (window){.file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), .capacity = capacity};
    if (prepare(in, flags)) return true;
    int cause = errno;
    window_close(in);
    errno = cause;
    return false;
}

static void empty(window *in) {
    if (in->buffer != in->room) mapping_close();
    in->buffer = memset(in->room, 0, WINDOW_PADDING);
    in->start = in->end = 0;
}

void window_close(window *in) {
    if (in->room) empty(in);
    gunzip_close(in->gzip);
    if (in->file >= 0) close(in->file);
    free(in->room);
    *in = (window){.file = -1};
}

static ssize_t read_more(window *in, size_t size) {
    if (in->gzip) return gunzip_read(in->gzip, in->buffer + in->end, size);
    if (in->offset >= in->file_size) return 0;
    uint64_t at = in->offset + in->end;
    if (size > in->file_size - at) size = (size_t)(in->file_size - at);
    return TEMP_FAILURE_RETRY(pread(in->file, in->buffer + in->end, size, (off_t)at));
}

/* The end of the file is left to be read, since it needs the padding. */
static bool map_more(window *in, size_t size) {
    if (in->buffer != in->room) empty(in);
    uint64_t start = in->offset % MAP_ALIGNMENT, first = in->offset - start;
    if (in->offset >= in->file_size || in->error) return false;
    size_t length = in->file_size - first < MAP_SIZE ? (size_t)(in->file_size - first) : MAP_SIZE;
    if (start + size + WINDOW_PADDING > length) return false;
    char *mapped = mapping_open(in->file, first, length, &in->error);
    if (!(in->may_map = mapped)) return false;
    in->buffer = mapped;
    in->start = (size_t)start;
    in->end = length - WINDOW_PADDING;
    return true;
}

void window_fill(window *in, size_t size) {
    if (in->exhausted || (in->may_map && map_more(in, size))) return;
    memmove(in->buffer, in->buffer + in->start, in->end - in->start);
    in->end -= in->start;
    in->start = 0;
    while (in->end < size && in->end < in->capacity && !in->exhausted) {
        size_t room = in->capacity - in->end < READ_SIZE ? in->capacity - in->end : READ_SIZE;
        ssize_t got = read_more(in, room);
        if (got < 0) in->error = errno;
        if (got > 0) in->end += (size_t)got;
        in->exhausted = got <= 0;
    }
    memset(in->buffer + in->end, 0, WINDOW_PADDING);
}

void window_seek(window *in, uint64_t offset) {
    uint64_t first = in->offset - in->start;
    if (offset >= first && offset - first <= in->end) {
        in->start = (size_t)(offset - first);
    } else {
        empty(in);
        in->exhausted = in->gzip != NULL;
    }
    in->offset = offset;
}

uint64_t window_done(const window *in) {
    return in->gzip ? gunzip_consumed(in->gzip) : in->offset;
}
