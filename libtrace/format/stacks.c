#include "format/stacks.h"

#define NO_PARENT UINT16_MAX /* marks an entry as a distinct frame, not a node */
enum { FLAG_BITS = 2 };

static uint16_t *find_entry(stack_encoder *tree, uint32_t parent, uint64_t code) {
    size_t i = spread(code + parent * UINT64_C(0x2545f4914f6cdd1d), STACK_TABLE_BITS);
    for (;; i = (i + 1) % COUNT_OF(tree->table)) {
        const struct stack_entry *entry = &tree->entries[tree->table[i]];
        if (!tree->table[i] || (entry->frame == code && entry->parent == parent))
            return &tree->table[i];
    }
}

static uint16_t add_entry(stack_encoder *tree, uint32_t parent, uint64_t code, uint32_t id) {
    tree->entries[++tree->entry_count] =
        (struct stack_entry){code, (uint16_t)parent, (uint16_t)id, 0, 0};
    return *find_entry(tree, parent, code) = (uint16_t)tree->entry_count;
}

/* A caller's callees mostly lie in one function, so a new frame is stored against the last. */
static uint16_t add_node(stack_encoder *tree, sink *parts, uint16_t above, uint64_t code) {
    struct stack_entry *entries = tree->entries, *caller = &entries[entries[above].distinct];
    uint16_t known = *find_entry(tree, NO_PARENT, code);
    sink_varint(&parts[PART_STACK_FRAMES], entries[known].id);
    if (!known) {
        sink_delta(&parts[PART_STACK_NEW], code,
                   caller->last_callee ? entries[caller->last_callee].frame : tree->last_new_frame);
        tree->last_new_frame = code;
        known = add_entry(tree, NO_PARENT, code, ++tree->frame_count);
    }
    uint16_t node = add_entry(tree, entries[above].id, code, ++tree->node_count);
    caller->last_callee = entries[node].distinct = known;
    return node;
}

void stack_encode(stack_encoder *tree, sink *column, sink parts[PART_COUNT], tb_stack stack) {
    const uint64_t *frames = stack.frames;
    uint32_t depth = 0, count = stack.count, shared = (uint32_t)lesser(count, tree->path_length);
    while (depth < shared &&
           tree->entries[tree->path[depth]].frame == le64toh(frames[count - 1 - depth]))
        depth++;
    uint32_t node = depth ? tree->entries[tree->path[depth - 1]].id : 0;
    for (uint16_t entry;
         depth < count && (entry = *find_entry(tree, node, le64toh(frames[count - 1 - depth])));) {
        tree->path[depth++] = entry;
        node = tree->entries[entry].id;
    }
    sink_varint(column, node);
    sink_varint(&parts[PART_STACK_GROWTH], (uint64_t)(count - depth) << FLAG_BITS | stack.flags);
    for (; depth < count; depth++)
        tree->path[depth] = add_node(tree, parts, depth ? tree->path[depth - 1] : 0,
                                     le64toh(frames[count - 1 - depth]));
    tree->path_length = count;
}

void stack_encoder_reset(stack_encoder *tree) {
    if (tree->entry_count) memset(tree->table, 0, sizeof tree->table);
    tree->entry_count = tree->node_count = tree->frame_count = tree->path_length = 0;
    tree->last_new_frame = tree->entries[0].last_callee = 0;
}

bool stack_decoder_start(stack_decoder *tree, budget *memory, uint32_t frames) {
    if (!ARRAY_RESERVE(memory, &tree->nodes, frames + 1) ||
        !ARRAY_RESERVE(memory, &tree->distinct, frames + 1) ||
        !ARRAY_RESERVE(memory, &tree->frames, frames))
        return false;
    tree->nodes.items[0] = (stack_node){.spelled = tree->frames.items};
    tree->distinct.items[0] = (distinct_frame){0};
    tree->nodes.count = tree->distinct.count = 1;
    tree->frames.count = 0;
    tree->frames_allowed = frames;
    return true;
}

/* Gives the number of a distinct frame. */
static uint32_t decode_frame(stack_decoder *tree, cursor *parts, uint32_t caller) {
    distinct_frame *distinct = tree->distinct.items;
    uint32_t last = (uint32_t)tree->distinct.count - 1, callee = distinct[caller].last_callee;
    uint32_t known = cursor_u32(&parts[PART_STACK_FRAMES], last);
    if (!known)
        distinct[known = (uint32_t)tree->distinct.count++] = (distinct_frame){
            cursor_delta(&parts[PART_STACK_NEW], distinct[callee ? callee : last].frame), 0};
    return distinct[caller].last_callee = known;
}

tb_stack stack_decode(stack_decoder *tree, cursor *column, cursor parts[PART_COUNT]) {
    stack_node *nodes = tree->nodes.items;
    uint32_t id = cursor_u32(column, (uint32_t)tree->nodes.count - 1);
    uint64_t word = cursor_varint(&parts[PART_STACK_GROWTH]), growth = word >> FLAG_BITS;
    /* Each new node is spelled out below, so this bounds the nodes too. */
    if (growth || !nodes[id].spelled)
        cursor_require(column,
                       nodes[id].depth + growth <= tree->frames_allowed - tree->frames.count);
    if (column->failed) return (tb_stack){0};
    for (; growth; growth--) {
        nodes[tree->nodes.count] = (stack_node){
            id, nodes[id].depth + 1, decode_frame(tree, parts, nodes[id].distinct), NULL};
        id = (uint32_t)tree->nodes.count++;
    }
    if (!nodes[id].spelled) {
        nodes[id].spelled = tree->frames.items + tree->frames.count;
        for (uint32_t at = id; at; at = nodes[at].parent)
            tree->frames.items[tree->frames.count++] =
                tree->distinct.items[nodes[at].distinct].frame;
    }
    return (tb_stack){nodes[id].spelled, nodes[id].depth, word & ((1 << FLAG_BITS) - 1)};
}

void stack_decoder_free(stack_decoder *tree, budget *memory) {
    ARRAY_FREE(memory, &tree->nodes);
    ARRAY_FREE(memory, &tree->distinct);
    ARRAY_FREE(memory, &tree->frames);
}
