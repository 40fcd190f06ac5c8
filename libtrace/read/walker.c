#include "read/walker.h"

/* If the index was the file's own, a scan replaces it; if a scan made it, the file has changed. */
static void give_up_entry(walker *walk, uint64_t position) {
    trace *source = walk->view.source;
    walk->leaf.size = 0;
    if (!trace_distrust(source, SURVEY_CHECKSUMS, position))
        trace_fail(source, TB_LOST, RULE_INDEX, position);
}

static bool descend(walker *walk, const index_entry *entry) {
    trace *source = walk->view.source;
    frame node;
    walk->view.read_ahead_to = entry->position + entry->size;
    if (entry->position >= source->size || !window_frame(&walk->view, entry->position, &node) ||
        node.header.section != TB_SECTION_INDEX || frame_size(&node.header) != entry->size ||
        entry->size > FRAME_HEADER_SIZE + INDEX_FANOUT * MAX_ENTRY_SIZE)
        return false;
    byte_array *payload = &walk->path[walk->depth].payload;
    payload->count = 0;
    if (!bytes_append(source->memory, payload, node.payload.at, cursor_left(&node.payload)))
        return false;
    walk->path[walk->depth].entry = *entry;
    walk->path[walk->depth++].left = cursor_over(payload->items, payload->count);
    return true;
}

/* Sequence numbers rise and levels fall, so no entry is met twice whatever the bytes are. */
static bool fits_in(const index_entry *entry, const index_entry *parent, uint64_t floor) {
    return entry->first >= floor &&
           (!parent || (entry->level + 1 == parent->level && entry->last <= parent->last &&
                        summary_covers(&parent->contents, &entry->contents)));
}

/* Takes one step in the index; false at its end. */
static bool next_entry(walker *walk) {
    while (walk->depth && !cursor_left(&walk->path[walk->depth - 1].left))
        walk->floor = walk->path[--walk->depth].entry.last + 1;
    cursor *list = walk->depth ? &walk->path[walk->depth - 1].left : &walk->roots;
    const index_entry *parent = walk->depth ? &walk->path[walk->depth - 1].entry : NULL;
    if (!cursor_left(list)) return false;
    index_entry *entry = &walk->leaf;
    if (!index_entry_decode(list, entry) || !fits_in(entry, parent, walk->floor))
        return give_up_entry(walk, parent ? parent->position : 0), true;
    bool wanted =
        entry->last >= walk->next_sequence && (!walk->wanted || walk->wanted(walk->context, entry));
    walk->floor = wanted && entry->level ? entry->first : entry->last + 1;
    if (wanted && entry->level && !descend(walk, entry)) give_up_entry(walk, entry->position);
    if (!wanted || entry->level) entry->size = 0;
    return true;
}

/* A leaf may start with frames that another one has listed too; they are passed over. */
static bool next_in_leaf(walker *walk, frame *found) {
    index_entry *leaf = &walk->leaf;
    summary contents;
    walk->view.read_ahead_to = leaf->position + leaf->size;
    if (leaf->position >= walk->view.source->size ||
        !window_frame(&walk->view, leaf->position, found) || found->header.sequence > leaf->first ||
        !summary_of_frame(&contents, found) || !summary_covers(&leaf->contents, &contents))
        return give_up_entry(walk, leaf->position), false;
    uint64_t size = frame_size(&found->header), sequence = found->header.sequence;
    bool is_next = sequence == leaf->first, is_last = is_next && sequence == leaf->last;
    walk->passed = is_next ? walk->passed : walk->passed + size;
    if (size + (is_last ? 0 : FRAME_HEADER_SIZE) > leaf->size ||
        walk->passed > walk->view.source->size)
        return give_up_entry(walk, leaf->position), false;
    leaf->first += is_next;
    leaf->position += size;
    leaf->size = is_last ? 0 : leaf->size - size;
    if (!is_next || sequence < walk->next_sequence) return false;
    walk->next_sequence = sequence + 1;
    return true;
}

bool walker_next(walker *walk, frame *found) {
    trace *source = walk->view.source;
    while (trace_is_readable(source)) {
        if (walk->generation != source->generation && !walk->replayed) {
            walk->generation = source->generation;
            walk->roots = cursor_over(source->roots.items, source->roots.count);
            walk->floor = walk->passed = walk->depth = walk->leaf.size = 0;
        }
        if (walk->leaf.size) {
            if (next_in_leaf(walk, found)) return true;
        } else if (!next_entry(walk)) {
            return window_frame(&walk->view, source->size + walk->replayed++, found);
        }
    }
    return false;
}

void walker_free(walker *walk) {
    for (size_t i = 0; i < INDEX_LEVELS; i++)
        ARRAY_FREE(walk->view.source->memory, &walk->path[i].payload);
    window_free(&walk->view);
}
