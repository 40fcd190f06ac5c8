/* Finalizing: repair, then bind each distinct address to its source. */
#ifndef TOOLS_BIND_FINALIZE_H
#define TOOLS_BIND_FINALIZE_H

#include "cli/tool.h"

typedef struct {
    size_t memory;
    uint32_t repair_flags; /* TB_FORCE */
    bool quiet;            /* tell only failures, loss and refused binaries */
} finalize_options;

/* --search-dir, --force and --quiet, as an argp child whose input is a `finalize_options`. */
extern const struct argp finalize_parser;

/* Counters only, so that the totals of several finalizers add up. */
typedef struct {
    uint64_t files, repaired_files;
    uint64_t addresses;  /* distinct within each file */
    uint64_t bound;      /* of `addresses`, by this run or an earlier one */
    uint64_t added;      /* of `bound`, by this run */
    uint64_t unverified; /* of `bound` */
} finalize_totals;

/* Keeps binaries open from one file to the next. `options` must outlive it. */
typedef struct finalizer finalizer;
finalizer *finalizer_open(const finalize_options *options);

/* Finalizes a file, or each file of a result. Tells problems on stderr; gives STATUS_ bits. */
int finalize_path(finalizer *job, const char *path);

const finalize_totals *finalizer_totals(const finalizer *job);

/* Tells on stderr what stayed unbound, and why. */
void finalizer_close(finalizer *job);

/* One line on standard output. */
void finalize_summary(const finalize_totals *totals);

#endif
