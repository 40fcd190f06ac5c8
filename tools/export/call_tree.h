/* Counts and totals by call path. */
#ifndef TOOLS_EXPORT_CALL_TREE_H
#define TOOLS_EXPORT_CALL_TREE_H

#include "containers/array.h"
#include "containers/id_map.h"

/* A path is the index of its last node, plus 1; 0 is the empty path. */
typedef struct {
    uint32_t parent, step;
    uint64_t count, total;
} call_node;

typedef struct {
    ARRAY_OF(call_node) nodes;
    id_map children;
} call_tree;

enum { CALL_NODE_COST = ID_MAP_COST + 2 * sizeof(call_node) };

static inline call_node *call_node_of(call_tree *tree, uint32_t path) {
    return &tree->nodes.items[path - 1];
}

static inline uint32_t call_path(call_tree *tree, uint32_t parent, uint32_t step) {
    uint64_t key = (uint64_t)parent << 32 | step, path = id_map_get(&tree->children, key);
    if (path) return (uint32_t)path;
    *ARRAY_PUSH(tree->nodes) = (call_node){parent, step, 0, 0};
    id_map_set(&tree->children, key, tree->nodes.count);
    return (uint32_t)tree->nodes.count;
}

static inline void call_tree_clear(call_tree *tree) {
    free(tree->nodes.items);
    id_map_clear(&tree->children);
    *tree = (call_tree){0};
}

#endif
