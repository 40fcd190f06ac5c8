#include "read/run.h"

void run_start(run_cursor *at, const block *decoded, const block_run *run) {
    const run_header *header = &run->header;
    at->next = at->count = at->lent = 0;
    at->open.count = 0;
    if (!ARRAY_RESERVE(at->memory, &at->open, header->open_count + 2)) return;
    at->open.items[0] = (tb_open_span){0};
    memcpy(at->open.items + 1, run->open, header->open_count * sizeof(tb_open_span));
    at->open.count = header->open_count + 1;
    at->sites = decoded->sites.sites.items;
    at->site_count = (uint32_t)decoded->sites.sites.count;
    at->times = run->times;
    at->tokens = run->tokens;
    at->values = run->values;
    at->count = header->count;
    at->first_number = header->first;
    at->since = header->since;
    at->hidden = header->depth - header->open_count;
    at->told_window_end = false;
}

void run_free(run_cursor *at) {
    ARRAY_FREE(at->memory, &at->open);
}

static void apply_drop(run_cursor *at, const tb_value *values) {
    uint32_t depth = depth_after(run_depth(at), TB_DROP, values);
    size_t known = at->open.count - 1;
    known -= values[DROP_OPENED].u ? known : lesser(values[DROP_CLOSED].u, known);
    at->open.count = known + 1;
    at->hidden = depth - (uint32_t)known;
}

const tb_event *run_step_rarely(run_cursor *at, tb_event *event) {
    if (event->site.kind == TB_DROP) {
        apply_drop(at, event->values);
    } else if (!at->open.count) {
        at->open.count = 1;
        event->depth = at->hidden -= at->hidden > 0;
        event->entered = event->time;
    } else if (!ARRAY_RESERVE(at->memory, &at->open, at->open.count + 1)) {
        at->open.count = 1;
        at->count = at->next;
        at->lent = at->plain_until = 0;
    }
    return event;
}
