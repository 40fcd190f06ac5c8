/* Events as they stand in a journal slot (spec/journal.md). Encoders are inline: they are the hot
 * path, and constant arguments fold them down to a few stores. */
#ifndef FORMAT_RECORD_H
#define FORMAT_RECORD_H

#include "format/journal.h"
#include "format/kind.h"

/* A short record is one word: tag (2 bits), label, time delta. An address takes 48 bits and leaves
 * 14 for the delta. An id takes 33, the lowest of which marks a location's, and leaves 29. */
enum { TAG_LONG, TAG_EXIT, TAG_ENTER_ID, TAG_ENTER_ADDRESS };
enum { TAG_SHIFT = 62, SHORT_ADDRESS_BITS = 48, DELTA_BITS = 14, WIDE_DELTA_BITS = 29 };

/* A long record starts with: tag (2), name (32), type (13), label kind (2), far (1), delta (14). */
enum { DELTA_LIMIT = 1 << DELTA_BITS, FAR_TIME = DELTA_LIMIT };
enum { LABELLED_SHIFT = 15, TYPE_SHIFT = 17, NAME_SHIFT = 30 };
enum { STACK_FLAGS = TB_STACK_EXACT | TB_STACK_CUT };

static inline unsigned record_tag(uint64_t word) {
    return (unsigned)(word >> TAG_SHIFT);
}

static ALWAYS_INLINE unsigned delta_bits(uint64_t tag) {
    return tag == TAG_ENTER_ADDRESS ? DELTA_BITS : WIDE_DELTA_BITS;
}

static ALWAYS_INLINE uint64_t short_id(uint32_t id, bool is_location) {
    return 2 * (uint64_t)id + is_location;
}

static ALWAYS_INLINE uint64_t short_record(uint64_t tag, uint64_t label, uint64_t delta) {
    return ((label << delta_bits(tag)) + delta) | tag << TAG_SHIFT;
}

static inline uint64_t short_delta(uint64_t word) {
    return word % (UINT64_C(1) << delta_bits(record_tag(word)));
}

static inline label_kind short_label(uint64_t word, uint64_t *label) {
    unsigned tag = record_tag(word);
    *label = tag == TAG_EXIT ? 0 : word % (UINT64_C(1) << TAG_SHIFT) >> delta_bits(tag);
    if (tag != TAG_ENTER_ID) return tag == TAG_EXIT ? LABEL_NONE : LABEL_FRAME;
    bool is_location = *label % 2;
    *label = is_location ? TB_LOCATION_FRAME(*label / 2) : *label / 2;
    return is_location ? LABEL_FRAME : LABEL_NAME;
}

static inline tb_type long_type(uint64_t word) {
    return word % (1U << NAME_SHIFT) >> TYPE_SHIFT;
}

typedef struct {
    uint64_t time, label;
    label_kind labelled;
    tb_type type;
    const layout *fields;
    const tb_value *values;
} record;

/* The highest ids that a record may refer to. */
typedef struct {
    uint32_t name, location;
} id_limits;

static ALWAYS_INLINE bool frame_exists(uint64_t code, id_limits highest) {
    return !TB_IS_LOCATION(code) || (uint32_t)code - 1 < highest.location;
}

static ALWAYS_INLINE bool drop_is_valid(const tb_value *values) {
    return values[DROP_COUNT].u >> 48 == 0 && values[DROP_CLOSED].u <= UINT32_MAX &&
           values[DROP_OPENED].u <= UINT32_MAX;
}

static ALWAYS_INLINE bool record_ids_exist(const record *event, id_limits highest) {
    if (event->labelled == LABEL_NAME ? event->label > highest.name
                                      : !frame_exists(event->label, highest))
        return false;
    for (uint32_t left = event->fields->names; left; left &= left - 1)
        if (event->values[__builtin_ctz(left)].u > highest.name) return false;
    return true;
}

/* Those of its head with a far time, and one for each value. */
static ALWAYS_INLINE size_t record_fixed_words(const record *event) {
    return 2 + (size_t)(event->labelled == LABEL_FRAME) + event->fields->words +
           event->fields->count;
}

/* The most words that it can take; 0 if a value is wrong or too large, or an id too high. */
static ALWAYS_INLINE size_t record_bound(const record *event, id_limits highest) {
    const layout *fields = event->fields;
    if (!record_ids_exist(event, highest)) return 0;
    size_t words = 0, bytes = 0;
    for (uint32_t left = fields->sized; left; left &= left - 1) {
        const tb_value *value = &event->values[__builtin_ctz(left)];
        bool is_stack = fields->types[__builtin_ctz(left)] == TB_STACK;
        size_t size = is_stack ? (size_t)value->stack.count * WORD : value->bytes.size;
        const void *data = is_stack ? (const void *)value->stack.frames : value->bytes.data;
        if (size > TB_MAX_EVENT - bytes || (size && !data)) return 0;
        bytes += size;
        words += words_for(size);
    }
    if (fields->kind == TB_DROP && !drop_is_valid(event->values)) return 0;
    return record_fixed_words(event) + words;
}

/* Appends words to a slot's records, and hashes them on the way. */
typedef struct {
    uint64_t *words;
    size_t count;
    commit_hash hash;
} record_sink;

static ALWAYS_INLINE void record_put(record_sink *out, uint64_t word) {
    out->words[out->count++] = htole64(word);
    commit_hash_add(&out->hash, word);
}

