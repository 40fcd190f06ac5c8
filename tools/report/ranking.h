/* The rows of FUNCTIONS or COLLECTIVES, costliest first: one profile for each event and owner.
 * Unless the request groups them, the ranks' rows are added up, and compared. */
#ifndef TOOLS_REPORT_RANKING_H
#define TOOLS_REPORT_RANKING_H

#include "report/findings.h"

/* After the costs. These are of COST_SELF, over the ranks that have the row. */
enum { RANKS_COUNT = COST_VALUES, RANKS_SUM, RANKS_LEAST, RANKS_MOST, RANKS_BUSIEST, RANKED_ROWS };

typedef struct {
    const char *event;
    owner owner;
    label label;
    uint64_t place; /* in its profile, from 1 */
    uint64_t values[ROW_VALUES];
    uint64_t whole[ROW_VALUES]; /* the sum over its profile */
} ranked;

/* A new table, with them in RANKED. */
table *rank_rows(const request *asked, table *findings, unsigned section);

/* For each of its rows in turn. False for one that only starts a profile. */
bool take_ranked(ranked *current, const row *found);

#endif
