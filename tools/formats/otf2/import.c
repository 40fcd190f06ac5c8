#include <inttypes.h>
#include <stdio.h>

#include "cli/output.h"
#include "formats/otf2/importer.h"

enum { NANOSECONDS = 1000000000, LONGEST_LABEL = 1024 };
enum { PARADIGM_MPI = 4, RANKS_ARE_GLOBAL = 1 };

/* Indexes of fields in definitions. */
enum { GROUP_COUNT = 3, LOCATION_GROUP = 4, PROCESS_NODE = 3, PROCESS_CREATOR = 4 };
enum { COMM_GROUP = 2, COMM_OTHER_GROUP = 3, REGION_FILE = 4, REGION_LINE = 5, CONTEXT_PARENT = 3 };

typedef struct {
    otf2_fields members;
    uint64_t count, type, paradigm, flags;
} rank_group;

static rank_group group_of(const otf2_definition *definition) {
    rank_group group = {.members = otf2_fields_from(definition, GROUP_COUNT)};
    group.count = definition ? otf2_next_number(&group.members) : 0;
    otf2_fields rest = otf2_fields_from(definition, GROUP_COUNT + 1 + (size_t)group.count);
    group.type = otf2_next_number(&rest);
    group.paradigm = otf2_next_number(&rest);
    group.flags = otf2_next_number(&rest);
    return group;
}

/* A location's place in MPI's group of locations is the world rank of its process. */
static void assign_ranks(otf2_import *import, const otf2_definition *definition) {
    const otf2_archive *archive = import->scope->archive;
    rank_group group = group_of(definition);
    if (group.type != GROUP_OF_LOCATIONS || group.paradigm != PARADIGM_MPI) return;
    for (uint64_t rank = 0; rank < group.count; rank++) {
        const otf2_definition *location =
            otf2_lookup(archive, KIND_LOCATION, otf2_next_number(&group.members));
        if (location)
            id_map_set(&import->ranks, otf2_number_at(location, LOCATION_GROUP), rank + 1);
    }
    char size[24];
    snprintf(size, sizeof size, "%" PRIu64, group.count);
    tb_set_property(import->pass->writer, "world_size", size);
}

static void count_location(otf2_import *import, const otf2_definition *location) {
    uint64_t group = otf2_number_at(location, LOCATION_GROUP);
    id_map_set(&import->sizes, group, id_map_get(&import->sizes, group) + 1);
}

otf2_import *otf2_import_begin(otf2_scope *scope) {
    otf2_import *import = tool_need(calloc(1, sizeof *import));
    const otf2_archive *archive = scope->archive;
    format_pass *pass = import->pass = import->draft.pass = archive->pass;
    import->scope = scope;
    import->groups = import->members = (store){.pass = pass, .contents = "communicators"};
    import_origin(pass, "OTF2");
    if (archive->anchor.creator.size)
        import_property(pass, 0, 0, "otf2.creator", archive->anchor.creator);
    if (archive->anchor.description.size)
        import_property(pass, 0, 0, "otf2.description", archive->anchor.description);
    if (!archive->ticks_per_second) tb_set_property(pass->writer, "otf2.time_unit", "unknown");
    for (size_t i = 0; i < archive->definitions.all.count; i++) {
        const otf2_definition *definition = archive->definitions.all.items[i];
        if (definition->type == DEFINE_GROUP) assign_ranks(import, definition);
        if (definition->type == DEFINE_LOCATION) count_location(import, definition);
        pass_omit(pass, "regions' descriptions, roles and source lines",
                  definition->type == DEFINE_REGION);
    }
    pass_omit(pass, "definitions of properties, paradigms, call paths and topologies",
              archive->unused_definitions);
    return import;
}

void otf2_import_end(otf2_import *import) {
    store_clear(&import->groups);
    store_clear(&import->members);
    id_map_clear(&import->ranks);
    id_map_clear(&import->sizes);
    draft_free(&import->draft);
    free(import);
}

uint64_t otf2_nanoseconds(const otf2_import *import, uint64_t ticks) {
    __extension__ typedef unsigned __int128 wide;
    uint64_t rate = import->scope->archive->ticks_per_second;
    if (!rate || rate == NANOSECONDS) return ticks;
    wide time = (wide)ticks * NANOSECONDS / rate;
    return time > INT64_MAX ? INT64_MAX : (uint64_t)time;
}

tb_bytes otf2_text_of(otf2_import *import, const otf2_reference *reference,
                      char room[LONGEST_PLACEHOLDER]) {
    tb_bytes name = otf2_name_of(import->scope->archive, reference->definition);
    return name.data ? name : otf2_placeholder(import->scope, reference, room);
}

