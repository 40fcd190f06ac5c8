/* The few ways in which tbmpi's ranks talk. Every rank must make each of these calls. */
#ifndef TOOLS_MPI_WORLD_H
#define TOOLS_MPI_WORLD_H

#include <mpi.h>

#include "cli/tool.h"
#include "report/table.h"

int world_rank(void);

/* These replace each rank's values with the result over all ranks. */
void world_sum(uint64_t *values, size_t count);
uint64_t world_largest(uint64_t value);
int world_status(int status);

/* Adds the rows of all ranks' tables to that of rank 0. */
void world_reduce(table *rows);

/* A rank's claim to something that others may have too. */
typedef struct {
    uint64_t id;
    key order;
    bool won;
} claim;

/* Of all claims with one id, the first by `order` wins. It frees each `order`. */
void world_settle(claim *claims, size_t count);

/* How many threads a rank can use without crowding the others on its host. */
uint64_t world_threads(void);

#endif
