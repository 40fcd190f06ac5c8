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
    uint32_t id = p->chains.items[m->first];
    *lasts = m->from <= time && end < m->until;
    return tally_selects(t, line->stream->file, site, profile_name(p, id)) ? id : 0;
}

static uint32_t function_of(tally *t, const timeline *line, tb_open_span span) {
    tb_site site = {.frame = span.frame, .name = span.name, .type = TB_ENTER, .kind = TB_ENTER};
    return span_function(t, line, &site, span.time, span.time, &(bool){0});
}

open_span *span_open(tally *t, timeline *line, uint32_t id, uint64_t entered) {
    reserve(t, line, line->depth + 1);
    open_span *span = &line->spans[++line->depth];
    *span = (open_span){.start = line->clock, .entered = entered, .function = id};
    if (line->sorted) span->flags = SPAN_CAREFUL;
    if (!id) span->flags = SPAN_HIDDEN;
    link_span(&t->profile, span);
    line->values[STREAM_NESTS] = true;
    return span;
}

/* Takes a span off the profile's stack and charges it up to the clock; `ends` also counts it. */
static void settle(tally *t, timeline *line, open_span *span, bool ends) {
    profile *p = &t->profile;
    if (span->flags & SPAN_HIDDEN) {
        span[-1].inner += span->inner;
        return;
    }
    uint64_t continued = (span->flags & SPAN_CONTINUED) != 0;
    uint64_t calls = ends - continued, cut = (ends && span->flags & SPAN_CUT) - continued;
    line->values[STREAM_CUT] += cut;
    if (line->sorted) {
        unlink_span(p, span);
        uint64_t end = line->clock, length = end < t->frame.to ? end - span->entered : UINT64_MAX;
        piece part = {span->start,
                      end,
                      {span->entered, ~length, span->number, (uint64_t)(span - line->spans)},
                      calls,
                      cut,
                      span->function};
        nesting_add(t, line, part);
        return;
    }
    span_count(p, span, COST_CALLS, calls);
    span_count(p, span, COST_CUT, cut);
    span_charge(p, span, line->clock - span->start);
}

void span_close(tally *t, timeline *line) {
    if (line->depth) settle(t, line, &line->spans[line->depth--], true);
}

static void cut_down_to(tally *t, timeline *line, size_t depth) {
    for (; line->depth > depth; line->depth--) {
        line->spans[line->depth].flags |= SPAN_CUT;
        settle(t, line, &line->spans[line->depth], true);
    }
}

void spans_pause(tally *t, timeline *line, uint64_t time) {
    if (line->depth) tally_need(t, WAY_STREAMS);
    if (!line->paused) line->clock = larger(line->clock, time);
    line->paused = true;
}

/* Open spans move along with the clock. Pieces must keep their true times, so those end first. */
void spans_go_on(tally *t, timeline *line, uint64_t time) {
    line->paused = false;
    if (time <= line->clock) return;
    for (open_span *span = line->spans + line->depth; span > line->spans; span--) {
        if (line->sorted) settle(t, line, span, false);
        span->start = line->sorted ? time : span->start + (time - line->clock);
        span->flags |= SPAN_CUT;
    }
    if (line->sorted) link_all(t, line);
    line->clock = time;
}

/* Where spans end that a hole or the end of the stream cuts. Shares of blocks meet at the time of
 * an event, not at its end; see check_fit. */
static uint64_t last_known(const tally *t, const timeline *line) {
    return larger(time_reached(line), t->way == WAY_BLOCKS ? 0 : line->values[STREAM_LAST]);
}

static void cut_at_last_event(tally *t, timeline *line, size_t depth) {
    if (line->depth > depth && !line->paused) line->clock = last_known(t, line);
    cut_down_to(t, line, depth);
}

void spans_end(tally *t, timeline *line) {
    spans_select(t, line);
    cut_at_last_event(t, line, 0);
    line->values[STREAM_COVERED] += time_reached(line) - line->covered_from;
}

/* Opens a span whose enter is not among the events. */
static void adopt(tally *t, timeline *line, tb_open_span span, bool is_long, uint64_t number,
                  uint32_t flags) {
    open_span *opened = span_open(t, line, is_long ? function_of(t, line, span) : 0, span.time);
    opened->number = number;
    opened->flags |= flags;
}

