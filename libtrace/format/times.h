/* The time of an event, as its difference from the one before (spec/events.md). Each has a code of
 * one byte: a small difference itself, or how to read an escape. An escape's top byte is kept apart
 * from the rest, which is mostly noise, so that the codec can shrink it. */
#ifndef FORMAT_TIMES_H
#define FORMAT_TIMES_H

#include "format/directory.h"

/* The low three bits of an escape's code are its length less one. */
enum { FIRST_ESCAPE = 240, ESCAPE_IS_CHANGE = 8 };

/* Whether any of eight codes has its four high bits set. */
static ALWAYS_INLINE bool has_escape(uint64_t codes) {
    _Static_assert(FIRST_ESCAPE == 0xf0, "the test is for these bits");
    codes &= codes << 2;
    return codes & codes << 1 & UINT64_C(0x8080808080808080);
}

/* `last` is the difference that was escaped last. A sampler's are all close to it. */
static ALWAYS_INLINE uint8_t delta_encode(sink parts[PART_COUNT], uint64_t *last, uint64_t delta) {
    if (delta < FIRST_ESCAPE) return (uint8_t)delta;
    uint64_t change = zigzag(delta - *last);
    bool is_change = change < delta / 4;
    uint64_t stored = is_change ? change : delta;
    size_t rest = (size_t)(63 ^ __builtin_clzll(stored | 1)) / 8;
    sink_fixed(&parts[PART_ESCAPE_TOPS], stored >> 8 * rest, 1);
    sink_low_bytes(&parts[PART_ESCAPE_RESTS], stored, rest);
    *last = delta;
    return (uint8_t)(FIRST_ESCAPE + (size_t)is_change * ESCAPE_IS_CHANGE + rest);
}

static ALWAYS_INLINE uint64_t escape_decode(cursor *tops, cursor *rests, uint64_t last,
                                            uint64_t code) {
    size_t rest = code % ESCAPE_IS_CHANGE;
    uint64_t stored = cursor_fixed(tops, 1) << 8 * rest | cursor_low_bytes(rests, rest);
    return code & ESCAPE_IS_CHANGE ? last + unzigzag(stored) : stored;
}

#endif
