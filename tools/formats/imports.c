#include "formats/imports.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bind/finalize.h"
#include "formats/perf/perf.h"
#include "formats/staging.h"

struct imports {
    staging scratch;
    inputs given;
    char *paths[]; /* ends with NULL */
};

static bool bind_addresses(const reading *job, const char *result) {
#ifdef HAVE_BIND
    finalize_options options = {.memory = job->inputs.memory, .quiet = true};
    finalizer *binder = finalizer_open(&options);
    int status = finalize_path(binder, result);
    finalizer_close(binder);
    return !(status & STATUS_FAILED);
#else
    (void)job, (void)result;
    tool_say("addresses have no names, since this build lacks libdw; rebuild with make deps full");
    return true;
#endif
}

static bool import(reading *job, const trace_format *format, const char *path, const char *result) {
    const tb_reader_options *reader = &job->options;
    tb_writer_options writing = {.size = sizeof writing,
                                 .sync_ms = INT32_MAX,
                                 .flags = TB_NEVER_DROP,
                                 .file_prefix = "import"};
    tb_check_options how = {.size = sizeof how,
                            .memory = job->inputs.memory,
                            .context = reader->context,
                            .on_problem = reader->on_problem,
                            .on_progress = reader->on_progress};
    tb_error error;
    tb_report report = {0};
    tb_writer *writer = tb_writer_open(result, &writing, &error);
    if (writer) format_import(format, path, &how, writer, &report, NULL);
    if (!writer || tb_writer_close(writer, &error) != TB_OK) {
        tool_say("%s; point TMPDIR at a directory with room", error.message);
        return false;
    }
    if (report.unrepaired_loss) job->status |= STATUS_LOST;
    if (report.failure) return false;
    if (format == &perf_format && !bind_addresses(job, result)) job->status |= STATUS_FAILED;
    return true;
}

/* The path to read in place of `path`, or NULL. */
static char *readable_form(reading *job, const char *path, size_t index) {
    const trace_format *format = format_of(path);
    if (!format) return tool_need(strdup(path));
    staging *scratch = &job->imports->scratch;
    if (!*scratch->path && !staging_begin_scratch(scratch)) {
        tool_say("%s: no temporary directory for its import: %s; point TMPDIR at one", path,
                 strerror(errno));
        return NULL;
    }
    char *result = text_of("%s/%09zu", scratch->path, index);
    if (import(job, format, path, result)) return result;
    free(result);
    return NULL;
}

void imports_begin(reading *job) {
    size_t count = job->inputs.count, kept = 0;
    job->imports = tool_need(calloc(1, sizeof *job->imports + (count + 1) * sizeof(char *)));
    job->imports->given = job->inputs;
    for (size_t i = 0; i < count; i++) {
        if ((job->imports->paths[kept] = readable_form(job, job->inputs.paths[i], i)))
            kept++;
        else
            job->status |= STATUS_FAILED;
    }
    job->inputs.paths = (const char *const *)job->imports->paths;
    job->inputs.count = kept;
}

void imports_end(reading *job) {
    struct imports *made = job->imports;
    if (!made) return;
    if (*made->scratch.path) staging_discard(&made->scratch);
    for (char **path = made->paths; *path; path++) free(*path);
    job->inputs = made->given;
    job->imports = NULL;
    free(made);
}
