#include "report/nesting.h"

#include "report/spans.h"

void nesting_add(tally *t, const timeline *line, piece added) {
    if (!t->pieces) t->pieces = findings_table(t->memory);
    key_start(&t->scratch, PIECES);
    key_number(&t->scratch, line->id);
    key_number(&t->scratch, added.start);
    key_number(&t->scratch, ~(added.end - added.start));
    for (int i = 0; i < 3; i++) key_number(&t->scratch, added.order[i]);
    key_bytes(&t->scratch, profile_key(&t->profile, added.function));
    table_add(t->pieces, key_view(&t->scratch), (uint64_t[]){added.calls, added.cut});
}

/* A span that only overlaps another is not inside it. */
static void close_all_outside(tally *t, timeline *line, uint64_t start, uint64_t end) {
    for (; line->depth; line->depth--) {
        open_span *span = &line->spans[line->depth];
        if (start < span->entered && end <= span->entered) return;
        span_charge(&t->profile, span, span->entered - span->start);
    }
}

void nesting_finish(tally *t) {
    if (!t->pieces) return;
    timeline *line = t->timelines; /* any stack will do, now that all are empty */
    spans_select(t, line);
    table_scan *scan = table_scan_open(t->pieces, PIECES);
    uint64_t last_stream = 0;
    for (const row *r; (r = table_scan_next(scan));) {
        tb_bytes fields = row_fields(r);
        uint64_t stream = take_number(&fields), start = take_number(&fields);
        uint64_t end = start + ~take_number(&fields);
        for (int i = 0; i < 3; i++) take_number(&fields);
        close_all_outside(t, line, stream == last_stream ? start : UINT64_MAX, end);
        last_stream = stream;
        tally_make_room(t);
        line->clock = start;
        const open_span *span = span_open(t, line, profile_function(&t->profile, fields), end);
        span_count(&t->profile, span, COST_CALLS, r->values[0]);
        span_count(&t->profile, span, COST_CUT, r->values[1]);
    }
    close_all_outside(t, line, UINT64_MAX, UINT64_MAX);
    table_scan_close(scan);
    table_free(t->pieces);
    t->pieces = NULL;
}
