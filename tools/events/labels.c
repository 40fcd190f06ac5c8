#include "events/labels.h"

#include "cli/output.h"
#include "containers/id_map.h"
#include "events/trace_event.h"

enum { LONGEST_FIELD_NAME = 255, ALLOCATION_COST = 16 };

struct labels {
    tb_file *file;
    const char *name_pattern, *type_pattern;
    size_t memory, used;
    id_map texts, types;
};

/* A frame's scope is its process; these two lie above every process id. */
static const uint32_t NAME_SCOPE = UINT32_MAX, UNNAMED_SCOPE = UINT32_MAX - 1;

labels *labels_open(tb_file *file, const tb_reader_options *filters, size_t memory) {
    labels *known = tool_need(calloc(1, sizeof *known));
    known->file = file;
    known->name_pattern = filters->name;
    known->type_pattern = filters->type;
    known->memory = memory;
    return known;
}

void labels_forget(labels *known) {
    id_map_free_values(&known->texts);
    known->used = 0;
}

void labels_close(labels *known) {
    for (size_t i = 0; i < known->types.capacity; i++) {
        type_label *type = (type_label *)(uintptr_t)known->types.slots[i].value;
        if (!type) continue;
        for (uint32_t field = 0; field < type->field_count; field++) free(type->fields[field]);
        free(type->name);
    }
    id_map_free_values(&known->types);
    id_map_free_values(&known->texts);
    free(known);
}

static label *find(labels *known, uint32_t scope, uint64_t value) {
    label *found = id_map_pointer(&known->texts, id_in_scope(scope, value));
    return found && found->subject == value ? found : NULL;
}

static label *add(labels *known, uint32_t scope, uint64_t value, tb_bytes text) {
    size_t size = sizeof(label) + text.size + 1;
    if (known->used + size > known->memory) labels_forget(known);
    known->used += size + ALLOCATION_COST + ID_MAP_COST;
    free(id_map_pointer(&known->texts, id_in_scope(scope, value)));
    label *made = tool_need(calloc(1, size));
    made->text = (tb_bytes){memcpy(made + 1, text.data, text.size), text.size};
    made->until = UINT64_MAX;
    made->wanted = matches_pattern(known->name_pattern, made->text.data);
    made->subject = value;
    id_map_set(&known->texts, id_in_scope(scope, value), (uintptr_t)made);
    return made;
}

label *label_of_name(labels *known, tb_name name) {
    label *found = find(known, NAME_SCOPE, name);
    if (found) return found;
    tb_definition entry;
    if (!name || !tb_lookup(known->file, TB_SECTION_STRINGS, name, &entry))
        entry.string = text_bytes(tb_name_text(known->file, name));
    return add(known, NAME_SCOPE, name, entry.string);
}

label *label_of_frame(labels *known, uint32_t process, uint64_t time, uint64_t frame) {
    label *found = find(known, process, frame);
    if (found && time >= found->from && time < found->until) return found;
    const tb_place *place = tb_resolve(known->file, process, time, frame);
    found = add(known, process, frame, text_bytes(place->name));
    found->from = place->from;
    found->until = place->until;
    found->location = place->location;
    return found;
}

label *label_of_unnamed(labels *known, const tb_site *site, const tb_value *values) {
    bool damage = site->kind == TB_DROP && values[DROP_CAUSE].u == TB_DROP_DAMAGE;
    uint64_t key = damage ? 0 : site->type;
    label *found = find(known, UNNAMED_SCOPE, key);
    if (found) return found;
    bool is_span = site->kind == TB_ENTER || site->kind == TB_SPAN;
    const char *text = is_span                 ? UNKNOWN_SPAN
                       : damage                ? "<lost events>"
                       : site->kind == TB_DROP ? "<dropped events>"
                                               : tb_type_name(known->file, site);
    found = add(known, UNNAMED_SCOPE, key, text_bytes(text));
    if (!is_span) found->wanted = matches_pattern(known->name_pattern, "");
    return found;
}

type_label *label_of_type(labels *known, const tb_site *site) {
    /* A damaged file can use one type with different fields. */
    uint64_t key =
        id_of_bytes((uint64_t)site->kind << 32 | site->type, site->field_types, site->field_count);
    type_label *type = id_map_pointer(&known->types, key);
    if (type) return type;
    type = tool_need(calloc(1, sizeof *type));
    const char *name = tb_type_name(known->file, site);
    type->wanted = matches_pattern(known->type_pattern, name) ||
                   matches_pattern(known->type_pattern, tb_kind_name(site->kind));
    type->name = tool_need(strndup(name, LONGEST_FIELD_NAME));
    type->field_count = site->field_count;
    for (uint32_t i = 0; i < site->field_count; i++)
        type->fields[i] =
            tool_need(strndup(tb_field_name(known->file, site, i), LONGEST_FIELD_NAME));
    id_map_set(&known->types, key, (uintptr_t)type);
    return type;
}
