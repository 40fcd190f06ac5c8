/* Repair only appends: the replayed journal, missing second copies, an index and a footer. The
 * journal goes last, once all that is synced. */
#include <errno.h>
#include <fcntl.h>

#include "base/error.h"
#include "fsck/check.h"
#include "fsck/resume.h"
#include "read/journal_copy.h"
#include "read/problems.h"
#include "read/window.h"

static int repeat_single_tables(resumption *job, trace *source) {
    window view = {.source = source};
    int code = 0;
    for (size_t i = 0; !code && i < source->audited_tables.count; i++) {
        const table_ref *table = &source->audited_tables.items[i];
        frame found;
        if (table->copies == 1 && table->section != TB_SECTION_ATTACHMENTS &&
            window_frame(&view, table->position, &found))
            code = appender_copy(&job->out, &found, FRAME_REPEAT, NULL);
    }
    window_free(&view);
    return code;
}

static int remove_journal(trace *source) {
    recovery_state state = source->journal.state;
    if (state == RECOVERY_NO_JOURNAL || state == RECOVERY_OTHER_FILES) return 0;
    char *path = journal_path(source->memory, source->file->path);
    /* A link is followed only to a file that has proved to be this one's journal. */
    int code = path ? os_remove(path, state != RECOVERY_UNUSABLE) : ENOMEM;
    if (!code) code = os_sync_name(path);
    budget_give(source->memory, path);
    return code;
}

static int mend(resumption *job, trace *source, bool truncate) {
    uint64_t end = truncate ? source->scanned.valid_end : source->size;
    int code = end < source->size ? os_truncate(&job->handle, end) : 0;
    if (!code) code = resume_appending(job, source, end);
    for (size_t i = 0; !code && i < source->journal.frames.count; i++)
        code = appender_copy(&job->out, &source->journal.frames.items[i], 0, NULL);
    if (!code) code = repeat_single_tables(job, source);
    if (!code && !trace_is_readable(source)) code = source->failure_errno;
    if (!code) code = resume_close(job, source);
    return code ? code : remove_journal(source);
}

/* A journal can outlive its file's name in a power cut. */
static int lock_or_create(resumption *job, tb_file *file) {
    int code = resume_lock(job, file);
    if (code != ENOENT) return code;
    const trace *source = trace_of(file);
    bool has_journal = source && !source->failure;
    trace_unload(file);
    os_file created = {0};
    if (has_journal && !(code = os_open(&created, file->path, O_RDWR | O_CREAT, 0600)))
        code = resume_lock(job, file);
    os_close(&created);
    return code;
}

static bool writer_may_live_elsewhere(resumption *job, const trace *source) {
    return !source->end.closed &&
           (!os_lock_is_held(&job->lock) ||
            (source->journal.state != RECOVERY_COMPLETE && os_is_remote(&job->handle)));
}

static void repair_file(tb_file *file, const tb_check_options *options, tb_report *report) {
    resumption job = {0};
    int code = file->listing_error ? file->listing_error : lock_or_create(&job, file);
    check_file(file, options->flags & TB_QUICK ? CHECK_DECODED_UNLESS_CLEAN : CHECK_DECODED,
               report);
    if (report->failure || report->verdict == TB_CLEAN) {
        resume_free(&job);
        return;
    }
    if (!code && !(options->flags & TB_FORCE) && writer_may_live_elsewhere(&job, file->loaded)) {
        tb_problem problem = problem_at(RULE_READABLE, report->failure = TB_LOCKED, TB_UNKNOWN);
        problem.remedy = "make sure that the job has ended, then run tbrepair --force";
        tell(file, problem, "locks on this file system cannot show that its writer is gone");
    } else if (code || (code = mend(&job, file->loaded, options->flags & TB_TRUNCATE_BAD_TAIL))) {
        report->failure = tell_change_failed(file, code);
    } else {
        report->repaired = true;
    }
    resume_free(&job);
    if (report->repaired) trace_unload(file); /* lookups see it as it is now */
}

tb_status tb_repair(const char *path, const tb_check_options *given, tb_report *sum,
                    tb_error *error) {
    PROTECT_HOST;
    tb_check_options options = {0};
    if (accept_job(path, &options, given, sum, error)) return TB_INVALID;
    if (options.output) {
        tb_status status = copy_result(path, &options, error);
        if (status && sum) sum->failure = status;
        if (status) return status;
        path = options.output;
        options.more_paths = NULL;
        options.flags |= TB_FORCE; /* nobody writes to the copy */
    }
    return each_file(path, &options, repair_file, sum, error);
}