tb_name otf2_import_name(otf2_import *import, otf2_kind kind, uint64_t id) {
    otf2_reference *reference = otf2_refer(import->scope, kind, id);
    char room[LONGEST_PLACEHOLDER];
    if (!reference) return 0;
    if (!reference->output)
        reference->output = import_name(import->pass, otf2_text_of(import, reference, room));
    return reference->output;
}

tb_name otf2_counter_name(otf2_import *import, tb_bytes metric) {
    if (!import->shares_process) return import_name(import->pass, metric);
    char name[LONGEST_LABEL + 32];
    snprintf(name, sizeof name, "%.*s (thread %" PRIu64 ")", LONGEST_LABEL, metric.data,
             import->scope->location->id);
    return import_name(import->pass, text_bytes(name));
}

static const char *label_of(otf2_import *import, otf2_kind kind, uint64_t id,
                            char room[LONGEST_LABEL]) {
    otf2_reference reference = {
        .kind = kind, .global = id, .definition = otf2_lookup(import->scope->archive, kind, id)};
    char placeholder[LONGEST_PLACEHOLDER];
    snprintf(room, LONGEST_LABEL, "%s", otf2_text_of(import, &reference, placeholder).data);
    return room;
}

static uint32_t frame_of(otf2_import *import, uint64_t region_id) {
    const otf2_archive *archive = import->scope->archive;
    otf2_definition *region = otf2_lookup(archive, KIND_REGION, region_id);
    if (region && region->imported) return region->imported;
    char function[LONGEST_LABEL], file[LONGEST_LABEL];
    uint64_t source = otf2_number_at(region, REGION_FILE);
    tb_definition place = {.section = TB_SECTION_LOCATIONS};
    place.location.function = label_of(import, KIND_REGION, region_id, function);
    place.location.file =
        source == OTF2_UNDEFINED ? NULL : label_of(import, KIND_STRING, source, file);
    place.location.line = region ? (uint32_t)otf2_number_at(region, REGION_LINE) : 0;
    uint32_t id = import_define(import->pass, &place);
    if (region) region->imported = id;
    return id;
}

tb_stack otf2_stack_of(otf2_import *import, uint64_t context) {
    const otf2_reference *leaf = otf2_refer(import->scope, KIND_CONTEXT, context);
    tb_stack stack = {import->frames, 0, TB_STACK_CUT};
    for (const otf2_definition *frame = leaf ? leaf->definition : NULL;
         frame && stack.count < MOST_FRAMES;) {
        uint64_t parent = otf2_number_at(frame, CONTEXT_PARENT);
        import->frames[stack.count++] =
            TB_LOCATION_FRAME(frame_of(import, otf2_number_at(frame, 1)));
        if (parent == OTF2_UNDEFINED) stack.flags = 0;
        frame = otf2_lookup(import->scope->archive, KIND_CONTEXT, parent);
    }
    return stack;
}

static void describe_group(otf2_import *import, const char *name, const message_group *group) {
    char key[LONGEST_LABEL + 40], list[TB_MAX_TEXT];
    size_t used = 0;
    for (size_t first = 0, last = 0; first < group->count && used < sizeof list - 32;
         first = ++last) {
        while (last + 1 < group->count &&
               group->world_ranks[last + 1] == group->world_ranks[last] + 1)
            last++;
        used += (size_t)sprintf(list + used, ",%" PRIu32, group->world_ranks[first]);
        if (last > first)
            used += (size_t)sprintf(list + used, "-%" PRIu32, group->world_ranks[last]);
    }
    snprintf(key, sizeof key, "group.%s", name);
    if (used) import_property(import->pass, 0, 0, key, (tb_bytes){list + 1, used - 1});
}

static bool holds_rank(const otf2_definition *definition, uint64_t rank) {
    rank_group group = group_of(definition);
    for (uint64_t i = 0; i < group.count; i++)
        if (otf2_next_number(&group.members) == rank) return true;
    return false;
}

/* A group without a name. NULL after a failure. */
static const message_group *members_of(otf2_import *import, uint64_t id) {
    message_group *group = store_find(&import->members, id);
    if (group) return group;
    rank_group ranks = group_of(otf2_lookup(import->scope->archive, KIND_GROUP, id));
    size_t count = ranks.type == GROUP_OF_RANKS ? (size_t)ranks.count : 0;
    if (!(group = store_add(&import->members, id, sizeof *group + count * sizeof(uint32_t))))
        return NULL;
    uint32_t *world_ranks = (uint32_t *)(group + 1);
    for (size_t i = 0; i < count; i++) world_ranks[i] = (uint32_t)otf2_next_number(&ranks.members);
    *group = (message_group){0, ranks.type == GROUP_OF_SELF, ranks.flags & RANKS_ARE_GLOBAL, count,
                             world_ranks};
    return group;
}

