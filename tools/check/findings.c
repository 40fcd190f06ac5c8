#include "check/findings.h"

#include <inttypes.h>
#include <stdlib.h>

#include "check/summary.h"
#include "cli/progress.h"

enum { RULE_NOT_CLOSED = 13 }; /* says no more than the verdict does */
enum { MOST_FILES_LISTED = 20, MOST_PROBLEMS_A_FILE = 6 };

struct findings {
    const findings_style *style;
    tally_of_files tally;
    run_facts run;
    /* Held back, to follow what is known only at the end. As text, `problems` is of one file. */
    output *problems, *files;
    uint64_t problem_count, file_problems, files_listed, files_unlisted;
    int status;
    bool told_failure;
};

static void release(output *held, output *to) {
    char *text = memory_text(held, NULL);
    if (to) put(to, text);
    free(text);
}

const char *verdict_name(tb_verdict verdict) {
    return (const char *const[]){"clean", "live", "interrupted", "damaged", "unsupported"}[verdict];
}

findings *findings_new(const findings_style *style) {
    findings *found = tool_need(calloc(1, sizeof *found));
    found->style = style;
    found->problems = memory_output();
    found->files = memory_output();
    if (style->json) put(standard_output(), "{\"problems\":[");
    return found;
}

static void put_optional(output *out, const char *key, uint64_t value, bool is_time) {
    put_format(out, ",\"%s\":", key);
    if (value == TB_UNKNOWN)
        put(out, "null");
    else
        put_format(out, is_time ? "\"%" PRIu64 "\"" : "%" PRIu64, value);
}

static void put_problem_json(output *out, const tb_problem *problem) {
    put(out, "{\"path\":");
    put_json(out, text_bytes(problem->path));
    put_format(out, ",\"rule\":%" PRIu32 ",\"repaired\":%s", problem->rule,
               problem->repaired ? "true" : "false");
    put_optional(out, "offset", problem->offset, false);
    put_optional(out, "length", problem->length, false);
    put_optional(out, "stream", problem->stream ? problem->stream : TB_UNKNOWN, false);
    put_optional(out, "first_event", problem->stream ? problem->first : TB_UNKNOWN, false);
    put_optional(out, "lost_events", problem->lost, false);
    put_optional(out, "from", problem->from, true);
    put_optional(out, "to", problem->to, true);
    put(out, ",\"message\":");
    put_json(out, text_bytes(problem->message));
    put(out, ",\"remedy\":");
    put_json(out, text_bytes(problem->remedy));
    put_char(out, '}');
}

void findings_problem(findings *found, const tb_problem *problem) {
    const findings_style *style = found->style;
    bool is_failure = problem->status != TB_OK && problem->status != TB_LOST;
    found->told_failure |= is_failure;
    if (is_failure) tool_say("%s: %s; %s", problem->path, problem->message, problem->remedy);
    if (style->json) {
        if (found->problem_count++) put_char(standard_output(), ',');
        put_problem_json(standard_output(), problem);
        return;
    }
    /* Lost events are what the user came for, so bad stretches cannot crowd them out. */
    uint64_t most = problem->lost ? 2 * MOST_PROBLEMS_A_FILE : MOST_PROBLEMS_A_FILE;
    if (is_failure || (problem->rule == RULE_NOT_CLOSED && !style->verbose)) return;
    found->problem_count++;
    if (found->file_problems >= most && !style->verbose) return;
    found->file_problems++;
    output *out = found->problems;
    put(out, "    ");
    put_text(out, text_bytes(problem->message));
    if (style->verbose && problem->rule) put_format(out, " [rule %" PRIu32 "]", problem->rule);
    put_char(out, '\n');
}

static void put_report_json(output *out, const tb_report *report) {
    put_format(out, "\"verdict\":\"%s\",\"events\":%" PRIu64, verdict_name(report->verdict),
               report->events);
    put_optional(out, "lost_events", report->end_proved ? report->lost_events : TB_UNKNOWN, false);
    put_optional(out, "lost_events_at_least", report->lost_events, false);
    put_optional(out, "dropped_events", report->dropped_events, false);
    put_optional(out, "journal_events", report->journal_events, false);
    put_optional(out, "streams", report->streams, false);
    put_optional(out, "bytes", report->bytes, false);
    put_optional(out, "tail_bytes", report->tail_bytes, false);
    put_optional(out, "start", report->events ? report->start : TB_UNKNOWN, true);
    put_optional(out, "end",
                 report->events && report->start != TB_UNKNOWN ? report->end : TB_UNKNOWN, true);
    put_format(out, ",\"repaired\":%s", report->repaired ? "true" : "false");
}

