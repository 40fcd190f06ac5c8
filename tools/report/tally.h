/* One thread's reading of one file, or of its share of one. */
#ifndef TOOLS_REPORT_TALLY_H
#define TOOLS_REPORT_TALLY_H

#include "events/fields.h"
#include "events/long_spans.h"
#include "events/open_spans.h"
#include "report/samples.h"

enum { TIMELINE_COLUMNS = 400 };

/* How a file is read. Each way is slower than the one before, and right for more files. */
typedef enum {
    WAY_BLOCKS,  /* threads share out its blocks */
    WAY_STREAMS, /* they share out its streams */
    WAY_SORTED   /* and all spans are sorted by time before they are nested */
} reading_way;

/* The window on the result's clock, and the timeline's columns in it. */
typedef struct {
    uint64_t origin; /* the result's first event */
    uint64_t from, to, column_width;
} time_frame;

typedef struct {
    uint64_t start;   /* of the time that is not yet charged */
    uint64_t inner;   /* the part of that time which its callees took */
    uint64_t entered; /* as the trace has it. While nesting: when it ends. */
    uint64_t number;  /* of the event that opened it, in a stream that is sorted */
    uint32_t function, node;
    uint32_t flags; /* see spans.h */
} open_span;

typedef struct timeline {
    struct timeline *next;
    const tb_stream_info *stream; /* not valid after the last batch */
    uint32_t id;
    key key;          /* of its row in STREAMS */
    open_span *spans; /* [0] is the root, [depth] the innermost */
    size_t depth, capacity;
    uint64_t clock;  /* the latest enter, exit or gap: time that steps back counts for nothing */
    uint64_t latest; /* of the other events */
    uint64_t covered_from; /* the time at which the last break in the event numbers ended */
    bool paused, sorted;
    bool in_hole;  /* it is paused until the next batch that tells of spans */
    bool anchored; /* the open spans are those of the batch; see tells_of_spans */
    uint64_t values[ROW_VALUES];
} timeline;

typedef enum { SITE_ENTER, SITE_EXIT, SITE_SELECTED, SITE_LEFT_OUT } site_action;

/* What is known of a site in the batch numbered `batch`. */
typedef struct {
    uint32_t batch, function;
    site_action action;
} site_memo;

typedef struct {
    const request *asked;
    const char *path;
    uint64_t file_id;
    time_frame frame;
    reading_way way, needed; /* if `needed` grows past `way`, the findings are void */
    size_t memory;           /* for the profile, and as much for the pieces */
    table *findings;
    const tb_reader_options *filters; /* that the file is read with */
    long_spans *long_only;            /* or NULL */
    sorter *pieces;
    id_map holes; /* by stream and first number; any other break is the work of a filter */
    profile profile;
    sampled_stack sampled;
    sample_queue waiting;
    timeline *timelines, *current;
    site_memo *memos;
    size_t memo_count;
    uint32_t batch;
    span_list outer;
    key scratch;
} tally;

/* Set the fields up to `long_only` first. */
void tally_start(tally *t);
void tally_batch(tally *t, const tb_batch *batch);
void tally_finish(tally *t);

/* Empties the profile if it is too large. That changes all function numbers, so call it only
 * while none is held outside the open spans. */
void tally_make_room(tally *t);

/* A thread with some of the blocks knows too little to ask for more than the next way. */
static inline void tally_need(tally *t, reading_way way) {
    if (t->needed < way) t->needed = t->way + 1;
}

/* Marks a stretch of the timeline in which events are missing. */
void tally_gap(tally *t, timeline *line, uint64_t from, uint64_t to);

/* Whether the type and name filters let such an event through. */
bool tally_selects(const tally *t, tb_file *file, const tb_site *site, const char *name);

#endif
