#include "report/spans.h"

#include <stdatomic.h>

#include "report/nesting.h"

/* Of the streams and their open spans, in all threads. These cannot go to disk, so they have a
 * share of --memory. */
static atomic_size_t held_bytes;

static uint64_t bytes_of(const timeline *line, uint64_t capacity) {
    return capacity ? sizeof *line + line->key.capacity + capacity * sizeof(open_span) : 0;
}

static void set_capacity(const tally *t, timeline *line, uint64_t capacity) {
    uint64_t before = bytes_of(line, line->capacity), after = bytes_of(line, capacity);
    size_t sum = atomic_fetch_add(&held_bytes, after - before) + after - before;
    if (after > before && sum > t->asked->reading.inputs.memory / 4) {
        tool_say("%s: too many threads or open spans; raise --memory, or choose some with --thread",
                 t->path);
        exit(STATUS_FAILED);
    }
    line->capacity = capacity;
    if (capacity) line->spans = tool_need(reallocarray(line->spans, capacity, sizeof(open_span)));
}

static void reserve(const tally *t, timeline *line, uint64_t depth) {
    if (depth >= line->capacity) set_capacity(t, line, depth + depth / 4 + 8);
}

void spans_start(tally *t, timeline *line) {
    set_capacity(t, line, 1);
    line->spans[0] = (open_span){.flags = SPAN_CAREFUL};
}

void spans_free(tally *t, timeline *line) {
    set_capacity(t, line, 0);
    free(line->spans);
}

static void link_span(profile *p, open_span *span) {
    if (!(span->flags & SPAN_HIDDEN)) {
        span_link(p, span);
        return;
    }
    span->function = span[-1].function;
    span->node = span[-1].node;
}

static void unlink_span(profile *p, const open_span *span) {
    if (span->flags & SPAN_HIDDEN) return;
    p->functions.items[span->function].costs.active--;
    if (p->links) p->nodes.items[span->node].costs.active--;
}

static void link_all(tally *t, timeline *line) {
    for (size_t i = 1; line && i <= line->depth; i++) link_span(&t->profile, &line->spans[i]);
}

void spans_select(tally *t, timeline *line) {
    if (t->current == line) return;
    timeline *left = t->current;
    for (size_t i = 1; left && i <= left->depth; i++) unlink_span(&t->profile, &left->spans[i]);
    if (left && left->capacity > 2 * left->depth + 1) set_capacity(t, left, left->depth + 1);
    link_all(t, t->current = line);
}

void spans_carry(tally *t, const profile *old) {
    for (timeline *line = t->timelines; line; line = line->next)
        for (open_span *span = line->spans + line->depth; span > line->spans; span--)
            if (!(span->flags & SPAN_HIDDEN))
                span->function = profile_function(&t->profile, profile_key(old, span->function));
    link_all(t, t->current);
}

uint32_t span_function(tally *t, const timeline *line, const tb_site *site, uint64_t time,
                       uint64_t end, bool *lasts) {
    profile *p = &t->profile;
    scope where = scope_of_spans(p, line->stream);
    const meaning *m = meaning_of(p, &where, time, site->name, site->frame);
    uint32_t outermost = p->chains.items[m->first + m->count - 1];
    *lasts = m->from <= time && end < m->until;
    return tally_selects(t, line->stream->file, site, profile_name(p, outermost)) ? outermost : 0;
}

static uint32_t function_of(tally *t, const timeline *line, tb_span span) {
    tb_site site = {.frame = span.frame, .name = span.name, .type = TB_ENTER, .kind = TB_ENTER};
    return span_function(t, line, &site, span.time, span.time, &(bool){0});
}

open_span *span_open(tally *t, timeline *line, uint32_t id, uint64_t entered) {
    reserve(t, line, line->depth + 1);
    open_span *span = &line->spans[++line->depth];
    *span = (open_span){.start = line->clock, .entered = entered, .function = id};
    if (line->sorted || t->asked->reading.min_duration) span->flags = SPAN_CAREFUL;
    if (!id) span->flags = SPAN_HIDDEN;
    link_span(&t->profile, span);
    line->values[STREAM_NESTS] = true;
    return span;
}

/* Takes a span off the profile's stack and charges it up to the clock; `ends` also counts it. */
static void settle(tally *t, timeline *line, open_span *span, bool ends) {
    profile *p = &t->profile;
    uint64_t duration = line->clock - span->start;
    bool is_short =
        line->clock - smaller(span->entered, span->start) < t->asked->reading.min_duration;
    if (duration) span->flags &= ~(uint32_t)SPAN_UNSEEN;
    if (is_short || span->flags & (SPAN_HIDDEN | SPAN_UNSEEN)) {
        unlink_span(p, span);
        span[-1].inner += span->inner;
        return;
    }
    uint64_t continued = (span->flags & SPAN_CONTINUED) != 0;
    uint64_t calls = ends - continued, cut = (ends && span->flags & SPAN_CUT) - continued;
    line->values[STREAM_CUT] += cut;
    if (line->sorted) {
        unlink_span(p, span);
        nesting_add(t, line,
                    (piece){span->start,
                            line->clock,
                            {0, 0, (uint64_t)(span - line->spans)},
                            calls,
                            cut,
                            span->function});
        return;
    }
    span_count(p, span, COST_CALLS, calls);
    span_count(p, span, COST_CUT, cut);
    span_charge(p, span, duration);
}

