/* What a stretch of short records does to time and to the open spans. Each event leaves a mark at
 * the depth that it starts from, so nothing branches on the order of enters and exits, which a
 * processor cannot predict. In the end, the marks below the final depth are the enters still open.
 */
#ifndef FORMAT_STRETCH_H
#define FORMAT_STRETCH_H

#include "format/record.h"

/* A mark holds the events passed, above the time passed; with so few bits for that, one instruction
 * adds to both. A stretch is at most a slot. */
enum { MARK_TIME_BITS = WIDE_DELTA_BITS + 1, MOST_DEPTH_CHANGE = LARGE_SLOT / WORD };

/* All zero between stretches. The middle one is that of the depth at the start. */
typedef struct {
    uint64_t at_depth[2 * MOST_DEPTH_CHANGE + 1];
} depth_marks;

typedef struct {
    uint64_t mark, *depth;
} stretch;

static inline stretch stretch_begin(depth_marks *marks) {
    return (stretch){0, marks->at_depth + MOST_DEPTH_CHANGE};
}

/* `step` is 1 for an enter and -1 for an exit. */
static ALWAYS_INLINE void stretch_pass(stretch *walk, uint64_t delta, int step) {
    *walk->depth = walk->mark += delta + (UINT64_C(1) << MARK_TIME_BITS);
    walk->depth += step;
}

static inline size_t mark_events(uint64_t mark) {
    return mark >> MARK_TIME_BITS;
}

static inline uint64_t mark_time(uint64_t mark) {
    return mark % (UINT64_C(1) << MARK_TIME_BITS);
}

/* Whether its time can take any one delta more, and then a slot of those that fit a byte. */
static inline bool stretch_has_room(stretch walk) {
    return mark_time(walk.mark) < UINT64_C(1) << (WIDE_DELTA_BITS - 1);
}

/* The mark of the lowest depth that it has reached. */
static inline uint64_t *stretch_lowest(stretch walk) {
    uint64_t *lowest = walk.depth;
    while (lowest[-1]) lowest--;
    return lowest;
}

static inline void stretch_end(stretch walk, uint64_t *lowest) {
    for (uint64_t *mark = lowest; mark <= walk.depth || *mark; mark++) *mark = 0;
}

#endif
