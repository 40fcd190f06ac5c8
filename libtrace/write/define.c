/* The writer's calls that add definitions. */
#include <errno.h>
#include <unistd.h>

#include "base/error.h"
#include "write/writer.h"

enum { ATTACHMENT_PIECE = 56 << 10 };

uint32_t writer_own_process(tb_writer *writer) {
    if (writer->own_process) return writer->own_process;
    tb_definition own = {.section = TB_SECTION_PROCESSES,
                         .process = {(uint64_t)getpid(), program_invocation_short_name,
                                     writer->parent_process, writer->fork_time}};
    return writer->own_process = registry_define(&writer->names, &own);
}

int writer_flush_definitions(tb_writer *writer, bool before_block) {
    lock_in_turn(&writer->turnstile, &writer->lock);
    ticks_keep_tied(writer, before_block);
    int code = registry_flush(&writer->names);
    pthread_mutex_unlock(&writer->lock);
    return code;
}

/* The rest is small, and says what the events already written mean. */
enum {
    STOPPED_BY_DATA_LIMIT =
        1 << TB_SECTION_STRINGS | 1 << TB_SECTION_LOCATIONS | 1 << TB_SECTION_ATTACHMENTS
};

/* The caller holds the writer's lock. */
static tb_status define(tb_writer *writer, tb_definition *definition, tb_error *error) {
    registry *names = &writer->names;
    definition->id = 0;
    if (writer->finished)
        return fail(error, TB_INVALID, "%s: the writer has finished; open a new one",
                    writer->directory);
    names->stopped_sections =
        writer->current->out.end >= writer->options.data_limit ? STOPPED_BY_DATA_LIMIT : 0;
    layout fields;
    bool is_type = definition->section == TB_SECTION_SCHEMAS;
    if (is_type && !layout_of_schema(&definition->schema, &fields))
        names->failure = EINVAL;
    else if (definition->section != TB_SECTION_MODULES || definition->module.process ||
             (definition->module.process = writer_own_process(writer)))
        definition->id = registry_define(names, definition);
    if (!definition->id)
        return registry_tell_failure(names, definition->section, error) == TB_INVALID ? TB_INVALID
                                                                                      : TB_DROPPED;
    if (is_type && definition->id > writer->type_count) {
        writer->layouts[TB_SCHEMA_TYPE(definition->id)] = fields;
        writer->type_count = definition->id;
    }
    return succeed(error);
}

static tb_status lock_for_definitions(tb_writer *writer, tb_error *error) {
    if (!writer) return writer_refuse_null(error);
    if (!writer_session(writer, error)) return TB_INVALID;
    pthread_mutex_lock(&writer->lock);
    return TB_OK;
}

static tb_status define_one(tb_writer *writer, tb_definition *definition, tb_error *error) {
    PROTECT_HOST;
    definition->id = 0;
    if (lock_for_definitions(writer, error)) return TB_INVALID;
    tb_status status = define(writer, definition, error);
    pthread_mutex_unlock(&writer->lock);
    return status;
}

uint32_t tb_define(tb_writer *writer, const tb_definition *given, tb_error *error) {
    if (!definition_is_open_to_callers(given, error)) return 0;
    tb_definition definition = *given;
    define_one(writer, &definition, error);
    return definition.id;
}

tb_name tb_intern(tb_writer *writer, const char *text) {
    if (!text) return 0;
    return tb_define(
        writer, &(tb_definition){.section = TB_SECTION_STRINGS, .string = {text, strlen(text)}},
        NULL);
}

tb_type tb_define_type(tb_writer *writer, const char *name, tb_kind kind, const tb_field *fields,
                       uint32_t field_count) {
    uint32_t id = tb_define(writer,
                            &(tb_definition){.section = TB_SECTION_SCHEMAS,
                                             .schema = {name, kind, field_count, fields}},
                            NULL);
    return id ? TB_SCHEMA_TYPE(id) : 0;
}

tb_status tb_set_property(tb_writer *writer, const char *key, const char *value) {
    return define_one(
        writer, &(tb_definition){.section = TB_SECTION_PROPERTIES, .property = {0, 0, key, value}},
        NULL);
}

tb_status tb_attach(tb_writer *writer, const char *name, const void *data, size_t size) {
    PROTECT_HOST;
    if ((size && !data) || lock_for_definitions(writer, NULL)) return TB_INVALID;
    tb_definition piece = {
        .section = TB_SECTION_ATTACHMENTS,
        .attachment = {.name = name,
                       .first = writer->names.highest[TB_SECTION_ATTACHMENTS] + 1,
                       .total_size = size}};
    tb_status status;
    for (tb_attachment *part_of = &piece.attachment;;) {
        part_of->data = (tb_bytes){size ? (const char *)data + part_of->offset : "",
                                   lesser(size - part_of->offset, ATTACHMENT_PIECE)};
        status = define(writer, &piece, NULL);
        part_of->offset += part_of->data.size;
        if (status != TB_OK || part_of->offset == size) break;
        pthread_mutex_unlock(&writer->lock); /* a large blob must not hold up the sealers */
        lock_in_turn(&writer->turnstile, &writer->lock);
    }
    pthread_mutex_unlock(&writer->lock);
    return status;
}
