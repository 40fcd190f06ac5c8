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
    uint32_t plain_until;  /* events below this need no filter, and no batch has them */
    uint64_t first_number; /* of event 0 */
    uint64_t wanted;       /* the first number to deliver */
    uint64_t since;        /* the time before event 0 */
    uint32_t hidden;       /* open spans that are not known */
    bool selective;        /* some of its events may not pass the filter */
    bool told_window_end;
    ARRAY_OF(tb_open_span) open; /* item 0 stands for the spans that are not known */
} run_cursor;

/* Without memory for the open spans, the run is empty. */
void run_start(run_cursor *at, const block *decoded, const block_run *run);
void run_free(run_cursor *at);

static inline uint32_t run_depth(const run_cursor *at) {
    return at->hidden + (uint32_t)at->open.count - 1;
}

/* The time of the event before the next. */
static inline uint64_t run_since(const run_cursor *at) {
    return at->next ? at->times[at->next - 1] : at->since;
}

/* Completes run_step for a drop, an exit from a span that is not known, or a full array. */
const tb_event *run_step_rarely(run_cursor *at, tb_event *event);

/* Enters and exits come in no order that a processor can predict, so nothing branches on them. */
static ALWAYS_INLINE const tb_event *run_step(run_cursor *at, tb_event *event) {
    size_t next = at->next++;
    const tb_site *site = &at->sites[at->tokens[next]];
    size_t known = at->open.count, outer = known - (site->kind == TB_EXIT);
    size_t after = at->open.count = outer + (site->kind == TB_ENTER);
    tb_open_span *above = &at->open.items[known];
    const tb_open_span *own = &at->open.items[outer];
    event->time = above->time = at->times[next];
    above->frame = site->frame;
    above->name = site->name;
    event->number = at->first_number + next;
    event->depth = at->hidden + (uint32_t)outer - 1;
    event->values = at->values;
    event->site = *site;
    event->site.frame = own->frame;
    event->site.name = own->name;
    event->entered = own->time;
    if (site->field_count) {
        at->values += site->field_count;
        if (site->kind == TB_DROP) return run_step_rarely(at, event);
    }
    return UNLIKELY(after - 1 >= at->open.capacity - 1) ? run_step_rarely(at, event) : event;
}

static inline const tb_open_span *run_open_spans(const run_cursor *at, uint32_t *count) {
    *count = at->open.count ? (uint32_t)at->open.count - 1 : 0;
    return *count ? at->open.items + 1 : NULL;
}

#endif
