/* An archive is NAME.otf2 (the anchor), NAME.def, and NAME/ID.evt and NAME/ID.def for each
 * location. Any of them may be missing. */
#ifndef TOOLS_FORMATS_OTF2_ARCHIVE_H
#define TOOLS_FORMATS_OTF2_ARCHIVE_H

#include <limits.h>

#include "formats/otf2/records.h"
#include "formats/store.h"
#include "formats/window.h"

/* Leaves room for the name of a location's file. */
enum { MOST_BASE = PATH_MAX - 32 };

typedef enum { FILE_MISSING, FILE_DAMAGED, FILE_WHOLE } file_state;

typedef struct {
    file_state state;
    bool big_endian, newer; /* `newer`: it may hold types and fields that we do not know */
    bool packed;            /* in SION containers or compressed */
    uint8_t version[3];
    uint64_t event_chunk, definition_chunk, definitions, trace_id, extras;
    tb_bytes machine, creator, description;
    tb_bytes properties; /* their count, then keys and values, as in the file */
    char *bytes;
} otf2_anchor;

typedef struct {
    uint64_t id;
    bool defined;
    uint64_t declared; /* events, by its definition; some writers put nonsense there */

    /* What its event file held. Damage from `tail` on is not yet told, nor counted in `lost`. */
    file_state events;
    bool ended;
    uint64_t found, lost, promised, tail, size;
} otf2_location;

typedef struct {
    format_pass *pass;
    char base[MOST_BASE]; /* the path up to NAME */
    otf2_anchor anchor;
    store locations;
    store definitions; /* only for a repair or an import; see definitions.h */
    file_state global;
    bool extended;             /* the global definitions are sound, but not all are of OTF2 3.0 */
    uint64_t ticks_per_second; /* 0 if that is lost */
    uint64_t total_bytes, unused_definitions;
} otf2_archive;

/* Finds the archive that a path names or holds, and gives how many there are. */
size_t otf2_find(const char *path, char base[MOST_BASE]);

/* BASE + `suffix`, or with a location BASE/ID + `suffix`. */
const char *otf2_path(char path[PATH_MAX], const char *base, const otf2_location *location,
                      const char *suffix);

/* False if there is no such file, or after a failure. */
bool otf2_open(otf2_archive *archive, window *in, const char *path);
void otf2_close(otf2_archive *archive, window *in, const char *path);

void otf2_read_anchor(otf2_archive *archive);

/* Adds the location if it is new. NULL after a failure. */
otf2_location *otf2_location_of(otf2_archive *archive, uint64_t id);

/* Adds the locations that have a file. */
void otf2_list_locations(otf2_archive *archive);

#endif
