/* The built-in kinds of event, and the layout of a type (spec/events.md). */
#ifndef FORMAT_KIND_H
#define FORMAT_KIND_H

#include <tracebook.h>

#include "base/bytes.h"

enum { LAST_KIND = TB_RESUME, KIND_SLOTS = 32, TYPE_SLOTS = KIND_SLOTS + TB_MAX_TYPES };
enum { SAMPLE_THREAD = 2 };
enum { DROP_DURATION, DROP_COUNT, DROP_CAUSE, DROP_CLOSED, DROP_OPENED, DROP_FIELDS };

/* In a journal record, a layout is: kind (5 bits), count (6), then 3 bits for each field. */
enum { LAYOUT_WORDS = 2, TYPES_IN_A_WORD = 17, KIND_BITS = 5, PACKED_TYPES_SHIFT = 11 };

typedef struct {
    uint8_t kind, count;
    uint8_t types[TB_MAX_FIELDS]; /* tb_field_type; 0 past `count` */
    uint8_t words;                /* of `packed`; 0 for a kind */
    bool is_plain;                /* only numbers, and no effect on the depth */
    uint32_t names, sized;        /* a bit for each such field; sized are text, bytes and stacks */
    uint64_t packed[LAYOUT_WORDS];
} layout;

static inline unsigned packed_count(uint64_t first_word) {
    return first_word % (1U << PACKED_TYPES_SHIFT) >> KIND_BITS;
}

/* What an event is called by. */
typedef enum { LABEL_NONE, LABEL_NAME, LABEL_FRAME, LABEL_KINDS } label_kind;

extern const layout kind_layouts[LAST_KIND + 1];

/* NULL past the kind's own fields. */
const char *kind_field_name(uint32_t kind, uint32_t field);

/* Whether the types exist, and the fields of a known kind come first. */
bool layout_is_valid(const layout *fields);

/* False if the schema's kind is not known, or it has too many fields or a wrong one. */
bool layout_of_schema(const tb_schema *schema, layout *fields);

/* False if the words are not those of a valid layout. */
bool layout_unpack(const uint64_t packed[LAYOUT_WORDS], layout *fields);

#endif
