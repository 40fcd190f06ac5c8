/* Complete spans may be written in any order, and only their times say which is inside which. So
 * all spans of a stream that has any are put aside as pieces, and nested once they are sorted. */
#ifndef TOOLS_REPORT_NESTING_H
#define TOOLS_REPORT_NESTING_H

#include "report/tally.h"

typedef struct {
    uint64_t start, end;
    /* Of pieces with the same times the lowest is outermost, so that those which the window made
     * equal nest as before: the span's own start, inverted length, event number and depth. */
    uint64_t order[4];
    uint64_t calls, cut;
    uint32_t function;
} piece;

void nesting_add(tally *t, const timeline *line, piece added);

/* Charges all pieces. No span may be open. */
void nesting_finish(tally *t);

#endif
