#include "read/run.h"

#include "base/error.h"

/* Keeps `known` spans, and makes room for one more. */
static bool make_room(run_cursor *at, size_t known) {
    PROTECT_ERRNO;
    size_t capacity = at->open ? (size_t)(at->open_limit - at->open) : 0;
    if (!budget_grow(at->memory, &at->open, &capacity, known + 1, sizeof *at->open)) {
        at->above = at->open;
        at->count = at->next;
        at->lent = at->plain_until = 0;
        return false;
    }
    at->above = at->open + known;
    at->open_limit = at->open + capacity;
    return true;
}

void run_start(run_cursor *at, const block *decoded, const block_run *run) {
    const run_header *header = &run->header;
    at->next = at->lent = 0;
    if (!make_room(at, header->open_count)) return;
    memcpy(at->open, run->open, header->open_count * sizeof *at->open);
    at->sites = decoded->sites.sites.items;
    at->site_count = (uint32_t)decoded->sites.sites.count;
    at->times = run->times;
    at->tokens = run->tokens;
    at->values = run->values;
    at->count = header->count;
    at->first_number = header->first;
    at->since = header->since;
    at->depth = header->depth;
    at->told_window_end = false;
}

void run_free(run_cursor *at) {
    budget_give(at->memory, at->open);
    at->open = at->above = at->open_limit = NULL;
}

const tb_event *run_step_other(run_cursor *at, tb_event *event) {
    const tb_value *values = event->values = at->values;
    size_t known = (size_t)(at->above - at->open);
    uint32_t kind = event->site.kind;
    at->values += event->site.field_count;
    event->entered = event->time;
    event->depth = at->depth;
    if (kind == TB_ENTER) {
        if (at->above != at->open_limit || make_room(at, known))
            run_enter(at, &event->site, event->time, event);
    } else if (kind == TB_EXIT && known) {
        run_exit(at, event);
    } else if (kind == TB_EXIT) {
        event->depth = at->depth -= at->depth > 0;
        event->site.frame = event->site.name = 0;
    } else if (kind == TB_DROP) {
        at->depth = depth_after(at->depth, TB_DROP, values);
        at->above -= values[DROP_OPENED].u ? known : lesser(values[DROP_CLOSED].u, known);
    }
    return event;
}

static bool can_be_taken_back(const run_cursor *at) {
    uint32_t kind = at->sites[at->tokens[at->next]].kind;
    return kind == TB_EXIT    ? at->above != at->open
           : kind == TB_ENTER ? at->above != at->open_limit
                              : kind != TB_DROP;
}

tb_event *run_step_ahead(run_cursor *at, tb_event *events, size_t most) {
    do {
        events->stream = &at->stream->info;
        events->values = at->values;
        run_step(at, events++);
    } while (--most && at->next < at->count && can_be_taken_back(at));
    return events;
}

void run_step_back(run_cursor *at, tb_event *event) {
    at->next--;
    at->values = event->values;
    if (event->site.kind == TB_ENTER) at->above--, at->depth--;
    if (event->site.kind == TB_EXIT) run_enter(at, &event->site, event->entered, event);
}
