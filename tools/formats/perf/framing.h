/* Where records start and end. They have no checksum and no sync mark, so a record is believed
 * only if what follows it agrees. */
#ifndef TOOLS_FORMATS_PERF_FRAMING_H
#define TOOLS_FORMATS_PERF_FRAMING_H

#include "formats/perf/record.h"
#include "formats/window.h"

enum { FRAMING_WINDOW = 512 << 10, REMEMBERED_EVENTS = 64 };

typedef struct {
    const perf_layout *layout;
    window in;
    uint64_t limit;                         /* no record lies beyond it */
    uint64_t claimed_end;                   /* where the header says that records end, or 0 */
    bool has_features;                      /* this is the file with the header */
    uint64_t last_words[REMEMBERED_EVENTS]; /* of each event's previous sample, as stored */
} framing;

/* The bytes at the window's offset that lie below the limit; `size` of them if there are. */
static inline tb_bytes framing_peek(framing *from, size_t size) {
    tb_bytes bytes = window_peek(&from->in, size);
    uint64_t left = from->in.offset < from->limit ? from->limit - from->in.offset : 0;
    return (tb_bytes){bytes.data, bytes.size < left ? bytes.size : (size_t)left};
}

/* Whether a record that can be believed starts at the window's offset, which does not move. */
bool framing_accept(framing *from, perf_record *record);

/* Moves to the next record that those after it confirm; false at the limit if there is none. */
bool framing_resume(framing *from);

/* How much of a compressed record comes before a zeroed sector or tail. */
size_t before_zeros(tb_bytes record, uint64_t offset);

/* Whether the rest of a pipe is perf's own closing message, captured from its stderr. */
bool is_only_text_left(framing *from, size_t skipped);

#endif
