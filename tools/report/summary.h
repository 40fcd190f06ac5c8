/* The run as a whole: where it ran, how long, why it ended and what is lost. */
#ifndef TOOLS_REPORT_SUMMARY_H
#define TOOLS_REPORT_SUMMARY_H

#include "check/run_facts.h"
#include "report/gather.h"

enum { MOST_FACT_VALUES = 4 };

typedef enum {
    FACT_COMMAND,
    FACT_CPU,
    FACT_CPUS,
    FACT_OS,
    FACT_HOST,
    FACT_END,
    FACT_FAULT,
    FACT_STATE,
    FACT_KINDS
} fact_kind;

/* The first few of its different values, and how many files have each. */
typedef struct {
    char *values[MOST_FACT_VALUES];
    uint64_t files[MOST_FACT_VALUES];
    int64_t first_rank[MOST_FACT_VALUES]; /* or -1 */
    uint64_t distinct;
} fact;

typedef struct {
    const request *asked;
    table *findings;
    time_frame frame;
    fact facts[FACT_KINDS];
    word_array ranks;
    uint64_t files, streams, world_size, untied_boots;
    uint64_t events, dropped, lost, problems, cut;
    uint64_t first, last;
    uint64_t messages, message_bytes, collectives;
    bool loss_unknown, unbound, unverified;
    char *missing_ranks; /* like "3,8-11" */
} summary;

void summary_make(summary *s, const survey *found);
void summary_free(summary *s);

/* Lines of a label, padded to SUMMARY_LABEL_WIDTH, and a text. */
enum { SUMMARY_LABEL_WIDTH = 10 };
void summary_put_text(const summary *s, output *out);
void summary_put_json(const summary *s, output *out);

#endif
