/* For formats that want each timeline in time order and its spans strictly nested.
 *
 * A track that is already so passes straight through. Any other is sorted, and comes when its file
 * ends; spans that only partly overlap go to further lanes of the track. */
#ifndef TOOLS_EVENTS_NESTED_H
#define TOOLS_EVENTS_NESTED_H

#include "events/balanced.h"

typedef struct {
    track *track;
    uint32_t number; /* from 0 in its track */
    uint64_t time;   /* of the call; it never steps back */
    void *user;      /* the sink's */
} lane;

/* The first member of an exporter. `end` gets the exit, or the same event as `begin` if that has a
 * duration. */
typedef struct lane_sink lane_sink;
struct lane_sink {
    void (*open_lane)(lane_sink *sink, lane *on);
    void (*begin)(lane_sink *sink, lane *on, const trace_event *event);
    void (*end)(lane_sink *sink, lane *on, const trace_event *event);
    void (*point)(lane_sink *sink, lane *on, const trace_event *event);
    void (*close_lane)(lane_sink *sink, lane *on);
    size_t most_open_lanes;   /* at least 1 */
    bool points_in_any_order; /* `point` goes by the event's time, not the lane's */
    source_file *source;      /* the file being read */
};

/* As read_balanced, with `memory` more for sorting. */
int read_nested(reading *job, lane_sink *sink, size_t memory);

#endif
