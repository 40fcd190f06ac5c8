/* A small result whose events stand at the edges of each encoding: time deltas on either side of
 * every limit, the widest labels, blobs that come again, and many sites that are used once. */
#ifndef TESTS_SUPPORT_EXTREMES_H
#define TESTS_SUPPORT_EXTREMES_H

#include <tracebook.h>

typedef struct {
    uint64_t time, frame;
    tb_name name;
    tb_kind kind;
    const char *text; /* its one value, or NULL */
} extreme_event;

/* The events in order, up to one of kind 0. */
const extreme_event *extreme_events(void);

/* Aborts on any failure. A killed writer leaves all events in its journal. */
void extremes_write(const char *result, bool killed);

#endif
