/* Events as they stand in a journal slot (spec/journal.md). Encoders are inline: they are the hot
 * path, and constant arguments fold them down to a few stores. */
#ifndef FORMAT_RECORD_H
#define FORMAT_RECORD_H

#include "format/journal.h"
#include "format/kind.h"

/* A short record is one word: label (48 bits), tag (2), time delta (14). */
enum { DELTA_BITS = 14, DELTA_LIMIT = 1 << DELTA_BITS, LABEL_SHIFT = 16, SHORT_LABEL_BITS = 48 };
enum { TAG_LONG, TAG_EXIT, TAG_ENTER_NAME, TAG_ENTER_FRAME };
enum { STACK_FLAGS = TB_STACK_EXACT | TB_STACK_CUT };
enum { LONG_HEADER_WORDS = 3 };

static ALWAYS_INLINE uint64_t short_record(uint64_t tag, uint64_t label, uint64_t delta) {
    return label << LABEL_SHIFT | tag << DELTA_BITS | delta;
}

static inline unsigned record_tag(uint64_t word) {
    return word >> DELTA_BITS & 3;
}

typedef struct {
    uint64_t time, label;
    label_kind labelled;
    tb_type type;
    const layout *fields;
    const tb_value *values;
} record;

static ALWAYS_INLINE bool drop_is_valid(const tb_value *values) {
    return values[DROP_COUNT].u >> 48 == 0 && values[DROP_CLOSED].u <= UINT32_MAX &&
           values[DROP_OPENED].u <= UINT32_MAX;
}

/* The words that it takes; 0 if a value is wrong, too large, or a name above `highest_name`. */
static ALWAYS_INLINE size_t record_size(const record *event, uint32_t highest_name) {
    const layout *fields = event->fields;
    if (fields->count && !event->values) return 0;
    size_t words = 0, bytes = 0;
    for (size_t i = 0; i < fields->count; i++) {
        const tb_value *value = &event->values[i];
        uint8_t type = fields->types[i];
        if (type == TB_NAME && value->u > highest_name) return 0;
        if (type < TB_TEXT) continue;
        size_t size = type == TB_STACK ? (size_t)value->stack.count * WORD : value->bytes.size;
        const void *data = type == TB_STACK ? (const void *)value->stack.frames : value->bytes.data;
        if (size > TB_MAX_EVENT - bytes || (size && !data)) return 0;
        bytes += size;
        words += words_for(size);
    }
    if (fields->kind == TB_DROP && !drop_is_valid(event->values)) return 0;
    return LONG_HEADER_WORDS + (event->type >= KIND_SLOTS) * (size_t)LAYOUT_WORDS + fields->count +
           words;
}

/* Gives the word after what it wrote. */
uint64_t *record_encode_sized(uint64_t *words, uint8_t type, const tb_value *value);

static ALWAYS_INLINE void record_encode(uint64_t *words, size_t size, const record *event) {
    const layout *fields = event->fields;
    *words++ = htole64(size | (uint64_t)event->labelled << 16 | (uint64_t)fields->kind << 18 |
                       (uint64_t)fields->count << 24 | (uint64_t)event->type << 32);
    *words++ = htole64(event->time);
    *words++ = htole64(event->label);
    for (size_t i = 0; event->type >= KIND_SLOTS && i < LAYOUT_WORDS; i++)
        *words++ = htole64(fields->packed[i]);
    for (size_t i = 0, count = fields->count; i < count; i++) {
        if (fields->types[i] < TB_TEXT)
            *words++ = htole64(event->values[i].u);
        else
            words = record_encode_sized(words, fields->types[i], &event->values[i]);
    }
}

typedef struct {
    record event; /* the frames of its stacks are still little-endian */
    layout own_fields;
    tb_value values[TB_MAX_FIELDS];
} decoded_record;

/* `in` is all of a long record after its layout. */
static ALWAYS_INLINE bool record_decode_values(cursor in, const layout *fields, tb_value *values) {
    for (size_t i = 0, count = fields->count; i < count; i++) {
        uint8_t type = fields->types[i];
        uint64_t word = values[i].u = cursor_fixed(&in, WORD);
        if (LIKELY(type < TB_NAME) || type == TB_ADDRESS) continue;
        uint32_t size = (uint32_t)word, flags = (uint32_t)(word >> 32);
        cursor_require(&in, flags <= (type == TB_STACK ? STACK_FLAGS : 0));
        if (type == TB_NAME) continue;
        const void *data = cursor_child(&in, (type == TB_STACK ? size : words_for(size)) * WORD).at;
        if (type == TB_STACK)
            values[i].stack = (tb_stack){data, size, flags};
        else
            values[i].bytes = (tb_bytes){data, size};
    }
    return cursor_finished(&in) &&
           (fields->count < DROP_FIELDS || fields->kind != TB_DROP || drop_is_valid(values));
}

/* Decodes the long record that starts `words`, and gives its size; 0 if it is not valid. */
size_t record_decode(const uint64_t *words, size_t available, decoded_record *decoded);

/* The depth after an event of this kind. */
static inline uint32_t depth_after(uint32_t depth, uint32_t kind, const tb_value *values) {
    if (kind == TB_ENTER) return depth + 1;
    if (kind == TB_EXIT) return depth - (depth > 0);
    if (kind != TB_DROP) return depth;
    uint64_t kept = depth - lesser(depth, values[DROP_CLOSED].u);
    return (uint32_t)lesser(kept + values[DROP_OPENED].u, UINT32_MAX);
}

/* Moves `at` over the records up to event `number`, and gives the words passed. It stops short at
 * the end, or at a record that is not valid. */
size_t records_skip(const uint64_t *words, size_t length, slot_start *at, uint64_t number);

#endif
