#include "formats/checking.h"

#include <limits.h>

#include "containers/array.h"
#include "formats/format.h"

/* The commands that would repair what a check has found. */
typedef struct {
    output *out;
    size_t count;
} advice;

enum { MOST_COMMANDS = 10 };

static bool begin_command(advice *next, const char *command) {
    if (++next->count > MOST_COMMANDS) return false;
    put(next->out, next->count > 1 ? "\n      " : "");
    put(next->out, command);
    return true;
}

/* The copy keeps the input's suffix, which may say gzip or name an anchor. */
static void advise_copy(advice *next, const char *path, const char *output_path) {
    char real[PATH_MAX], copy[PATH_MAX];
    if (!begin_command(next, "tbrepair ")) return;
    snprintf(copy, sizeof copy, "repaired-%s", basename(realpath(path, real) ? real : path));
    put_shell_word(next->out, path);
    put(next->out, " -o ");
    put_shell_word(next->out, output_path ? output_path : copy);
}

static void advise_in_place(advice *next, const char *const *paths) {
    if (!begin_command(next, "tbrepair")) return;
    for (; *paths; paths++) {
        put_char(next->out, ' ');
        put_shell_word(next->out, *paths);
    }
}

static bool needs_repair(const tb_report *report) {
    return report->verdict == TB_INTERRUPTED || report->verdict == TB_DAMAGED;
}

static int check_all(findings_style *style, const trace_format *const *formats,
                     const char *const *native) {
    advice next = {.out = memory_output()};
    findings *found = findings_new(style);
    tb_check_options how = findings_options(found);
    bool repairing = style->job == JOB_REPAIR, any_foreign = false;
    tb_error error = {0}, one;
    tb_report report = {0};
    how.more_paths = native + 1;
    if (*native) (repairing ? tb_repair : tb_check)(*native, &how, &report, &error);
    if (needs_repair(&report)) advise_in_place(&next, native);
    for (size_t i = 0; i < style->given->count; i++) {
        const char *path = style->given->paths[i];
        if (!formats[i]) continue;
        if ((repairing ? format_repair : format_check)(formats[i], path, &how, &report, &one))
            error = one;
        if (needs_repair(&report)) advise_copy(&next, path, style->output);
        any_foreign = true;
    }
    char *commands = memory_text(next.out, NULL);
    if (any_foreign) style->next_step = commands;
    int status = findings_finish(found, &error);
    free(commands);
    return status;
}

int check_paths(findings_style style) {
    const inputs *given = style.given;
    const trace_format **formats = tool_need(calloc(given->count, sizeof(const trace_format *)));
    const char **native = tool_need(calloc(given->count + 1, sizeof *native));
    size_t native_count = 0;
    for (size_t i = 0; i < given->count; i++) {
        if (!(formats[i] = format_of(given->paths[i]))) native[native_count++] = given->paths[i];
        if (formats[i] && !native_count)
            style.clean_means = !i || formats[i] == formats[0]
                                    ? formats[i]->clean_means
                                    : "clean means only that the structure is whole";
    }
    /* Without -o there is nothing to do to a foreign trace but to say how it is done. */
    bool lacks_output = !native_count && style.job == JOB_REPAIR && !style.output;
    if (lacks_output) style.job = JOB_PLAN;
    if (native_count) style.clean_means = NULL;
    if (!native_count) style.flags = (style.flags & TB_FORCE) | TB_TRUNCATE_BAD_TAIL;

    int status = STATUS_USAGE;
    if (style.output && native_count < given->count && given->count > 1)
        tool_say(
            "-o takes one trace at a time unless all are Tracebook files; run tbrepair for each");
    else
        status = check_all(&style, formats, native);
    if (lacks_output && (status & STATUS_NEEDS_REPAIR)) {
        tool_say("a trace in another format is never changed; name a copy with -o");
        status = STATUS_FAILED;
    }
    free(formats);
    free(native);
    return status;
}
