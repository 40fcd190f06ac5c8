/* The values of an event, spread over the columns of its block (spec/events.md). `last` holds the
 * values of the site's previous event, which numbers are stored against. */
#ifndef FORMAT_VALUES_H
#define FORMAT_VALUES_H

#include "format/blobs.h"
#include "format/record.h"
#include "format/stacks.h"

static ALWAYS_INLINE void number_encode(sink *column, uint8_t type, uint64_t value,
                                        uint64_t *last) {
    if (type == TB_FLOAT) /* round numbers end in zero bytes; swapped, they make short varints */
        sink_varint(column, __builtin_bswap64(value ^ *last));
    else
        sink_delta(column, value, *last);
    *last = value;
}

/* `in` is the values of a journal record, which record_values has accepted. Gives the number of
 * frames in its stacks. */
static ALWAYS_INLINE uint32_t values_encode(sink parts[PART_COUNT], stack_encoder *stacks,
                                            blob_encoder *blobs, const layout *fields, cursor in,
                                            uint64_t *last) {
    uint32_t frames = 0;
    for (size_t i = 0, count = fields->count; i < count; i++) {
        sink *column = &parts[PART_COLUMNS + i % VALUE_COLUMNS];
        uint8_t type = fields->types[i];
        if (LIKELY(type < TB_TEXT)) {
            number_encode(column, type, cursor_fixed(&in, WORD), &last[i]);
            continue;
        }
        tb_value value = record_sized_value(&in, type);
        if (type == TB_STACK) {
            stack_encode(stacks, column, parts, value.stack);
            frames += value.stack.count;
        } else {
            blob_encode(blobs, column, &parts[PART_BLOBS], value.bytes);
        }
    }
    return frames;
}

static ALWAYS_INLINE void values_decode(cursor parts[PART_COUNT], stack_decoder *stacks,
                                        blob_decoder *blobs, const tb_site *site, uint64_t *last,
                                        tb_value *values) {
    for (size_t i = 0; i < site->field_count; i++) {
        cursor *column = &parts[PART_COLUMNS + i % VALUE_COLUMNS];
        switch (site->field_types[i]) {
        case TB_STACK: values[i].stack = stack_decode(stacks, column, parts); break;
        case TB_TEXT:
        case TB_BYTES: values[i].bytes = blob_decode(blobs, column, &parts[PART_BLOBS]); break;
        case TB_FLOAT: values[i].u = last[i] ^= __builtin_bswap64(cursor_varint(column)); break;
        default: values[i].u = last[i] = cursor_delta(column, last[i]);
        }
    }
}

#endif
