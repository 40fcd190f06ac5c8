#include "formats/perf/inflate.h"

#include <zstd_errors.h>

enum { BUFFER_SIZE = 256 << 10, WIDEST_WINDOW_LOG = 27 };

tb_bytes piece_of(tb_bytes record, bool big_endian) {
    byte_cursor in = cursor_over(record, big_endian);
    uint32_t type = take_u32(&in);
    take_u32(&in);
    uint64_t size = type == RECORD_COMPRESSED2 ? take_u64(&in) : UINT64_MAX;
    return take_bytes(&in, size < bytes_left(&in) ? size : bytes_left(&in));
}

static bool starts_frame(tb_bytes piece) {
    byte_cursor in = cursor_over(piece, false);
    return take_u32(&in) == ZSTD_MAGICNUMBER;
}

/* RFC 8878, 3.1.1. perf's frame header is the magic, a descriptor and the window's size. */
bool is_whole_blocks(tb_bytes piece) {
    enum { FRAME_HEADER = 6, BLOCK_RUN = 1, BLOCK_RESERVED = 3 };
    byte_cursor in = cursor_over(piece, false);
    if (starts_frame(piece)) take_bytes(&in, FRAME_HEADER);
    while (bytes_left(&in)) {
        uint32_t header = take_u16(&in);
        header |= (uint32_t)take_u8(&in) << 16;
        uint32_t type = header >> 1 & 3, size = header >> 3;
        if (type == BLOCK_RESERVED || !size) return false;
        take_bytes(&in, type == BLOCK_RUN ? 1 : size);
    }
    return !in.failed && piece.size;
}

bool inflater_feed(inflater *state, tb_bytes piece, size_t memory) {
    if (!state->stream) {
        int window_log = WIDEST_WINDOW_LOG;
        while ((size_t)1 << window_log > memory / 3 * 2) window_log--;
        state->stream = tool_need(ZSTD_createDCtx());
        state->buffer = tool_need(malloc(BUFFER_SIZE));
        ZSTD_DCtx_setParameter(state->stream, ZSTD_d_windowLogMax, window_log);
    }
    if (state->is_broken) {
        if (!starts_frame(piece)) return false;
        ZSTD_DCtx_reset(state->stream, ZSTD_reset_session_only);
        state->start = state->end = 0;
    }
    state->piece = (ZSTD_inBuffer){piece.data, piece.size, 0};
    state->is_drained = state->is_broken = false;
    return true;
}

static void refill(inflater *state) {
    memmove(state->buffer, state->buffer + state->start, state->end - state->start);
    ZSTD_outBuffer out = {state->buffer, BUFFER_SIZE, state->end - state->start};
    size_t result = ZSTD_decompressStream(state->stream, &out, &state->piece);
    state->start = 0;
    state->end = out.pos;
    state->is_drained = state->piece.pos == state->piece.size && out.pos < out.size;
    state->is_broken = ZSTD_isError(result);
    state->is_too_wide = ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge;
}

bool inflater_next(inflater *state, const perf_layout *layout, perf_record *record) {
    while (!state->is_broken) {
        tb_bytes rest = {state->buffer + state->start, state->end - state->start};
        if (rest.size >= RECORD_HEADER &&
            header_at(rest.data, layout->big_endian).size <= rest.size) {
            state->is_broken = !record_parse(layout, rest, record) || record->payload ||
                               is_compressed(record->header.type);
            if (!state->is_broken) state->start += record->header.size;
            return !state->is_broken;
        }
        if (state->is_drained) break;
        refill(state);
    }
    return false;
}

void inflater_close(inflater *state) {
    ZSTD_freeDCtx(state->stream);
    free(state->buffer);
}
