/* What each kind of event but enter and exit adds to the findings. */
#ifndef TOOLS_REPORT_EVENTS_H
#define TOOLS_REPORT_EVENTS_H

#include "report/tally.h"

void event_add(tally *t, timeline *line, const tb_event *event);

/* These apply whatever the filters. A gap is a drop, a pause or a resume. */
void event_add_duration(tally *t, timeline *line, const tb_event *event);
void event_add_gap(tally *t, timeline *line, const tb_event *event);

/* Samples wait; this charges them, at the end of their batch at the latest. */
void event_add_waiting(tally *t, const timeline *line);

#endif
