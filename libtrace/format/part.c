#include "format/part.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#define ZSTD_STATIC_LINKING_ONLY /* for one tuning constant, and an allocator of our own */
#include <zstd.h>

#include "base/os.h"

enum { LEAST_WORTH_PACKING = 48, SIZE_PREFIX = 64 };

/* Not malloc: zstd resizes its workspace on whichever thread packs, and each thread's arena would
 * keep the old ones. */
static void *take_pages(void *unused, size_t size) {
    (void)unused;
    size_t *pages = os_pages(SIZE_PREFIX + size);
    if (pages) *pages = SIZE_PREFIX + size;
    return pages ? (char *)pages + SIZE_PREFIX : NULL;
}

static void give_pages(void *unused, void *memory) {
    (void)unused;
    size_t *pages = (void *)((char *)memory - SIZE_PREFIX);
    os_free_pages(pages, *pages);
}

static size_t pack_zstd(packer *with, void *out, cursor bytes, part_texture texture) {
    const ZSTD_customMem pages = {take_pages, give_pages, NULL};
    if (!with->zstd && !(with->zstd = ZSTD_createCCtx_advanced(pages))) return 0;
    size_t size = cursor_left(&bytes);
    /* The lowest level all but skips the search for repeats; entropy coding is then asked for. */
    ZSTD_CCtx_reset(with->zstd, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(with->zstd, ZSTD_c_compressionLevel,
                           texture == PART_NOISE ? ZSTD_minCLevel() : 1);
    ZSTD_CCtx_setParameter(with->zstd, ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
    ZSTD_CCtx_setParameter(with->zstd, ZSTD_c_minMatch, texture == PART_PHRASES ? 7 : 0);
    ZSTD_CCtx_setParameter(with->zstd, ZSTD_c_contentSizeFlag, 0);
    size_t packed = ZSTD_compress2(with->zstd, out, size - 1, bytes.at, size);
    return ZSTD_isError(packed) ? 0 : packed;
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
    with->zstd = with->zlib = NULL;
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
    if (codec != TB_ZSTD) return false;
    if (!with->zstd && !(with->zstd = ZSTD_createDCtx())) return !(with->memory->exhausted = true);
    return ZSTD_decompressDCtx(with->zstd, out, packed.size, packed.stored.at, stored) ==
           packed.size;
}

void unpacker_free(unpacker *with) {
    ZSTD_freeDCtx(with->zstd);
    with->zstd = NULL;
}
