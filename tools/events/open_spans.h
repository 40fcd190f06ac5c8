/* The spans that are open before a batch which does not follow on from the last: at the start of a
 * window, or after a hole. `filters` are those of the batch's reader, with an absolute window. */
#ifndef TOOLS_EVENTS_OPEN_SPANS_H
#define TOOLS_EVENTS_OPEN_SPANS_H

#include "containers/array.h"

typedef ARRAY_OF(tb_open_span) span_list;

/* Whether they are to be followed. They are not if the filters select no spans of the stream, nor
 * if the batch holds only long events that were written outside the window. `reached` is the latest
 * time of the stream so far. */
bool tells_of_spans(const tb_reader_options *filters, const tb_batch *batch, uint64_t reached);

/* A batch lists only the innermost. This one lists them as far out as the file tells, in `room`. */
tb_batch with_outer_spans(const tb_reader_options *filters, const tb_batch *batch, span_list *room);

/* The open span with `depth` others around it; NULL if the batch does not list one. */
static inline const tb_open_span *open_span_at(const tb_batch *batch, uint64_t depth) {
    uint64_t unlisted = batch->depth - batch->open_count;
    return depth >= unlisted && depth < batch->depth ? &batch->open[depth - unlisted] : NULL;
}

/* Whether a batch tells of a span that is known at the same depth. Any other there was entered
 * later; the time of a hidden one is only when it was first known to be open. */
static inline bool is_same_span(tb_open_span known, tb_open_span told) {
    return told.time <= known.time && told.name == known.name && told.frame == known.frame;
}

#endif
