#include "export/links.h"

#include "export/text.h"

enum { MOST_BYTES = 2 << 20 };

typedef struct {
    uint64_t open;
    bool nested; /* several were open at once, so that only their own names tell them apart */
    link_label label;
    char text[];
} begun_link;

static begun_link *remember(link_labels *links, uint64_t id, labels *known,
                            const trace_event *event) {
    size_t category = category_of(known, event).size, name = event_label(known, event)->text.size;
    size_t size = sizeof(begun_link) + category + name;
    free(id_map_pointer(&links->begun, id));
    begun_link *made = tool_need(calloc(1, size));
    made->label.category.data = memcpy(made->text, category_of(known, event).data, category);
    made->label.name.data =
        memcpy(made->text + category, event_label(known, event)->text.data, name);
    made->label.category.size = category;
    made->label.name.size = name;
    links->bytes += size + ID_MAP_COST;
    id_map_set(&links->begun, id, (uintptr_t)made);
    return made;
}

link_label label_of_link(link_labels *links, const source_file *source, const trace_event *event) {
    if (links->bytes > MOST_BYTES) id_map_free_values(&links->begun), links->bytes = 0;
    uint32_t kind = event->site.kind;
    uint64_t process = (uint64_t)source->index << 32 | event->track->info.process;
    uint64_t id = id_of_pair(is_async(kind) ? process : UINT64_MAX, event->values[FIELD_ID].u);
    begun_link *link = id_map_pointer(&links->begun, id);
    bool is_open = link && link->open && kind != TB_FLOW_BEGIN;
    if (!is_open) link = remember(links, id, source->labels, event);
    if (kind == TB_ASYNC_BEGIN || kind == TB_FLOW_BEGIN) link->nested |= link->open++ > 0;
    if (kind == TB_ASYNC_END || kind == TB_FLOW_END) link->open -= is_open;
    link_label chosen = link->label;
    if (link->nested || kind == TB_ASYNC_STEP)
        chosen.name = event_label(source->labels, event)->text;
    bool unnamed = kind == TB_ASYNC_END && !event->site.name && !event->site.frame;
    if (unnamed && (link->nested || !is_open)) chosen.name.size = 0;
    return chosen;
}
