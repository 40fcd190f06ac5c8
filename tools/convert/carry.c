#include "convert/carry.h"

#include <stdio.h>
#include <string.h>

void carry_require(carrier *self, bool succeeded) {
    if (succeeded) return;
    tb_error error;
    if (tb_writer_close(self->writer, &error) != TB_OK) export_fail(self->job, error.message);
    tool_say("%s: holds something that the writer refuses; run tbcheck on it", self->source->path);
    exit(STATUS_FAILED);
}

uint32_t carry_define(carrier *self, const tb_definition *definition) {
    uint32_t id = tb_define(self->writer, definition, NULL);
    carry_require(self, id);
    return id;
}

tb_name carry_label(carrier *self, label *name) {
    if (!name->ids[0])
        name->ids[0] =
            carry_define(self, &(tb_definition){TB_SECTION_STRINGS, .string = name->text});
    return name->ids[0];
}

static uint32_t fields_of_kind(uint32_t kind) {
    if (kind <= TB_INSTANT || kind >= TB_PAUSE) return 0;
    if (kind == TB_SAMPLE) return SAMPLE_THREAD + 1;
    return is_message(kind) ? MESSAGE_GROUP + 1 : kind == TB_DROP ? DROP_FIELDS : 1;
}

/* From the site, which is whole even if its schema is lost. */
tb_type carry_type(carrier *self, const tb_site *site) {
    if (site->type == site->kind) return site->type;
    type_label *type = label_of_type(self->source->labels, site);
    if (type->id) return type->id;
    tb_field fields[TB_MAX_FIELDS];
    uint32_t count = 0;
    for (uint32_t i = fields_of_kind(site->kind); i < site->field_count; i++)
        fields[count++] = (tb_field){type->fields[i], site->field_types[i]};
    type->id = tb_define_type(self->writer, type->name, site->kind, fields, count);
    carry_require(self, type->id);
    return type->id;
}

/* A kind of definition that refers to an earlier one of its section. */
typedef struct {
    tb_section section;
    id_map *carried;
    uint32_t *(*link)(tb_definition *entry);
    void (*adjust)(carrier *self, tb_definition *entry, uint32_t lost_id); /* 0 if it was found */
} chained;

/* Carries an entry after those that it leads to; without recursion, as a chain can be long. */
static uint32_t carry_chain(carrier *self, chained kind, uint32_t id) {
    ARRAY_OF(uint32_t) waiting = {0};
    tb_definition entry;
    uint32_t carried = 0;
    while (id && !(carried = (uint32_t)id_map_get(kind.carried, id))) {
        *ARRAY_PUSH(waiting) = id;
        bool found = tb_lookup(self->source->file, kind.section, id, &entry);
        id = found && *kind.link(&entry) < id ? *kind.link(&entry) : 0;
    }
    while (waiting.count) {
        id = waiting.items[--waiting.count];
        bool found = tb_lookup(self->source->file, kind.section, id, &entry);
        if (!found) entry = (tb_definition){.section = kind.section};
        kind.adjust(self, &entry, found ? 0 : id);
        *kind.link(&entry) = carried;
        id_map_set(kind.carried, id, carried = carry_define(self, &entry));
    }
    free(waiting.items);
    return carried;
}

static uint32_t *caller_of(tb_definition *entry) {
    return &entry->location.inlined_into;
}

static void name_lost_location(carrier *self, tb_definition *entry, uint32_t lost_id) {
    if (lost_id)
        entry->location.function =
            tb_resolve(self->source->file, 0, 0, TB_LOCATION_FRAME(lost_id))->name;
}

uint32_t carry_location(carrier *self, uint32_t id) {
    if (self->locations.count > self->job->input->inputs.memory / 8 / ID_MAP_COST)
        id_map_clear(&self->locations);
    return carry_chain(
        self, (chained){TB_SECTION_LOCATIONS, &self->locations, caller_of, name_lost_location}, id);
}

static uint32_t *parent_of(tb_definition *entry) {
    return &entry->process.parent;
}

static void move_fork_time(carrier *self, tb_definition *entry, uint32_t lost_id) {
    if (!lost_id) entry->process.fork_time = carry_time(self, entry->process.fork_time);
}

uint32_t carry_process(carrier *self, uint32_t id) {
    /* A process that is lost must not become the converter's own, as 0 would. */
    return carry_chain(self,
                       (chained){TB_SECTION_PROCESSES, &self->processes, parent_of, move_fork_time},
                       id ? id : UINT32_MAX);
}

tb_stream *carry_stream(carrier *self, const tb_stream_info *info) {
    tb_stream_options options = {.size = sizeof options,
                                 .name = info->name,
                                 .thread = info->thread,
                                 .process = carry_process(self, info->process),
                                 .flags = info->thread ? info->flags & TB_NOT_A_THREAD
                                                       : TB_NOT_A_THREAD};
    tb_stream *stream = tb_stream_open_with(self->writer, &options, NULL);
    carry_require(self, stream);
    id_map_set(&self->streams, info->id, tb_stream_id(stream));
    return stream;
}

/* False if the owner was left behind. */
static bool move_owner(const id_map *carried, uint32_t *id) {
    return !*id || (*id = (uint32_t)id_map_get(carried, *id));
}

static void carry_properties(carrier *self) {
    for (tb_definition entry = {0};
         tb_lookup_next(self->source->file, TB_SECTION_PROPERTIES, entry.id, &entry);)
        if (move_owner(&self->processes, &entry.property.process) &&
            move_owner(&self->streams, &entry.property.stream))
            carry_define(self, &entry);
}

static void carry_attachments(carrier *self) {
    id_map firsts = {0};
    uint32_t last = 0;
    for (tb_definition piece = {0};
         tb_lookup_next(self->source->file, TB_SECTION_ATTACHMENTS, piece.id, &piece);) {
        uint32_t first = piece.attachment.first;
        if (!id_map_get(&firsts, first)) id_map_set(&firsts, first, last + 1);
        piece.attachment.first = (uint32_t)id_map_get(&firsts, first);
        last = carry_define(self, &piece);
    }
    id_map_clear(&firsts);
}

void carry_rest(carrier *self) {
    carry_modules(self);
    carry_properties(self);
    carry_attachments(self);
    id_map_clear(&self->locations);
    id_map_clear(&self->processes);
    id_map_clear(&self->streams);
}
