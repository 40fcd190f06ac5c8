/* --min-duration. Whether an enter is wanted depends on an exit yet to come, so a second reader
 * scouts ahead and notes the numbers of the enters and exits to keep. No event is held back: order,
 * lifetime and memory stay those of the reader itself.
 *
 * A span's length runs from its enter, even one before the window, to its exit; if the window, a
 * hole, a drop or a crash hides the exit, to that cut. */
#ifndef TOOLS_EVENTS_LONG_SPANS_H
#define TOOLS_EVENTS_LONG_SPANS_H

#include "cli/reading.h"

typedef struct long_spans long_spans;

/* For a reader that was opened with the same path and options. NULL after saying why. */
long_spans *long_spans_open(const char *path, const tb_reader_options *options, uint64_t minimum);
void long_spans_close(long_spans *filter);

/* Whether to keep an event. Ask about each stream's events in order; you may skip some. */
bool long_spans_keep(long_spans *filter, const tb_event *event);

/* Of the spans that with_outer_spans lists for a batch and that were not open before the break, how
 * many to keep: they are the outermost. Ask before the batch's events. */
uint32_t long_spans_resumed(long_spans *filter, const tb_batch *batch);

/* Of the spans that the TB_DROP with this number opens, how many to keep. */
uint32_t long_spans_opened(long_spans *filter, const tb_stream_info *stream, uint64_t number);

/* The events of a reading, with every filter applied. */
typedef struct {
    tb_reader *reader;
    long_spans *filter; /* NULL if there is no minimum */
} event_source;

/* In place of reading_open, tb_reader_next and reading_close. False after saying why. */
bool event_source_open(event_source *source, reading *job);
int event_source_close(event_source *source, reading *job);

static inline const tb_event *event_source_next(event_source *source) {
    const tb_event *event;
    do event = tb_reader_next(source->reader);
    while (source->filter && event && !long_spans_keep(source->filter, event));
    return event;
}

#endif
