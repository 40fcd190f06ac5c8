/* The values of an event, spread over the columns of its block (spec/events.md). `last` holds the
 * values of the site's previous event, which numbers are stored against. */
#ifndef FORMAT_VALUES_H
#define FORMAT_VALUES_H

#include "format/record.h"
#include "format/stacks.h"

/* Gives the number of frames in its stacks. */
static ALWAYS_INLINE uint32_t values_encode(sink parts[PART_COUNT], stack_encoder *stacks,
                                            const layout *fields, const tb_value *values,
                                            uint64_t *last) {
    uint32_t frames = 0;
    for (size_t i = 0, count = fields->count; i < count; i++) {
        sink *column = &parts[PART_COLUMNS + i % VALUE_COLUMNS];
        const tb_value *value = &values[i];
        switch (fields->types[i]) {
        case TB_STACK:
            stack_encode(stacks, column, parts, value->stack);
            frames += value->stack.count;
            continue;
        case TB_TEXT:
        case TB_BYTES:
            sink_varint(column, value->bytes.size);
            sink_bytes(&parts[PART_BLOBS], value->bytes.data, value->bytes.size);
            continue;
        /* Round numbers end in zero bytes; swapped, they make short varints. */
        case TB_FLOAT: sink_varint(column, __builtin_bswap64(value->u ^ last[i])); break;
        default: sink_delta(column, value->u, last[i]);
        }
        last[i] = value->u;
    }
    return frames;
}

static ALWAYS_INLINE void values_decode(cursor parts[PART_COUNT], stack_decoder *stacks,
                                        const tb_site *site, uint64_t *last, tb_value *values) {
    for (size_t i = 0; i < site->field_count; i++) {
        cursor *column = &parts[PART_COLUMNS + i % VALUE_COLUMNS];
        switch (site->field_types[i]) {
        case TB_STACK: values[i].stack = stack_decode(stacks, column, parts); break;
        case TB_TEXT:
        case TB_BYTES: {
            cursor bytes = cursor_child(&parts[PART_BLOBS], cursor_varint(column));
            values[i].bytes = (tb_bytes){(const char *)bytes.at, cursor_left(&bytes)};
            break;
        }
        case TB_FLOAT: values[i].u = last[i] ^= __builtin_bswap64(cursor_varint(column)); break;
        default: values[i].u = last[i] = cursor_delta(column, last[i]);
        }
    }
}

#endif
