/* Writes the protobuf wire format into memory. */
#ifndef TOOLS_EXPORT_PROTO_H
#define TOOLS_EXPORT_PROTO_H

#include <stdio.h>

#include "containers/array.h"

typedef ARRAY_OF(uint8_t) proto;

enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, LONGEST_VARINT = 10 };

static inline uint8_t *encode_varint(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* An element of a packed field. */
static inline void proto_varint(proto *out, uint64_t value) {
    ARRAY_RESERVE(*out, LONGEST_VARINT);
    out->count = (size_t)(encode_varint(out->items + out->count, value) - out->items);
}

static inline void proto_tagged(proto *out, uint32_t field, uint32_t wire, uint64_t value) {
    ARRAY_RESERVE(*out, 2 * LONGEST_VARINT);
    uint8_t *at = encode_varint(out->items + out->count, field << 3 | wire);
    out->count = (size_t)(encode_varint(at, value) - out->items);
}

static inline void proto_number(proto *out, uint32_t field, uint64_t value) {
    proto_tagged(out, field, WIRE_VARINT, value);
}

/* Opens a message or a packed field; give the result to proto_end. */
static inline size_t proto_begin(proto *out, uint32_t field) {
    proto_tagged(out, field, WIRE_BYTES, 0);
    return out->count;
}

void proto_end_long(proto *out, size_t start);

static inline void proto_end(proto *out, size_t start) {
    if (out->count - start < 0x80)
        out->items[start - 1] = (uint8_t)(out->count - start);
    else
        proto_end_long(out, start);
}

/* Also for a double, through its bits. */
void proto_fixed(proto *out, uint32_t field, uint64_t bits);

/* A string field; bytes that are not UTF-8 are escaped. */
void proto_text(proto *out, uint32_t field, tb_bytes text);

/* Between messages: moves what is there to the file. */
void proto_flush(proto *out, FILE *file);

#endif
