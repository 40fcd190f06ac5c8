/* tbconvert: import, export, slice and merge. */
#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "convert/convert.h"
#include "events/omissions.h"
#include "formats/staging.h"

#ifndef HAVE_OTF2
int export_otf2(const export_job *job) {
    tool_say("%s: this build cannot write OTF2; rebuild with make deps full", job->name);
    return STATUS_FAILED;
}
#endif

typedef struct {
    const char *suffix;
    int (*convert)(const export_job *job);
} output_format;

static const output_format formats[] = {{".json", export_chrome},
                                        {".json.gz", export_chrome},
                                        {".pftrace", export_perfetto},
                                        {".pftrace.gz", export_perfetto},
                                        {".perfetto-trace", export_perfetto},
                                        {".pb.gz", export_pprof},
                                        {".pprof", export_pprof},
                                        {".otf2", export_otf2},
                                        {".tb", convert_to_file},
                                        {"", convert_to_result}};

typedef struct {
    reading input;
    const char *output;
    const output_format *format;
} request;

/* "out.csv" is a mistake, while "run.2" and "out.csv/" are directories. */
static bool looks_like_a_file(const char *path) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    return dot && dot != name && isalpha((unsigned char)dot[1]);
}

static void choose_format(struct argp_state *state, request *asked) {
    if (!asked->output) {
        argp_error(state, "name the output with -o, like -o trace.pftrace");
        return;
    }
    for (asked->format = formats; !ends_with(asked->output, asked->format->suffix);)
        asked->format++;
    if (!*asked->format->suffix && looks_like_a_file(asked->output))
        argp_error(state, "the output's suffix is not .pftrace, .json, .pb.gz, .otf2 or .tb; "
                          "if it is to be a result directory, end its name with /");
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &asked->input; return 0;
    case 'o': asked->output = parse_output(state, text); return 0;
    case ARGP_KEY_END: choose_format(state, asked); return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"output", 'o', "OUT", 0, "Create OUT, in the format that its suffix names", 0}, {0}};

static const struct argp_child children[] = {{&reading_parser, 0, NULL, 0}, {0}};

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .children = children,
    .args_doc = "PATH... -o OUT",
    .doc = "Slice, merge, import or export traces. A PATH is a result, a .tb file, a perf.data "
           "file, Chrome JSON, an OTF2 archive, or - for standard input. OUT appears whole or not "
           "at all, and never "
           "replaces anything.\v"
           "Formats of OUT:\n"
           "  NAME            a result directory; NAME.tb, its one file\n"
           "  NAME.pftrace    Perfetto (also .pftrace.gz)\n"
           "  NAME.json       Chrome trace events (also .json.gz)\n"
           "  NAME.pb.gz      a pprof profile\n"
           "  NAME.otf2       OTF2, with NAME.def and NAME/ beside it\n\n"
           "Examples:\n"
           "  tbconvert result --from 90s --to 92s -o spike.pftrace\n"
           "  tbconvert result --min-duration 1ms -o overview.json\n"
           "  tbconvert result --rank 0-3 -o four-ranks\n"
           "  tbconvert node1 node2 -o merged\n"
           "  tbconvert perf.data -o result\n\n" EXIT_STATUS_HELP(
               "2 unrepaired loss touches the output, ")};

static staging stage;
static bool staged;

static void discard_output(void) {
    if (staged) staging_discard(&stage);
}

static int refuse(const char *output, bool with_companions) {
    if (errno != EEXIST)
        tool_say("%s: cannot be created: %s; choose another place", output, strerror(errno));
    else
        tool_say("%s: %s exists; remove it, or choose another name", output,
                 with_companions ? "it, or its .def file or directory," : "it");
    return STATUS_FAILED;
}

int main(int argc, char **argv) {
    request asked = {0};
    tool_parse(&parser, argc, argv, 0, &asked);
    signal(SIGXFSZ, SIG_IGN); /* the write fails, and that is told */
    bool companions = asked.format->convert == export_otf2;
    if (!(staged = staging_begin(&stage, asked.output))) return refuse(asked.output, companions);
    atexit(discard_output);
    at_quick_exit(discard_output);
    int status = asked.format->convert(&(export_job){&asked.input, stage.path, asked.output});
    if (status & STATUS_FAILED) return status;
    staged = false;
    if (!staging_commit(&stage)) return status | refuse(asked.output, companions);
    omissions_tell(asked.output);
    return tool_finish(status);
}
