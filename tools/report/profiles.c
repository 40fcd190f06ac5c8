/* The function, caller, line, collective and message profiles as listings. */
#include <inttypes.h>

#include "report/listing.h"
#include "report/ranking.h"
#include "report/views.h"

static void add_text(listing *l, const char *name, const char *title, const char *text) {
    listing_add(l, (cell){name, title, CELL_TEXT, .text = text});
}

static void add_rank(listing *l, const char *name, const char *title, int64_t rank) {
    listing_add(l, (cell){name, title, CELL_ID, (uint64_t)rank, .unknown = rank < 0});
}

static void add_owner(listing *l, grouping by, owner who) {
    if (by && by != BY_HOST) add_rank(l, "rank", NULL, who.rank);
    if (by && by != BY_RANK) add_text(l, "host", NULL, who.host);
    if (by != BY_THREAD && by != BY_PROCESS) return;
    listing_add(l, (cell){"process", NULL, CELL_ID, .value = who.pid});
    if (by == BY_THREAD) listing_add(l, (cell){"thread", NULL, CELL_ID, .value = who.thread});
    add_text(l, "name", NULL, who.name);
}

static void add_cost(listing *l, const ranked *r, cell shape, unsigned value) {
    shape.value = r->values[value];
    shape.widest = r->whole[value];
    listing_add(l, shape);
}

static void add_share(listing *l, const ranked *r, const char *title, unsigned value, unsigned of) {
    uint64_t share = percent_of((double)r->values[value], (double)r->whole[of]);
    listing_add(l, (cell){NULL, title, CELL_PERCENT, .value = share});
}

/* Imbalance is how far the busiest of `ranks` lies above their mean. */
static void add_imbalance(listing *l, const ranked *r, uint64_t ranks) {
    const uint64_t *v = r->values;
    double mean = ranks ? (double)v[RANKS_SUM] / (double)ranks : 0;
    cell_type type = *r->event ? CELL_WEIGHT : CELL_TIME;
    bool unknown = !v[RANKS_SUM];
    listing_add(l, (cell){"rank_min", NULL, type, v[RANKS_COUNT] < ranks ? 0 : v[RANKS_LEAST],
                          .unknown = unknown});
    listing_add(l, (cell){"rank_max", NULL, type, v[RANKS_MOST], .unknown = unknown});
    listing_add(l, (cell){"imbalance_percent", "IMBALANCE", CELL_PERCENT,
                          percent_of((double)v[RANKS_MOST] - mean, mean), .unknown = unknown});
    add_rank(l, "busiest_rank", "BUSIEST", unknown ? -1 : (int64_t)v[RANKS_BUSIEST]);
}

static void add_function_label(listing *l, report_view view, const ranked *r, char **place) {
    add_text(l, "event", NULL, event_title(r->event));
    if (view == VIEW_CALLERS || view == VIEW_CALLEES) {
        add_text(l, "caller", NULL, r->label.detail);
        *place = text_of("%s -> %s", r->label.detail, r->label.name);
        add_text(l, NULL, "CALLER -> FUNCTION", *place);
        add_text(l, "function", NULL, r->label.name);
        return;
    }
    if (view == VIEW_LINES) {
        const char *file = *r->label.detail ? r->label.detail : "?";
        *place = text_of("%s:%" PRIu64, file, r->label.line);
        add_text(l, NULL, "FILE:LINE", *place);
        add_text(l, "file", NULL, r->label.detail);
        listing_add(l, (cell){"line", NULL, CELL_ID, r->label.line, .unknown = !r->label.line});
    }
    add_text(l, "function", "FUNCTION", r->label.name);
}

static void add_function_costs(listing *l, const request *asked, const ranked *r) {
    bool sampled = *r->event, shares = !asked->function, weighed = sampled && asked->by_weight;
    add_cost(l, r, (cell){"self_ns", "SELF", CELL_TIME, .absent = sampled}, COST_SELF);
    add_cost(l, r, (cell){"self_samples", weighed ? NULL : "SELF", CELL_COUNT, .absent = !sampled},
             COST_SELF);
    add_cost(l, r, (cell){"self_weight", weighed ? "SELF" : NULL, CELL_WEIGHT, .absent = !sampled},
             COST_SELF_WEIGHT);
    unsigned self = weighed ? COST_SELF_WEIGHT : COST_SELF;
    if (shares) add_share(l, r, "SELF%", self, self);
    add_cost(l, r, (cell){"total_ns", "TOTAL", CELL_TIME, .absent = sampled}, COST_TOTAL);
    add_cost(l, r,
             (cell){"total_samples", weighed ? NULL : "TOTAL", CELL_COUNT, .absent = !sampled},
             COST_TOTAL);
    add_cost(l, r,
             (cell){"total_weight", weighed ? "TOTAL" : NULL, CELL_WEIGHT, .absent = !sampled},
             COST_TOTAL_WEIGHT);
    if (shares) add_share(l, r, "TOTAL%", self + COST_TOTAL, self);
    add_cost(l, r, (cell){"calls", "CALLS", CELL_COUNT, .absent = sampled}, COST_CALLS);
    add_cost(l, r, (cell){"cut", r->whole[COST_CUT] ? "CUT" : NULL, CELL_COUNT, .absent = sampled},
             COST_CUT);
}

