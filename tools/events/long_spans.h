/* --min-duration. Whether an enter is wanted depends on an exit yet to come, so a second reader
 * scouts ahead and notes the numbers of the enters and exits to keep. No event is held back: order,
 * lifetime and memory stay those of the reader itself.
 *
 * A span's length runs from its enter, even one before the window, to its exit; if the window, a
 * hole, a drop or a crash hides the exit, to that cut. */
#ifndef TOOLS_EVENTS_LONG_SPANS_H
#define TOOLS_EVENTS_LONG_SPANS_H

#include "cli/reading.h"
#include "events/short_calls.h"

typedef struct long_spans long_spans;

/* For a reader that is open with the same path and options. NULL for a minimum of 0. */
long_spans *long_spans_open(const char *path, const tb_reader_options *options, uint64_t minimum);
void long_spans_close(long_spans *filter);

/* Whether to keep an event. Ask about each stream's events in order; you may skip some. */
bool long_spans_keep(long_spans *filter, const tb_event *event);

/* Those that you may skip in a batch. Valid until this is next called. */
const short_calls *long_spans_short_calls(long_spans *filter, const tb_batch *batch);

/* Of the spans that with_outer_spans lists for a batch and that were not open before the break, how
 * many to keep: they are the outermost. Ask before the batch's events. */
uint32_t long_spans_resumed(long_spans *filter, const tb_batch *batch);

/* Of the spans that the TB_DROP with this number opens, how many to keep. */
uint32_t long_spans_opened(long_spans *filter, const tb_stream_info *stream, uint64_t number);

#endif