void spans_drop(tally *t, timeline *line, const tb_event *drop, uint64_t start, uint64_t end) {
    uint64_t closed = drop->values[DROP_CLOSED].u;
    uint32_t opened = (uint32_t)drop->values[DROP_OPENED].u;
    bool stays_paused = line->paused && !opened;
    spans_pause(t, line, start);
    if (opened) tally_need(t, WAY_STREAMS);
    if (t->needed > t->way) return;
    cut_down_to(t, line, line->depth - smaller(closed, line->depth));
    line->latest = larger(line->latest, end);
    if (!stays_paused) spans_go_on(t, line, end);
    reserve(t, line, line->depth + opened);
    uint32_t kept =
        t->long_only ? long_spans_opened(t->long_only, drop->stream, drop->number) : opened;
    tb_open_span hidden = {.time = add_saturating(drop->time, drop->values[FIELD_DURATION].u)};
    for (uint32_t i = 0; i < opened; i++) adopt(t, line, hidden, i < kept, drop->number, SPAN_CUT);
}

/* How many of the open spans are still open at a batch that does not follow on. */
static size_t survivors(tally *t, const timeline *line, const tb_batch *batch) {
    size_t depth = line->depth;
    for (; depth; depth--) {
        const open_span *known = &line->spans[depth];
        const tb_open_span *told = open_span_at(batch, depth - 1);
        if (told && told->time <= known->entered &&
            (known->flags & SPAN_HIDDEN || known->function == function_of(t, line, *told)))
            break;
    }
    return depth;
}

static void open_the_rest(tally *t, timeline *line, const tb_batch *batch, uint32_t flags) {
    reserve(t, line, batch->depth);
    while (line->depth < batch->depth - batch->open_count)
        adopt(t, line, (tb_open_span){0}, true, 0, flags);
    uint64_t lasting =
        t->long_only ? line->depth + long_spans_resumed(t->long_only, batch) : UINT64_MAX;
    for (const tb_open_span *span; (span = open_span_at(batch, line->depth));)
        adopt(t, line, *span, line->depth < lasting, 0, flags);
}

/* Threads that share blocks each count a span that crosses between them as one cut call. The later
 * one takes that back, so that the sum is as if one thread had read it all. */
static void resume_share(tally *t, timeline *line, const tb_batch *batch) {
    if (batch->depth > (batch->first_number ? batch->open_count : 0)) tally_need(t, WAY_STREAMS);
    if (t->needed > t->way) return;
    spans_end(t, line);
    line->covered_from = line->latest = line->clock = batch->begin;
    line->paused = false;
    open_the_rest(t, line, batch, SPAN_CONTINUED);
}

/* At the start of a stream or of the window, after a hole, or where a filter left events out. */
static void resume_after_break(tally *t, timeline *line, const tb_batch *batch) {
    uint64_t next = line->values[STREAM_NEXT];
    if (next && id_map_get(&t->holes, id_of_pair(line->id, next))) {
        tally_gap(t, line, time_reached(line), batch->begin);
        line->in_hole |= !line->paused;
        spans_pause(t, line, last_known(t, line));
    }
    if (!(line->anchored = tells_of_spans(t->filters, batch, time_reached(line)))) return;
    tb_batch whole = with_outer_spans(t->filters, batch, &t->outer);
    cut_at_last_event(t, line, survivors(t, line, &whole));
    line->latest = larger(line->latest, batch->begin);
    bool opens = line->depth < batch->depth;
    if (line->in_hole || (line->paused && opens)) spans_go_on(t, line, batch->begin);
    if (opens) line->clock = larger(line->clock, batch->begin);
    line->in_hole = false;
    open_the_rest(t, line, &whole, SPAN_CUT);
}

void spans_resume(tally *t, timeline *line, const tb_batch *batch) {
    spans_select(t, line);
    if (line->anchored && batch->first_number == line->values[STREAM_NEXT]) return;
    line->anchored = true;
    (t->way == WAY_BLOCKS ? resume_share : resume_after_break)(t, line, batch);
}
