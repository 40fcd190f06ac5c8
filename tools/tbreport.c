/* tbreport: summaries and profiles of a result of any size. */
#include "report/views.h"

static const struct argp_child children[] = {{&request_parser, 0, NULL, 0}, {0}};

static const struct argp parser = {
    .args_doc = "PATH...",
    .doc = "Summarize a result: how the run ended, what is lost, and where the time went. "
           "What does not fit in --memory goes to $TMPDIR. PATH may be - for standard input.\v"
           "Examples:\n"
           "  tbreport result                          one screen about the run\n"
           "  tbreport --by rank --top 5 result        each rank's costliest functions\n"
           "  tbreport --callers malloc result         who calls malloc\n"
           "  tbreport --from 2s --to 2.5s result      only half a second of it\n"
           "  tbreport --html report.html result       flame graph, timeline and messages\n"
           "\n" EXIT_STATUS_HELP("2 unrepaired loss touches the answer, "),
    .children = children};

int main(int argc, char **argv) {
    survey found = {0};
    tool_parse(&parser, argc, argv, 0, &found.asked);
    if (found.asked.page && !page_may_be_written(found.asked.page)) return STATUS_FAILED;
    return tool_finish(report_alone(&found));
}
