/* The two outputs of a pass over an archive. Each takes the locations one by one, with `scope`
 * entered, and reads their events. */
#ifndef TOOLS_FORMATS_OTF2_JOBS_H
#define TOOLS_FORMATS_OTF2_JOBS_H

#include "formats/otf2/events.h"
#include "formats/otf2/scope.h"

typedef struct otf2_repair otf2_repair;
otf2_repair *otf2_repair_begin(otf2_scope *scope);
void otf2_repair_location(otf2_repair *repair, otf2_location *location);
void otf2_repair_end(otf2_repair *repair);

typedef struct otf2_import otf2_import;
otf2_import *otf2_import_begin(otf2_scope *scope);
void otf2_import_location(otf2_import *import, otf2_location *location);
void otf2_import_end(otf2_import *import);

#endif
