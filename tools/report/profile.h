/* The costs of one file's functions and call paths while it is read, under small numbers. When
 * they outgrow their memory, or the file ends, they move to the findings. */
#ifndef TOOLS_REPORT_PROFILE_H
#define TOOLS_REPORT_PROFILE_H

#include "containers/id_map.h"
#include "report/findings.h"

enum { MOST_PATH_DEPTH = 2048, MOST_PATH_BYTES = 256 << 10 };

typedef struct {
    uint64_t values[COST_VALUES];
    uint32_t active; /* how often it is on the stack, so that recursion counts once in the total */
} costs;

/* Function 0 is the root, which calls the outermost ones. */
typedef struct {
    costs costs;
    size_t key_offset; /* of its key in FUNCTIONS, within `keys` */
    uint32_t key_size;
    uint32_t name_offset, name_size; /* within its key, with the NUL */
    uint64_t name_hash;              /* from spellings_add */
} function;

/* A function under its caller's node (a path), or under its caller (a pair). Node 0 is the root. */
typedef struct {
    costs costs;
    uint32_t parent, function;
    uint32_t depth, path_size;
} node;

typedef enum { LINK_NOTHING, LINK_PAIRS, LINK_PATHS } linking;

/* What a name or frame stands for at times in [from, until): functions from the innermost out. */
typedef struct {
    uint64_t subject; /* the name or frame */
    uint64_t from, until;
    uint32_t first, count; /* in `chains` */
} meaning;

typedef struct {
    const request *asked;
    linking links;
    key keys, scratch;
    ARRAY_OF(function) functions;
    ARRAY_OF(node) nodes;
    ARRAY_OF(meaning) meanings;
    ARRAY_OF(uint32_t) chains;
    id_map function_of_key, node_of_call, meaning_of_frame, scopes;
    id_map locations;         /* see naming.c */
    size_t carried;           /* the memory that it started with */
    bool unbound, unverified; /* whether any address was */
} profile;

void profile_start(profile *p, const request *asked);
size_t profile_memory(const profile *p);

/* Adds the costs to `findings`, and frees all. */
void profile_finish(profile *p, table *findings);

/* The function with this key in FUNCTIONS. */
uint32_t profile_function(profile *p, tb_bytes function_key);

static inline tb_bytes profile_key(const profile *p, uint32_t id) {
    return (tb_bytes){p->keys.data + p->functions.items[id].key_offset,
                      p->functions.items[id].key_size};
}

const char *profile_name(const profile *p, uint32_t id);

/* A function of the same event and owner as `id`, under another name. */
uint32_t profile_relative(profile *p, uint32_t id, const char *name);

uint32_t profile_add_node(profile *p, uint32_t parent, uint32_t callee);

/* The node for a call; 0 if the view needs none. */
static inline uint32_t profile_node(profile *p, uint32_t caller, uint32_t caller_node,
                                    uint32_t callee) {
    if (p->links == LINK_NOTHING) return 0;
    uint32_t parent = p->links == LINK_PATHS ? caller_node : caller;
    uint64_t call = (uint64_t)parent << 32 | callee, id = id_map_get(&p->node_of_call, call);
    if (!id) id_map_set(&p->node_of_call, call, id = profile_add_node(p, parent, callee));
    return (uint32_t)id;
}

#endif
