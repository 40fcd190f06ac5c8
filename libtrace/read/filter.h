/* Decides which files, index entries, streams, runs and events a reader delivers. */
#ifndef READ_FILTER_H
#define READ_FILTER_H

#include "read/run.h"

enum { NAME_VERDICT_BITS = 12 };

/* What the filter comes to in one file. */
typedef struct {
    uint64_t streams;          /* as in a summary */
    uint32_t kinds;            /* that may pass */
    bool has_sampling_streams; /* STREAM_SAMPLES_ONLY */
} file_filter;

typedef struct {
    tb_reader_options options;
    uint64_t from, last; /* the window, both inclusive */
    bool has_window;
    struct name_verdict {
        uint64_t serial, frame, from, until;
        uint32_t process, name;
        tb_type type; /* set instead of the others */
        bool passes;
    } verdicts[1 << NAME_VERDICT_BITS];
} filter;

file_filter filter_file(filter *wanted, trace *source);
stream_choice filter_stream(const filter *wanted, stream_state *stream);

static inline bool filter_overlaps(const filter *wanted, uint64_t first, uint64_t last) {
    return first <= wanted->last && last >= wanted->from;
}

/* Whether the events of this run, in nanoseconds, have to be looked at one by one. */
bool filter_is_selective(const filter *wanted, const run_cursor *at, const run_header *run);

/* `label` is the event's own, or for an exit that of its enter. */
bool filter_event(filter *wanted, const run_cursor *at, uint64_t time, const tb_site *site,
                  const tb_value *values, const tb_open_span *label);

/* The next event of the run, which is consumed either way; false if it does not pass. */
static ALWAYS_INLINE bool filter_step(filter *wanted, run_cursor *at, tb_event *event) {
    run_step(at, event);
    return !at->selective ||
           (event->number >= at->wanted &&
            filter_event(wanted, at, event->time, &event->site, event->values,
                         &(tb_open_span){event->entered, event->site.frame, event->site.name}));
}

/* Steps over the events that the last batch gave. */
void run_catch_up(run_cursor *at);

/* The next events of the run that pass and are not after `until`; false if there are none. */
bool filter_batch(filter *wanted, run_cursor *at, uint64_t until, tb_batch *batch);

#endif
