#include "bind/finalize.h"
#include "formats/format.h"

typedef struct {
    inputs inputs;
    finalize_options finalize;
} command_line;

static error_t parse_option(int key, char *text, struct argp_state *state) {
    command_line *given = state->input;
    (void)text;
    if (key != ARGP_KEY_INIT) return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = &given->finalize;
    state->child_inputs[1] = &given->inputs;
    return 0;
}

static const struct argp_child children[] = {
    {&finalize_parser, 0, NULL, 0}, {&inputs_parser, 0, NULL, 0}, {0}};

static const struct argp parser = {
    .parser = parse_option,
    .children = children,
    .args_doc = "PATH...",
    .doc = "Repair a result, and bind its addresses to functions, files and lines, so that it "
           "reads without the binaries. Run it again at any time: it adds only what is missing.\v"
           "Examples:\n"
           "  tbfinalize result\n"
           "  tbfinalize --search-dir build result      the binaries have moved\n"
           "  tbfinalize --search-dir /mnt/node7 result   they are another "
           "machine's\n\n" EXIT_STATUS_HELP(
               "1 repaired, 2 data is lost, ") " Addresses that stay unbound do not change it."};

static int finalize_input(finalizer *job, const char *path) {
    const trace_format *format = format_of(path);
    if (!format) return finalize_path(job, path);
    tool_say("%s: this is %s; import it with tbconvert FILE -o result, and finalize the result",
             path, format->name);
    return STATUS_FAILED;
}

int main(int argc, char **argv) {
    command_line given = {0};
    tool_parse(&parser, argc, argv, 0, &given);
    given.finalize.memory = given.inputs.memory;
    finalizer *job = finalizer_open(&given.finalize);
    int status = 0;
    for (size_t i = 0; i < given.inputs.count; i++)
        status |= finalize_input(job, given.inputs.paths[i]);
    finalize_totals totals = *finalizer_totals(job);
    finalizer_close(job);
    if (totals.files && !given.finalize.quiet) finalize_summary(&totals);
    return tool_finish(status);
}
