/* Writes the global definitions of a repaired archive: those that survive, and made-up ones for
 * whatever the events refer to that does not. */
#ifndef TOOLS_FORMATS_OTF2_PLACEHOLDERS_H
#define TOOLS_FORMATS_OTF2_PLACEHOLDERS_H

#include "formats/otf2/encode.h"
#include "formats/otf2/scope.h"

typedef struct {
    otf2_scope *scope;
    store made_up;                /* the placeholders */
    uint64_t next_id[KIND_COUNT]; /* above every id that survives or is referred to */
    uint64_t first_time, last_time;
    uint64_t empty_group; /* of ranks, for communicators; 0 until one needs it */
    store redefined;      /* lost definitions that got a placeholder under their own id */
    otf2_body body;
    otf2_file file;
} otf2_globals;

void otf2_globals_begin(otf2_globals *globals, otf2_scope *scope);

/* The id of a placeholder for the reference. `detail` is the type of an attribute or parameter, or
 * how many members a metric has. */
uint64_t otf2_stand_in(otf2_globals *globals, const otf2_reference *reference, uint8_t detail);

/* Gives how many definitions it wrote. */
uint64_t otf2_globals_end(otf2_globals *globals, const char *path);

#endif
