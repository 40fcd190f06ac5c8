#include "export/proto.h"

#include <endian.h>
#include <string.h>

#include "export/text.h"

static void append(proto *out, const void *data, size_t size) {
    ARRAY_RESERVE(*out, size);
    if (size) memcpy(out->items + out->count, data, size);
    out->count += size;
}

void proto_end_long(proto *out, size_t start) {
    uint8_t length[LONGEST_VARINT];
    size_t size = out->count - start, more = (size_t)(encode_varint(length, size) - length) - 1;
    ARRAY_RESERVE(*out, more);
    memmove(out->items + start + more, out->items + start, size);
    memcpy(out->items + start - 1, length, more + 1);
    out->count += more;
}

void proto_fixed(proto *out, uint32_t field, uint64_t bits) {
    proto_varint(out, field << 3 | WIRE_FIXED64);
    append(out, &(uint64_t){htole64(bits)}, sizeof bits);
}

void proto_text(proto *out, uint32_t field, tb_bytes text) {
    text = valid_text(text);
    proto_tagged(out, field, WIRE_BYTES, text.size);
    append(out, text.data, text.size);
}

void proto_flush(proto *out, FILE *file) {
    if (out->count) fwrite(out->items, 1, out->count, file);
    out->count = 0;
}
