#include "formats/pass.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* RESERVED is left to the program, its buffers and the writer of an import. */
enum { DEFAULT_MEMORY = 256 << 20, RESERVED_MEMORY = 24 << 20 };

typedef struct {
    tb_verdict verdict;
    tb_status status;
    const char *remedy;
} consequence;

static consequence consequence_of(flaw_kind kind) {
    const char *salvage = "tbrepair -o writes a copy with all that is intact";
    const char *mend = "tbrepair -o writes a copy that other tools accept";
    switch (kind) {
    case FLAW_UNCLOSED: return (consequence){TB_INTERRUPTED, TB_OK, mend};
    case FLAW_HARMLESS: return (consequence){TB_DAMAGED, TB_OK, mend};
    case FLAW_NOTE: return (consequence){TB_CLEAN, TB_OK, "nothing needs to be done"};
    default: return (consequence){TB_DAMAGED, TB_LOST, salvage};
    }
}

/* The kernel grants a read lease only on a file that nobody has open for writing. */
bool is_being_written(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return false;
    fcntl(file, F_SETSIG, SIGURG); /* ignored, should a writer come in the instant we hold it */
    bool written = fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(file);
    return written;
}

format_pass pass_begin(const char *path, const tb_check_options *options) {
    format_pass pass = {.path = path, .live = is_being_written(path)};
    if (options) pass.options = *options;
    size_t memory = pass.options.memory ? pass.options.memory : DEFAULT_MEMORY;
    pass.memory = memory > 2 * RESERVED_MEMORY ? memory - RESERVED_MEMORY : memory / 2;
    pass.report = (tb_report){.path = path, .files = 1, .end_proved = true};
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        pass.report.bytes = (uint64_t)status.st_size;
    return pass;
}

static void tell(format_pass *pass, tb_problem problem) {
    if (!problem.path) problem.path = pass->path;
    problem.from = problem.to = TB_UNKNOWN;
    if (pass->options.on_problem) pass->options.on_problem(pass->options.context, &problem);
}

void pass_flaw(format_pass *pass, flaw found, const char *format, ...) {
    tb_report *report = &pass->report;
    consequence result = consequence_of(found.kind);
    bool open_ended = found.kind == FLAW_UNCLOSED || found.kind == FLAW_NO_END;
    if (open_ended && pass->live) {
        result = (consequence){TB_LIVE, TB_OK, "it is still being written; check it again later"};
        found.lost = 0;
    }
    if (result.verdict > report->verdict) report->verdict = result.verdict;
    if (open_ended || found.lost == TB_UNKNOWN) report->end_proved = false;
    if (found.lost != TB_UNKNOWN) report->lost_events += found.lost;
    if (result.status == TB_LOST && found.kind != FLAW_NAMES_LOST) report->unrepaired_loss = true;
    if (found.kind == FLAW_NO_END) {
        report->tail_bytes += found.length;
        if (result.status == TB_LOST) found.lost = TB_UNKNOWN;
    }
    if (!pass->options.on_problem) return;

    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tell(pass, (tb_problem){.path = found.path,
                            .rule = found.kind,
                            .status = result.status,
                            .offset = found.offset,
                            .length = found.length,
                            .lost = found.lost,
                            .message = message,
                            .remedy = result.remedy});
}

bool pass_fail(format_pass *pass, tb_status status, const char *format, ...) {
    if (pass_failed(pass)) return false;
    int cause = status == TB_SYSTEM ? errno : 0;
    char what[640], message[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    snprintf(message, sizeof message, "%s%s%.100s", what, cause ? ": " : "",
             cause ? strerror(cause) : "");
    pass->error = (tb_error){.status = status, .system_error = cause};
    snprintf(pass->error.message, sizeof pass->error.message, "%.240s: %s", pass->path, message);
    pass->report.failure = status;
    if (status != TB_LOCKED && status != TB_INVALID) pass->report.verdict = TB_UNSUPPORTED;
    pass->report.end_proved = false;
    tell(pass, (tb_problem){.status = status,
                            .offset = TB_UNKNOWN,
                            .message = message,
                            .remedy = "the input is unchanged"});
    return false;
}

bool pass_wrote(format_pass *pass, tb_status status) {
    if (status == TB_OK) return true;
    return pass_fail(pass, status, "the result took no more events; %s",
                     status == TB_INVALID ? "one is past its limits" : "see if its disk is full");
}

void pass_omit(format_pass *pass, const char *what, uint64_t count) {
    size_t i = 0;
    while (i < MOST_OMISSIONS - 1 && pass->omitted[i].what && pass->omitted[i].what != what &&
           strcmp(pass->omitted[i].what, what) != 0)
        i++;
    pass->omitted[i].what = i == MOST_OMISSIONS - 1 ? "other items" : what;
    pass->omitted[i].count += count;
}

void pass_progress(format_pass *pass, uint64_t done, uint64_t total) {
    if (pass->options.on_progress) pass->options.on_progress(pass->options.context, done, total);
}
