#include "report/nesting.h"

#include "report/spans.h"

void nesting_add(tally *t, const timeline *line, piece added) {
    if (!t->pieces) t->pieces = sorter_new(t->memory);
    uint64_t order[3 + sizeof added.order / sizeof(uint64_t)] = {line->id, added.start, ~added.end};
    memcpy(order + 3, added.order, sizeof added.order);
    for (size_t i = 0; i < sizeof order / sizeof *order; i++) order[i] = htobe64(order[i]);
    tb_bytes name = profile_key(&t->profile, added.function);
    uint64_t *data = sorter_append(t->pieces, (tb_bytes){(const char *)order, sizeof order},
                                   2 * sizeof *data + name.size);
    data[0] = added.calls;
    data[1] = added.cut;
    memcpy(data + 2, name.data, name.size);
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
    sort_scan *scan = sort_scan_open(t->pieces, 0);
    uint64_t last_stream = 0;
    for (const sort_record *r; (r = sort_scan_next(scan));) {
        uint64_t stream = record_number(r, 0), start = record_number(r, 1);
        uint64_t end = ~record_number(r, 2), *data = record_data(r);
        tb_bytes name = {(const char *)(data + 2), r->data_size - 2 * sizeof *data};
        close_all_outside(t, line, stream == last_stream ? start : UINT64_MAX, end);
        last_stream = stream;
        tally_make_room(t);
        line->clock = start;
        const open_span *span = span_open(t, line, profile_function(&t->profile, name), end);
        span_count(&t->profile, span, COST_CALLS, data[0]);
        span_count(&t->profile, span, COST_CUT, data[1]);
    }
    close_all_outside(t, line, UINT64_MAX, UINT64_MAX);
    sort_scan_close(scan);
    sorter_free(t->pieces);
    t->pieces = NULL;
}
