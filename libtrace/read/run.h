/* Steps through the events of a decoded run, keeping track of the open spans. */
#ifndef READ_RUN_H
#define READ_RUN_H

#include "format/block.h"
#include "read/streams.h"

typedef struct {
    const tb_site *sites;
    const uint64_t *times;
    const uint16_t *tokens;
    uint32_t next, count;
    uint32_t plain_until; /* events below this need no filter, and no batch has them */
    uint32_t depth;
    uint64_t first_number; /* of event 0 */
    /* The innermost open spans lie from `open` up to `above`. The others are not known. */
    tb_open_span *open, *above, *open_limit;

    const tb_value *values; /* of the next event */
    stream_state *stream;
    uint32_t lent;  /* events from `next` on that a batch gave, and that are not stepped over yet */
    uint8_t checks; /* see filter_checks */
    bool told_window_end;
    uint32_t site_count;
    uint64_t wanted; /* the first number to deliver */
    uint64_t since;  /* the time before event 0 */
    uint64_t file_serial, block_serial;
    budget *memory;
} run_cursor;

/* Without memory for the open spans, the run is empty. */
void run_start(run_cursor *at, const block *decoded, const block_run *run);
void run_free(run_cursor *at);

/* The time of the event before the next. */
static inline uint64_t run_since(const run_cursor *at) {
    return at->next ? at->times[at->next - 1] : at->since;
}

static ALWAYS_INLINE void run_enter(run_cursor *at, const tb_site *site, uint64_t time,
                                    tb_event *event) {
    tb_open_span *span = at->above++;
    event->depth = at->depth++;
    event->entered = span->time = time;
    span->frame = site->frame;
    span->name = site->name;
}

static ALWAYS_INLINE void run_label(tb_event *event, const tb_open_span *span) {
    event->entered = span->time;
    event->site.frame = span->frame;
    event->site.name = span->name;
}

static ALWAYS_INLINE void run_exit(run_cursor *at, tb_event *event) {
    run_label(event, --at->above);
    event->depth = --at->depth;
}

/* Completes run_step for all but a plain enter or exit. */
const tb_event *run_step_other(run_cursor *at, tb_event *event);

/* A plain enter or exit has no values, and leaves that member of the event as it is. */
static ALWAYS_INLINE const tb_event *run_step(run_cursor *at, tb_event *event) {
    size_t next = at->next++;
    const tb_site *site = &at->sites[at->tokens[next]];
    uint64_t time = event->time = at->times[next];
    event->number = at->first_number + next;
    event->site = *site;
    if (site->type == TB_EXIT && LIKELY(at->above != at->open))
        run_exit(at, event);
    else if (LIKELY(site->type == TB_ENTER && at->above != at->open_limit))
        run_enter(at, site, time, event);
    else
        return run_step_other(at, event);
    return event;
}

/* Steps over 1 to `most` events, and gives the end of those it filled in. All but the first can be
 * taken back, last first. */
tb_event *run_step_ahead(run_cursor *at, tb_event *events, size_t most);
void run_step_back(run_cursor *at, tb_event *event);

static inline const tb_open_span *run_open_spans(const run_cursor *at, uint32_t *count) {
    *count = at->open ? (uint32_t)(at->above - at->open) : 0;
    return *count ? at->open : NULL;
}

#endif
