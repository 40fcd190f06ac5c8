/* Writes a repaired archive. Event records are copied as they are, into new chunks. If definitions
 * are lost, new mapping tables lead their ids to placeholders. */
#include <sys/stat.h>

#include "formats/otf2/jobs.h"
#include "formats/otf2/placeholders.h"

enum { EVENT_PARAMETER_STRING = 32, EVENT_PARAMETER_UNSIGNED = 34 };

struct otf2_repair {
    otf2_scope *scope;
    format_pass *pass;
    char base[MOST_BASE];
    uint64_t chunk_size;
    bool renaming; /* at this location */
    otf2_file file;
    otf2_globals globals;
};

static void make_directory(otf2_repair *repair, const char *path) {
    if (mkdir(path, 0777) != 0) pass_fail(repair->pass, TB_SYSTEM, "cannot create the copy");
}

/* OUT.otf2 names the anchor. Any other name is a directory to hold the archive. */
otf2_repair *otf2_repair_begin(otf2_scope *scope) {
    otf2_repair *repair = tool_need(calloc(1, sizeof *repair));
    const otf2_archive *archive = scope->archive;
    const char *out = archive->pass->output, *suffix = strrchr(out, '.'),
               *name = strrchr(archive->base, '/');
    repair->scope = scope;
    repair->pass = archive->pass;
    repair->chunk_size = archive->anchor.event_chunk ? archive->anchor.event_chunk : MOST_CHUNK;
    bool names_anchor = suffix && strcmp(suffix, ".otf2") == 0;
    int size = names_anchor ? snprintf(repair->base, MOST_BASE, "%.*s", (int)(suffix - out), out)
                            : snprintf(repair->base, MOST_BASE, "%s/%s", out,
                                       name ? name + 1 : archive->base);
    if (size >= MOST_BASE) pass_fail(repair->pass, TB_INVALID, "the copy's path is too long");
    if (!names_anchor) make_directory(repair, out);
    make_directory(repair, repair->base);
    otf2_globals_begin(&repair->globals, scope);
    return repair;
}

static void note_references(otf2_repair *repair, otf2_fields fields, uint8_t type) {
    for (otf2_field field; otf2_next_field(&fields, &field);) {
        if (field.type != TB_NAME || field.kind == KIND_LOCATION || field.value.u == OTF2_UNDEFINED)
            continue;
        otf2_reference *reference = otf2_refer(repair->scope, field.kind, field.value.u);
        if (!reference || reference->known) continue;
        uint8_t detail = 0;
        if (field.kind == KIND_ATTRIBUTE) detail = VALUE_UINT64;
        if (field.kind == KIND_PARAMETER && type >= EVENT_PARAMETER_STRING &&
            type <= EVENT_PARAMETER_UNSIGNED)
            detail = (uint8_t)(type - EVENT_PARAMETER_STRING);
        if (type == EVENT_METRIC ||
            (type == EVENT_ATTRIBUTES && field.kind == KIND_ATTRIBUTE && !field.value_type))
            detail = *fields.in.at; /* the count of values, or the value's type, comes next */
        reference->output =
            (uint32_t)(reference->definition ? reference->global
                                             : otf2_stand_in(&repair->globals, reference, detail));
        reference->known = true;
    }
}

static void copy_event(void *context, const otf2_event *event) {
    otf2_repair *repair = context;
    otf2_put_event(&repair->file, event);
    if (!repair->renaming) return;
    otf2_globals *globals = &repair->globals;
    uint64_t time = otf2_corrected(repair->scope, event->time);
    if (time < globals->first_time) globals->first_time = time;
    if (time > globals->last_time) globals->last_time = time;
    note_references(repair, otf2_fields_of(event->body, otf2_event_types[event->type].layout),
                    event->type);
    if (bytes_left(&event->attributes))
        note_references(
            repair, otf2_fields_of(event->attributes, otf2_event_types[EVENT_ATTRIBUTES].layout),
            EVENT_ATTRIBUTES);
}

static bool copy_sound_chunk(void *context, byte_cursor events, uint64_t count) {
    otf2_repair *repair = context;
    return !repair->renaming && otf2_put_events(&repair->file, events, count);
}

