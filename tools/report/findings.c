#include "report/findings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const row_shape findings_shapes[SORT_SECTIONS] = {
    [FACTS] = {1, 1},
    [PROBLEMS] = {0, 3},
    [STREAMS] = {STREAM_NOT_FIRST, STREAM_NESTS + 1 - STREAM_NOT_FIRST},
    [ACTIVITY] = {1, 1},
    [FUNCTIONS] = {COST_VALUES, 0},
    [PATHS] = {PATH_VALUES, 0},
    [MESSAGES] = {2 * TRAFFIC_VALUES, 0},
    [COLLECTIVES] = {COST_VALUES, 0},
    [RANKED] = {ROW_VALUES, 0}};

table *findings_table(size_t memory) {
    return table_new(findings_shapes, memory);
}

void findings_add_ranks_fact(table *findings, const char *name, const char *value, int64_t rank) {
    key k = {0};
    key_start(&k, FACTS);
    key_text(&k, name);
    key_text(&k, value);
    table_add(findings, key_view(&k), (uint64_t[]){1, rank < 0 ? 0 : ~(uint64_t)rank});
    free(k.data);
}

void findings_add_fact(table *findings, const char *name, const char *value) {
    findings_add_ranks_fact(findings, name, value, -1);
}

void findings_add_problem(table *findings, const tb_problem *problem) {
    if (problem->status == TB_OK) return;
    key k = {0};
    key_start(&k, PROBLEMS);
    key_text(&k, problem->path);
    key_number(&k, problem->offset);
    key_number(&k, problem->stream);
    key_number(&k, problem->first);
    key_text(&k, problem->message);
    key_text(&k, problem->remedy);
    table_add(findings, key_view(&k),
              (uint64_t[]){problem->lost, problem->status, !problem->repaired});
    free(k.data);
}

void findings_tell_problems(table *findings, reading *job) {
    for (row *r = first_row(findings, PROBLEMS); r; r = next_row(r)) {
        tb_bytes fields = row_fields(r);
        tb_problem problem = {.path = take_text(&fields),
                              .status = (tb_status)r->values[PROBLEM_STATUS],
                              .repaired = !r->values[PROBLEM_OPEN],
                              .lost = r->values[PROBLEM_LOST]};
        problem.offset = take_number(&fields);
        problem.stream = (uint32_t)take_number(&fields);
        problem.first = take_number(&fields);
        problem.message = take_text(&fields);
        problem.remedy = take_text(&fields);
        reading_tell(job, &problem);
    }
}

void key_label(key *k, label what) {
    key_text(k, what.name);
    key_text(k, what.detail);
    key_number(k, what.line);
}

label take_label(tb_bytes *rest) {
    label what = {.name = take_text(rest)};
    what.detail = take_text(rest);
    what.line = take_number(rest);
    return what;
}

static void key_fields_of(key *k, owner who) {
    key_number(k, (uint64_t)who.rank + 1);
    key_text(k, who.host);
    key_number(k, who.pid);
    key_number(k, who.thread);
    key_text(k, who.name);
}

void key_no_owner(key *k) {
    key_fields_of(k, (owner){-1, "", "", 0, 0});
}

void key_owner(key *k, grouping by, const tb_stream_info *stream, uint64_t thread) {
    owner who = {by == BY_HOST || stream->rank < 0 ? -1 : stream->rank, "", "", 0, 0};
    if (by != BY_NOTHING && by != BY_RANK) who.host = stream->host;
    if (by == BY_THREAD || by == BY_PROCESS) {
        who.pid = stream->pid;
        who.name = stream->process_name;
    }
    if (by == BY_THREAD) {
        who.thread = thread ? thread : stream->thread;
        if (who.thread == stream->thread) who.name = stream->name;
    }
    key_fields_of(k, who);
}

owner take_owner(tb_bytes *rest) {
    owner who = {.rank = (int64_t)(take_number(rest) - 1)};
    who.host = take_text(rest);
    who.pid = take_number(rest);
    who.thread = take_number(rest);
    who.name = take_text(rest);
    return who;
}

const char *event_title(const char *event) {
    return !*event ? "spans" : event[1] ? event + 1 : "samples";
}

char *owner_title(owner who, grouping by) {
    char rank[32] = "", thread[32] = "";
    if (who.rank >= 0) snprintf(rank, sizeof rank, "rank %" PRId64, who.rank);
    if (by == BY_RANK) return text_of("%s", *rank ? rank : "no rank");
    if (by == BY_HOST) return text_of("host %s", who.host);
    if (by == BY_THREAD) snprintf(thread, sizeof thread, "thread %" PRIu64 ", ", who.thread);
    return text_of("%s%s%s%s(%sprocess %" PRIu64 "%s%s)", rank, *rank ? " " : "", who.name,
                   *who.name ? " " : "", thread, who.pid, *who.host ? " on " : "", who.host);
}

void findings_add_rank(table *findings, int64_t rank) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, rank);
    if (rank >= 0) findings_add_fact(findings, "rank", digits);
}
