#include "convert/consumers.h"

#include <stdio.h>
#include <string.h>

static const char *from_report(const char *arguments, const char *event, const char *format) {
    outcome report = run("tbreport --json %s >report.json", arguments);
    cr_assert(report.status == 0 || report.status == 2, "%s", report.err);
    return expect(
        0, "jq -r '.functions[] | select(.event == \"%s\") | \"%s\"' report.json | LC_ALL=C sort",
        event, format);
}

const char *report_profile(const char *arguments) {
    return from_report(arguments, "spans", "\\(.function) \\(.calls) \\(.self_ns) \\(.total_ns)");
}

const char *report_samples(const char *arguments, const char *event, const char *measure) {
    char format[128];
    snprintf(format, sizeof format, "\\(.function) \\(.self_%s) \\(.total_%s)", measure, measure);
    return from_report(arguments, event, format);
}

const char *perfetto_query(const char *trace, const char *sql) {
    const char *complaints =
        "select 'perfetto complains: ' || name from stats where value and severity != 'info'";
    outcome engine = run(
        "dirname \"$(find \"$TOP\"/build/perfetto -name trace_processor.wasm | grep .)\" | grep /");
    if (engine.status) cr_skip_test("no trace processor; `make perfetto` installs it");
    const char *rows =
        expect(0, "node \"$TOP\"/tests/convert/perfetto_query.js '%.*s' %s \"%s\" \"%s\"",
               (int)strlen(engine.out) - 1, engine.out, trace, complaints, sql);
    cr_assert_null(strstr(rows, "perfetto complains"), "%s: %.300s", trace, rows);
    return rows;
}

const char *perfetto_profile(const char *trace) {
    return perfetto_query(
        trace,
        "create table spans as select * from slice where ifnull(category, 'span') = 'span';"
        "create index by_id on spans(id);"
        "create table inside as select parent_id as id, sum(dur) as dur from spans group by 1;"
        "select name || ' ' || sum(extract_arg(arg_set_id, 'debug.cut_start') is not 'gap' and"
        "                          extract_arg(arg_set_id, 'args.cut_start') is not 'gap')"
        "  || ' ' || sum(s.dur - ifnull(inside.dur, 0)) || ' ' || sum(iif(exists("
        "     select 1 from ancestor_slice(s.id) a where a.name = s.name), 0, s.dur))"
        " from spans s left join inside using (id) group by name order by 1");
}

const char *pprof_top(const char *profile, const char *column) {
    if (run("command -v go").status) cr_skip_test("no pprof; it comes with Go");
    outcome top = run("go tool pprof -top -nodefraction=0 -unit=ns -sample_index=%s %s >top",
                      column, profile);
    cr_assert(top.status == 0 && !*top.err, "%s", top.err);
    return expect(0,
                  "sed '1,/flat%%/d; s/ (\\(partial-\\)\\?inline)$//' top | sed -E "
                  "'s/^ *([0-9]+)(ns)? +[^ ]+ +[^ ]+ +([0-9]+)(ns)? +[^ ]+ +(.*)/\\5 \\1 \\3/' | "
                  "LC_ALL=C sort | tee %s.top",
                  column);
}

const char *pprof_profile(const char *profile) {
    pprof_top(profile, "calls");
    pprof_top(profile, "time");
    return expect(0, "LC_ALL=C join -a 1 -e 0 -o 1.1,1.2,2.2,2.3 calls.top time.top");
}

const char *otf2_print(const char *anchor, const char *options) {
    if (run("command -v otf2-print").status) cr_skip_test("no otf2-print");
    outcome printed = run("otf2-print -Werror %s %s >printed", options, anchor);
    cr_assert(printed.status == 0 && !*printed.err, "%s", printed.err);
    const char *text = read_file("printed", NULL);
    cr_assert_null(strstr(text, "INVALID"), "%.200s", strstr(text, "INVALID"));
    return text;
}

const char *otf2_profile(const char *anchor) {
    otf2_print(anchor, "");
    return expect(
        0, "awk -f \"$TOP\"/tests/convert/otf2_profile.awk printed >rows && LC_ALL=C sort rows");
}

void assert_same_text(const char *got, const char *wanted, const char *what) {
    cr_assert(*wanted, "%s: there is nothing to compare", what);
    cr_assert(strcmp(got, wanted) == 0, "%s gave\n%.1500s\nand not\n%.1500s", what, got, wanted);
}