static void copy_local(void *context, const otf2_record *record) {
    otf2_repair *repair = context;
    bool replaced =
        repair->renaming && record->type == LOCAL_MAPPING && *record->body.at != KIND_LOCATION;
    if (!replaced) otf2_put_record(&repair->file, record->bytes, record->body.big_endian);
}

static int by_kind_and_id(const void *a, const void *b) {
    const otf2_reference *first = *(otf2_reference *const *)a,
                         *second = *(otf2_reference *const *)b;
    if (first->kind != second->kind) return first->kind < second->kind ? -1 : 1;
    return first->local < second->local ? -1 : 1;
}

static void put_tables(otf2_repair *repair) {
    otf2_reference **all = (otf2_reference **)repair->scope->references.all.items;
    size_t count = repair->scope->references.all.count;
    otf2_body body = {.big_endian = repair->file.big_endian};
    if (count) qsort(all, count, sizeof(void *), by_kind_and_id);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end]->kind == all[first]->kind) end++;
        body_plain(&body, all[first]->kind, 1);
        body_compressed(&body, end - first);
        body_plain(&body, true, 1); /* sparse */
        for (size_t i = first; i < end; i++) {
            body_compressed(&body, all[i]->local);
            body_compressed(&body, all[i]->output);
        }
        otf2_put_body(&repair->file, LOCAL_MAPPING, &body);
    }
    free(body.bytes.items);
}

void otf2_repair_location(otf2_repair *repair, otf2_location *location) {
    otf2_archive *archive = repair->scope->archive;
    char path[PATH_MAX];
    repair->renaming =
        repair->scope->lost_kinds || archive->global != FILE_WHOLE || !archive->ticks_per_second;
    otf2_create(&repair->file, repair->pass, otf2_path(path, repair->base, location, ".evt"),
                repair->chunk_size);
    otf2_read_events(archive, location, &(otf2_sink){repair, copy_event, NULL, copy_sound_chunk});
    otf2_finish(&repair->file);

    otf2_create(&repair->file, repair->pass, otf2_path(path, repair->base, location, ".def"),
                MOST_CHUNK);
    otf2_walk_definitions(archive, location, copy_local, repair);
    put_tables(repair);
    otf2_finish(&repair->file);
}

/* Properties promise that events are complete, so they go if any are lost. */
static void write_anchor(otf2_repair *repair, uint64_t definitions) {
    const otf2_archive *archive = repair->scope->archive;
    const otf2_anchor *old = &archive->anchor;
    const char *note =
        "Salvaged by Tracebook. The unit of time is unknown; nanoseconds are assumed.";
    char path[PATH_MAX];
    otf2_body body = {.big_endian = old->big_endian};
    body_bytes(&body, (tb_bytes){old->big_endian ? "\3\x23OTF2\0\3\2" : "\3\x42OTF2\0\3\2", 9});
    body_bytes(&body,
               (tb_bytes){old->state == FILE_WHOLE ? (const char *)old->version : "\3\0\0", 3});
    body_plain(&body, repair->chunk_size, 8);
    body_plain(&body, MOST_CHUNK, 8);
    body_bytes(&body, (tb_bytes){"\1\1", 2}); /* plain files, not compressed */
    body_plain(&body, archive->locations.all.count, 8);
    body_plain(&body, definitions, 8);
    body_text(&body, old->machine);
    body_text(&body, old->creator);
    body_text(&body, archive->ticks_per_second ? old->description : text_bytes(note));
    bool complete = old->properties.size && !repair->pass->report.unrepaired_loss;
    body_bytes(&body, complete ? old->properties : (tb_bytes){"\0\0\0\0", 4});
    body_plain(&body, old->trace_id, 8);
    body_plain(&body, 0, 8); /* no snapshots and no thumbnails */
    body_bytes(&body, (tb_bytes){(char[]){MARK_END_OF_FILE, MARK_END_OF_BUFFER}, 2});
    otf2_write_whole(repair->pass, otf2_path(path, repair->base, NULL, ".otf2"), &body);
    free(body.bytes.items);
}

void otf2_repair_end(otf2_repair *repair) {
    char path[PATH_MAX];
    write_anchor(repair,
                 otf2_globals_end(&repair->globals, otf2_path(path, repair->base, NULL, ".def")));
    free(repair);
}
