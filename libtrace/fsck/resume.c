#include "fsck/resume.h"

#include <errno.h>
#include <fcntl.h>

#include "base/error.h"
#include "read/problems.h"

int resume_lock(resumption *job, tb_file *file) {
    *job = (resumption){0};
    int code = os_open(&job->handle, file->path, O_RDWR, 0);
    return code ? code : os_lock_take(&job->lock, file->path, false);
}

int resume_appending(resumption *job, trace *source, uint64_t end) {
    job->out = (appender){.file = &job->handle,
                          .account = &source->account,
                          .file_id = source->id,
                          .first_sequence = greater(source->scanned.next_sequence, 1),
                          .end = end,
                          .resumed = true};
    appender_start(&job->out);
    if (job->out.first_sequence > MAX_NUMBER / 2) return EOVERFLOW;
    /* First, so that the frames to come never stand on bytes that a power cut could take. */
    int code = appender_sync(&job->out);
    cursor roots = cursor_over(source->roots.items, source->roots.count);
    for (index_entry entry; !code && cursor_left(&roots) && index_entry_decode(&roots, &entry);)
        code = appender_index(&job->out, &entry);
    return code;
}

int resume_close(resumption *job, const trace *source) {
    int code = appender_add_footer(
        &job->out, FOOTER_CLOSING | (trace_end_is_proved(source) ? FOOTER_END_PROVED : 0));
    return code ? code : appender_sync(&job->out);
}

void resume_free(resumption *job) {
    appender_free(&job->out);
    os_lock_release(&job->lock);
    os_close(&job->handle);
    *job = (resumption){0};
}

tb_status tell_change_failed(tb_file *file, int code) {
    tb_status status = code == EAGAIN ? TB_LOCKED : code == ENOMEM ? TB_MEMORY : TB_SYSTEM;
    tb_problem problem = problem_at(RULE_READABLE, status, TB_UNKNOWN);
    char text[128];
    bool is_read_only = code == EACCES || code == EPERM || code == EROFS;
    problem.remedy = code == EAGAIN ? "wait until that has ended"
                     : is_read_only ? "repair a copy, with tbrepair -o"
                                    : system_remedy(code);
    if (code == EAGAIN)
        tell(file, problem, "it is being written, repaired or finalized");
    else
        tell(file, problem, "cannot change it: %s", strerror_r(code, text, sizeof text));
    return status;
}
