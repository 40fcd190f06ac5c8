#include "format/definition.h"

#include "format/kind.h"

#define MEMBER(owner, name, type, refers)                                                          \
    { #name, MEMBER_##type, offsetof(tb_definition, owner) + offsetof(owner##_type, name), refers }

typedef tb_header header_type;
typedef tb_property property_type;
typedef tb_schema schema_type;
typedef tb_process process_type;
typedef tb_stream_definition stream_type;
typedef tb_end_definition end_type;
typedef tb_clock_pair clock_type;
typedef tb_module module_type;
typedef tb_location location_type;
typedef tb_symbol symbol_type;
typedef tb_attachment attachment_type;

static const struct {
    const char *name;
    member members[MAX_MEMBERS + 1];
} sections[LAST_DEFINITION_SECTION + 1] = {
    [TB_SECTION_HEADER] = {"header",
                           {MEMBER(header, required_features, U64, 0),
                            MEMBER(header, optional_features, U64, 0),
                            MEMBER(header, host, TEXT, 0), MEMBER(header, boot_id, TEXT, 0),
                            MEMBER(header, pid, U64, 0), MEMBER(header, time, U64, 0),
                            MEMBER(header, wall_time, U64, 0)}},
    [TB_SECTION_PROPERTIES] = {"properties",
                               {MEMBER(property, process, U32, TB_SECTION_PROCESSES),
                                MEMBER(property, stream, U32, TB_SECTION_STREAMS),
                                MEMBER(property, key, TEXT, 0), MEMBER(property, value, TEXT, 0)}},
    [TB_SECTION_STRINGS] = {"strings",
                            {{"text", MEMBER_BYTES, offsetof(tb_definition, string), 0}}},
    [TB_SECTION_SCHEMAS] = {"schemas",
                            {MEMBER(schema, name, TEXT, 0), MEMBER(schema, kind, U32, 0),
                             MEMBER(schema, fields, FIELDS, 0)}},
    [TB_SECTION_PROCESSES] = {"processes",
                              {MEMBER(process, pid, U64, 0), MEMBER(process, name, TEXT, 0),
                               MEMBER(process, parent, U32, TB_SECTION_PROCESSES),
                               MEMBER(process, fork_time, U64, 0)}},
    [TB_SECTION_STREAMS] = {"streams",
                            {MEMBER(stream, name, TEXT, 0),
                             MEMBER(stream, process, U32, TB_SECTION_PROCESSES),
                             MEMBER(stream, clock, U32, 0), MEMBER(stream, thread, U64, 0),
                             MEMBER(stream, flags, U32, 0)}},
    [TB_SECTION_ENDS] = {"ends",
                         {MEMBER(end, stream, U32, TB_SECTION_STREAMS),
                          MEMBER(end, events, U64, 0)}},
    [TB_SECTION_CLOCKS] = {"clocks",
                           {MEMBER(clock, clock, U32, 0), MEMBER(clock, ticks, U64, 0),
                            MEMBER(clock, nanoseconds, U64, 0)}},
    [TB_SECTION_MODULES] = {"modules",
                            {MEMBER(module, process, U32, TB_SECTION_PROCESSES),
                             MEMBER(module, kind, U32, 0), MEMBER(module, time, U64, 0),
                             MEMBER(module, start, ADDRESS, 0), MEMBER(module, end, ADDRESS, 0),
                             MEMBER(module, file_offset, ADDRESS, 0), MEMBER(module, path, TEXT, 0),
                             MEMBER(module, build_id, BYTES, 0)}},
    [TB_SECTION_LOCATIONS] = {"locations",
                              {MEMBER(location, function, TEXT, 0), MEMBER(location, file, TEXT, 0),
                               MEMBER(location, line, U32, 0), MEMBER(location, kind, U32, 0),
                               MEMBER(location, inlined_into, U32, TB_SECTION_LOCATIONS)}},
    [TB_SECTION_SYMBOLS] = {"symbols",
                            {MEMBER(symbol, module, U32, TB_SECTION_MODULES),
                             MEMBER(symbol, address, ADDRESS, 0),
                             MEMBER(symbol, location, U32, TB_SECTION_LOCATIONS),
                             MEMBER(symbol, flags, U32, 0)}},
    [TB_SECTION_ATTACHMENTS] = {"attachments",
                                {MEMBER(attachment, name, TEXT, 0),
                                 MEMBER(attachment, first, U32, 0),
                                 MEMBER(attachment, offset, U64, 0),
                                 MEMBER(attachment, total_size, U64, 0),
                                 MEMBER(attachment, data, BYTES, 0)}},
};

const char *tb_section_name(uint32_t section) {
    switch (section) {
    case TB_SECTION_EVENTS: return "events";
    case TB_SECTION_INDEX: return "index";
    case TB_SECTION_FOOTER: return "footer";
    default: return is_definition_section(section) ? sections[section].name : NULL;
    }
}

const member *section_members(uint32_t section) {
    return sections[section].members;
}

static tb_bytes bytes_of_text(const char *text) {
    return (tb_bytes){text ? text : "", text ? strlen(text) : 0};
}

tb_value member_value(const member *which, const tb_definition *definition) {
    const void *place = (const char *)definition + which->offset;
    switch (which->type) {
    case MEMBER_U32: return (tb_value){.u = *(const uint32_t *)place};
    case MEMBER_TEXT: return (tb_value){.bytes = bytes_of_text(*(const char *const *)place)};
    case MEMBER_BYTES: return (tb_value){.bytes = *(const tb_bytes *)place};
    case MEMBER_FIELDS: return (tb_value){.u = definition->schema.field_count};
    default: return (tb_value){.u = *(const uint64_t *)place};
    }
}

/* What holds beyond the types of the members. */
static bool is_sensible(const tb_definition *definition) {
    layout fields;
    switch (definition->section) {
    case TB_SECTION_SCHEMAS:
        return definition->schema.kind > LAST_KIND ||
               layout_of_schema(&definition->schema, &fields);
    case TB_SECTION_PROCESSES: return definition->process.parent < definition->id;
    case TB_SECTION_STREAMS: return definition->stream.clock < TB_MAX_CLOCKS;
    case TB_SECTION_ENDS: return definition->end.stream && definition->end.events <= MAX_NUMBER;
    case TB_SECTION_CLOCKS: return definition->clock.clock < TB_MAX_CLOCKS;
    case TB_SECTION_MODULES: return definition->module.start <= definition->module.end;
    case TB_SECTION_LOCATIONS: return definition->location.inlined_into < definition->id;
    default: return true;
    }
}

/* The NUL lets a reader hand text out without a copy. */
static void encode_bytes(sink *out, tb_bytes bytes) {
    if (bytes.size > TB_MAX_TEXT || (bytes.size && !bytes.data)) out->failed = true;
    if (out->failed) return;
    sink_sized(out, cursor_over(bytes.data, bytes.size));
    sink_fixed(out, 0, 1);
}

static tb_bytes decode_bytes(cursor *in) {
    if (cursor_finished(in)) return bytes_of_text("");
    cursor bytes = cursor_sized(in);
    cursor_require(in, cursor_fixed(in, 1) == 0);
    return in->failed ? bytes_of_text("") : (tb_bytes){(const char *)bytes.at, cursor_left(&bytes)};
}

void definition_encode(sink *out, const tb_definition *definition) {
    out->failed |= !is_sensible(definition);
    for (const member *m = section_members(definition->section); m->name && !out->failed; m++) {
        tb_value value = member_value(m, definition);
        if (m->type == MEMBER_TEXT || m->type == MEMBER_BYTES)
            encode_bytes(out, value.bytes);
        else
            sink_varint(out, value.u);
        for (size_t i = 0; m->type == MEMBER_FIELDS && i < value.u; i++) {
            sink_varint(out, definition->schema.fields[i].type);
            encode_bytes(out, bytes_of_text(definition->schema.fields[i].name));
        }
    }
}

static uint64_t decode_number(cursor *in, uint64_t most) {
    return cursor_finished(in) ? 0 : cursor_at_most(in, most);
}

static void decode_fields(cursor *in, tb_schema *schema, tb_field *fields) {
    schema->field_count = (uint32_t)decode_number(in, TB_MAX_FIELDS);
    schema->fields = fields;
    for (size_t i = 0; i < schema->field_count; i++) {
        fields[i].type = (tb_field_type)cursor_u32(in, TB_STACK);
        fields[i].name = decode_bytes(in).data;
    }
}

/* Members missing at the end are zero, and bytes after the last are ignored: entries can grow. */
bool definition_decode(cursor in, uint32_t section, uint32_t id, tb_definition *definition,
                       tb_field fields[TB_MAX_FIELDS]) {
    *definition = (tb_definition){.section = (tb_section)section, .id = id, .reserved = {0}};
    for (const member *m = section_members(section); m->name; m++) {
        void *place = (char *)definition + m->offset;
        switch (m->type) {
        case MEMBER_U32: *(uint32_t *)place = (uint32_t)decode_number(&in, UINT32_MAX); break;
        case MEMBER_TEXT: *(const char **)place = decode_bytes(&in).data; break;
        case MEMBER_BYTES: *(tb_bytes *)place = decode_bytes(&in); break;
        case MEMBER_FIELDS: decode_fields(&in, &definition->schema, fields); break;
        default: *(uint64_t *)place = decode_number(&in, UINT64_MAX);
        }
    }
    return !in.failed && is_sensible(definition);
}

void definition_references(const tb_definition *definition, uint32_t highest[SECTION_SLOTS]) {
    for (const member *m = section_members(definition->section); m->name; m++)
        if (m->refers)
            highest[m->refers] =
                (uint32_t)greater(highest[m->refers], member_value(m, definition).u);
}

void table_encode(packer *with, sink *out, uint32_t first_id, uint32_t count, cursor entries) {
    sink_varint(out, first_id);
    sink_varint(out, count);
    part_encode(with, out, entries, PART_MIXED);
}

bool table_head_decode(cursor in, table_head *head) {
    head->first_id = cursor_u32(&in, UINT32_MAX);
    head->count = cursor_u32(&in, MAX_TABLE_ENTRIES);
    head->entries = part_next(&in, MAX_TABLE);
    return cursor_finished(&in) && head->first_id && head->count &&
           head->count <= head->entries.size && head->count - 1 <= UINT32_MAX - head->first_id;
}

bool table_decode(unpacker *with, uint8_t codec, const table_head *head, uint8_t *bytes,
                  uint32_t *starts) {
    if (!part_decode(with, codec, head->entries, bytes)) return false;
    cursor in = cursor_over(bytes, head->entries.size);
    for (size_t i = 0; i < head->count; i++) {
        starts[i] = (uint32_t)(in.at - bytes);
        cursor_sized(&in);
    }
    return cursor_finished(&in);
}
