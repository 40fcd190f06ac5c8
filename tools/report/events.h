/* What each kind of event but enter and exit adds to the findings. */
#ifndef TOOLS_REPORT_EVENTS_H
#define TOOLS_REPORT_EVENTS_H

#include "report/tally.h"

void event_add(tally *t, timeline *line, const tb_event *event);

/* A drop, or the end of a pause. These apply whatever the filters. */
void event_add_gap(tally *t, timeline *line, const tb_event *event);

#endif
