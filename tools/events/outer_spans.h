/* A batch lists only the innermost of its open spans. This finds the others. */
#ifndef TOOLS_EVENTS_OUTER_SPANS_H
#define TOOLS_EVENTS_OUTER_SPANS_H

#include "events/trace_event.h"

typedef ARRAY_OF(tb_span) span_list;

/* Adds to `spans`, innermost first, those around `batch->open`, as far out as the file tells. */
void find_outer_spans(const source_file *source, const tb_batch *batch, span_list *spans);

static inline bool is_same_span(tb_span a, tb_span b) {
    return a.time == b.time && a.name == b.name && a.frame == b.frame;
}

#endif
