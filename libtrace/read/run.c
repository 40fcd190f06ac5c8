#include "read/run.h"

void run_start(run_cursor *at, const block *decoded, const block_run *run) {
    const run_header *header = &run->header;
    at->next = at->count = at->lent = 0;
    at->open.count = 0;
    if (!ARRAY_RESERVE(at->memory, &at->open, header->open_count + 2)) return;
    at->open.items[0] = (tb_span){0};
    memcpy(at->open.items + 1, run->open, header->open_count * sizeof(tb_span));
    at->open.count = header->open_count + 1;
    at->sites = decoded->sites.sites.items;
    at->site_count = (uint32_t)decoded->sites.sites.count;
    at->times = run->times;
    at->tokens = run->tokens;
    at->values = run->values;
    at->count = header->count;
    at->number = header->first;
    at->since = header->since;
    at->depth = header->depth;
    at->told_window_end = false;
}

void run_free(run_cursor *at) {
    ARRAY_FREE(at->memory, &at->open);
}

void run_grow(run_cursor *at) {
    if (ARRAY_RESERVE(at->memory, &at->open, at->open.count + 1)) return;
    at->open.count = 1;
    at->count = at->next;
    at->lent = 0;
}

void run_apply_drop(run_cursor *at, const tb_value *values) {
    at->depth = depth_after(at->depth, TB_DROP, values);
    at->open.count -= values[DROP_OPENED].u ? at->open.count - 1
                                            : lesser(values[DROP_CLOSED].u, at->open.count - 1);
}
