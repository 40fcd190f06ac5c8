/* The open spans of a stream, and what each costs. A span that a crash, a hole, a drop, a pause or
 * the window cuts is charged for the time that was seen, and is counted as cut. */
#ifndef TOOLS_REPORT_SPANS_H
#define TOOLS_REPORT_SPANS_H

#include "report/tally.h"

/* A span without flags is closed by span_charge and one more call. */
enum {
    SPAN_CAREFUL = 1, /* the root, or one that sorting applies to */
    SPAN_HIDDEN = 2,  /* left out: it has its caller's function and node, and no costs */
    SPAN_CUT = 4,
    SPAN_CONTINUED = 8 /* the thread with the block before has counted it, as cut */
};

static inline uint64_t time_reached(const timeline *line) {
    return larger(line->clock, line->latest);
}

static inline void costs_leave(costs *c, uint64_t self, uint64_t duration) {
    c->values[COST_SELF] += self;
    c->values[COST_TOTAL] += --c->active ? 0 : duration;
}

/* Takes the innermost span off the profile's stack, and charges it. */
static inline void span_charge(profile *p, open_span *span, uint64_t duration) {
    uint64_t self = duration - smaller(span->inner, duration);
    costs_leave(&p->functions.items[span->function].costs, self, duration);
    if (p->links) costs_leave(&p->nodes.items[span->node].costs, self, duration);
    span[-1].inner += duration;
}

static inline void span_count(profile *p, const open_span *span, unsigned value, uint64_t count) {
    p->functions.items[span->function].costs.values[value] += count;
    if (p->links) p->nodes.items[span->node].costs.values[value] += count;
}

/* Puts a span with its function set on the profile's stack. */
static inline void span_link(profile *p, open_span *span) {
    span->node = profile_node(p, span[-1].function, span[-1].node, span->function);
    p->functions.items[span->function].costs.active++;
    if (p->links) p->nodes.items[span->node].costs.active++;
}

/* The key of the line must be complete. */
void spans_start(tally *t, timeline *line);
void spans_free(tally *t, timeline *line);

/* The profile holds the open spans of one stream at a time. */
void spans_select(tally *t, timeline *line);

/* Gives the open spans their numbers in a new profile. */
void spans_carry(tally *t, const profile *old);

/* Before a batch: makes the open spans those that it tells of. */
void spans_resume(tally *t, timeline *line, const tb_batch *batch);

/* These happen at the stream's clock. A function of 0 is left out. */
open_span *span_open(tally *t, timeline *line, uint32_t id, uint64_t entered);
void span_close(tally *t, timeline *line);

/* The start and the end of a gap, for which no span is charged. */
void spans_pause(tally *t, timeline *line, uint64_t time);
void spans_go_on(tally *t, timeline *line, uint64_t time);

/* A gap that may hide exits and enters, with the times that it has in the window. */
void spans_drop(tally *t, timeline *line, const tb_event *drop, uint64_t start, uint64_t end);

/* Cuts all that are still open. */
void spans_end(tally *t, timeline *line);

/* The function of an enter or a complete span, or 0 if the filters leave it out. `*lasts` tells
 * whether it is the same up to `end`. */
uint32_t span_function(tally *t, const timeline *line, const tb_site *site, uint64_t time,
                       uint64_t end, bool *lasts);

#endif
