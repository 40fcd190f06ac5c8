/* The options of tbcheck and tbrepair, which tbmpi shares. */
#include "check/findings.h"

enum { OPTION_TRUNCATE = 0x100, OPTION_FORCE };

static error_t parse_option(int key, char *text, struct argp_state *state) {
    check_request *asked = state->input;
    findings_style *style = &asked->style;
    switch (key) {
    case ARGP_KEY_INIT: style->given = state->child_inputs[0] = &asked->given; break;
    case 'j': style->json = true; break;
    case 'v': style->verbose = true; break;
    case 'q': style->flags |= TB_QUICK; break;
    case OPTION_TRUNCATE: style->flags |= TB_TRUNCATE_BAD_TAIL; break;
    case OPTION_FORCE: style->flags |= TB_FORCE; break;
    case 'n': style->job = JOB_PLAN; break;
    case 'o': style->output = parse_output(state, text); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static error_t parse_repair_option(int key, char *text, struct argp_state *state) {
    if (key == ARGP_KEY_INIT) ((check_request *)state->input)->style.job = JOB_REPAIR;
    return parse_option(key, text, state);
}

#define STYLE_OPTIONS                                                                              \
    {"json", 'j', NULL, 0, "Print one JSON object", 0}, {                                          \
        "verbose", 'v', NULL, 0, "List every file and every problem", 0                            \
    }

static const struct argp_option check_options[] = {
    {"quick", 'q', NULL, 0, "Verify the checksums, but do not decode the events", 0},
    STYLE_OPTIONS,
    {0}};

static const struct argp_option repair_options[] = {
    {"truncate-bad-tail", OPTION_TRUNCATE, NULL, 0, "Remove the bytes after the last valid frame",
     0},
    {"dry-run", 'n', NULL, 0, "Show the plan, and change nothing", 0},
    {"output", 'o', "OUT", 0, "Repair a copy at this new path, and leave the input alone", 0},
    {"force", OPTION_FORCE, NULL, 0, "Go on where locks cannot show that the writer is gone", 0},
    STYLE_OPTIONS,
    {0}};

static const struct argp_child children[] = {{&inputs_parser, 0, NULL, 0}, {0}};

const struct argp check_parser = {check_options, parse_option, .children = children};
const struct argp repair_parser = {repair_options, parse_repair_option, .children = children};
