#include "report/profile.h"

#include "report/spellings.h"

void profile_start(profile *p, const request *asked) {
    *p = (profile){.asked = asked};
    p->links = asked->view >= VIEW_FOLDED ? LINK_PATHS
               : asked->function          ? LINK_PAIRS
                                          : LINK_NOTHING;
    *ARRAY_PUSH(p->functions) = (function){0};
    *ARRAY_PUSH(p->nodes) = (node){0};
}

size_t profile_memory(const profile *p) {
    size_t slots = p->function_of_key.capacity + p->node_of_call.capacity +
                   p->meaning_of_frame.capacity + p->scopes.capacity + p->locations.capacity;
    return p->keys.size + p->functions.count * sizeof(function) + p->nodes.count * sizeof(node) +
           p->meanings.count * sizeof(meaning) + p->chains.count * sizeof(uint32_t) +
           slots * sizeof(id_slot);
}

typedef struct {
    const char *event;
    label label;
    tb_bytes owner;
} key_parts;

static key_parts split_key(tb_bytes function_key) {
    key_parts parts = {.owner = {function_key.data + 1, function_key.size - 1}};
    parts.event = take_text(&parts.owner);
    parts.label = take_label(&parts.owner);
    return parts;
}

static tb_bytes join_key(key *k, key_parts parts) {
    key_start(k, FUNCTIONS);
    key_text(k, parts.event);
    key_label(k, parts.label);
    key_bytes(k, parts.owner);
    return key_view(k);
}

const char *profile_name(const profile *p, uint32_t id) {
    return id ? profile_key(p, id).data + p->functions.items[id].name_offset : "<root>";
}

uint32_t profile_function(profile *p, tb_bytes function_key) {
    /* In the rare case that another key has this hash, the next one is tried. */
    uint64_t hash = id_of_bytes(0, function_key.data, function_key.size);
    for (uint32_t id; (id = (uint32_t)id_map_get(&p->function_of_key, hash)); hash++)
        if (!bytes_compare(profile_key(p, id), function_key)) return id;
    if (p->keys.size > p->asked->reading.inputs.memory / 2) {
        tool_say("the names on one call stack do not fit in memory; raise --memory");
        exit(STATUS_FAILED);
    }
    id_map_set(&p->function_of_key, hash, p->functions.count);
    const char *name = split_key(function_key).label.name;
    *ARRAY_PUSH(p->functions) = (function){.key_offset = p->keys.size,
                                           .key_size = (uint32_t)function_key.size,
                                           .name_offset = (uint32_t)(name - function_key.data),
                                           .name_size = (uint32_t)strlen(name) + 1};
    key_bytes(&p->keys, function_key);
    return (uint32_t)p->functions.count - 1;
}

uint32_t profile_relative(profile *p, uint32_t id, const char *name) {
    key_parts parts = split_key(profile_key(p, id));
    parts.label = (label){name, "", 0};
    return profile_function(p, join_key(&p->scratch, parts));
}

/* A path that is too long ends in one node that stands for all the rest. */
uint32_t profile_add_node(profile *p, uint32_t parent, uint32_t callee) {
    node added = {.parent = parent, .function = callee};
    if (p->links == LINK_PATHS) {
        if (p->nodes.items[parent].depth > MOST_PATH_DEPTH) return parent;
        added.depth = p->nodes.items[parent].depth + 1;
        added.path_size = p->nodes.items[parent].path_size + p->functions.items[callee].name_size;
        if (added.depth > MOST_PATH_DEPTH || added.path_size > MOST_PATH_BYTES) {
            added.depth = MOST_PATH_DEPTH + 1;
            added.function = profile_relative(p, callee, "<deeper frames>");
        }
    }
    *ARRAY_PUSH(p->nodes) = added;
    return (uint32_t)p->nodes.count - 1;
}

static bool is_free(const costs *c) {
    return !(c->values[0] | c->values[1] | c->values[2] | c->values[3]);
}

static void add_pair(profile *p, const node *pair, table *findings) {
    key_parts parts = split_key(profile_key(p, pair->function));
    parts.label.detail = profile_name(p, pair->parent);
    if (matches_pattern(p->asked->function,
                        p->asked->view == VIEW_CALLERS ? parts.label.name : parts.label.detail))
        table_add(findings, join_key(&p->scratch, parts), pair->costs.values);
}

static tb_bytes name_bytes(const profile *p, uint32_t id) {
    return (tb_bytes){profile_name(p, id), p->functions.items[id].name_size - 1};
}

static void add_path(profile *p, const node *leaf, table *findings) {
    key_parts parts = split_key(profile_key(p, leaf->function));
    const uint64_t *cost = leaf->costs.values;
    uint64_t values[] = {
        [PATH_SELF] = cost[*parts.event && p->asked->by_weight ? COST_SELF_WEIGHT : COST_SELF],
        [PATH_CUT] = *parts.event ? 0 : cost[COST_CUT]};
    if (!values[PATH_SELF] && !values[PATH_CUT]) return;
    key_start(&p->scratch, PATHS);
    key_text(&p->scratch, parts.event);
    if (p->asked->by)
        key_bytes(&p->scratch, parts.owner);
    else
        key_no_owner(&p->scratch);
    uint32_t path[MOST_PATH_DEPTH + 1];
    size_t depth = 0;
    for (const node *n = leaf; n != p->nodes.items; n = &p->nodes.items[n->parent])
        path[depth++] = n->function;
    while (depth--)
        key_path_name(&p->scratch, name_bytes(p, path[depth]),
                      p->functions.items[path[depth]].name_hash);
    table_add(findings, key_view(&p->scratch), values);
}

static void add_spellings(profile *p, table *findings) {
    for (uint32_t id = 1; id < p->functions.count; id++)
        p->functions.items[id].name_hash = spellings_add(findings, &p->scratch, name_bytes(p, id));
}

void profile_finish(profile *p, table *findings) {
    if (p->links != LINK_PAIRS && p->asked->view != VIEW_FOLDED)
        for (uint32_t id = 1; id < p->functions.count; id++)
            if (!is_free(&p->functions.items[id].costs))
                table_add(findings, profile_key(p, id), p->functions.items[id].costs.values);
    if (p->links == LINK_PATHS) add_spellings(p, findings);
    for (const node *n = p->nodes.items + 1; n <= ARRAY_LAST(p->nodes); n++)
        if (!is_free(&n->costs)) (p->links == LINK_PATHS ? add_path : add_pair)(p, n, findings);
    if (p->unbound) findings_add_fact(findings, "unbound", "");
    if (p->unverified) findings_add_fact(findings, "unverified", "");
    void *arrays[] = {p->keys.data,          p->scratch.data,
                      p->functions.items,    p->nodes.items,
                      p->meanings.items,     p->chains.items,
                      p->scopes.slots,       p->function_of_key.slots,
                      p->node_of_call.slots, p->meaning_of_frame.slots,
                      p->locations.slots};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
}
