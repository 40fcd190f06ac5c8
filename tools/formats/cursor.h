/* A bounded cursor over foreign bytes. A read past the end gives zeros and sets `failed`, which
 * stays set: decode a whole record, then check once. */
#ifndef TOOLS_FORMATS_CURSOR_H
#define TOOLS_FORMATS_CURSOR_H

#include <endian.h>
#include <string.h>
#include <tracebook.h>

typedef struct {
    const uint8_t *at, *end;
    bool big_endian, failed;
} byte_cursor;

static inline byte_cursor cursor_over(tb_bytes bytes, bool big_endian) {
    const uint8_t *at = (const uint8_t *)(bytes.size ? bytes.data : "");
    return (byte_cursor){at, at + bytes.size, big_endian, false};
}

static inline size_t bytes_left(const byte_cursor *in) {
    return (size_t)(in->end - in->at);
}

/* Empty if there are not so many. */
static inline tb_bytes take_bytes(byte_cursor *in, uint64_t size) {
    if (size > bytes_left(in)) {
        in->failed = true;
        in->at = in->end;
        size = 0;
    }
    in->at += size;
    return (tb_bytes){(const char *)in->at - size, (size_t)size};
}

/* `count` items of `size` bytes; the product cannot overflow. */
static inline tb_bytes take_array(byte_cursor *in, uint64_t count, size_t size) {
    uint64_t total;
    return take_bytes(in, __builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total);
}

static inline byte_cursor take_child(byte_cursor *in, uint64_t size) {
    byte_cursor child = cursor_over(take_bytes(in, size), in->big_endian);
    child.failed = in->failed;
    return child;
}

/* Text up to a NUL, which is taken but not counted. */
static inline tb_bytes take_string(byte_cursor *in) {
    size_t size = strnlen((const char *)in->at, bytes_left(in));
    tb_bytes text = take_bytes(in, size + 1);
    return in->failed ? (tb_bytes){"", 0} : (tb_bytes){text.data, size};
}

static inline void take_into(byte_cursor *in, void *value, size_t size) {
    if (size <= bytes_left(in)) memcpy(value, in->at, size);
    take_bytes(in, size);
}

static inline uint8_t take_u8(byte_cursor *in) {
    uint8_t value = 0;
    take_into(in, &value, sizeof value);
    return value;
}

static inline uint16_t take_u16(byte_cursor *in) {
    uint16_t value = 0;
    take_into(in, &value, sizeof value);
    return in->big_endian ? be16toh(value) : le16toh(value);
}

static inline uint32_t take_u32(byte_cursor *in) {
    uint32_t value = 0;
    take_into(in, &value, sizeof value);
    return in->big_endian ? be32toh(value) : le32toh(value);
}

static inline uint64_t take_u64(byte_cursor *in) {
    uint64_t value = 0;
    take_into(in, &value, sizeof value);
    return in->big_endian ? be64toh(value) : le64toh(value);
}

/* The other way: the low `size` bytes of a number. */
static inline void store_number(char *to, uint64_t value, size_t size, bool big_endian) {
    uint64_t stored = big_endian ? htobe64(value) : htole64(value);
    memcpy(to, (const char *)&stored + (big_endian ? sizeof stored - size : 0), size);
}

#endif
