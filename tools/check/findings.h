/* Gathers what a check or a repair finds, file by file, and prints it. */
#ifndef TOOLS_CHECK_FINDINGS_H
#define TOOLS_CHECK_FINDINGS_H

#include "check/run_facts.h"
#include "cli/tool.h"

typedef enum { JOB_CHECK, JOB_PLAN, JOB_REPAIR } findings_job;

typedef struct {
    findings_job job;
    bool json, verbose;
    uint32_t flags;     /* as in tb_check_options */
    const char *output; /* of a repair */
    const inputs *given;
    const char *next_step;   /* printed in place of the usual command, if it is set */
    const char *clean_means; /* for a format without checksums */
} findings_style;

typedef struct {
    inputs given;
    findings_style style;
} check_request;

/* All options of tbcheck, or of tbrepair, and PATH...: argp children for a zeroed check_request. */
extern const struct argp check_parser, repair_parser;

typedef struct findings findings;

/* The style is kept by pointer. */
findings *findings_new(const findings_style *style);

/* Options whose callbacks lead to the two calls below. */
tb_check_options findings_options(findings *found);

/* A file's problems come before its report. */
void findings_problem(findings *found, const tb_problem *problem);
void findings_file(findings *found, const tb_report *report, const file_facts *facts);

/* Prints, frees, and gives the exit status. `error` is that of the job, and is told if no
 * problem has explained it; it may be NULL. */
int findings_finish(findings *found, const tb_error *error);

const char *verdict_name(tb_verdict verdict);

#endif
