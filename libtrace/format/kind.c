#include "format/kind.h"

#define U TB_UNSIGNED
#define I TB_SIGNED

/* One line a kind: its name, its fields' count and types, then their names. */
#define KINDS(KIND)                                                                                \
    KIND(TB_ENTER, "enter", 0, (0), (NULL))                                                        \
    KIND(TB_EXIT, "exit", 0, (0), (NULL))                                                          \
    KIND(TB_INSTANT, "instant", 0, (0), (NULL))                                                    \
    KIND(TB_COUNTER, "counter", 1, (I), ("value"))                                                 \
    KIND(TB_GAUGE, "gauge", 1, (TB_FLOAT), ("value"))                                              \
    KIND(TB_SAMPLE, "sample", 3, (TB_STACK, U, U), ("stack", "weight", "thread"))                  \
    KIND(TB_SPAN, "span", 1, (U), ("duration"))                                                    \
    KIND(TB_SEND, "send", 5, (U, I, I, U, TB_NAME), ("duration", "peer", "tag", "bytes", "group")) \
    KIND(TB_RECEIVE, "receive", 5, (U, I, I, U, TB_NAME),                                          \
         ("duration", "peer", "tag", "bytes", "group"))                                            \
    KIND(TB_COLLECTIVE, "collective", 5, (U, I, U, U, TB_NAME),                                    \
         ("duration", "root", "sent", "received", "group"))                                        \
    KIND(TB_DROP, "drop", 5, (U, U, U, U, U), ("duration", "count", "cause", "closed", "opened"))  \
    KIND(TB_ASYNC_BEGIN, "async_begin", 1, (U), ("id"))                                            \
    KIND(TB_ASYNC_STEP, "async_step", 1, (U), ("id"))                                              \
    KIND(TB_ASYNC_END, "async_end", 1, (U), ("id"))                                                \
    KIND(TB_FLOW_BEGIN, "flow_begin", 1, (U), ("id"))                                              \
    KIND(TB_FLOW_STEP, "flow_step", 1, (U), ("id"))                                                \
    KIND(TB_FLOW_END, "flow_end", 1, (U), ("id"))                                                  \
    KIND(TB_PAUSE, "pause", 0, (0), (NULL))                                                        \
    KIND(TB_RESUME, "resume", 0, (0), (NULL))

#define IS_PLAIN(kind, sized)                                                                      \
    (!(sized) && (kind) != TB_ENTER && (kind) != TB_EXIT && (kind) != TB_DROP)
#define LIST(...) __VA_ARGS__
#define BITS_OF_FIVE(type, a, b, c, d, e, ...)                                                     \
    (((a) == (type)) | ((b) == (type)) << 1 | ((c) == (type)) << 2 | ((d) == (type)) << 3 |        \
     ((e) == (type)) << 4)
#define BITS_OF(type, ...) BITS_OF_FIVE(type, __VA_ARGS__, 0, 0, 0, 0, 0)
#define AS_LAYOUT(kind, name, count, types, names)                                                 \
    [kind] = {kind,                                                                                \
              count,                                                                               \
              {LIST types},                                                                        \
              0,                                                                                   \
              IS_PLAIN(kind, BITS_OF(TB_STACK, LIST types)),                                       \
              BITS_OF(TB_NAME, LIST types),                                                        \
              BITS_OF(TB_STACK, LIST types),                                                       \
              {0}},
#define AS_NAMES(kind, name, count, types, names) [kind] = {name, {LIST names}},

const layout kind_layouts[LAST_KIND + 1] = {KINDS(AS_LAYOUT)};

static const struct {
    const char *kind, *fields[DROP_FIELDS];
} names[LAST_KIND + 1] = {KINDS(AS_NAMES)};

const char *tb_kind_name(uint32_t kind) {
    return kind <= LAST_KIND ? names[kind].kind : NULL;
}

const char *kind_field_name(uint32_t kind, uint32_t field) {
    return kind <= LAST_KIND && field < kind_layouts[kind].count ? names[kind].fields[field] : NULL;
}

bool layout_is_valid(const layout *fields) {
    if (!fields->kind || fields->kind >= KIND_SLOTS || fields->count > TB_MAX_FIELDS) return false;
    for (size_t i = 0; i < fields->count; i++)
        if (fields->types[i] < TB_UNSIGNED || fields->types[i] > TB_STACK) return false;
    if (fields->kind > LAST_KIND)
        return !TB_HAS_DURATION(fields->kind) || (fields->count && fields->types[0] == TB_UNSIGNED);
    const layout *fixed = &kind_layouts[fields->kind];
    return fields->count >= fixed->count && memcmp(fields->types, fixed->types, fixed->count) == 0;
}

static size_t packed_shift(size_t field) {
    return PACKED_TYPES_SHIFT + field % TYPES_IN_A_WORD * 3;
}

/* Derives the rest from kind, count and types. */
static bool complete(layout *fields) {
    if (!layout_is_valid(fields)) return false;
    fields->words = 1 + (fields->count > TYPES_IN_A_WORD);
    fields->packed[0] = fields->kind | (uint64_t)fields->count << KIND_BITS;
    for (size_t i = 0; i < fields->count; i++) {
        fields->packed[i / TYPES_IN_A_WORD] |= (uint64_t)(fields->types[i] - 1) << packed_shift(i);
        fields->names |= (uint32_t)(fields->types[i] == TB_NAME) << i;
        fields->sized |= (uint32_t)(fields->types[i] >= TB_TEXT) << i;
    }
    fields->is_plain = IS_PLAIN(fields->kind, fields->sized);
    return true;
}

bool layout_of_schema(const tb_schema *schema, layout *fields) {
    if (!schema->kind || schema->kind > LAST_KIND) return false;
    *fields = kind_layouts[schema->kind];
    if (schema->field_count > (uint32_t)(TB_MAX_FIELDS - fields->count)) return false;
    if (schema->field_count && !schema->fields) return false;
    for (size_t i = 0; i < schema->field_count; i++)
        fields->types[fields->count++] = (uint8_t)lesser(schema->fields[i].type, UINT8_MAX);
    return complete(fields);
}

bool layout_unpack(const uint64_t packed[LAYOUT_WORDS], layout *fields) {
    *fields = (layout){.kind = packed[0] % KIND_SLOTS, .count = (uint8_t)packed_count(packed[0])};
    for (size_t i = 0; i < lesser(fields->count, TB_MAX_FIELDS); i++)
        fields->types[i] = (uint8_t)(1 + (packed[i / TYPES_IN_A_WORD] >> packed_shift(i) & 7));
    return complete(fields) && memcmp(fields->packed, packed, sizeof fields->packed) == 0;
}