void span_close(tally *t, timeline *line) {
    if (!line->depth) return;
    open_span *span = &line->spans[line->depth--];
    span->flags &= ~(uint32_t)SPAN_UNSEEN;
    settle(t, line, span, true);
}

static void cut_down_to(tally *t, timeline *line, size_t depth) {
    for (; line->depth > depth; line->depth--) {
        line->spans[line->depth].flags |= SPAN_CUT;
        settle(t, line, &line->spans[line->depth], true);
    }
}

void spans_end(tally *t, timeline *line) {
    spans_select(t, line);
    cut_down_to(t, line, 0);
}

/* Charges all open spans up to the clock. They are left off the profile's stack. */
static void charge_all(tally *t, timeline *line) {
    for (open_span *span = line->spans + line->depth; span > line->spans; span--) {
        settle(t, line, span, false);
        span->start = line->clock;
        span->inner = 0;
    }
}

/* Moves the open spans along with the clock, so that none is charged for the gap. Pieces must keep
 * their true times, so those end before it. */
static void move_clock(tally *t, timeline *line, uint64_t until) {
    if (until <= line->clock) return;
    if (line->sorted) {
        charge_all(t, line);
        link_all(t, line);
    }
    for (open_span *span = line->spans + line->depth; span > line->spans; span--) {
        span->start += until - line->clock;
        span->flags |= SPAN_CUT;
    }
    line->clock = until;
}

void spans_skip(tally *t, timeline *line, uint64_t until, uint64_t closed, uint64_t opened) {
    if (line->depth || opened) tally_need(t, WAY_STREAMS);
    if (t->needed > t->way) return;
    cut_down_to(t, line, line->depth - smaller(closed, line->depth));
    move_clock(t, line, until);
    reserve(t, line, line->depth + smaller(opened, UINT32_MAX));
    while (opened--)
        span_open(t, line, function_of(t, line, (tb_span){0}), line->clock)->flags |= SPAN_CUT;
}

/* How many of the open spans are still open at a batch that does not follow on. */
static size_t survivors(tally *t, const timeline *line, const tb_batch *batch) {
    size_t base = batch->depth - batch->open_count, depth = base;
    for (; depth < smaller(line->depth, batch->depth); depth++) {
        const open_span *known = &line->spans[depth + 1];
        tb_span told = batch->open[depth - base];
        if (known->entered != told.time) break;
        if (!(known->flags & SPAN_HIDDEN) && known->function != function_of(t, line, told)) break;
    }
    return depth > base ? depth : 0;
}

static void open_the_rest(tally *t, timeline *line, const tb_batch *batch, uint32_t flags) {
    size_t base = batch->depth - batch->open_count;
    reserve(t, line, batch->depth);
    while (line->depth < batch->depth) {
        bool named = line->depth >= base;
        tb_span told = named ? batch->open[line->depth - base] : (tb_span){.time = line->clock};
        span_open(t, line, function_of(t, line, told), told.time)->flags |=
            flags | (named ? 0 : SPAN_UNNAMED);
    }
}

/* Outer spans that were too far out get their names as the stack unwinds toward them. */
static void name_outer_spans(tally *t, timeline *line, const tb_batch *batch) {
    size_t base = batch->depth - batch->open_count;
    if (base >= line->depth || !batch->open_count || !(line->spans[base + 1].flags & SPAN_UNNAMED))
        return;
    charge_all(t, line);
    for (size_t i = base; i < smaller(line->depth, batch->depth); i++) {
        open_span *span = &line->spans[i + 1];
        if (!(span->flags & SPAN_UNNAMED)) break;
        span->entered = batch->open[i - base].time;
        span->function = function_of(t, line, batch->open[i - base]);
        span->flags &= ~(uint32_t)(SPAN_UNNAMED | SPAN_HIDDEN);
        span->flags |= span->function ? SPAN_CAREFUL : SPAN_HIDDEN;
    }
    link_all(t, line);
}

/* Threads that share blocks each count a span that crosses between them as one cut call. The later
 * one takes that back, so that the sum is as if one thread had read it all. */
static void resume_share(tally *t, timeline *line, const tb_batch *batch) {
    if (batch->depth > (batch->first_number ? batch->open_count : 0)) tally_need(t, WAY_STREAMS);
    if (t->needed > t->way) return;
    cut_down_to(t, line, 0);
    line->values[STREAM_COVERED] += line->clock - line->covered_from;
    line->covered_from = line->clock = batch->begin;
    open_the_rest(t, line, batch, SPAN_CONTINUED);
}

/* At the start of a stream or of the window, or after a hole. */
static void resume_after_break(tally *t, timeline *line, const tb_batch *batch) {
    bool windowed = t->asked->reading.options.from || t->asked->reading.options.to;
    uint64_t start = windowed || !batch->count ? batch->begin : batch->times[0];
    if (!line->started) line->clock = start;
    if (t->has_holes && start > line->clock) tally_gap(t, line, line->clock, start);
    cut_down_to(t, line, survivors(t, line, batch));
    move_clock(t, line, start);
    open_the_rest(t, line, batch, SPAN_CUT | (windowed ? SPAN_UNSEEN : 0));
}

void spans_resume(tally *t, timeline *line, const tb_batch *batch) {
    spans_select(t, line);
    if (line->started && batch->first_number == line->values[STREAM_NEXT]) {
        name_outer_spans(t, line, batch);
    } else if (t->way == WAY_BLOCKS) {
        resume_share(t, line, batch);
    } else {
        resume_after_break(t, line, batch);
    }
    line->started = true;
}
