/* Steps through the events of a decoded run, keeping track of the open spans. */
#ifndef READ_RUN_H
#define READ_RUN_H

#include "format/block.h"
#include "read/streams.h"

typedef struct {
    budget *memory;
    stream_state *stream;
    uint64_t block_serial;
    const tb_site *sites;
    const uint64_t *times;
    const uint16_t *tokens;
    const tb_value *values; /* of the next event */
    uint32_t site_count, next, count;
    uint32_t
        lent; /* events from `next` on that a batch has given, and that are not stepped over yet */
    uint64_t number; /* of the next event */
    uint64_t wanted; /* the first number to deliver */
    uint64_t since;
    uint32_t depth;
    bool selective; /* some of its events may not pass the filter */
    bool told_window_end;
    ARRAY_OF(tb_span) open; /* item 0 stands for the spans that are not known */
} run_cursor;

/* Without memory for the open spans, the run is empty. */
void run_start(run_cursor *at, const block *decoded, const block_run *run);
void run_free(run_cursor *at);

/* The rare cases of run_step. */
void run_grow(run_cursor *at);
void run_apply_drop(run_cursor *at, const tb_value *values);

/* Enters and exits come in no order that a processor can predict, so nothing branches on them. */
static ALWAYS_INLINE void run_step(run_cursor *at, tb_event *event) {
    const tb_site site = at->sites[at->tokens[at->next]];
    const tb_value *values = at->values;
    uint64_t time = at->since = at->times[at->next++];
    size_t enters = site.kind == TB_ENTER, exits = site.kind == TB_EXIT, known = at->open.count;
    tb_span *open = at->open.items;
    open[0].time = time;
    open[known] = (tb_span){time, site.frame, site.name};
    const tb_span *own = &open[known - exits];
    uint32_t depth = at->depth - (uint32_t)(exits & (at->depth > 0));
    event->time = time;
    event->number = at->number++;
    event->site = site;
    event->site.frame = own->frame;
    event->site.name = own->name;
    event->entered = own->time;
    event->values = values;
    event->depth = depth;
    at->depth = depth + (uint32_t)enters;
    at->values = values + site.field_count;
    at->open.count = known = known + enters - (exits & (known > 1));
    if (UNLIKELY(site.kind == TB_DROP)) run_apply_drop(at, values);
    if (UNLIKELY(known == at->open.capacity)) run_grow(at);
}

static inline const tb_span *run_open_spans(const run_cursor *at, uint32_t *count) {
    *count = at->open.count ? (uint32_t)at->open.count - 1 : 0;
    return *count ? at->open.items + 1 : NULL;
}

#endif
