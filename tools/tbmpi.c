/* tbmpi: check, repair, finalize or report on many machines at once. */
#include "mpi/jobs.h"
#include "mpi/world.h"

#ifndef HAVE_BIND
int mpi_finalize(int argc, char **argv) {
    (void)argc, (void)argv;
    if (!world_rank())
        tool_say("this was built without libdw; run `make deps full` and build again");
    return STATUS_FAILED;
}
#endif

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} jobs[] = {{"check", mpi_check},
            {"repair", mpi_repair},
            {"finalize", mpi_finalize},
            {"report", mpi_report}};

static error_t refuse(int option, char *text, struct argp_state *state) {
    (void)text;
    if (option == ARGP_KEY_ARG || option == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a job first: check, repair, finalize or report");
    return ARGP_ERR_UNKNOWN;
}

static const struct argp parser = {
    .parser = refuse,
    .args_doc = "check|repair|finalize|report [OPTION...] PATH...",
    .doc = "Do the job of tbcheck, tbrepair, tbfinalize or tbreport on many MPI ranks. They share "
           "out the files, on a shared file system or each host its own, and rank 0 prints what "
           "that tool would.\v"
           "Examples:\n"
           "  mpirun -n 100 tbmpi check result\n"
           "  mpirun -n 100 tbmpi report --html report.html result\n"
           "  tbmpi report --help\n\n"
           "The exit status is that of the tool."};

static int run_job(int argc, char **argv) {
    for (size_t i = 0; argc > 1 && i < sizeof jobs / sizeof *jobs; i++)
        if (!strcmp(argv[1], jobs[i].name)) return jobs[i].run(argc - 1, argv + 1);
    mpi_parse(&parser, argc, argv, NULL);
    return STATUS_USAGE;
}

int main(int argc, char **argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    int status = world_status(tool_finish(run_job(argc, argv)));
    MPI_Finalize();
    return status;
}
