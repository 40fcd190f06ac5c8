/* Sorted runs of rows in one unnamed temporary file, and their merge. */
#ifndef TOOLS_REPORT_RUNS_H
#define TOOLS_REPORT_RUNS_H

#include "report/table.h"

typedef struct run_set run_set;
typedef struct run_merge run_merge;

run_set *runs_new(const row_shape *shapes);
void runs_free(run_set *s);

/* Write rows in the order of their keys, then end the run. */
void runs_write(run_set *s, const row *r);
void runs_end_run(run_set *s);

/* One section of all runs in order, with the rows of equal keys combined. */
run_merge *runs_merge_open(run_set *s, unsigned section);
const row *runs_merge_next(run_merge *merge);
void runs_merge_close(run_merge *merge);

#endif
