#include "format/blobs.h"

#include <xxhash.h>

enum { MOST_PROBES = 8 };

void blob_encode(blob_encoder *known, sink *column, sink *blobs, tb_bytes value) {
    uint64_t hash = XXH3_64bits(value.data, value.size);
    uint16_t *place = NULL;
    for (size_t i = 0; i < MOST_PROBES; i++) {
        place = &known->table[(hash + i) % COUNT_OF(known->table)];
        if (!*place) break;
        uint32_t start = known->ends[*place - 1];
        if (known->ends[*place] - start == value.size &&
            memcmp(blobs->start + start, value.data, value.size) == 0) {
            sink_varint(column, 2 * (uint64_t)*place - 1);
            return;
        }
    }
    sink_varint(column, 2 * (uint64_t)value.size);
    sink_bytes(blobs, value.data, value.size);
    if (known->count == BLOBS_REMEMBERED) return;
    *place = (uint16_t)++known->count;
    known->ends[known->count] = (uint32_t)sink_size(blobs);
}

void blob_encoder_reset(blob_encoder *known) {
    if (known->count) memset(known->table, 0, sizeof known->table);
    known->count = 0;
}

tb_bytes blob_decode(blob_decoder *all, cursor *column, cursor *blobs) {
    uint64_t code = cursor_varint(column);
    if (code % 2) {
        cursor_require(column, code / 2 < all->known.count);
        return column->failed ? (tb_bytes){"", 0} : all->known.items[code / 2];
    }
    cursor bytes = cursor_child(blobs, code / 2);
    tb_bytes value = {(const char *)bytes.at, cursor_left(&bytes)};
    if (all->known.count < BLOBS_REMEMBERED)
        cursor_require(column, ARRAY_PUSH(all->memory, &all->known, value));
    return value;
}
