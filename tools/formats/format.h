/* Traces in other formats: recognise, check, repair and import them. Results come as they do for
 * .tb files, through the callbacks of tb_check_options (on_file gets no tb_file) and a tb_report.
 */
#ifndef TOOLS_FORMATS_FORMAT_H
#define TOOLS_FORMATS_FORMAT_H

#include <tracebook.h>

typedef struct format_pass format_pass;

enum { FORMAT_HEAD = 64 << 10 };

typedef struct {
    const char *path;
    bool directory;
    tb_bytes head; /* a file's first FORMAT_HEAD bytes, after gzip if `gzip` */
    bool gzip;
} format_candidate;

typedef struct {
    const char *name;        /* "perf.data" */
    const char *clean_means; /* what a check can prove without checksums, as a phrase */
    bool (*recognise)(const format_candidate *candidate);
    void (*scan)(format_pass *pass); /* the one reader; see formats/pass.h */
} trace_format;

/* NULL for a Tracebook file or result, and for whatever is unknown or cannot be read. */
const trace_format *format_of(const char *path);

/* Each gives TB_OK if the job was done, whatever the verdict. A failure also comes as a problem.
 * The input never changes. `options` and `error` may be NULL; `more_paths` is not used. */

tb_status format_check(const trace_format *format, const char *path,
                       const tb_check_options *options, tb_report *report, tb_error *error);

/* Writes `options->output` in the same format, whole or not at all. */
tb_status format_repair(const trace_format *format, const char *path,
                        const tb_check_options *options, tb_report *report, tb_error *error);

/* Open `writer` with TB_NEVER_DROP. What is not carried over is counted on stderr. */
tb_status format_import(const trace_format *format, const char *path,
                        const tb_check_options *options, tb_writer *writer, tb_report *report,
                        tb_error *error);

#endif
