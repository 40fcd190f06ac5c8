/* Import: samples, threads, mappings and build ids, written to the pass's writer. */
#ifndef TOOLS_FORMATS_PERF_IMPORT_H
#define TOOLS_FORMATS_PERF_IMPORT_H

#include "formats/perf/walk.h"

/* Give import_close the sink's context. */
record_sink import_open(const perf_layout *layout, bool has_rounds);
void import_close(void *context);

#endif
