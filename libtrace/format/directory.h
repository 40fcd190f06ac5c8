/* The plain head of an events frame: enough to count and skip without decoding (spec/events.md). */
#ifndef FORMAT_DIRECTORY_H
#define FORMAT_DIRECTORY_H

#include "format/frame.h"

enum {
    MAX_BLOCK_ITEMS = 1 << 18, /* each of: events, values, stack frames, open spans, runs */
    MAX_BLOCK_SITES = UINT16_MAX,
    MAX_BLOCK_DECODED = 2 << 20,
    VALUE_COLUMNS = 8
};

/* The parts that follow the directory. */
enum {
    PART_SITES,
    PART_TOKENS,
    PART_DELTAS,
    PART_USUAL,
    PART_ESCAPE_TOPS,
    PART_ESCAPE_RESTS,
    PART_OPEN,
    PART_BLOBS,
    PART_STACK_GROWTH,
    PART_STACK_FRAMES,
    PART_STACK_NEW,
    PART_COLUMNS,
    PART_COUNT = PART_COLUMNS + VALUE_COLUMNS
};

/* Consecutive events of one stream. Times are in its clock. */
typedef struct {
    uint32_t stream, clock;
    uint64_t first; /* event number */
    uint32_t count;
    uint32_t depth, open_count;
    bool ends_in_drop;
    uint64_t dropped;
    uint64_t since;     /* the time of the event before it */
    uint64_t last;      /* that of its last event */
    uint64_t low, high; /* bounds of its times and durations */
} run_header;

typedef struct {
    uint32_t kinds; /* bits 1 << kind */
    uint32_t values, stack_frames;
    cursor runs, parts;
    run_header run; /* the one that directory_next gave last */
} directory;

/* Each run is stored against the one before, which is zeroed at first. */
void run_encode(sink *out, const run_header *run, const run_header *before);
void directory_encode(sink *out, const directory *head);

directory directory_open(cursor payload);

/* False at the end, when cursor_finished(&head->runs) tells whether all was valid. */
bool directory_next(directory *head);

/* A run tells of spans that were open since the event before it, so a window there needs it. */
static inline uint64_t run_reach(const run_header *run) {
    return run->depth ? lesser(run->since, run->low) : run->low;
}

#endif
