/* Builds files that no writer would: with an index tree and checkpoints in a few kilobytes, and
 * with any number replaced by a lie, under good checksums. */
#ifndef TESTS_DAMAGE_FORGE_H
#define TESTS_DAMAGE_FORGE_H

#include "damage/image.h"
#include "format/footer.h"
#include "format/index.h"

enum { FORGE_FANOUT = 6 };

/* The varint at byte `at` of a frame's payload becomes `value`. */
typedef struct {
    uint64_t sequence;
    size_t at; /* plus one; 0 for no lie */
    uint64_t value;
    bool is_indexed; /* the index and the footer repeat the lie, where they can */
} lie;

/* Zeroed but for its first members, it is ready. */
typedef struct {
    uint64_t file_id;
    lie told;

    image out;
    uint64_t sequence;
    budget memory;
    ledger account;
    ARRAY_OF(index_entry) entries;
} forge;

void forge_frame(forge *job, frame_header kind, cursor payload);

/* The frames of `from` but its index and footers, with index frames and a checkpoint between. */
void forge_copy(forge *job, image from);

/* Moves the entries of level 0 into an index frame, if they are at least FORGE_FANOUT. */
void forge_fold(forge *job);
void forge_footer(forge *job, uint32_t flags);

/* Frees all but the bytes. */
image forge_finish(forge *job);

/* forge_copy, closed. */
image forge_file(image from, lie told);

/* The payload with the lie in it, and the lengths around the lie put right. */
image payload_with_lie(uint8_t section, cursor payload, size_t at, uint64_t value);

/* The values that lies take: 0, 1, each cap of the format, and the edges of integer types. */
extern const uint64_t extremes[];
extern const size_t extreme_count;

#endif
