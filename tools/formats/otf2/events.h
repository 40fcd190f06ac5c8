/* Salvages one location's event file, and accounts for what it lacks. */
#ifndef TOOLS_FORMATS_OTF2_EVENTS_H
#define TOOLS_FORMATS_OTF2_EVENTS_H

#include "formats/otf2/archive.h"

typedef struct {
    uint64_t time;
    uint8_t type;
    byte_cursor attributes; /* empty if it has none */
    byte_cursor body;
    tb_bytes bytes; /* of both records */
} otf2_event;

typedef struct {
    void *context;
    void (*on_event)(void *context, const otf2_event *event);
    void (*on_gap)(void *context, uint64_t lost); /* 0 if they are not counted; may be NULL */
    /* May be NULL. Is offered the events of a sound chunk as they are; false asks for each. */
    bool (*take_chunk)(void *context, byte_cursor events, uint64_t count);
} otf2_sink;

/* `sink` may be NULL. */
void otf2_read_events(otf2_archive *archive, otf2_location *location, const otf2_sink *sink);

/* Tells of files that are missing or have no end. How much that costs shows only once all
 * locations are read, and it is known whether the counts in their definitions are true. */
void otf2_tell_endings(otf2_archive *archive);

#endif
