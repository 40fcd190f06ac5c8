/* Copies a result for repair. The copy is made under another name, and renamed when it is whole. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/error.h"
#include "fsck/check.h"
#include "read/journal_copy.h"
#include "read/problems.h"

enum { CHUNK = 1 << 20 };

typedef struct {
    shelf *owner;
    uint8_t *buffer;
    tb_error *error;
} copying;

/* Either of a file and its journal may be missing. */
static tb_status copy_bytes(const copying *job, const char *from, const char *to) {
    os_file in = {0}, out = {0};
    uint64_t size = 0;
    int code = os_open(&in, from, O_RDONLY, 0), written = 0;
    if (code == ENOENT) return TB_OK;
    if (!code && !(code = os_size(&in, &size)))
        written = os_open(&out, to, O_WRONLY | O_CREAT | O_EXCL, in.mode);
    for (uint64_t at = 0; !code && !written && at < size; at += CHUNK) {
        size_t part_size = lesser(CHUNK, size - at);
        if (!(code = os_read(&in, job->buffer, part_size, at)))
            written = os_write(&out, job->buffer, part_size, at);
    }
    if (!code && !written) written = os_sync(&out);
    os_close(&in);
    os_close(&out);
    if (code) return fail_system(job->error, code, from, "read it");
    return written ? fail_system(job->error, written, to, "write it") : TB_OK;
}

static tb_status copy_pair(const copying *job, const char *from, const char *to) {
    budget *memory = &job->owner->memory;
    char *journal = journal_path(memory, from), *copied = journal_path(memory, to);
    tb_status status = journal && copied ? copy_bytes(job, journal, copied)
                                         : fail_system(job->error, ENOMEM, from, "copy it");
    budget_give(memory, journal);
    budget_give(memory, copied);
    return status ? status : copy_bytes(job, from, to);
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static tb_status copy_files(const copying *job, const char *folder) {
    shelf *owner = job->owner;
    for (size_t i = 0; i < owner->files.count; i++) {
        tb_file *file = &owner->files.items[i];
        const trace *source = trace_of(file);
        if (source && source->live && !source->failure)
            return fail(job->error, TB_LOCKED, "%s: it is being written; wait until that has ended",
                        file->path);
        /* A bad file among others is copied as it is, and the repair tells of it. */
        if (file->listing_error || (owner->files.count == 1 && (!source || source->failure))) {
            tell_failure(file);
            if (job->error) *job->error = owner->worst;
            return owner->worst.status;
        }
        trace_unload(file);
        char to[2 * PATH_MAX - 1];
        const char *name = base_name(file->path);
        snprintf(to, sizeof to, "%s/%s%s", folder, name, has_suffix(name, ".tb") ? "" : ".tb");
        tb_status status = copy_pair(job, file->path, to);
        if (status) return status;
    }
    return TB_OK;
}

static bool remove_name(void *folder, const char *name) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", (const char *)folder, name);
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) os_remove(path, false);
    return true;
}

typedef struct {
    const char *folder, *output;
    int code;
} moving;

static bool move_out(void *context, const char *name) {
    moving *job = context;
    char from[2 * PATH_MAX], to[PATH_MAX + 2];
    if (!has_suffix(name, ".tb") && !has_suffix(name, ".tbj")) return true;
    snprintf(from, sizeof from, "%s/%s", job->folder, name);
    snprintf(to, sizeof to, "%s%s", job->output, has_suffix(name, ".tbj") ? "j" : "");
    return !(job->code = os_rename_to_new(from, to));
}

static int publish(const char *folder, const char *output, bool as_file) {
    if (!as_file) return os_rename_to_new(folder, output);
    moving job = {folder, output, 0};
    int code = os_list(folder, move_out, &job);
    return code ? code : job.code;
}

static tb_status copy_and_publish(copying *job, const char *path, const char *output) {
    char folder[PATH_MAX];
    size_t length = strlen(output);
    while (length > 1 && output[length - 1] == '/') length--;
    path_kind kind = PATH_DIRECTORY;
    if (os_path_kind(output, &kind) == 0)
        return fail_system(job->error, EEXIST, output, "create it");
    os_path_kind(path, &kind);
    bool as_file = kind == PATH_FILE && job->owner->files.count == 1 && !output[length];
    int used = snprintf(folder, sizeof folder, "%.*s.partial-%08" PRIx32, (int)length, output,
                        (uint32_t)os_random());
    int code = used < PATH_MAX ? os_make_directories(folder, 0700) : ENAMETOOLONG;
    if (code) return fail_system(job->error, code, output, "create it");
    tb_status status = copy_files(job, folder);
    if (!status && ((code = publish(folder, output, as_file)) || (code = os_sync_name(output))))
        status = fail_system(job->error, code, output, "create it");
    os_list(folder, remove_name, folder);
    os_remove_directory(folder);
    return status;
}

tb_status copy_result(const char *path, const tb_check_options *options, tb_error *error) {
    copying job = {shelf_new(options->memory), NULL, error};
    bool ready = job.owner && shelf_list(job.owner, path, options->more_paths) &&
                 (job.buffer = budget_take(&job.owner->memory, CHUNK));
    tb_status status = ready ? copy_and_publish(&job, path, options->output)
                             : fail_system(error, ENOMEM, path, "list its files");
    if (job.owner) budget_give(&job.owner->memory, job.buffer);
    shelf_free(job.owner);
    return status;
}
