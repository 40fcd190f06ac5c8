#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/progress.h"
#include "convert/convert.h"
#include "formats/perf/perf.h"

tb_writer *result_add_file(const export_job *job, const tb_header *origin, const char *prefix,
                           uint32_t flags) {
    /* The result is synced once, before it is moved into place. */
    tb_writer_options options = {.size = sizeof options,
                                 .sync_ms = INT32_MAX,
                                 .flags = TB_NEVER_DROP | flags,
                                 .file_prefix = prefix,
                                 .origin = origin};
    tb_error error;
    tb_writer *writer = tb_writer_open(job->path, &options, &error);
    if (!writer) export_fail(job, error.message);
    return writer;
}

void result_close_file(const export_job *job, tb_writer *writer) {
    tb_error error;
    if (tb_writer_close(writer, &error) != TB_OK) export_fail(job, error.message);
}

/* Under its own name, unless a different file has taken that. */
static int create_copy(const export_job *job, const char *name) {
    for (unsigned attempt = 0;; attempt++) {
        char path[PATH_MAX], number[16] = "";
        if (attempt) snprintf(number, sizeof number, "%u-", attempt);
        snprintf(path, sizeof path, "%s/%s%s%s", job->path, number, name,
                 ends_with(name, ".tb") ? "" : ".tb");
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (file >= 0) return file;
        if (errno != EEXIST) export_fail(job, strerror(errno));
    }
}

/* A copy keeps the identity of its events, so merging it again doubles nothing. */
bool copy_if_clean(const export_job *job, const char *path) {
    tb_check_options options = {
        .size = sizeof options, .memory = job->input->options.memory, .flags = TB_QUICK};
    tb_report report;
    if (tb_check(path, &options, &report, NULL) != TB_OK || report.verdict != TB_CLEAN ||
        report.lost_events || !report.end_proved)
        return false;
    int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0) return false;
    int to = create_copy(job, basename(path));
    for (ssize_t count; (count = sendfile(to, from, NULL, 1 << 30));)
        if (count < 0) export_fail(job, strerror(errno));
    close(from);
    if (close(to) != 0) export_fail(job, strerror(errno));
    return true;
}

static int import(const export_job *job, const trace_format *format, const char *path) {
    reading *input = job->input;
    tb_check_options options = {.size = sizeof options,
                                .memory = input->inputs.memory,
                                .context = input,
                                .on_problem = reading_tell,
                                .on_progress = progress_show};
    tb_writer *writer = result_add_file(job, NULL, "import", 0);
    tb_report report;
    tb_status status = format_import(format, path, &options, writer, &report, NULL);
    result_close_file(job, writer);
    return (status != TB_OK ? STATUS_FAILED : 0) | (report.unrepaired_loss ? STATUS_LOST : 0);
}

static bool has_filters(const reading *input) {
    const tb_reader_options *given = &input->options;
    return given->from || given->to || given->type || given->name || given->stream || given->host ||
           given->ranks.count || given->pids.count || given->threads.count || input->min_duration;
}

int convert_to_result(const export_job *job) {
    if (mkdir(job->path, 0777) != 0) export_fail(job, strerror(errno));
    const inputs *given = &job->input->inputs;
    bool whole = !has_filters(job->input);
    const trace_format *format = whole && given->count == 1 ? format_of(given->paths[0]) : NULL;
    /* perf.data takes the way of every reading tool, which also binds its addresses. */
    if (!format || format == &perf_format) return slice_result(job, whole);
    return import(job, format, given->paths[0]);
}

int convert_to_file(const export_job *job) {
    char directory[PATH_MAX], file[2 * PATH_MAX];
    snprintf(directory, sizeof directory, "%s.d", job->path);
    int status = convert_to_result(&(export_job){job->input, directory, job->name});
    if (status & STATUS_FAILED) return status;
    struct dirent **entries;
    int count = scandir(directory, &entries, NULL, alphasort);
    if (count < 0) export_fail(job, strerror(errno));
    for (int i = 0; i < count; i++) {
        if (ends_with(entries[i]->d_name, ".tb"))
            snprintf(file, sizeof file, "%s/%s", directory, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    if (count != 3) { /* with . and .. */
        tool_say("%s: the output has %d files, not one; leave off .tb to get a directory",
                 job->name, count - 2);
        return status | STATUS_FAILED;
    }
    if (rename(file, job->path) != 0 || rmdir(directory) != 0) export_fail(job, strerror(errno));
    return status;
}
