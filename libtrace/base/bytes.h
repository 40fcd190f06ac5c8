/* The bounded cursor through which all bytes from disk are read, and its twin for writing.
 * Failure is sticky in both, so that a codec reads like the spec's table and is checked once. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { VARINT_MAX_SIZE = 10 };

__extension__ typedef unsigned __int128 uint128;

static inline uint64_t lesser(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t greater(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t saturating_add(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

/* Makes a signed difference of either sign a small number. */
static inline uint64_t zigzag(uint64_t difference) {
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t unzigzag(uint64_t number) {
    return number >> 1 ^ -(number & 1);
}

/* The top `bits` of a cheap hash, for tables. */
static inline size_t spread(uint64_t key, unsigned bits) {
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
}

typedef struct {
    const uint8_t *at, *end;
    bool failed;
} cursor;

static inline cursor cursor_over(const void *data, size_t size) {
    const uint8_t *start = size ? data : (const void *)"";
    return (cursor){start, start + size, false};
}

static inline size_t cursor_left(const cursor *in) {
    return (size_t)(in->end - in->at);
}

static inline void cursor_require(cursor *in, bool condition) {
    if (LIKELY(condition)) return;
    in->failed = true;
    in->at = in->end;
}

static inline bool cursor_finished(const cursor *in) {
    return !in->failed && in->at == in->end;
}

/* The next `size` bytes; empty and failed if there are not so many. */
static inline cursor cursor_child(cursor *in, uint64_t size) {
    cursor_require(in, size <= cursor_left(in));
    cursor child = {in->at, in->failed ? in->at : in->at + size, in->failed};
    in->at = child.end;
    return child;
}

static inline uint64_t cursor_fixed(cursor *in, size_t size) {
    uint64_t value = 0;
    cursor bytes = cursor_child(in, size);
    if (!bytes.failed) memcpy(&value, bytes.at, size);
    return le64toh(value);
}

/* The same for a `size` below 8 that is hard to predict. */
static ALWAYS_INLINE uint64_t cursor_low_bytes(cursor *in, size_t size) {
    cursor ahead = *in;
    if (UNLIKELY(cursor_left(in) < sizeof(uint64_t))) return cursor_fixed(in, size);
    in->at += size;
    return cursor_fixed(&ahead, sizeof(uint64_t)) % (UINT64_C(1) << 8 * size);
}

static ALWAYS_INLINE uint64_t cursor_varint(cursor *in) {
    /* Whether a number has one byte or two is hard to predict, so nothing branches on it. */
    if (LIKELY(cursor_left(in) >= 2)) {
        uint64_t low = in->at[0], more = low >> 7, high = in->at[1] & -more;
        if (LIKELY(high - more < 0x7f)) return in->at += 1 + more, (low & 0x7f) | high << 7;
    }
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        uint64_t byte = *in->at++;
        value |= (byte & 0x7f) << shift;
        if (byte >= 0x80) continue;
        if ((byte == 0 && shift) || (shift == 63 && byte > 1))
            break; /* a number has one spelling */
        return value;
    }
    cursor_require(in, false);
    return 0;
}

static inline uint64_t cursor_at_most(cursor *in, uint64_t most) {
    uint64_t value = cursor_varint(in);
    cursor_require(in, value <= most);
    return in->failed ? 0 : value;
}

static inline uint32_t cursor_u32(cursor *in, uint32_t most) {
    return (uint32_t)cursor_at_most(in, most);
}

/* A value stored as its signed difference from `base`. */
static ALWAYS_INLINE uint64_t cursor_delta(cursor *in, uint64_t base) {
    return base + unzigzag(cursor_varint(in));
}

/* Bytes behind their length. */
static inline cursor cursor_sized(cursor *in) {
    return cursor_child(in, cursor_varint(in));
}

typedef struct {
    uint8_t *start, *at, *end;
    bool failed;
} sink;

static inline sink sink_over(void *data, size_t capacity) {
    return (sink){data, data, (uint8_t *)data + capacity, false};
}

static inline size_t sink_size(const sink *out) {
    return (size_t)(out->at - out->start);
}

static inline cursor sink_contents(const sink *out) {
    return cursor_over(out->start, sink_size(out));
}

static inline bool sink_has_room(sink *out, size_t size) {
    if (LIKELY(size <= (size_t)(out->end - out->at))) return true;
    out->failed = true;
    return false;
}

static inline void sink_bytes(sink *out, const void *data, size_t size) {
    if (!size || !sink_has_room(out, size)) return;
    memcpy(out->at, data, size);
    out->at += size;
}

static inline void sink_fixed(sink *out, uint64_t value, size_t size) {
    value = htole64(value);
    sink_bytes(out, &value, size);
}

/* The same for a `size` that is hard to predict. It needs room for all eight bytes. */
static ALWAYS_INLINE void sink_low_bytes(sink *out, uint64_t value, size_t size) {
    sink ahead = *out;
    if (!sink_has_room(out, sizeof value)) return;
    sink_fixed(&ahead, value, sizeof value);
    out->at = ahead.at - sizeof value + size;
}

static ALWAYS_INLINE void sink_varint(sink *out, uint64_t value) {
    if (!sink_has_room(out, VARINT_MAX_SIZE)) return;
    uint8_t *at = out->at;
    for (; UNLIKELY(value >> 14); value >>= 7) *at++ = (uint8_t)(value | 0x80);
    uint64_t more = value >= 0x80;
    at[0] = (uint8_t)(value | more << 7);
    at[1] = (uint8_t)(value >> 7);
    out->at = at + 1 + more;
}

static ALWAYS_INLINE void sink_delta(sink *out, uint64_t value, uint64_t base) {
    sink_varint(out, zigzag(value - base));
}

static inline void sink_sized(sink *out, cursor bytes) {
    sink_varint(out, cursor_left(&bytes));
    sink_bytes(out, bytes.at, cursor_left(&bytes));
}

#endif
