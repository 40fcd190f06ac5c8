#include "report/request.h"

#include <string.h>

enum { SUMMARY_ROWS = 10, PAGE_ROWS = 50 };

/* The key of a view's option is OPTION_VIEW + the view. */
enum {
    OPTION_VIEW = 0x1200,
    OPTION_JSON = 'j',
    OPTION_CSV = 0x1220,
    OPTION_BY,
    OPTION_TOP,
    OPTION_WEIGHT,
    OPTION_NO_INLINE,
    OPTION_JOBS
};

static const struct argp_option options[] = {
    {NULL, 0, NULL, 0, "What to show instead of the summary:", 1},
    {"functions", OPTION_VIEW + VIEW_FUNCTIONS, NULL, 0,
     "Calls, self and total time or samples of each function", 0},
    {"callers", OPTION_VIEW + VIEW_CALLERS, "FUNCTION", 0, "Who calls it (a name or a pattern)", 0},
    {"callees", OPTION_VIEW + VIEW_CALLEES, "FUNCTION", 0, "What it calls", 0},
    {"lines", OPTION_VIEW + VIEW_LINES, NULL, 0, "Hot source lines", 0},
    {"messages", OPTION_VIEW + VIEW_MESSAGES, NULL, 0, "Messages by sender and receiver", 0},
    {"collectives", OPTION_VIEW + VIEW_COLLECTIVES, NULL, 0, "Collective operations", 0},
    {"folded", OPTION_VIEW + VIEW_FOLDED, NULL, 0, "One line a call path, for flame graph tools",
     0},
    {"html", OPTION_VIEW + VIEW_PAGE, "FILE", 0,
     "Write one page with the summary, a flame graph, a timeline and the message matrix; - is "
     "standard output",
     0},
    {NULL, 0, NULL, 0, "How to show it:", 2},
    {"by", OPTION_BY, "UNIT", 0, "One profile for each thread, process, rank or host", 0},
    {"top", OPTION_TOP, "N", 0, "Only the first N rows of each profile", 0},
    {"weight", OPTION_WEIGHT, NULL, 0, "Rank and fold samples by weight, not by number", 0},
    {"no-inline", OPTION_NO_INLINE, NULL, 0, "Charge inlined code to the function that holds it",
     0},
    {"json", OPTION_JSON, NULL, 0, "Print one JSON object", 0},
    {"csv", OPTION_CSV, NULL, 0, "Print comma-separated values", 0},
    {NULL, 0, NULL, 0, "Resources:", 6},
    {"jobs", OPTION_JOBS, "N", 0,
     "Use N threads (default: one a core, as far as --memory and the size allow)", 0},
    {0}};

static grouping parse_grouping(struct argp_state *state, const char *text) {
    const char *names[] = {
        [BY_THREAD] = "thread", [BY_PROCESS] = "process", [BY_RANK] = "rank", [BY_HOST] = "host"};
    for (grouping by = BY_THREAD; by <= BY_HOST; by++)
        if (!strcmp(text, names[by])) return by;
    argp_error(state, "--by takes thread, process, rank or host, not '%s'", text);
    return BY_NOTHING;
}

static uint64_t parse_positive(struct argp_state *state, const char *text) {
    uint64_t count = parse_count(state, text);
    if (!count) argp_error(state, "a count must be at least 1");
    return count;
}

static void choose_view(struct argp_state *state, report_view view, const char *text) {
    request *asked = state->input;
    if (asked->view) argp_error(state, "choose one thing to show; run again for the other");
    asked->view = view;
    *(view == VIEW_PAGE ? &asked->page : &asked->function) = text;
}

static void complete(struct argp_state *state) {
    request *asked = state->input;
    if (!asked->view && (asked->by || asked->format == FORMAT_CSV)) asked->view = VIEW_FUNCTIONS;
    if (asked->view >= VIEW_FOLDED && asked->format)
        argp_error(state, "--folded and --html are formats of their own; drop --json or --csv");
    if (asked->by && (asked->view == VIEW_PAGE || asked->view == VIEW_MESSAGES))
        argp_error(state, "--by does not apply to --html or --messages; use a filter like --rank");
    if (asked->top && asked->view == VIEW_FOLDED)
        argp_error(state, "--top does not apply to --folded");
    if (!asked->top && asked->view == VIEW_PAGE) asked->top = PAGE_ROWS;
    if (!asked->top && !asked->view && !asked->format) asked->top = SUMMARY_ROWS;
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &asked->reading; break;
    case OPTION_JSON:
    case OPTION_CSV:
        if (asked->format) argp_error(state, "choose one of --json and --csv");
        asked->format = key == OPTION_JSON ? FORMAT_JSON : FORMAT_CSV;
        break;
    case OPTION_BY: asked->by = parse_grouping(state, text); break;
    case OPTION_TOP: asked->top = parse_positive(state, text); break;
    case OPTION_WEIGHT: asked->by_weight = true; break;
    case OPTION_NO_INLINE: asked->no_inline = true; break;
    case OPTION_JOBS: asked->jobs = parse_positive(state, text); break;
    case ARGP_KEY_END: complete(state); break;
    default:
        if (key <= OPTION_VIEW || key > OPTION_VIEW + VIEW_PAGE) return ARGP_ERR_UNKNOWN;
        choose_view(state, (report_view)(key - OPTION_VIEW), text);
    }
    return 0;
}

static const struct argp_child children[] = {{&reading_parser, 0, NULL, 0}, {0}};

const struct argp request_parser = {
    .options = options, .parser = parse_option, .children = children};

bool request_is_narrowed(const request *asked) {
    const tb_reader_options *filter = &asked->reading.options;
    return filter->type || filter->from || filter->to || filter->host || filter->stream ||
           filter->ranks.count || filter->pids.count || filter->threads.count;
}
