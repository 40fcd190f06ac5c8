#include "formats/checking.h"

enum { OPTION_TRUNCATE = 0x100, OPTION_FORCE };

typedef struct {
    inputs given;
    findings_style style;
} request;

static error_t parse_option(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &asked->given;
        state->child_inputs[1] = &asked->style;
        return 0;
    case OPTION_TRUNCATE: asked->style.flags |= TB_TRUNCATE_BAD_TAIL; return 0;
    case OPTION_FORCE: asked->style.flags |= TB_FORCE; return 0;
    case 'n': asked->style.job = JOB_PLAN; return 0;
    case 'o':
        if (!*text) argp_error(state, "-o needs a path");
        asked->style.output = text;
        return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"truncate-bad-tail", OPTION_TRUNCATE, NULL, 0, "Remove the bytes after the last valid frame",
     0},
    {"dry-run", 'n', NULL, 0, "Show the plan, and change nothing", 0},
    {"output", 'o', "OUT", 0, "Repair a copy at this new path, and leave the input alone", 0},
    {"force", OPTION_FORCE, NULL, 0, "Go on where locks cannot show that the writer is gone", 0},
    {0}};

static const struct argp_child children[] = {
    {&inputs_parser, 0, NULL, 0}, {&findings_parser, 0, NULL, 0}, {0}};

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .args_doc = "PATH...",
    .doc = "Make a killed or damaged result sound. Only appends, unless told to truncate; "
           "safe to interrupt and run again. A perf.data, Chrome JSON or OTF2 trace is "
           "repaired into a copy in its own format.\v"
           "Examples:\n"
           "  tbrepair --truncate-bad-tail result/\n"
           "  tbrepair -n result/\n"
           "  tbrepair /read-only/result -o rescued\n"
           "  tbrepair perf.data -o fixed.data\n\n"
           "The exit status is 0 if there was nothing to do. Otherwise it is the sum of: "
           "1 repaired, 2 data is lost, 4 needs repair (with -n), 8 could not repair, 16 usage.",
    .children = children};

int main(int argc, char **argv) {
    request asked = {.style = {.job = JOB_REPAIR, .given = &asked.given}};
    tool_parse(&parser, argc, argv, 0, &asked);
    return tool_finish(check_paths(asked.style));
}
