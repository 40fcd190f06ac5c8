/* Frames: the physical records of a file (spec/frames.md). */
#ifndef FORMAT_FRAME_H
#define FORMAT_FRAME_H

#include <tracebook.h>

#include "base/bytes.h"

#define FRAME_MAGIC "\xf7TBK"
#define MAX_NUMBER (UINT64_C(1) << 56) /* of a frame, of an event in its stream, of a byte */

enum {
    FRAME_MAGIC_SIZE = 4,
    FRAME_HEADER_SIZE = 88,
    MAX_FRAME_HEADER_SIZE = 256, /* in any version */
    MAX_PAYLOAD = 16 << 20,
    LAST_DEFINITION_SECTION = TB_SECTION_ATTACHMENTS,
    SECTION_SLOTS = 16 /* definition sections, present and future, are numbered below this */
};

enum {
    FRAME_OPTIONAL = 1, /* a reader that does not know its section may skip it */
    FRAME_PORTABLE = 2, /* a rewriter that does not know its section may copy it */
    FRAME_REPEAT = 4    /* a second copy of a table */
};

/* The highest ids of the definitions that change what events mean, though no event refers to them.
 * Frames and the journal carry them, or their loss would not show. */
typedef struct {
    uint32_t clock_pairs, modules;
} context_ids;

typedef struct {
    uint8_t section, flags, codec;
    uint32_t payload_size;
    uint64_t file_id, sequence;
    uint64_t appender; /* the sequence number of its appender's first frame */
    uint64_t offset, synced;
    uint64_t events; /* numbered before this frame, in all streams */
    context_ids context;
    uint64_t payload_hash;
} frame_header;

typedef struct {
    frame_header header;
    cursor payload;
    uint64_t position; /* where it was found, which damage can make differ from header.offset */
} frame;

typedef enum {
    HEADER_VALID,
    HEADER_ABSENT,  /* no magic, or its checksum fails */
    HEADER_INVALID, /* its checksum holds, but a value is past a limit */
    HEADER_NEWER    /* only file_id is set */
} header_state;

void frame_header_encode(const frame_header *header, uint8_t bytes[FRAME_HEADER_SIZE]);
header_state frame_header_decode(cursor in, frame_header *header);

uint64_t checksum(cursor bytes);

static inline bool frame_is_intact(const frame *found) {
    return checksum(found->payload) == found->header.payload_hash;
}

static inline uint64_t frame_size(const frame_header *header) {
    return FRAME_HEADER_SIZE + (uint64_t)header->payload_size;
}

static inline bool is_definition_section(uint32_t section) {
    return section >= TB_SECTION_HEADER && section <= LAST_DEFINITION_SECTION;
}

#endif
