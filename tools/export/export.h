/* The formats that tbconvert writes. */
#ifndef TOOLS_EXPORT_EXPORT_H
#define TOOLS_EXPORT_EXPORT_H

#include "cli/reading.h"

typedef struct {
    reading *input;   /* an exporter may use half of its memory */
    const char *path; /* to create; it is moved into place only if the export succeeds */
    const char *name; /* what the user calls it */
} export_job;

/* Each gives the exit status, or exits with STATUS_FAILED if its output cannot be written. */
int export_chrome(const export_job *job);
int export_perfetto(const export_job *job);
int export_pprof(const export_job *job);
int export_otf2(const export_job *job); /* only with HAVE_OTF2 */

_Noreturn void export_fail(const export_job *job, const char *cause);

/* Creates the output, through gzip if `compress`. A write that fails ends the tool. */
FILE *export_create(const export_job *job, bool compress);

#endif
