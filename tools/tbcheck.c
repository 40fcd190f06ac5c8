#include "formats/checking.h"

typedef struct {
    inputs given;
    findings_style style;
} request;

static error_t parse_option(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    (void)text;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &asked->given;
        state->child_inputs[1] = &asked->style;
        return 0;
    case 'q': asked->style.flags |= TB_QUICK; return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"quick", 'q', NULL, 0, "Verify the checksums, but do not decode the events", 0}, {0}};

static const struct argp_child children[] = {
    {&inputs_parser, 0, NULL, 0}, {&findings_parser, 0, NULL, 0}, {0}};

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .args_doc = "PATH...",
    .doc = "Tell whether a result is sound, what is lost, and what to run next. Changes nothing. "
           "PATH may also be a perf.data, Chrome JSON or OTF2 trace.\v"
           "Examples:\n"
           "  tbcheck result/\n"
           "  tbcheck perf.data\n"
           "  tbcheck --json result/ | jq .lost_events\n\n"
           "The exit status is 0 if the result is clean or live. Otherwise it is the sum of: "
           "2 data is lost, 4 needs repair, 8 could not check, 16 usage.",
    .children = children};

int main(int argc, char **argv) {
    request asked = {.style = {.job = JOB_CHECK, .given = &asked.given}};
    tool_parse(&parser, argc, argv, 0, &asked);
    return tool_finish(check_paths(asked.style));
}
