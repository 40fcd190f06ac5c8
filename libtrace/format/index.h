/* Entries of the index: each sums up a stretch of frames (spec/index.md). */
#ifndef FORMAT_INDEX_H
#define FORMAT_INDEX_H

#include "format/frame.h"

enum {
    INDEX_FANOUT = 32,
    INDEX_LEVELS = 12,
    INDEX_GRAIN = 128 << 10, /* bytes of frames that one entry of level 0 aims for */
    CLOCK_RANGES = SECTION_SLOTS,
    RANGE_COUNT = SECTION_SLOTS + TB_MAX_CLOCKS,
    MAX_ENTRY_SIZE = (8 + 2 * RANGE_COUNT) * VARINT_MAX_SIZE
};

typedef struct {
    uint64_t streams;             /* bits 1 << id % 64 */
    uint32_t kinds;               /* bits 1 << kind */
    uint32_t present;             /* which ranges are set */
    tb_range ranges[RANGE_COUNT]; /* ids of each section, then times of each clock */
} summary;

static inline bool summary_has(const summary *sum, unsigned range) {
    return sum->present >> range & 1;
}

static inline void summary_clear(summary *sum) {
    sum->streams = sum->kinds = sum->present = 0;
}

/* False if the frame's plain head breaks a rule. */
bool summary_of_frame(summary *sum, const frame *source);
void summary_merge(summary *into, const summary *more);
bool summary_covers(const summary *outer, const summary *inner);

/* At level 0, frames that lie back to back; above, one index frame with entries a level lower. */
typedef struct {
    uint32_t level;
    uint64_t position, size;
    uint64_t first, last; /* sequence numbers */
    summary contents;
} index_entry;

void index_entry_encode(sink *out, const index_entry *entry);
bool index_entry_decode(cursor *in, index_entry *entry);

/* Adds a frame to an entry of level 0, which is empty if its size is 0. */
void index_entry_extend(index_entry *entry, const frame *next, const summary *contents);

#endif
