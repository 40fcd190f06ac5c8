#include "formats/window.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* Small enough to be still in the processor's cache when it is parsed. */
enum { READ_SIZE = 128 << 10 };

static bool start_gunzip(window *in) {
    unsigned char magic[3];
    if (pread(in->file, magic, 3, 0) != 3 || memcmp(magic, "\x1f\x8b\x08", 3) != 0) return true;
    in->compressed = gzdopen(in->file, "rb");
    in->gzip = true;
    return in->compressed && gzbuffer(in->compressed, READ_SIZE / 4) == 0;
}

static bool prepare(window *in, unsigned flags) {
    struct stat status;
    if (in->file < 0 || fstat(in->file, &status) != 0) return false;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
        return false;
    }
    in->file_size = (uint64_t)status.st_size;
    if (!(in->buffer = malloc(in->capacity + WINDOW_PADDING))) return false;
    memset(in->buffer, 0, WINDOW_PADDING);
    return !(flags & WINDOW_GUNZIP) || start_gunzip(in);
}

bool window_open(window *in, const char *path, size_t capacity, unsigned flags) {
    *in = (window){.file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), .capacity = capacity};
    if (prepare(in, flags)) return true;
    int cause = errno;
    window_close(in);
    errno = cause;
    return false;
}

void window_close(window *in) {
    if (in->compressed)
        gzclose(in->compressed);
    else if (in->file >= 0)
        close(in->file);
    free(in->buffer);
    *in = (window){.file = -1};
}

static ssize_t read_compressed(window *in, size_t size) {
    int got = gzread(in->compressed, in->buffer + in->end, (unsigned)size), code;
    gzerror(in->compressed, &code);
    if (got > 0) return got;
    if (code == Z_ERRNO || code == Z_MEM_ERROR) return -1;
    in->gzip_cut = code == Z_BUF_ERROR;
    in->gzip_corrupt = code == Z_DATA_ERROR;
    return 0;
}

static ssize_t read_plain(window *in, size_t size) {
    if (in->offset >= in->file_size) return 0;
    uint64_t at = in->offset + in->end;
    if (size > in->file_size - at) size = (size_t)(in->file_size - at);
    return TEMP_FAILURE_RETRY(pread(in->file, in->buffer + in->end, size, (off_t)at));
}

void window_fill(window *in, size_t size) {
    if (in->exhausted) return;
    memmove(in->buffer, in->buffer + in->start, in->end - in->start);
    in->end -= in->start;
    in->start = 0;
    while (in->end < size && in->end < in->capacity && !in->exhausted) {
        size_t room = in->capacity - in->end < READ_SIZE ? in->capacity - in->end : READ_SIZE;
        ssize_t got = in->gzip ? read_compressed(in, room) : read_plain(in, room);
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
        in->start = in->end = 0;
        memset(in->buffer, 0, WINDOW_PADDING);
        in->exhausted = offset > INT64_MAX ||
                        (in->gzip && gzseek(in->compressed, (z_off_t)offset, SEEK_SET) < 0);
    }
    in->offset = offset;
}

uint64_t window_done(const window *in) {
    return in->gzip ? (uint64_t)gzoffset(in->compressed) : in->offset;
}
