/* A buffered view of a file, and the frames in it. */
#ifndef READ_WINDOW_H
#define READ_WINDOW_H

#include "read/trace.h"

/* Zeroed but for `source`, it is ready. */
typedef struct {
    trace *source;
    uint64_t read_ahead_to; /* a hint: bytes up to here will be wanted */
    uint64_t position;
    byte_array bytes;
} window;

/* Fewer bytes at the end of the file, and none after a failure. Valid until the next call. */
cursor window_view(window *view, uint64_t position, size_t size);
header_state window_header(window *view, uint64_t position, frame_header *header);

/* Gives `found` its payload: RULE_READABLE if that is intact, else the rule that it breaks. */
rule window_payload(window *view, frame *found);

/* An intact frame of this file, or one replayed from its journal. */
bool window_frame(window *view, uint64_t position, frame *found);

/* The first place in [from, until) where a header has a good checksum; else `until`. */
uint64_t window_find_header(window *view, uint64_t from, uint64_t until, frame_header *header);

/* The last valid header before `until` that stands at its own offset; else TB_UNKNOWN. */
uint64_t window_find_header_before(window *view, uint64_t until, frame_header *header);

void window_free(window *view);

#endif
