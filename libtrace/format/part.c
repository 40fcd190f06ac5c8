#include "format/part.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/os.h"

enum { LEAST_WORTH_PACKING = 48, WINDOW_LOG = 16 };

/* As a stream of unknown length. Told the length, zstd would fit its workspace to it again and
 * again, and the malloc arena of each thread that packs would keep an old one. */
static size_t pack_zstd(packer *with, void *out, cursor bytes, part_texture texture) {
    /* With the smallest table it finds few repeats, and soon gives up the search. */
    static const struct {
        int hash_log, min_match;
    } tunings[] = {[PART_MIXED] = {13, 5}, [PART_PHRASES] = {13, 7}, [PART_NOISE] = {6, 7}};
    if (!with->zstd && !(with->zstd = ZSTD_createCCtx())) return 0;
    ZSTD_CCtx_reset(with->zstd, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(with->zstd, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(with->zstd, ZSTD_c_windowLog, WINDOW_LOG);
    ZSTD_CCtx_setParameter(with->zstd, ZSTD_c_hashLog, tunings[texture].hash_log);
    ZSTD_CCtx_setParameter(with->zstd, ZSTD_c_minMatch, tunings[texture].min_match);
    ZSTD_inBuffer in = {bytes.at, cursor_left(&bytes), 0};
    ZSTD_outBuffer packed = {out, in.size - 1, 0};
    bool fits = !ZSTD_isError(ZSTD_compressStream2(with->zstd, &packed, &in, ZSTD_e_continue)) &&
                ZSTD_compressStream2(with->zstd, &packed, &in, ZSTD_e_end) == 0;
    return fits ? packed.pos : 0;
}

static size_t pack_zlib(packer *with, void *out, cursor bytes, part_texture texture) {
    z_stream *stream = with->zlib;
    if (!stream) {
        if (!(stream = os_reallocate(NULL, sizeof *stream))) return 0;
        *stream = (z_stream){0};
        if (deflateInit(stream, 1) != Z_OK) return free(stream), 0;
        with->zlib = stream;
    }
    deflateReset(stream);
    stream->next_out = out;
    stream->avail_out = (uInt)cursor_left(&bytes) - 1;
    stream->avail_in = 0;
    deflateParams(stream, 1, texture == PART_NOISE ? Z_HUFFMAN_ONLY : Z_DEFAULT_STRATEGY);
    stream->next_in = bytes.at;
    stream->avail_in = (uInt)cursor_left(&bytes);
    return deflate(stream, Z_FINISH) == Z_STREAM_END ? stream->total_out : 0;
}

void part_encode(packer *with, sink *out, cursor bytes, part_texture texture) {
    size_t size = cursor_left(&bytes), packed = 0;
    sink_varint(out, size);
    if (!size || !sink_has_room(out, VARINT_MAX_SIZE + size)) return;
    uint8_t *aside = out->at + VARINT_MAX_SIZE;
    if (size >= LEAST_WORTH_PACKING && with->codec != TB_UNCOMPRESSED)
        packed = (with->codec == TB_ZSTD ? pack_zstd : pack_zlib)(with, aside, bytes, texture);
    sink_varint(out, packed ? packed : size);
    memmove(out->at, packed ? aside : bytes.at, packed ? packed : size);
    out->at += packed ? packed : size;
}

void packer_free(packer *with) {
    ZSTD_freeCCtx(with->zstd);
    if (with->zlib) deflateEnd(with->zlib);
    free(with->zlib);
    *with = (packer){.codec = with->codec};
}

part part_next(cursor *in, size_t largest) {
    size_t size = cursor_at_most(in, largest);
    cursor stored = cursor_child(in, size ? cursor_at_most(in, size) : 0);
    return (part){in->failed ? 0 : size, stored};
}

bool part_decode(unpacker *with, uint8_t codec, part packed, void *out) {
    size_t stored = cursor_left(&packed.stored);
    if (stored == packed.size) return memcpy(out, packed.stored.at, stored), true;
    if (codec == TB_ZLIB) {
        uLong size = packed.size, used = stored;
        int code = uncompress2(out, &size, packed.stored.at, &used);
        with->memory->exhausted |= code == Z_MEM_ERROR;
        return code == Z_OK && size == packed.size && used == stored;
    }
    /* libzstd would also take several frames, and the formats from before RFC 8878. */
    cursor start = packed.stored;
    if (codec != TB_ZSTD || cursor_fixed(&start, 4) != ZSTD_MAGICNUMBER ||
        ZSTD_findFrameCompressedSize(packed.stored.at, stored) != stored)
        return false;
    if (!with->zstd && !(with->zstd = ZSTD_createDCtx())) return !(with->memory->exhausted = true);
    return ZSTD_decompressDCtx(with->zstd, out, packed.size, packed.stored.at, stored) ==
           packed.size;
}

void unpacker_free(unpacker *with) {
    ZSTD_freeDCtx(with->zstd);
    with->zstd = NULL;
}
