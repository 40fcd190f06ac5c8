#include "formats/checking.h"

static const struct argp_child children[] = {{&repair_parser, 0, NULL, 0}, {0}};

static const struct argp parser = {
    .args_doc = "PATH...",
    .doc =
        "Make a killed or damaged result sound. Only appends, unless told to truncate; "
        "safe to interrupt and run again. A perf.data, Chrome JSON or OTF2 trace is "
        "repaired into a copy in its own format. With -o or -n, PATH may be - for standard input.\v"
        "Examples:\n"
        "  tbrepair --truncate-bad-tail result/\n"
        "  tbrepair -n result/\n"
        "  tbrepair /read-only/result -o rescued\n"
        "  tbrepair perf.data -o fixed.data\n\n" EXIT_STATUS_HELP(
            "1 repaired, 2 data is lost, 4 needs repair (with -n), "),
    .children = children};

int main(int argc, char **argv) {
    check_request asked = {0};
    tool_parse(&parser, argc, argv, 0, &asked);
    if (asked.style.output || asked.style.job == JOB_PLAN) inputs_take_stdin(&asked.given);
    return tool_finish(check_paths(asked.style));
}
