#include "formats/checking.h"

static const struct argp_child children[] = {{&check_parser, 0, NULL, 0}, {0}};

static const struct argp parser = {
    .args_doc = "PATH...",
    .doc = "Tell whether a result is sound, what is lost, and what to run next. Changes nothing. "
           "PATH may also be a perf.data, Chrome JSON or OTF2 trace, or - for standard input.\v"
           "Examples:\n"
           "  tbcheck result/\n"
           "  tbcheck perf.data\n"
           "  tbcheck --json result/ | jq .lost_events\n\n" EXIT_STATUS_HELP(
               "2 data is lost, 4 needs repair, "),
    .children = children};

int main(int argc, char **argv) {
    check_request asked = {0};
    tool_parse(&parser, argc, argv, 0, &asked);
    inputs_take_stdin(&asked.given);
    return tool_finish(check_paths(asked.style));
}
