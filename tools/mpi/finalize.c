/* Each rank finalizes its files as tbfinalize does, and rank 0 prints the sum. */
#include "bind/finalize.h"

#include "mpi/jobs.h"
#include "mpi/share.h"

typedef struct {
    finalize_options options;
    inputs given;
} command_line;

static error_t give_inputs(int option, char *text, struct argp_state *state) {
    (void)text;
    if (option != ARGP_KEY_INIT) return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = &((command_line *)state->input)->given;
    state->child_inputs[1] = &((command_line *)state->input)->options;
    return 0;
}

int mpi_finalize(int argc, char **argv) {
    const struct argp_child children[] = {
        {&inputs_parser, 0, NULL, 0}, {&finalize_parser, 0, NULL, 0}, {0}};
    command_line asked = {0};
    mpi_parse(&(struct argp){NULL, give_inputs, "PATH...", .children = children}, argc, argv,
              &asked);
    asked.options.memory = asked.given.memory;
    file_list files = share_files(&asked.given);
    finalizer *job = finalizer_open(&asked.options);
    int status = 0;
    for (size_t i = 0; i < files.count; i++) status |= finalize_path(job, files.items[i].path);
    union {
        finalize_totals totals;
        uint64_t counters[sizeof(finalize_totals) / sizeof(uint64_t)];
    } sum = {*finalizer_totals(job)};
    finalizer_close(job);
    file_list_free(&files);
    world_sum(sum.counters, sizeof sum / sizeof(uint64_t));
    if (!world_rank() && sum.totals.files && !asked.options.quiet) finalize_summary(&sum.totals);
    return status;
}