/* False if a stack has a location that does not exist. */
static ALWAYS_INLINE bool record_put_sized(record_sink *out, uint8_t type, tb_value value,
                                           id_limits highest) {
    if (type == TB_STACK) {
        record_put(out, value.stack.count | (uint64_t)(value.stack.flags & STACK_FLAGS) << 32);
#pragma GCC unroll 4
        for (size_t i = 0; i < value.stack.count; i++) {
            uint64_t code = value.stack.frames[i];
            if (UNLIKELY(code >> 63) && !frame_exists(code, highest)) return false;
            record_put(out, code);
        }
        return true;
    }
    record_put(out, value.bytes.size);
    const uint8_t *bytes = (const uint8_t *)value.bytes.data;
    size_t size = value.bytes.size, rest = size % WORD;
    uint64_t word = 0;
    for (size_t at = 0; at + WORD <= size; at += WORD) {
        memcpy(&word, bytes + at, WORD);
        record_put(out, le64toh(word));
    }
    if (!rest) return true;
    if (size > WORD) {
        memcpy(&word, bytes + size - WORD, WORD);
        word = le64toh(word) >> 8 * (WORD - rest);
    } else {
        while (rest--) word = word << 8 | bytes[rest];
    }
    record_put(out, word);
    return true;
}

/* `since` is the time of the event before. */
static ALWAYS_INLINE void record_put_head(record_sink *out, const record *event, uint64_t since) {
    const layout *fields = event->fields;
    uint64_t delta = event->time - since;
    uint64_t first = (uint64_t)event->labelled << LABELLED_SHIFT |
                     (uint64_t)event->type << TYPE_SHIFT |
                     (event->labelled == LABEL_FRAME ? 0 : event->label << NAME_SHIFT);
    if (LIKELY(delta < DELTA_LIMIT)) {
        record_put(out, first | delta);
    } else {
        record_put(out, first | FAR_TIME);
        record_put(out, event->time);
    }
    if (event->labelled == LABEL_FRAME) record_put(out, event->label);
    if (!fields->words) return;
    record_put(out, fields->packed[0]);
    if (UNLIKELY(fields->words > 1)) record_put(out, fields->packed[1]);
}

/* False as for record_put_sized. */
static ALWAYS_INLINE bool record_encode(record_sink *out, const record *event, uint64_t since,
                                        id_limits highest) {
    const layout *fields = event->fields;
    record_put_head(out, event, since);
    for (size_t i = 0, count = fields->count; i < count; i++) {
        if (fields->types[i] < TB_TEXT)
            record_put(out, event->values[i].u);
        else if (!record_put_sized(out, fields->types[i], event->values[i], highest))
            return false;
    }
    return true;
}

enum { MOST_DROP_WORDS = 2 + DROP_FIELDS };

void record_encode_drop(record_sink *out, uint64_t time, uint64_t since, const tb_value *values);

/* All that decides a long record's site, as it is stored. */
typedef struct {
    uint64_t first; /* word, without the time */
    uint64_t frame, packed[LAYOUT_WORDS];
} record_head;

/* `time` is that of the event before, and becomes this one's. */
static ALWAYS_INLINE record_head record_decode_head(cursor *in, uint64_t *time) {
    uint64_t first = cursor_fixed(in, WORD);
    record_head head = {.first = first >> LABELLED_SHIFT << LABELLED_SHIFT};
    *time = first & FAR_TIME ? cursor_fixed(in, WORD) : *time + first % DELTA_LIMIT;
    if ((first >> LABELLED_SHIFT & 3) == LABEL_FRAME) head.frame = cursor_fixed(in, WORD);
    if (long_type(first) < KIND_SLOTS) return head;
    head.packed[0] = cursor_fixed(in, WORD);
    if (packed_count(head.packed[0]) > TYPES_IN_A_WORD) head.packed[1] = cursor_fixed(in, WORD);
    return head;
}

/* Fills in all but time and values; `own` holds the layout of a defined type. False if the head is
 * not valid. */
bool record_of_head(const record_head *head, record *event, layout *own);

/* A fault fails `in`. The frames of a stack are still little-endian. */
static ALWAYS_INLINE tb_value record_sized_value(cursor *in, uint8_t type) {
    uint64_t word = cursor_fixed(in, WORD);
    uint32_t size = (uint32_t)word, flags = (uint32_t)(word >> 32);
    cursor_require(in, flags <= (type == TB_STACK ? STACK_FLAGS : 0));
    const void *data = cursor_child(in, (type == TB_STACK ? size : words_for(size)) * WORD).at;
    return type == TB_STACK ? (tb_value){.stack = {data, size, flags}}
                            : (tb_value){.bytes = {data, size}};
}

static inline void record_drop_values(cursor in, tb_value values[DROP_FIELDS]) {
    for (size_t i = 0; i < DROP_FIELDS; i++) values[i].u = cursor_fixed(&in, WORD);
}

/* Passes the values that follow a head, and gives them. They fail `in` if they are not valid. */
static ALWAYS_INLINE cursor record_values(cursor *in, const layout *fields) {
    cursor values = *in;
    size_t passed = 0;
    for (uint32_t left = fields->names | fields->sized; left; left &= left - 1) {
        size_t i = (size_t)__builtin_ctz(left);
        cursor_child(in, (i - passed) * WORD);
        passed = i + 1;
        if (fields->types[i] == TB_NAME)
            cursor_require(in, cursor_fixed(in, WORD) <= UINT32_MAX);
        else
            record_sized_value(in, fields->types[i]);
    }
    cursor_child(in, (fields->count - passed) * WORD);
    if (UNLIKELY(fields->kind == TB_DROP)) {
        tb_value drop[DROP_FIELDS];
        record_drop_values(values, drop);
        cursor_require(in, drop_is_valid(drop));
    }
    values.end = in->at;
    return values;
}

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