static void list_file_json(findings *found, const tb_report *report) {
    output *out = found->files;
    put(out, found->files_listed++ ? ",{\"path\":" : "{\"path\":");
    put_json(out, text_bytes(report->path));
    put_format(out, ",\"file_id\":\"%016" PRIx64 "\",\"spare_copy\":%s,", report->file_id,
               report->is_spare_copy ? "true" : "false");
    put_report_json(out, report);
    put_char(out, '}');
}

static void list_file(findings *found, const tb_report *report) {
    const findings_style *style = found->style;
    bool is_notable = report->verdict > TB_LIVE || found->problem_count || report->is_spare_copy;
    bool is_listed = style->verbose || (is_notable && found->files_listed < MOST_FILES_LISTED);
    output *out = style->verbose ? standard_output() : found->files;
    found->files_listed += is_listed;
    found->files_unlisted += is_notable && !is_listed;
    if (is_listed) put_file_line(out, style, report);
    release(found->problems, is_listed ? out : NULL);
    found->problems = memory_output();
    if (is_listed && found->problem_count > found->file_problems)
        put_format(out, "    and %" PRIu64 " more; --verbose lists them\n",
                   found->problem_count - found->file_problems);
    found->problem_count = found->file_problems = 0;
}

static int status_of(findings_job job, const tb_report *report) {
    if (report->failure) return STATUS_FAILED;
    int lost = report->unrepaired_loss && !report->is_spare_copy ? STATUS_LOST : 0;
    if (report->verdict <= TB_LIVE) return 0;
    return lost | (job == JOB_REPAIR ? STATUS_REPAIRED : STATUS_NEEDS_REPAIR);
}

void findings_file(findings *found, const tb_report *report, const file_facts *facts) {
    tb_report_add(&found->tally.sum, report);
    found->tally.by_verdict[report->verdict]++;
    found->tally.repaired += report->repaired;
    found->status |= status_of(found->style->job, report);
    if (!report->is_spare_copy) run_facts_add(&found->run, facts);
    if (found->style->json)
        list_file_json(found, report);
    else
        list_file(found, report);
}

static void on_problem(void *found, const tb_problem *problem) {
    findings_problem(found, problem);
}

static void on_file(void *found, const tb_report *report, tb_file *file) {
    file_facts facts;
    file_facts_read(&facts, file);
    findings_file(found, report, &facts);
}

tb_check_options findings_options(findings *found) {
    const findings_style *style = found->style;
    return (tb_check_options){.size = sizeof(tb_check_options),
                              .memory = style->given->memory,
                              .more_paths = style->given->paths + 1,
                              .flags = style->flags,
                              .output = style->job == JOB_REPAIR ? style->output : NULL,
                              .context = found,
                              .on_problem = on_problem,
                              .on_file = on_file,
                              .on_progress = progress_show};
}

int findings_finish(findings *found, const tb_error *error) {
    const findings_style *style = found->style;
    output *out = standard_output();
    tb_report *sum = &found->tally.sum;
    if (error && error->status) found->status |= STATUS_FAILED;
    if (error && error->status && !found->told_failure) tool_say("%s", error->message);
    if (!sum->files) sum->verdict = TB_UNSUPPORTED;
    release(found->problems, NULL);
    bool has_news = sum->files > found->tally.by_verdict[TB_UNSUPPORTED];
    if (style->json) {
        put(out, "],\"files\":[");
        release(found->files, out);
        put(out, "],");
        put_report_json(out, sum);
        run_facts_print(&found->run, out, true);
        put(out, "}\n");
    } else if (has_news) {
        put_headline(out, style, &found->tally);
        run_facts_print(&found->run, out, false);
        release(found->files, out);
        if (found->files_unlisted)
            put_format(out, "  and %" PRIu64 " more files; --verbose lists them\n",
                       found->files_unlisted);
        put_next_step(out, style, &found->tally);
    } else {
        release(found->files, NULL);
        if (sum->bytes) put_format(out, "%s\n", verdict_name(TB_UNSUPPORTED));
    }
    int status = found->status;
    run_facts_free(&found->run);
    free(found);
    return status;
}
