/* Repair: the intact records, written as a perf.data of the same form and byte order. */
#ifndef TOOLS_FORMATS_PERF_REWRITE_H
#define TOOLS_FORMATS_PERF_REWRITE_H

#include "formats/perf/walk.h"

typedef struct rewriter rewriter;

/* Creates `path` for the records of the main file, or else of a part. NULL after a failure. */
rewriter *rewrite_open(const perf_layout *layout, const char *path, bool is_main);

/* Fits a record_sink. */
void rewrite_record(void *context, const perf_record *record, const record_source *source);

/* Completes the file; a main one gets its header and features. */
void rewrite_close(rewriter *out);

#endif
