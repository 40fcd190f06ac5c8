/* The call stacks of a block, shared as a tree that grows as they come (spec/events.md). */
#ifndef FORMAT_STACKS_H
#define FORMAT_STACKS_H

#include "base/memory.h"
#include "format/directory.h"
#include "format/journal.h"

/* One slot of records adds at most two entries a word. */
enum { STACK_TABLE_BITS = 16, STACK_ENTRIES = 1 << 15, STACK_ENTRIES_ROOM = STACK_ENTRIES / 2 };

/* Nodes and distinct frames share one table. Entry 0 is the root. */
typedef struct {
    uint32_t entry_count, node_count, frame_count, path_length;
    uint64_t last_new_frame;
    uint16_t path[LARGE_SLOT / WORD]; /* the entries of the last stack, root first */
    uint16_t table[1 << STACK_TABLE_BITS];
    struct stack_entry {
        uint64_t frame;
        uint16_t parent, id;
        uint16_t distinct;    /* of a node: its frame's entry */
        uint16_t last_callee; /* of a frame, or of entry 0 for the root: the entry of a frame */
    } entries[STACK_ENTRIES];
} stack_encoder;

/* The frames are little-endian, as in a journal record. */
void stack_encode(stack_encoder *tree, sink *column, sink parts[PART_COUNT], tb_stack stack);
void stack_encoder_reset(stack_encoder *tree);

typedef struct {
    uint32_t parent, depth, distinct;
    const uint64_t *spelled; /* its frames, once a stack has ended at it */
} stack_node;

typedef struct {
    uint64_t frame;
    uint32_t last_callee;
} distinct_frame;

typedef struct {
    ARRAY_OF(stack_node) nodes;
    ARRAY_OF(distinct_frame) distinct;
    ARRAY_OF(uint64_t) frames;
    size_t frames_allowed;
} stack_decoder;

bool stack_decoder_start(stack_decoder *tree, budget *memory, uint32_t frames);

/* A fault fails `column`. */
tb_stack stack_decode(stack_decoder *tree, cursor *column, cursor parts[PART_COUNT]);
void stack_decoder_free(stack_decoder *tree, budget *memory);

#endif