/* Gives text to free once the row is printed. */
static char *add_ranked(listing *l, const summary *s, unsigned section, const ranked *r) {
    char *place = NULL;
    add_owner(l, s->asked->by, r->owner);
    if (section == FUNCTIONS) {
        add_function_label(l, s->asked->view, r, &place);
        add_function_costs(l, s->asked, r);
    } else {
        add_text(l, "operation", "OPERATION", r->label.name);
        add_text(l, "group", "GROUP", r->label.detail);
        add_cost(l, r, (cell){"time_ns", "TIME", .type = CELL_TIME}, COST_TIME);
        add_cost(l, r, (cell){"calls", "CALLS", .type = CELL_COUNT}, COST_CALLS);
        add_cost(l, r, (cell){"sent_bytes", "SENT", .type = CELL_BYTES}, COST_SENT);
        add_cost(l, r, (cell){"received_bytes", "RECEIVED", .type = CELL_BYTES}, COST_RECEIVED);
    }
    if (s->ranks.count > 1 && !s->asked->by)
        add_imbalance(l, r, section == FUNCTIONS ? s->ranks.count : r->values[RANKS_COUNT]);
    return place;
}

static char *heading_of(const request *asked, unsigned section, const ranked *r) {
    char *who = asked->by ? owner_title(r->owner, asked->by) : NULL, rows[64] = "";
    if (asked->top && asked->top < r->whole[RANKED_ROWS])
        snprintf(rows, sizeof rows, ", top %" PRIu64 " of %" PRIu64, asked->top,
                 r->whole[RANKED_ROWS]);
    const char *what = section == COLLECTIVES ? "Collectives" : *r->event ? "Samples" : "Spans";
    bool named = *r->event && r->event[1];
    char *heading = text_of("%s%s%s%s%s%s", what, named ? " of " : "", named ? r->event + 1 : "",
                            who ? ": " : "", who ? who : "", rows);
    free(who);
    return heading;
}

static uint64_t put_ranked(const summary *s, listing l, unsigned section, const char *name) {
    const ranked blank = {.event = "", .label = {"", "", 0}};
    free(add_ranked(&l, s, section, &blank));
    listing_open(&l, name);
    table *order = rank_rows(s->asked, s->findings, section);
    ranked r = {0};
    for (row *found = first_row(order, RANKED); found; found = next_row(found)) {
        if (!take_ranked(&r, found) || (s->asked->top && r.place > s->asked->top)) continue;
        char *place = add_ranked(&l, s, section, &r);
        char *heading = r.place > 1 ? NULL : heading_of(s->asked, section, &r);
        listing_row(&l, heading);
        free(heading);
        free(place);
    }
    table_free(order);
    listing_close(&l);
    return l.rows;
}

uint64_t put_functions(const summary *s, output *out, report_format format) {
    const char *names[VIEW_PAGE + 1] = {
        [VIEW_CALLERS] = "callers", [VIEW_CALLEES] = "callees", [VIEW_LINES] = "lines"};
    const char *name = names[s->asked->view];
    return put_ranked(s, (listing){out, .format = format}, FUNCTIONS, name ? name : "functions");
}

uint64_t put_collectives(const summary *s, output *out, report_format format) {
    return put_ranked(s, (listing){out, .format = format}, COLLECTIVES, "collectives");
}

static void add_message(listing *l, const summary *s, tb_bytes ranks, const uint64_t *values) {
    static const cell columns[] = {{"sent", "SENT", .type = CELL_COUNT},
                                   {"sent_bytes", "BYTES", .type = CELL_BYTES},
                                   {"send_ns", "SEND TIME", .type = CELL_TIME},
                                   {"received", "RECEIVED", .type = CELL_COUNT},
                                   {"received_bytes", "BYTES", .type = CELL_BYTES},
                                   {"receive_ns", "RECEIVE TIME", .type = CELL_TIME}};
    add_rank(l, "sender", "SENDER", (int64_t)(take_number(&ranks) - 1));
    add_rank(l, "receiver", "RECEIVER", (int64_t)(take_number(&ranks) - 1));
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        cell column = columns[i];
        column.value = values[i];
        column.widest = s->messages;
        listing_add(l, column);
    }
}

/* The pairs with most bytes first. */
static table *order_messages(const summary *s) {
    table *order = findings_table(s->asked->reading.inputs.memory / 4);
    key k = {0};
    for (row *r = first_row(s->findings, MESSAGES); r; r = next_row(r)) {
        key_start(&k, MESSAGES);
        key_number(&k,
                   ~larger(r->values[TRAFFIC_BYTES], r->values[TRAFFIC_VALUES + TRAFFIC_BYTES]));
        key_bytes(&k, row_fields(r));
        table_add(order, key_view(&k), r->values);
    }
    free(k.data);
    return order;
}

uint64_t put_messages(const summary *s, output *out, report_format format) {
    listing l = {out, .format = format};
    add_message(&l, s, (tb_bytes){0}, (uint64_t[ROW_VALUES]){0});
    listing_open(&l, "messages");
    table *order = order_messages(s);
    row *r = first_row(order, MESSAGES);
    for (; r && (!s->asked->top || l.rows < s->asked->top); r = next_row(r)) {
        tb_bytes fields = row_fields(r);
        take_number(&fields);
        add_message(&l, s, fields, r->values);
        listing_row(&l, l.rows ? NULL : "Messages");
    }
    rows_stop(r);
    table_free(order);
    listing_close(&l);
    return l.rows;
}
