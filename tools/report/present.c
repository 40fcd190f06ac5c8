#include "report/views.h"

static uint64_t put_lists(const summary *s, output *out) {
    report_view view = s->asked->view;
    report_format format = s->asked->format;
    bool everything = view == VIEW_SUMMARY && format == FORMAT_JSON;
    uint64_t rows = 0;
    if (view == VIEW_FOLDED) return put_folded(s, out);
    if (view < VIEW_MESSAGES) rows += put_functions(s, out, format);
    if (view == VIEW_MESSAGES || everything) rows += put_messages(s, out, format);
    if (view == VIEW_COLLECTIVES || everything) rows += put_collectives(s, out, format);
    return rows;
}

static void explain_emptiness(const request *asked) {
    if (asked->function)
        tool_say("no %s of '%s' were found; --functions lists the names",
                 asked->view == VIEW_CALLERS ? "callers" : "callees", asked->function);
    else
        tool_say("no %s were found", asked->view == VIEW_MESSAGES      ? "messages"
                                     : asked->view == VIEW_COLLECTIVES ? "collectives"
                                                                       : "spans or samples");
}

static void put_report(const summary *s, output *out) {
    bool json = s->asked->format == FORMAT_JSON;
    if (json) {
        put(out, "{\"summary\":");
        summary_put_json(s, out);
    } else if (s->asked->view == VIEW_SUMMARY) {
        summary_put_text(s, out);
        put_char(out, '\n');
    }
    uint64_t rows = put_lists(s, out);
    if (json) put(out, "}\n");
    if (json || s->asked->view == VIEW_SUMMARY) return;
    output_flush(out);
    fflush(out->file); /* so that no message lands inside a line */
    if (!rows) explain_emptiness(s->asked);
    if (s->dropped) tool_say("%ju events were dropped while recording", (uintmax_t)s->dropped);
    if (*s->missing_ranks) tool_say("ranks without events: %s", s->missing_ranks);
}

void present(survey *found) {
    summary s;
    findings_tell_problems(found->findings, &found->asked.reading);
    summary_make(&s, found);
    if (s.untied_boots > 1) tell_of_clocks();
    if (found->asked.view != VIEW_PAGE)
        put_report(&s, standard_output());
    else if (!page_write(&s, found->asked.page))
        found->asked.reading.status |= STATUS_FAILED;
    summary_free(&s);
}

int report_alone(survey *found) {
    if (survey_open(found)) {
        gather(found);
        present(found);
    }
    return survey_close(found);
}
