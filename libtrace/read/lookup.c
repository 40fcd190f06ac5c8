/* The public lookups of definitions and names. */
#include <stdio.h>

#include "base/error.h"
#include "format/kind.h"
#include "read/problems.h"
#include "read/streams.h"
#include "read/tables.h"

bool tb_lookup(tb_file *file, tb_section section, uint32_t id, tb_definition *definition) {
    PROTECT_ERRNO;
    trace *source = trace_of(file);
    return answer_or_tell(file,
                          source && definition && trace_lookup(source, section, id, definition));
}

bool tb_lookup_next(tb_file *file, tb_section section, uint32_t id, tb_definition *definition) {
    PROTECT_ERRNO;
    trace *source = trace_of(file);
    return answer_or_tell(file, source && definition &&
                                    trace_lookup_next(source, section, id, definition));
}

tb_stream_info *tb_lookup_stream(tb_file *file, uint32_t id) {
    PROTECT_ERRNO;
    trace *source = trace_of(file);
    stream_state *state = source ? stream_state_of(source, id) : NULL;
    answer_or_tell(file, state && !source->failure);
    return state ? &state->info : NULL;
}

const char *tb_lookup_property(tb_file *file, uint32_t process, uint32_t stream, const char *key) {
    PROTECT_ERRNO;
    trace *source = trace_of(file);
    const char *value = source && key ? trace_property(source, process, stream, key) : NULL;
    return answer_or_tell(file, value) ? value : NULL;
}

uint64_t tb_nanoseconds(tb_file *file, uint32_t clock, uint64_t ticks) {
    PROTECT_ERRNO;
    trace *source = trace_of(file);
    if (source && clock < TB_MAX_CLOCKS) ticks = trace_nanoseconds(source, clock, ticks);
    answer_or_tell(file, source && !source->failure);
    return ticks;
}

static bool look_up_used(tb_file *file, tb_section section, uint32_t id, tb_definition *found) {
    PROTECT_ERRNO;
    trace *source = trace_of(file);
    return answer_or_tell(file, source && trace_lookup_used(source, section, id, found));
}

static const char *placeholder(tb_file *file, const char *what, uint32_t number) {
    if (!file) return "";
    union scratch *room = shelf_scratch(file->owner);
    snprintf(room->text, sizeof room->text, "<%s %u>", what, number);
    return room->text;
}

const char *tb_name_text(tb_file *file, tb_name name) {
    tb_definition found;
    if (!name) return "";
    return look_up_used(file, TB_SECTION_STRINGS, name, &found)
               ? found.string.data
               : placeholder(file, "lost string", name);
}

const char *tb_type_name(tb_file *file, const tb_site *site) {
    tb_definition found;
    if (site->type < KIND_SLOTS)
        return site->type <= LAST_KIND ? tb_kind_name(site->type)
                                       : placeholder(file, "kind", site->type);
    uint32_t id = site->type - TB_SCHEMA_TYPE(0);
    return look_up_used(file, TB_SECTION_SCHEMAS, id, &found) ? found.schema.name
                                                              : placeholder(file, "lost type", id);
}

const char *tb_field_name(tb_file *file, const tb_site *site, uint32_t field) {
    const char *fixed = kind_field_name(site->kind, field);
    if (fixed) return fixed;
    tb_definition found;
    if (site->type >= KIND_SLOTS &&
        look_up_used(file, TB_SECTION_SCHEMAS, site->type - TB_SCHEMA_TYPE(0), &found)) {
        uint32_t from_end = site->field_count - field, own = found.schema.field_count;
        if (field < site->field_count && from_end <= own)
            return found.schema.fields[own - from_end].name;
    }
    return placeholder(file, "field", field);
}

const char *tb_event_name(const tb_event *event) {
    const tb_stream_info *stream = event->stream;
    if (!event->site.frame) return tb_name_text(stream->file, event->site.name);
    return tb_resolve(stream->file, stream->process, event->entered, event->site.frame)->name;
}

const tb_report *tb_file_report(tb_file *file) {
    PROTECT_ERRNO;
    static const tb_report none = {.verdict = TB_UNSUPPORTED, .failure = TB_MEMORY};
    trace *source = trace_of(file);
    if (!source) return &none;
    tb_report own;
    trace_report(source, &own);
    tb_report *kept = &shelf_scratch(file->owner)->report;
    *kept = own;
    return kept;
}
