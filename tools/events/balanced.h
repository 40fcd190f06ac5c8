/* Reads a result into a sink, file by file, with every filter applied.
 *
 * Each enter gets an exit and each exit an enter: a span that the window, a hole, a drop or a crash
 * cuts starts or ends at the cut, and is marked. A hole becomes a TB_DROP of cause TB_DROP_DAMAGE.
 * Drops pass every filter but those on time and streams. */
#ifndef TOOLS_EVENTS_BALANCED_H
#define TOOLS_EVENTS_BALANCED_H

#include "cli/reading.h"
#include "events/trace_event.h"

/* Uses half of the job's memory, and gives the exit status that reading has earned. */
int read_balanced(reading *job, event_sink *sink);

#endif
