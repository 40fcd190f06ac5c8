#include "report/naming.h"

#include "cli/output.h"

enum { MOST_INLINED = 256 };

static scope numbered(profile *p, scope where) {
    bool by_thread = p->asked->by == BY_THREAD;
    uint32_t source = by_thread ? where.stream->id : where.stream->process;
    uint64_t identity = id_of_pair((uint64_t)source << 32 | where.event, where.sampled);
    if (by_thread) identity = id_of_pair(identity, where.thread);
    if (!(where.id = (uint32_t)id_map_get(&p->scopes, identity)))
        id_map_set(&p->scopes, identity, where.id = (uint32_t)p->scopes.count + 1);
    return where;
}

scope scope_of_spans(profile *p, const tb_stream_info *stream) {
    return numbered(p, (scope){.stream = stream});
}

scope scope_of_sample(profile *p, const tb_stream_info *stream, tb_name event, uint64_t thread) {
    return numbered(p, (scope){stream, thread, event, true, 0});
}

static uint32_t function_labelled(profile *p, const scope *where, label what) {
    key *k = &p->scratch;
    key_start(k, FUNCTIONS);
    if (where->sampled) key_bytes(k, text_bytes(SAMPLED));
    key_text(k, tb_name_text(where->stream->file, where->event));
    key_label(k, what);
    key_owner(k, p->asked->by, where->stream, where->thread);
    return profile_function(p, key_view(k));
}

uint32_t function_called(profile *p, const scope *where, const char *name) {
    return function_labelled(p, where, (label){name, "", 0});
}

static void extend_chain(profile *p, meaning *m, uint32_t id) {
    *ARRAY_PUSH(p->chains) = id;
    m->count++;
}

/* What a location gives to a chain: a function or 0, and the location that it is inlined into. */
typedef union {
    struct {
        uint32_t function, inlined_into;
    };
    uint64_t both;
} chain_link;

static chain_link look_up_link(profile *p, const scope *where, uint32_t location) {
    tb_definition d;
    if (!tb_lookup(where->stream->file, TB_SECTION_LOCATIONS, location, &d)) return (chain_link){0};
    chain_link found = {.inlined_into = d.location.inlined_into};
    label what = {d.location.function, "", 0};
    if (p->asked->view == VIEW_LINES) what = (label){what.name, d.location.file, d.location.line};
    if (*what.name && !(p->asked->no_inline && found.inlined_into))
        found.function = function_labelled(p, where, what);
    return found;
}

/* Many addresses share a location, whose name can take kilobytes. */
static void follow_locations(profile *p, const scope *where, meaning *m, uint32_t location) {
    for (int step = 0; location && step < MOST_INLINED; step++) {
        uint64_t id = (uint64_t)where->id << 32 | location;
        chain_link next = {.both = id_map_get(&p->locations, id)};
        if (!next.both && (next = look_up_link(p, where, location)).both)
            id_map_set(&p->locations, id, next.both);
        if (next.function) extend_chain(p, m, next.function);
        location = next.inlined_into;
    }
}

static __attribute__((noinline)) meaning resolve(profile *p, const scope *where, uint64_t time,
                                                 tb_name name, uint64_t frame) {
    tb_file *file = where->stream->file;
    meaning m = {name ? name : frame, 0, UINT64_MAX, (uint32_t)p->chains.count, 0};
    if (name || !frame) {
        extend_chain(p, &m,
                     function_called(p, where, name ? tb_name_text(file, name) : "<unknown>"));
        return m;
    }
    tb_place place = *tb_resolve(file, where->stream->process, time, frame);
    m.from = place.from;
    m.until = place.until;
    p->unbound |= place.module && !place.location;
    p->unverified |= (place.flags & TB_SYMBOL_UNVERIFIED) != 0;
    follow_locations(p, where, &m, place.location);
    if (m.count) return m;
    if (place.location) place = *tb_resolve(file, where->stream->process, time, frame);
    extend_chain(p, &m, function_called(p, where, place.name));
    return m;
}

const meaning *meaning_of(profile *p, const scope *where, uint64_t time, tb_name name,
                          uint64_t frame) {
    uint64_t subject = name ? name : frame, hash = id_in_scope(where->id * 2 + !name, subject);
    uint64_t id = id_map_get(&p->meaning_of_frame, hash);
    meaning *m = id ? &p->meanings.items[id - 1] : ARRAY_PUSH(p->meanings);
    if (!id) id_map_set(&p->meaning_of_frame, hash, p->meanings.count);
    if (!id || m->subject != subject || time < m->from || time >= m->until)
        *m = resolve(p, where, time, name, frame);
    return m;
}
