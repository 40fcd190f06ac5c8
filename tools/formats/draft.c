#include "formats/draft.h"

#include <string.h>

void draft_begin(event_draft *draft, tb_kind kind, const char *type_name, const tb_value *values,
                 uint32_t count) {
    draft->kind = kind;
    draft->type_name = type_name;
    draft->kind_fields = draft->count = count;
    draft->text_size = 0;
    draft->shape = type_name ? id_of_bytes(kind, type_name, strlen(type_name)) : kind;
    for (uint32_t i = 0; i < count; i++) draft->values[i] = values[i];
}

bool draft_add(event_draft *draft, tb_bytes name, tb_field_type type, tb_value value) {
    size_t text_size = draft->text_size + (type == TB_TEXT ? value.bytes.size : 0);
    uint32_t i = draft->count;
    if (i == TB_MAX_FIELDS || name.size > MOST_FIELD_NAME || text_size > TB_MAX_EVENT) return false;
    *(char *)mempcpy(draft->names[i], name.data, name.size) = '\0';
    draft->fields[i] = (tb_field){draft->names[i], type};
    draft->values[i] = value;
    draft->shape = id_of_bytes(draft->shape + type, name.data, name.size);
    draft->text_size = text_size;
    draft->count++;
    return true;
}

tb_type draft_type(event_draft *draft, uint32_t most) {
    if (!draft->type_name && draft->count == draft->kind_fields) return draft->kind;
    tb_type type = (tb_type)id_map_get(&draft->types, draft->shape);
    if (type || draft->types.count >= most) return type;
    const char *name = draft->type_name ? draft->type_name : tb_kind_name(draft->kind);
    type = tb_define_type(draft->pass->writer, name, draft->kind,
                          draft->fields + draft->kind_fields, draft->count - draft->kind_fields);
    if (type) id_map_set(&draft->types, draft->shape, type);
    return type;
}

tb_type draft_type_or_kind(event_draft *draft) {
    tb_type type = draft_type(draft, TB_MAX_TYPES);
    if (type) return type;
    pass_omit(draft->pass, "fields of events, past the limit on types",
              draft->count - draft->kind_fields);
    draft_rewind(draft, (draft_mark){.count = draft->kind_fields});
    return draft->kind;
}

void draft_free(event_draft *draft) {
    id_map_clear(&draft->types);
}

void import_origin(format_pass *pass, const char *format_name) {
    tb_set_property(pass->writer, "imported_from", format_name);
    tb_set_property(pass->writer, "host", "unknown");
}

uint32_t import_define(format_pass *pass, const tb_definition *definition) {
    tb_error error;
    uint32_t id = tb_define(pass->writer, definition, &error);
    if (!id) pass_fail(pass, error.status, "%s", error.message);
    return id;
}

uint32_t import_process(format_pass *pass, tb_process process) {
    return import_define(pass,
                         &(tb_definition){.section = TB_SECTION_PROCESSES, .process = process});
}

tb_name import_name(format_pass *pass, tb_bytes text) {
    if (text.size > TB_MAX_TEXT) {
        pass_omit(pass, "ends of names longer than 60 KiB", 1);
        text.size = TB_MAX_TEXT;
    }
    return import_define(pass, &(tb_definition){.section = TB_SECTION_STRINGS, .string = text});
}

void import_property(format_pass *pass, uint32_t process, uint32_t stream, const char *key,
                     tb_bytes value) {
    char text[TB_MAX_TEXT];
    if (strlen(key) + value.size >= sizeof text) {
        pass_omit(pass, "descriptions longer than 60 KiB", 1);
        return;
    }
    *(char *)mempcpy(text, value.data, value.size) = '\0';
    import_define(pass, &(tb_definition){.section = TB_SECTION_PROPERTIES,
                                         .property = {process, stream, key, text}});
}

tb_stream *import_stream(format_pass *pass, uint32_t process, uint64_t thread, const char *name) {
    tb_stream_options options = {.size = sizeof options,
                                 .name = name,
                                 .thread = thread,
                                 .process = process,
                                 .flags = thread ? 0 : TB_NOT_A_THREAD}; /* else 0 means ours */
    if (!process) return NULL;
    tb_error error;
    tb_stream *stream = tb_stream_open_with(pass->writer, &options, &error);
    if (!stream) pass_fail(pass, error.status, "%s", error.message);
    return stream;
}

bool import_gap(format_pass *pass, tb_stream *stream, uint64_t from, uint64_t to, uint64_t lost) {
    const tb_value values[] = {{.u = to > from ? to - from : 0},
                               {.u = lost},
                               {.u = TB_DROP_DAMAGE},
                               {.u = tb_depth(stream)},
                               {.u = 0}};
    return pass_wrote(pass,
                      tb_write(stream, from, TB_DROP, 0, values, sizeof values / sizeof *values));
}
