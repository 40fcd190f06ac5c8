#include <stdio.h>

#include "mpi/jobs.h"
#include "mpi/world.h"

static bool parsing;

/* All ranks have the same arguments, so all leave here together. */
static void leave_together(void) {
    if (!parsing) return;
    fflush(NULL);
    MPI_Finalize();
}

void mpi_parse(const struct argp *parser, int argc, char **argv, void *input) {
    FILE *out = stdout, *errors = stderr;
    FILE *nowhere = world_rank() ? fopen("/dev/null", "we") : NULL;
    if (nowhere) stdout = stderr = nowhere;
    atexit(leave_together);
    parsing = true;
    tool_parse(parser, argc, argv, 0, input);
    parsing = false;
    stdout = out;
    stderr = errors;
    if (nowhere) fclose(nowhere);
}
