/* tbmpi's jobs. Every rank calls one with the arguments from the job's name on, and gets its own
 * part of the exit status. */
#ifndef TOOLS_MPI_JOBS_H
#define TOOLS_MPI_JOBS_H

#include "cli/tool.h"

int mpi_check(int argc, char **argv);
int mpi_repair(int argc, char **argv);
int mpi_finalize(int argc, char **argv);
int mpi_report(int argc, char **argv);

/* As tool_parse, but only rank 0 gives help or complains. */
void mpi_parse(const struct argp *parser, int argc, char **argv, void *input);

#endif
