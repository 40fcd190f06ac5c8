#include "formats/format.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "cli/tool.h"
#include "formats/pass.h"
#include "formats/staging.h"

static tb_status finish(format_pass *pass, tb_report *report, tb_error *error) {
    for (size_t i = 0; i < MOST_OMISSIONS && !pass_failed(pass); i++)
        if (pass->omitted[i].count && (pass->writer || pass->output))
            tool_say("%s: not carried over: %" PRIu64 " %s", pass->path, pass->omitted[i].count,
                     pass->omitted[i].what);
    if (!pass->report.end) pass->report.start = TB_UNKNOWN;
    /* A copy that could not be written says nothing of the input. */
    bool abandoned = pass->options.output && pass->error.status == TB_SYSTEM;
    if (pass->options.on_file && !abandoned)
        pass->options.on_file(pass->options.context, &pass->report, NULL);
    *report = pass->report;
    if (error) *error = pass->error;
    return pass->error.status;
}

tb_status format_check(const trace_format *format, const char *path,
                       const tb_check_options *options, tb_report *report, tb_error *error) {
    return format_import(format, path, options, NULL, report, error);
}

tb_status format_import(const trace_format *format, const char *path,
                        const tb_check_options *options, tb_writer *writer, tb_report *report,
                        tb_error *error) {
    format_pass pass = pass_begin(path, options);
    pass.writer = writer;
    format->scan(&pass);
    return finish(&pass, report, error);
}

static void write_repaired(const trace_format *format, format_pass *pass, staging *stage) {
    /* Whoever may not read the input may not read its copy. */
    struct stat input = {0};
    stat(pass->path, &input);
    mode_t usual = umask(0);
    umask(usual | (input.st_mode & S_IRGRP ? 0 : S_IRWXG) |
          (input.st_mode & S_IROTH ? 0 : S_IRWXO));
    pass->output = stage->path;
    format->scan(pass);
    umask(usual);
    if (pass->live && !pass->report.end_proved && !(pass->options.flags & TB_FORCE))
        pass_fail(pass, TB_LOCKED, "it is still being written; wait, or copy it with --force");
    if (pass_failed(pass))
        staging_discard(stage);
    else if (!staging_commit(stage))
        pass_fail(pass, TB_SYSTEM, "cannot create %s", pass->options.output);
    pass->report.repaired = !pass_failed(pass) && pass->report.verdict != TB_CLEAN;
}

static void refuse_in_place(const trace_format *format, format_pass *pass) {
    format->scan(pass);
    if (pass->report.verdict > TB_LIVE)
        pass_fail(pass, TB_INVALID, "%s is repaired into a copy; run tbrepair on it alone, with -o",
                  format->name);
}

tb_status format_repair(const trace_format *format, const char *path,
                        const tb_check_options *options, tb_report *report, tb_error *error) {
    format_pass pass = pass_begin(path, options);
    staging stage;
    if (!pass.options.output)
        refuse_in_place(format, &pass);
    else if (!staging_begin(&stage, pass.options.output))
        pass_fail(&pass, TB_SYSTEM, "cannot create %s", pass.options.output);
    else
        write_repaired(format, &pass, &stage);
    return finish(&pass, report, error);
}
