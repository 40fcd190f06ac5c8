/* Events as converters take them: one file at a time, filtered, and with every span balanced. */
#ifndef TOOLS_EVENTS_TRACE_EVENT_H
#define TOOLS_EVENTS_TRACE_EVENT_H

#include "cli/reading.h"
#include "containers/array.h"
#include "containers/numbers.h"
#include "events/fields.h"
#include "events/labels.h"

/* Why a span starts or ends where it really did not. */
typedef enum {
    NOT_CUT,
    CUT_BY_WINDOW,
    CUT_BY_LOSS, /* its enter or exit is lost; such exits come just before their TB_DROP */
    CUT_BY_GAP,  /* it lives through a hole, drop or pause, and comes in pieces */
    CUT_BY_END   /* the stream stops with the span open */
} cut_reason;

/* One stream, until the end of its file. */
typedef struct {
    tb_stream_info info;
    uint32_t index; /* among the tracks of its file */
    void *user;     /* the sink's */
} track;

typedef struct {
    track *track;
    uint64_t time;
    tb_site site; /* an exit has no name */
    const tb_value *values;
    cut_reason cut_start, cut_end;
} trace_event;

typedef struct {
    const char *path;
    tb_reader_options options; /* that it is read with; the window is absolute */
    tb_file *file;
    size_t index;   /* in the result */
    uint64_t start; /* of the result */
    labels *labels;
    ARRAY_OF(track *) tracks; /* those met so far */
} source_file;

/* The first member of a converter. Lookups in the file work until end_file returns. */
typedef struct event_sink event_sink;
struct event_sink {
    bool (*take_whole)(event_sink *sink, const char *path); /* optional; true skips the file */
    void (*begin_file)(event_sink *sink, source_file *source);
    void (*event)(event_sink *sink, const trace_event *event);
    void (*end_file)(event_sink *sink);
    /* Spans come as a profile counts them: in pieces around gaps, and never stepping back in time.
     * Else they stay open across gaps, and keep the times that were written. */
    bool splits_at_gaps;
    /* Optional, and quicker than `event` for each: events `from` up to `to` are enters and exits
     * without fields or cuts, in time order. */
    void (*calls)(event_sink *sink, track *owner, const tb_batch *batch, uint32_t from,
                  uint32_t to);
};

static inline uint64_t event_end(const trace_event *event) {
    if (!TB_HAS_DURATION(event->site.kind)) return event->time;
    return add_saturating(event->time, event->values[FIELD_DURATION].u);
}

static inline bool is_message(uint32_t kind) {
    return kind >= TB_SEND && kind <= TB_COLLECTIVE;
}

static inline bool is_async(uint32_t kind) {
    return kind >= TB_ASYNC_BEGIN && kind <= TB_ASYNC_END;
}

static inline bool is_flow(uint32_t kind) {
    return kind >= TB_FLOW_BEGIN && kind <= TB_FLOW_END;
}

/* What to call an event: its name, its frame's, or failing both its type's. */
static inline label *event_label(labels *known, const trace_event *event) {
    if (event->site.name) return label_of_name(known, event->site.name);
    if (!event->site.frame) return label_of_unnamed(known, &event->site, event->values);
    return label_of_frame(known, event->track->info.process, event->time, event->site.frame);
}

#endif
