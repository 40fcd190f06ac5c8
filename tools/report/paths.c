/* Call paths, as folded stacks and as the page's flame graphs. */
#include "report/spellings.h"
#include "report/views.h"

enum { MOST_BOXES = 4000, MOST_BOX_NAME = 200, MOST_GRAPHS = 8 };

static bool is_empty(const row *path) {
    return !path->values[PATH_SELF] && !path->values[PATH_CUT];
}

/* Costs in different units do not belong in one graph. Spans sort first, and win. */
static char *choose_event(const summary *s) {
    key event = {0}, chosen = {0};
    uint64_t sum = 0, most = 0, events = 0;
    for (row *r = first_row(s->findings, PATHS); r; r = next_row(r)) {
        tb_bytes rest = row_fields(r);
        bool sampled = *take_text(&rest);
        if (!r->values[PATH_SELF]) continue;
        if (key_replace(&event, taken(row_fields(r), rest))) sum = 0, events++;
        sum = sampled ? sum + r->values[PATH_SELF] : UINT64_MAX;
        if (sum > most) most = sum, key_replace(&chosen, key_view(&event));
    }
    free(event.data);
    if (events > 1)
        tool_say("folding only %s; choose other samples with --type sample and --name PATTERN",
                 event_title(chosen.data));
    return chosen.data;
}

static void put_frame(output *out, tb_bytes name, char after) {
    for (const char *stop; (stop = memchr(name.data, ';', name.size)); take_bytes(&name, 1)) {
        put_text(out, take_bytes(&name, (size_t)(stop - name.data)));
        put_char(out, ':');
    }
    put_text(out, name);
    put_char(out, after);
}

static void load_names(spellings *names, const summary *s) {
    spellings_load(names, s->findings, s->asked->reading.inputs.memory / 4);
}

uint64_t put_folded(const summary *s, output *out) {
    char *event = choose_event(s);
    uint64_t lines = 0;
    spellings names;
    load_names(&names, s);
    for (row *r = event ? first_row(s->findings, PATHS) : NULL; r; r = next_row(r)) {
        tb_bytes rest = row_fields(r);
        if (strcmp(take_text(&rest), event) != 0 || !r->values[PATH_SELF]) continue;
        owner who = take_owner(&rest);
        if (s->asked->by) {
            char *title = owner_title(who, s->asked->by);
            put_frame(out, text_bytes(title), ';');
            free(title);
        }
        while (rest.size) {
            tb_bytes name = take_path_name(&rest, &names);
            put_frame(out, name, rest.size ? ';' : ' ');
        }
        put_unsigned(out, r->values[PATH_SELF]);
        put_char(out, '\n');
        lines++;
    }
    spellings_free(&names);
    free(event);
    return lines;
}

typedef struct {
    uint64_t total, cut;
    size_t depth, name_offset; /* the name is in `path` while the box is open */
    char *name;
} box;

/* Sorted paths walk the call tree depth first, so a box is complete when the walk leaves it. Boxes
 * narrower than `least` are left out, and `least` rises to keep their number bounded. */
typedef struct {
    spellings names;
    key event, path;
    ARRAY_OF(box) open, done;
    uint64_t total, least;
} flame_graph;

static void drop_narrow_boxes(flame_graph *g, size_t most) {
    while (g->done.count > most) {
        g->least += smaller(g->least / 8 + 1, UINT64_MAX - g->least);
        size_t kept = 0;
        for (const box *b = g->done.items; b < g->done.items + g->done.count; b++)
            if (b->total > g->least)
                g->done.items[kept++] = *b;
            else
                free(b->name);
        g->done.count = kept;
    }
}

static void close_boxes(flame_graph *g, size_t depth) {
    while (g->open.count > depth) {
        box closed = g->open.items[--g->open.count];
        *(g->open.count ? &ARRAY_LAST(g->open)->total : &g->total) += closed.total;
        g->path.size = closed.name_offset;
        if (closed.total <= g->least) continue;
        closed.name = tool_need(strndup(g->path.data + closed.name_offset, MOST_BOX_NAME));
        *ARRAY_PUSH(g->done) = closed;
        if (g->done.count > 2 * (size_t)MOST_BOXES) drop_narrow_boxes(g, MOST_BOXES);
    }
}

static void add_path(flame_graph *g, tb_bytes names, const uint64_t *values) {
    size_t depth = 0;
    for (; names.size; depth++) {
        const char *name = take_path_name(&names, &g->names).data;
        if (depth < g->open.count && !strcmp(name, g->path.data + g->open.items[depth].name_offset))
            continue;
        close_boxes(g, depth);
        *ARRAY_PUSH(g->open) = (box){.depth = depth, .name_offset = g->path.size};
        key_text(&g->path, name);
    }
    if (!depth) return;
    ARRAY_LAST(g->open)->total += values[PATH_SELF];
    ARRAY_LAST(g->open)->cut += values[PATH_CUT];
}

/* Each box is [depth, name, total, cut], and follows those that it holds. */
static void put_flame_graph(flame_graph *g, const request *asked, output *out) {
    close_boxes(g, 0);
    drop_narrow_boxes(g, MOST_BOXES);
    put(out, "{\"event\":");
    put_json(out, text_bytes(event_title(g->event.data)));
    put_format(out, ",\"unit\":\"%s\",\"total\":",
               !*g->event.data    ? "ns"
               : asked->by_weight ? "weight"
                                  : "samples");
    put_unsigned(out, g->total);
    put(out, ",\"boxes\":[");
    for (const box *b = g->done.items; b < g->done.items + g->done.count; b++) {
        put_format(out, "%s[%zu,", b == g->done.items ? "" : ",", b->depth);
        put_json(out, text_bytes(b->name));
        put_format(out, ",%ju,%ju]", (uintmax_t)b->total, (uintmax_t)b->cut);
        free(b->name);
    }
    put(out, "]}");
    g->done.count = 0;
    g->total = g->least = 0;
}

void put_flame_graphs(const summary *s, output *out) {
    flame_graph g = {0};
    load_names(&g.names, s);
    ARRAY_RESERVE(g.done, 0);
    unsigned graphs = 0;
    put(out, ",\n\"flames\":[");
    row *r = first_row(s->findings, PATHS);
    for (; r; r = next_row(r)) {
        if (is_empty(r)) continue;
        tb_bytes rest = row_fields(r);
        take_text(&rest);
        tb_bytes event = taken(row_fields(r), rest);
        if (g.event.size && bytes_compare(event, key_view(&g.event))) {
            if (++graphs == MOST_GRAPHS) break;
            put_flame_graph(&g, s->asked, out);
            put(out, ",\n");
        }
        key_replace(&g.event, event);
        take_owner(&rest);
        add_path(&g, rest, r->values);
    }
    if (g.event.size) put_flame_graph(&g, s->asked, out);
    put_char(out, ']');
    rows_stop(r);
    spellings_free(&g.names);
    free(g.event.data);
    free(g.path.data);
    free(g.open.items);
    free(g.done.items);
}
