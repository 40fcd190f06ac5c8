/* All that reading finds goes into one table, whose rows combine in any order. So threads and MPI
 * ranks can each fill their own, and the sum is the same however the work was shared out. */
#ifndef TOOLS_REPORT_FINDINGS_H
#define TOOLS_REPORT_FINDINGS_H

#include "report/request.h"
#include "report/table.h"

/* Each section with the fields of its key. An `event` is "" for spans, or SAMPLED and what was
 * sampled. A `label` and an `owner` are as below. */
enum {
    FACTS,       /* property, value: in how many files, and their lowest rank, inverted */
    PROBLEMS,    /* path, offset, stream, first, message, remedy */
    STREAMS,     /* owner, file id, stream id */
    ACTIVITY,    /* as STREAMS, then a column of the timeline: events, gaps */
    FUNCTIONS,   /* event, label, owner */
    PATHS,       /* event, owner, each function from the root (spellings.h) */
    SPELLINGS,   /* hash, name */
    MESSAGES,    /* sender + 1, receiver + 1 */
    COLLECTIVES, /* "", label, owner */
    RANKED       /* only while printing; see ranking.c */
};

#define SAMPLED "+"

/* The values of rows, by section. */
enum { PROBLEM_LOST, PROBLEM_STATUS, PROBLEM_OPEN };
enum {
    STREAM_EVENTS,    /* that the filters select */
    STREAM_DROPPED,   /* as drop records count them */
    STREAM_CUT,       /* spans */
    STREAM_NUMBERS,   /* all events read */
    STREAM_COVERED,   /* the time that they cover */
    STREAM_NOT_FIRST, /* the first time, inverted so that the earliest wins */
    STREAM_NOT_START, /* the same, with durations that began before it */
    STREAM_CLOCK,     /* the latest time of an event */
    STREAM_LAST,      /* or of the end of its duration */
    STREAM_NEXT,      /* the number after the last event read */
    STREAM_NESTS      /* whether a span was ever open */
};
enum { COST_SELF, COST_TOTAL, COST_CALLS, COST_CUT, COST_VALUES };
enum { COST_SELF_WEIGHT = COST_CALLS, COST_TOTAL_WEIGHT = COST_CUT };             /* of samples */
enum { COST_TIME = COST_SELF, COST_SENT = COST_TOTAL, COST_RECEIVED = COST_CUT }; /* collectives */
enum { PATH_SELF, PATH_CUT, PATH_VALUES };
enum { TRAFFIC_COUNT, TRAFFIC_BYTES, TRAFFIC_TIME, TRAFFIC_VALUES }; /* sent, then received */

extern const row_shape findings_shapes[SORT_SECTIONS];
table *findings_table(size_t memory);

void findings_add_fact(table *findings, const char *name, const char *value);
void findings_add_ranks_fact(table *findings, const char *name, const char *value, int64_t rank);
void findings_add_rank(table *findings, int64_t rank);
void findings_add_problem(table *findings, const tb_problem *problem);

/* Says each problem once on stderr, and adds to the exit status in `job`. */
void findings_tell_problems(table *findings, reading *job);

/* What a cost is charged to. `detail` is a caller, a source file, a group of ranks, or "". */
typedef struct {
    const char *name, *detail;
    uint64_t line;
} label;

void key_label(key *k, label what);
label take_label(tb_bytes *rest);

/* Whose cost it is. What the grouping does not tell apart is 0 or "", and the rank -1. */
typedef struct {
    int64_t rank;
    const char *host, *name;
    uint64_t pid, thread;
} owner;

/* `thread` is that of a sample, or 0. BY_NOTHING keeps the rank, to measure imbalance. */
void key_owner(key *k, grouping by, const tb_stream_info *stream, uint64_t thread);
void key_no_owner(key *k);
owner take_owner(tb_bytes *rest);

/* "spans", or what was sampled. */
const char *event_title(const char *event);

/* Gives `owner` in words, to be freed. */
char *owner_title(owner who, grouping by);

#endif
