/* The records of OTF2 3.0 and how their fields are encoded.
 *
 * A layout has a letter for each field:
 *   1  a byte                  4, 8  a compressed integer of so many bytes    s  a signed one
 *   T  a plain 64-bit time     t  text and a NUL
 *   v  a type byte and a value of that type      w  a type byte and 64 compressed bits
 *   any other letter: the id of a definition, of the kind that kind_of_code in fields.c gives
 * `*` repeats the fields up to `;` as often as the field before it says. Older versions end at `|`.
 */
#ifndef TOOLS_FORMATS_OTF2_RECORDS_H
#define TOOLS_FORMATS_OTF2_RECORDS_H

#include "formats/cursor.h"

/* Up to KIND_LOCATION_GROUP these are the numbers of mapping tables. */
typedef enum {
    KIND_STRING,
    KIND_ATTRIBUTE,
    KIND_LOCATION,
    KIND_REGION,
    KIND_GROUP,
    KIND_METRIC,
    KIND_COMM,
    KIND_PARAMETER,
    KIND_RMA_WINDOW,
    KIND_SOURCE,
    KIND_CONTEXT,
    KIND_INTERRUPT,
    KIND_IO_FILE,
    KIND_IO_HANDLE,
    KIND_LOCATION_GROUP,
    KIND_NODE,
    KIND_METRIC_MEMBER,
    KIND_COUNT
} otf2_kind;

enum { MARK_PADDING, MARK_END_OF_BUFFER, MARK_END_OF_FILE, MARK_CHUNK };
enum { ORDER_LITTLE = 0x42, ORDER_BIG = 0x23, LONG_FORM = 0xff };
enum { CHUNK_HEADER = 18, LEAST_CHUNK = 256 << 10, MOST_CHUNK = 16 << 20, TIMESTAMP_SIZE = 9 };

enum {
    EVENT_TIMESTAMP = 5,
    EVENT_ATTRIBUTES,
    EVENT_BUFFER_FLUSH = 10,
    EVENT_MEASUREMENT,
    EVENT_ENTER,
    EVENT_LEAVE,
    EVENT_SEND,
    EVENT_ISEND,
    EVENT_RECEIVE = 18,
    EVENT_IRECEIVE,
    EVENT_COLLECTIVE_BEGIN = 22,
    EVENT_COLLECTIVE_END,
    EVENT_METRIC = 31,
    EVENT_CONTEXT_ENTER = 66,
    EVENT_CONTEXT_LEAVE,
    EVENT_CONTEXT_SAMPLE,
    EVENT_NONBLOCKING_COLLECTIVE = 86
};

enum { LOCATION_CPU_THREAD = 1 };
enum { GROUP_OF_LOCATIONS = 4, GROUP_OF_RANKS, GROUP_OF_SELF };
enum { LOCAL_MAPPING = 5, LOCAL_CLOCK_OFFSET };
enum {
    DEFINE_CLOCK = 5,
    DEFINE_STRING = 10,
    DEFINE_ATTRIBUTE,
    DEFINE_NODE,
    DEFINE_LOCATION_GROUP,
    DEFINE_LOCATION,
    DEFINE_REGION,
    DEFINE_GROUP = 18,
    DEFINE_METRIC_MEMBER,
    DEFINE_METRIC_CLASS,
    DEFINE_METRIC_INSTANCE,
    DEFINE_COMM,
    DEFINE_CONTEXT = 34,
    DEFINE_INTER_COMM = 43
};

/* Types from VALUE_REFERENCE on are ids, in the order of otf2_kind. */
enum {
    VALUE_UINT8 = 1,
    VALUE_UINT16,
    VALUE_UINT32,
    VALUE_UINT64,
    VALUE_INT8,
    VALUE_INT16,
    VALUE_INT32,
    VALUE_INT64,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_REFERENCE
};

#define OTF2_UNDEFINED UINT64_MAX

typedef struct {
    const char *layout; /* NULL if the type is unknown */
    const char *name, *field_names;
    bool bare; /* one compressed integer, and no length before it */
} otf2_event_type;

typedef struct {
    const char *layout; /* NULL if the type is unknown */
    bool has_id;        /* its first field is its own id */
} otf2_definition_type;

extern const otf2_event_type otf2_event_types[UINT8_MAX + 1];
extern const otf2_definition_type otf2_definition_types[UINT8_MAX + 1];

/* The first two bytes of a chunk or an anchor. They set the cursor's byte order. */
static inline bool take_chunk_start(byte_cursor *in) {
    uint8_t mark = take_u8(in), order = take_u8(in);
    in->big_endian = order == ORDER_BIG;
    return mark == MARK_CHUNK && (order == ORDER_LITTLE || in->big_endian);
}

/* A count of bytes and those bytes, the highest of them never zero. */
static inline uint64_t take_compressed(byte_cursor *in, size_t most) {
    uint8_t size = take_u8(in);
    if (size == LONG_FORM) return OTF2_UNDEFINED;
    tb_bytes bytes = take_bytes(in, size <= most ? size : UINT64_MAX);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++)
        value = value << 8 | (uint8_t)bytes.data[in->big_endian ? i : bytes.size - 1 - i];
    if (bytes.size && !(value >> 8 * (bytes.size - 1))) in->failed = true;
    return value;
}

/* What stands behind a record's type and length. */
static inline byte_cursor take_body(byte_cursor *in) {
    uint8_t size = take_u8(in);
    return take_child(in, size == LONG_FORM ? take_u64(in) : size);
}

typedef struct {
    tb_field_type type; /* TB_UNSIGNED, TB_SIGNED, TB_FLOAT, TB_TEXT, or TB_NAME for an id */
    otf2_kind kind;     /* of an id */
    uint8_t value_type; /* for `v` and `w` */
    tb_value value;
} otf2_field;

typedef struct {
    byte_cursor in;
    const char *layout, *loop;
    uint64_t last, repeats;
} otf2_fields;

static inline otf2_fields otf2_fields_of(byte_cursor body, const char *layout) {
    return (otf2_fields){.in = body, .layout = layout ? layout : "", .loop = ""};
}

/* False at the end of the layout, or if `in` has failed. */
bool otf2_next_field(otf2_fields *fields, otf2_field *field);

/* The next field's value; OTF2_UNDEFINED if there is none. */
uint64_t otf2_next_number(otf2_fields *fields);

/* Whether the body holds all fields of the layout and, if `exactly`, nothing more. */
bool otf2_fits(byte_cursor body, const char *layout, bool exactly);

#endif
