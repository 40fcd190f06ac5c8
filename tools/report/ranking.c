#include "report/ranking.h"

/* A key in RANKED is an event and an owner, alone for the sums of their profile, or followed by
 * two inverted costs and a label. */

typedef struct {
    const request *asked;
    table *order;
    key subject; /* the event and label of the rows being added up, and with --by their owner */
    key scratch;
    uint64_t values[ROW_VALUES];
} adder;

static void add_subject(adder *a) {
    tb_bytes rest = key_view(&a->subject);
    if (!rest.size) return;
    const char *event = take_text(&rest);
    label what = take_label(&rest);
    key_start(&a->scratch, RANKED);
    key_text(&a->scratch, event);
    if (a->asked->by)
        key_bytes(&a->scratch, rest);
    else
        key_no_owner(&a->scratch);
    a->values[RANKED_ROWS] = 1;
    table_add(a->order, key_view(&a->scratch), a->values);

    const uint64_t *cost = a->values + (*event && a->asked->by_weight ? COST_SELF_WEIGHT : 0);
    bool total_first = a->asked->function;
    key_number(&a->scratch, ~cost[total_first ? COST_TOTAL : COST_SELF]);
    key_number(&a->scratch, ~cost[total_first ? COST_SELF : COST_TOTAL]);
    key_label(&a->scratch, what);
    table_add(a->order, key_view(&a->scratch), a->values);
    memset(a->values, 0, sizeof a->values);
}

static void add_rank(uint64_t *values, int64_t rank, uint64_t self) {
    bool first = !values[RANKS_COUNT]++;
    values[RANKS_SUM] += self;
    if (first || self < values[RANKS_LEAST]) values[RANKS_LEAST] = self;
    if (!first && self <= values[RANKS_MOST]) return;
    values[RANKS_MOST] = self;
    values[RANKS_BUSIEST] = (uint64_t)rank;
}

table *rank_rows(const request *asked, table *findings, unsigned section) {
    adder a = {.asked = asked, .order = findings_table(asked->reading.inputs.memory / 4)};
    for (row *found = first_row(findings, section); found; found = next_row(found)) {
        tb_bytes subject = row_fields(found), rest = subject;
        take_text(&rest);
        take_label(&rest);
        if (!asked->by) subject = taken(subject, rest);
        if (bytes_compare(subject, key_view(&a.subject))) add_subject(&a);
        key_replace(&a.subject, subject);
        row_combine((row_shape){COST_VALUES, 0}, a.values, found->values);
        int64_t rank = take_owner(&rest).rank;
        if (rank >= 0) add_rank(a.values, rank, found->values[COST_SELF]);
    }
    add_subject(&a);
    free(a.subject.data);
    free(a.scratch.data);
    return a.order;
}

bool take_ranked(ranked *current, const row *found) {
    tb_bytes rest = row_fields(found);
    current->event = take_text(&rest);
    current->owner = take_owner(&rest);
    memcpy(rest.size ? current->values : current->whole, found->values, sizeof current->whole);
    current->place = rest.size ? current->place + 1 : 0;
    take_number(&rest);
    take_number(&rest);
    current->label = take_label(&rest);
    return current->place;
}
