#include "formats/gunzip.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/tool.h"

/* Sound data can hold ZERO_RUN zero bytes too, so they only make us look at the file's checksum. */
enum { INPUT_SIZE = 64 << 10, ZERO_RUN = 32, GZIP_WRAPPER = 16, GZIP_FIRST_BYTE = 0x1f };

struct gunzip {
    z_stream stream;
    int file;
    uint64_t next, size;
    gunzip_state state, foreseen;
    bool between_members;
    unsigned char input[INPUT_SIZE];
};

gunzip *gunzip_open(int file, uint64_t size) {
    gunzip *in = tool_need(calloc(1, sizeof *in));
    in->file = file;
    in->size = size;
    return tool_need(inflateInit2(&in->stream, MAX_WBITS + GZIP_WRAPPER) == Z_OK ? in : NULL);
}

void gunzip_close(gunzip *in) {
    if (in) inflateEnd(&in->stream);
    free(in);
}

/* Gives zlib the bytes up to the next run of zeros, or that run if the file is sound. */
static bool feed(gunzip *in) {
    static const char zeros[ZERO_RUN];
    uint64_t left = in->size - in->next;
    ssize_t got =
        pread(in->file, in->input, left < INPUT_SIZE ? left : INPUT_SIZE, (off_t)in->next);
    if (got < 0) return false;
    if (in->foreseen != GUNZIP_WHOLE) {
        const unsigned char *run = memmem(in->input, (size_t)got, zeros, sizeof zeros);
        if (run && (run > in->input || gunzip_foresee(in) != GUNZIP_WHOLE))
            got = run - in->input;
        else if (got == INPUT_SIZE)
            got -= ZERO_RUN; /* a run may begin there */
    }
    in->next += (uint64_t)got;
    in->stream.next_in = in->input;
    in->stream.avail_in = (unsigned)got;
    return true;
}

static void inflate_some(gunzip *in) {
    z_stream *stream = &in->stream;
    if (in->between_members && (!stream->avail_in || *stream->next_in != GZIP_FIRST_BYTE)) {
        in->state = GUNZIP_WHOLE; /* as gzip does, ignore what follows */
        return;
    }
    int result = inflate(stream, Z_NO_FLUSH);
    in->between_members = result == Z_STREAM_END;
    if (in->between_members)
        inflateReset(stream);
    else if (result != Z_OK)
        in->state = result == Z_BUF_ERROR ? GUNZIP_CUT : GUNZIP_CORRUPT;
}

ssize_t gunzip_read(gunzip *in, char *buffer, size_t size) {
    in->stream.next_out = (unsigned char *)buffer;
    in->stream.avail_out = (unsigned)size;
    while (in->state == GUNZIP_READING && in->stream.avail_out) {
        if (!in->stream.avail_in && !feed(in)) return -1;
        inflate_some(in);
    }
    return (ssize_t)(size - in->stream.avail_out);
}

gunzip_state gunzip_ending(const gunzip *in) {
    return in->state;
}

uint64_t gunzip_consumed(const gunzip *in) {
    return in->next;
}

gunzip_state gunzip_foresee(gunzip *in) {
    if (in->foreseen) return in->foreseen;
    char discarded[INPUT_SIZE];
    gunzip *scout = gunzip_open(in->file, in->size);
    scout->foreseen = GUNZIP_WHOLE;
    while (gunzip_read(scout, discarded, sizeof discarded) > 0) continue;
    in->foreseen = scout->state ? scout->state : GUNZIP_CORRUPT;
    gunzip_close(scout);
    return in->foreseen;
}
