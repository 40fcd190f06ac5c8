/* Decides which files, index entries, streams, runs and events a reader delivers. */
#ifndef READ_FILTER_H
#define READ_FILTER_H

#include "read/run.h"

enum { TYPE_VERDICTS = 1024, NAME_VERDICT_BITS = 12 };

/* What the filter comes to in one file. */
typedef struct {
    uint64_t streams;          /* as in a summary */
    uint32_t kinds;            /* that may pass */
    bool has_sampling_streams; /* STREAM_SAMPLES_ONLY */
} file_filter;

/* Patterns are matched once, and their verdicts kept. `serial` is that of the file. */
typedef struct {
    uint64_t serial;
    tb_type type;
    uint8_t kind;
    bool passes;
} type_verdict;

typedef struct {
    uint64_t serial, frame, from, until;
    uint32_t process, name;
    bool passes;
} name_verdict;

typedef struct {
    tb_reader_options options;
    uint64_t from, last; /* the window, both inclusive */
    bool has_window;
    type_verdict types[TYPE_VERDICTS];
    name_verdict names[1 << NAME_VERDICT_BITS];
} filter;

file_filter filter_file(filter *wanted, trace *source);
stream_choice filter_stream(const filter *wanted, stream_state *stream);

static inline bool filter_overlaps(const filter *wanted, uint64_t first, uint64_t last) {
    return first <= wanted->last && last >= wanted->from;
}

enum { CHECK_PLACE = 1 /* number, time and thread */, CHECK_TYPE = 2, CHECK_NAME = 4 };

/* What has to be looked at in each event of this run, which is in nanoseconds. */
uint8_t filter_checks(const filter *wanted, const run_cursor *at, const run_header *run);

bool filter_passes(filter *wanted, const run_cursor *at, const tb_event *event);

/* The next event of the run that passes; false if there is none. */
bool filter_next(filter *wanted, run_cursor *at, tb_event *event);

/* Steps over the events that the last batch gave. */
void run_catch_up(run_cursor *at);

/* The next events of the run that pass and are not after `until`; false if there are none. */
bool filter_batch(filter *wanted, run_cursor *at, uint64_t until, tb_batch *batch);

#endif
