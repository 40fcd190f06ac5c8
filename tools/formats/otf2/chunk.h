/* Finds the stretches of one event chunk that can be believed. OTF2 has no checksums, but every
 * field must be well formed, time never goes back, and the header counts the events. */
#ifndef TOOLS_FORMATS_OTF2_CHUNK_H
#define TOOLS_FORMATS_OTF2_CHUNK_H

#include "containers/array.h"
#include "formats/otf2/records.h"

/* Starts with a timestamp and ends with an event. */
typedef struct {
    uint32_t start, end;
} otf2_stretch;

typedef struct {
    /* Given. */
    byte_cursor bytes;
    bool full;          /* as long as a chunk can be, so it may end in padding */
    bool tolerant;      /* of unknown types and further fields */
    uint64_t promised;  /* events; OTF2_UNDEFINED if the header is bad */
    uint64_t next_time; /* the first of the next chunk, or 0 */
    uint64_t time;      /* of the last event before it; becomes that of its own last */

    /* Found. */
    ARRAY_OF(otf2_stretch) stretches;
    uint64_t events;
    bool ended, needed_tolerance;
    size_t damage_start, damage_end; /* around all of it; the end is 0 if there is none */
} otf2_chunk;

void otf2_examine_chunk(otf2_chunk *chunk);

#endif