static const message_group *add_group(otf2_import *import, const otf2_reference *reference,
                                      size_t side, uint64_t key) {
    const message_group *members = members_of(import, otf2_number_at(reference->definition, side));
    message_group *group = members ? store_add(&import->groups, key, sizeof *group) : NULL;
    if (!group) return NULL;
    *group = *members;

    /* Names need not be unique, or be there at all. */
    char room[LONGEST_PLACEHOLDER], name[LONGEST_LABEL + 32];
    const char *given = otf2_text_of(import, reference, room).data;
    if (given == room || strcmp(given, "MPI_COMM_WORLD") == 0)
        snprintf(name, sizeof name, "%s", given == room ? room : "world");
    else
        snprintf(name, sizeof name, "%.*s#%" PRIu64 "%s", LONGEST_LABEL, given, reference->global,
                 side == COMM_GROUP ? "" : "b");
    group->name = import_name(import->pass, text_bytes(name));
    describe_group(import, name, group);

    return group;
}

const message_group *otf2_message_group(otf2_import *import, uint64_t communicator) {
    otf2_reference *reference = otf2_refer(import->scope, KIND_COMM, communicator);
    if (!reference) return NULL;
    if (!reference->known) {
        const otf2_definition *definition = reference->definition;
        const otf2_definition *first =
            otf2_lookup(import->scope->archive, KIND_GROUP, otf2_number_at(definition, COMM_GROUP));
        reference->other_side =
            definition && definition->type == DEFINE_INTER_COMM && holds_rank(first, import->rank);
        reference->known = true;
    }
    uint64_t key =
        id_of_pair(reference->global,
                   reference->unmapped ? import->scope->location->id + 2 : reference->other_side);
    const message_group *group = store_find(&import->groups, key);
    return group ? group
                 : add_group(import, reference,
                             reference->other_side ? COMM_OTHER_GROUP : COMM_GROUP, key);
}

static uint32_t process_of(otf2_import *import, const otf2_location *location) {
    const otf2_archive *archive = import->scope->archive;
    uint64_t id = otf2_number_at(otf2_lookup(archive, KIND_LOCATION, location->id), LOCATION_GROUP);
    otf2_definition *group = otf2_lookup(archive, KIND_LOCATION_GROUP, id);
    uint64_t creator = otf2_number_at(group, PROCESS_CREATOR),
             node = otf2_number_at(group, PROCESS_NODE);
    import->rank = id_map_get(&import->ranks, creator == OTF2_UNDEFINED ? id : creator) - 1;
    import->shares_process = group && id_map_get(&import->sizes, id) > 1;
    if (group && group->imported) return group->imported;

    char text[LONGEST_LABEL];
    uint64_t pid = group ? id : location->id;
    const char *name = label_of(import, group ? KIND_LOCATION_GROUP : KIND_LOCATION, pid, text);
    uint32_t imported = import_process(import->pass, (tb_process){.pid = pid, .name = name});
    if (!imported) return 0;
    if (group) group->imported = imported;
    if (node != OTF2_UNDEFINED)
        import_property(import->pass, imported, 0, "host",
                        text_bytes(label_of(import, KIND_NODE, node, text)));
    snprintf(text, sizeof text, "%" PRIu64, import->rank);
    if (import->rank != OTF2_UNDEFINED)
        import_property(import->pass, imported, 0, "rank", text_bytes(text));
    return imported;
}

static void note_gap(void *context, uint64_t lost) {
    otf2_import *import = context;
    import->in_gap = true;
    import->gap_events += lost;
}

void otf2_import_location(otf2_import *import, otf2_location *location) {
    char name[LONGEST_LABEL];
    import->stream = import_stream(import->pass, process_of(import, location), location->id,
                                   label_of(import, KIND_LOCATION, location->id, name));
    if (!import->stream) return;
    import->in_gap = import->stream_begun = false;
    import->gap_events = 0;
    import->collective_start = OTF2_UNDEFINED;
    otf2_read_events(import->scope->archive, location,
                     &(otf2_sink){import, otf2_translate, note_gap, NULL});
    if (location->promised > location->found + location->lost)
        import->gap_events += location->promised - location->found - location->lost;
    if (import->in_gap || (location->events != FILE_WHOLE && !import->pass->live))
        import_gap(import->pass, import->stream, import->time, import->time, import->gap_events);
    tb_stream_close(import->stream);
}
