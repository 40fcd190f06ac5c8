#include "formats/otf2/records.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

static inline otf2_kind kind_of_code(char code) {
    static const uint8_t kinds[] = {
        ['S'] = KIND_STRING,  ['A'] = KIND_ATTRIBUTE,    ['L'] = KIND_LOCATION,
        ['R'] = KIND_REGION,  ['G'] = KIND_GROUP,        ['M'] = KIND_METRIC,
        ['C'] = KIND_COMM,    ['P'] = KIND_PARAMETER,    ['W'] = KIND_RMA_WINDOW,
        ['O'] = KIND_SOURCE,  ['X'] = KIND_CONTEXT,      ['I'] = KIND_INTERRUPT,
        ['F'] = KIND_IO_FILE, ['H'] = KIND_IO_HANDLE,    ['g'] = KIND_LOCATION_GROUP,
        ['n'] = KIND_NODE,    ['m'] = KIND_METRIC_MEMBER};
    return (otf2_kind)kinds[(uint8_t)code];
}

static ALWAYS_INLINE void take_reference(byte_cursor *in, otf2_kind kind, otf2_field *field) {
    field->type = TB_NAME;
    field->kind = kind;
    field->value.u = take_compressed(in, kind == KIND_LOCATION ? 8 : 4);
}

static double take_float(byte_cursor *in) {
    union {
        uint32_t bits;
        float value;
    } single = {take_u32(in)};
    return single.value;
}

static tb_field_type type_of_value(uint8_t type) {
    if (type == VALUE_FLOAT || type == VALUE_DOUBLE) return TB_FLOAT;
    return type >= VALUE_INT8 && type <= VALUE_INT64 ? TB_SIGNED : TB_UNSIGNED;
}

static void take_typed(byte_cursor *in, otf2_field *field) {
    uint8_t type = field->value_type = take_u8(in);
    tb_value *value = &field->value;
    field->type = type_of_value(type);
    switch (type) {
    case VALUE_UINT8: value->u = take_u8(in); break;
    case VALUE_UINT16: value->u = take_u16(in); break;
    case VALUE_UINT32: value->u = (uint32_t)take_compressed(in, 4); break;
    case VALUE_INT8: value->i = (int)(take_u8(in) ^ 0x80U) - 0x80; break;
    case VALUE_INT16: value->i = (int16_t)take_u16(in); break;
    case VALUE_INT32: value->i = (int32_t)take_compressed(in, 4); break;
    case VALUE_FLOAT: value->f = take_float(in); break;
    case VALUE_DOUBLE: value->u = take_u64(in); break;
    default:
        if (type >= VALUE_REFERENCE && type <= VALUE_REFERENCE + KIND_LOCATION_GROUP)
            take_reference(in, (otf2_kind)(type - VALUE_REFERENCE), field);
        else
            value->u = take_compressed(in, 8);
    }
}

static ALWAYS_INLINE void take_field(byte_cursor *in, char code, otf2_field *field) {
    field->type = code == 's' ? TB_SIGNED : TB_UNSIGNED;
    field->value_type = 0;
    switch (code) {
    case '1': field->value.u = take_u8(in); break;
    case '4': field->value.u = take_compressed(in, 4); break;
    case '8':
    case 's': field->value.u = take_compressed(in, 8); break;
    case 'T': field->value.u = take_u64(in); break;
    case 'v': take_typed(in, field); break;
    case 't':
        field->type = TB_TEXT;
        field->value.bytes = take_string(in);
        break;
    case 'w':
        field->type = type_of_value(field->value_type = take_u8(in));
        field->value.u = take_compressed(in, 8);
        break;
    default: take_reference(in, kind_of_code(code), field);
    }
}

/* The letter of the next field, or NUL. */
static inline char next_code(otf2_fields *fields) {
    for (;;) {
        char code = *fields->layout;
        if (!code || (code == '|' && !bytes_left(&fields->in))) return '\0';
        fields->layout++;
        if (code == '*') {
            fields->loop = fields->layout;
            if (!(fields->repeats = fields->last)) fields->layout = strchr(fields->loop, ';') + 1;
        } else if (code == ';') {
            if (--fields->repeats) fields->layout = fields->loop;
        } else if (code != '|') {
            return code;
        }
    }
}

static ALWAYS_INLINE bool next_field(otf2_fields *fields, otf2_field *field) {
    char code = next_code(fields);
    if (!code) return false;
    take_field(&fields->in, code, field);
    fields->last = field->value.u;
    return !fields->in.failed;
}

bool otf2_next_field(otf2_fields *fields, otf2_field *field) {
    return next_field(fields, field);
}

uint64_t otf2_next_number(otf2_fields *fields) {
    otf2_field field;
    return next_field(fields, &field) ? field.value.u : OTF2_UNDEFINED;
}

bool otf2_fits(byte_cursor body, const char *layout, bool exactly) {
    otf2_fields fields = otf2_fields_of(body, layout);
    for (otf2_field field; next_field(&fields, &field);) continue;
    return !fields.in.failed && !(exactly && bytes_left(&fields.in));
}
