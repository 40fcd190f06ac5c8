#include "report/path_rows.h"

/* A long name is its prefix, its hash, and one of these. After the first comes all of it. */
enum { SPELLED_HERE, SPELLED_BEFORE };
enum { PREFIX_SIZE = 32 };

static bool is_long(const function *f) {
    return f->name_size > PREFIX_SIZE;
}

static void key_frame(key *k, const profile *p, uint32_t id, bool is_last) {
    const function *f = &p->functions.items[id];
    tb_bytes name = {profile_name(p, id), f->name_size};
    if (is_long(f)) {
        key_bytes(k, (tb_bytes){name.data, PREFIX_SIZE});
        key_text(k, "");
        key_number(k, f->name_hash);
        key_number(k, is_last ? SPELLED_HERE : SPELLED_BEFORE);
    }
    if (is_last || !is_long(f)) key_bytes(k, name);
}

static void add_row(profile *p, const node *leaf, table *findings) {
    const char *event = profile_event(p, leaf->function);
    const uint64_t *cost = leaf->costs.values;
    uint64_t values[] = {[PATH_SELF] =
                             cost[*event && p->asked->by_weight ? COST_SELF_WEIGHT : COST_SELF],
                         [PATH_CUT] = *event ? 0 : cost[COST_CUT]};
    if (!values[PATH_SELF] && !values[PATH_CUT] && !is_long(&p->functions.items[leaf->function]))
        return;
    key *k = &p->scratch;
    key_start(k, PATHS);
    key_text(k, event);
    if (p->asked->by)
        key_bytes(k, profile_owner(p, leaf->function));
    else
        key_no_owner(k);
    uint32_t path[MOST_PATH_DEPTH + 1];
    size_t depth = 0;
    for (const node *n = leaf; n != p->nodes.items; n = &p->nodes.items[n->parent])
        path[depth++] = n->function;
    while (depth--) key_frame(k, p, path[depth], !depth);
    table_add(findings, key_view(k), values);
}

void path_rows_add(profile *p, table *findings) {
    for (size_t i = 1; i < p->nodes.count; i++) add_row(p, &p->nodes.items[i], findings);
}

static tb_bytes take_name(tb_bytes *rest) {
    const char *name = take_text(rest);
    return (tb_bytes){name, strlen(name)};
}

/* Long names get their sizes only: the spellings may still move. */
static void take_names(path_scan *path, tb_bytes rest) {
    path->names.count = 0;
    for (size_t start = 0, long_names = 0; rest.size;) {
        tb_bytes *name = ARRAY_PUSH(path->names);
        *name = take_name(&rest);
        if (name->size < PREFIX_SIZE) continue;
        take_number(&rest);
        if (take_number(&rest) == SPELLED_HERE) {
            path->spellings.size = start;
            path->spelling_ends.count = long_names;
            key_text(&path->spellings, take_text(&rest));
            *ARRAY_PUSH(path->spelling_ends) = path->spellings.size;
        }
        size_t end = path->spelling_ends.items[long_names++];
        *name = (tb_bytes){NULL, end - start - 1};
        start = end;
    }
}

static void point_at_spellings(path_scan *path) {
    for (size_t i = 0, start = 0; i < path->names.count; i++) {
        tb_bytes *name = &path->names.items[i];
        if (name->data) continue;
        name->data = path->spellings.data + start;
        start += name->size + 1;
    }
}

bool path_scan_next(path_scan *path, table *findings) {
    while ((path->row = path->row ? next_row(path->row) : first_row(findings, PATHS))) {
        tb_bytes rest = row_fields(path->row);
        path->event = take_text(&rest);
        path->who = take_owner(&rest);
        path->self = path->row->values[PATH_SELF];
        path->cut = path->row->values[PATH_CUT];
        take_names(path, rest);
        point_at_spellings(path);
        if (path->self || path->cut) return true;
    }
    return false;
}

void path_scan_free(path_scan *path) {
    rows_stop(path->row);
    free(path->names.items);
    free(path->spellings.data);
    free(path->spelling_ends.items);
}
