/* Adds definitions to a clean file. */
#include <errno.h>

#include "base/error.h"
#include "fsck/resume.h"
#include "read/problems.h"
#include "write/registry.h"

struct tb_amender {
    shelf *owner;
    trace *source;
    resumption job;
    registry names;
    bool started;
    int failure;
};

static void free_amender(tb_amender *amender) {
    registry_free(&amender->names);
    resume_free(&amender->job);
    shelf_free(amender->owner);
    free(amender);
}

static tb_status take_over(tb_amender *amender, const char *path, tb_error *error) {
    shelf *owner = amender->owner = shelf_new(0);
    if (!owner || !shelf_list(owner, path, NULL))
        return fail_system(error, ENOMEM, path, "open it");
    tb_file *file = owner->files.items;
    if (strcmp(file->path, path) != 0)
        return fail(error, TB_INVALID, "%s: only a .tb file can be amended; name one", path);
    int code = resume_lock(&amender->job, file);
    const tb_report *report = tb_file_report(file);
    if (report->failure)
        tell_failure(file);
    else if (code)
        tell_change_failed(file, code);
    else if (report->verdict != TB_CLEAN)
        return fail(error, TB_LOST, "%s: it is not clean; run tbrepair first", path);
    else
        return amender->source = file->loaded, succeed(error);
    if (error) *error = owner->worst;
    return owner->worst.status;
}

tb_amender *tb_amend_open(const char *path, tb_error *error) {
    PROTECT_HOST;
    if (!path) return fail(error, TB_INVALID, "no file is named"), NULL;
    tb_amender *amender = os_reallocate(NULL, sizeof *amender);
    if (!amender) return fail_system(error, ENOMEM, path, "open it"), NULL;
    memset(amender, 0, sizeof *amender);
    if (take_over(amender, path, error) == TB_OK) return amender;
    free_amender(amender);
    return NULL;
}

static int start(tb_amender *amender) {
    amender->started = true;
    amender->names.out = &amender->job.out;
    for (size_t i = 0; i < SECTION_SLOTS; i++)
        amender->names.highest[i] = amender->source->account.highest[i];
    int code = resume_appending(&amender->job, amender->source, amender->source->size);
    return code ? code : registry_start(&amender->names);
}

static tb_status refuse_null(tb_error *error) {
    return fail(error, TB_INVALID, "there is no amender; see why tb_amend_open failed");
}

uint32_t tb_amend(tb_amender *amender, const tb_definition *definition, tb_error *error) {
    PROTECT_HOST;
    if (!amender) return refuse_null(error), 0;
    if (!definition_is_open_to_callers(definition, error)) return 0;
    if (!amender->started) amender->failure = start(amender);
    if (amender->failure)
        return fail_system(error, amender->failure, amender->source->file->path, "add to it"), 0;
    uint32_t id = registry_define(&amender->names, definition);
    if (id) return succeed(error), id;
    if (registry_tell_failure(&amender->names, definition->section, error) != TB_INVALID)
        amender->failure = amender->names.failure;
    return 0;
}

tb_status tb_amend_close(tb_amender *amender, tb_error *error) {
    PROTECT_HOST;
    if (!amender) return refuse_null(error);
    int code = amender->failure;
    if (amender->started && !code) code = registry_finish(&amender->names);
    if (amender->job.out.appended && !code) code = resume_close(&amender->job, amender->source);
    tb_status status =
        code ? fail_system(error, code, amender->source->file->path, "add to it") : succeed(error);
    free_amender(amender);
    return status;
}
