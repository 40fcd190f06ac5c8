/* What the encoder remembers of a stream between blocks: where it is, and which spans are open. */
#ifndef FORMAT_TRACK_H
#define FORMAT_TRACK_H

#include "base/memory.h"
#include "format/record.h"

typedef struct {
    uint64_t word; /* its short record; or the kind of the label in `wide` */
    uint64_t time;
    uint64_t wide;
} open_span;

typedef struct {
    uint32_t stream, clock;
    uint64_t next, time;
    ARRAY_OF(open_span) spans;
    uint64_t hidden; /* open spans outside those in `spans` */
} track;

static inline open_span span_labelled(label_kind labelled, uint64_t label, uint64_t time) {
    return (open_span){labelled, time, label};
}

static inline label_kind span_label(const open_span *span, uint64_t *label) {
    if (record_tag(span->word) != TAG_LONG) return short_label(span->word, label);
    *label = span->wide;
    return (label_kind)span->word;
}

static inline uint32_t track_depth(const track *line) {
    return (uint32_t)lesser(line->hidden + line->spans.count, UINT32_MAX);
}

/* Opens spans whose enters were not seen. */
void track_open_unknown(track *line, budget *memory, uint64_t count);

/* Starts afresh where a slot starts, at the stream's beginning or after a gap. */
void track_restart(track *line, budget *memory, const slot_start *start);

#endif
