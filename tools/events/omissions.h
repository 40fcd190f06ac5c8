/* Counts of what a conversion could not carry over, told once at its end. */
#ifndef TOOLS_EVENTS_OMISSIONS_H
#define TOOLS_EVENTS_OMISSIONS_H

#include <stdint.h>

#define MOVED_FORWARD "events moved forward to keep the order of time"

/* `what` is a literal, like "flow events left out". */
void omit(const char *what, uint64_t count);
void omissions_tell(const char *output);

#endif
