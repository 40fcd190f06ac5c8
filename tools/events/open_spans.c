#include "events/open_spans.h"

#include "cli/reading.h"

bool tells_of_spans(const tb_reader_options *filters, const tb_batch *batch, uint64_t reached) {
    if (filters->kinds || !is_among(filters->threads, batch->stream->thread)) return false;
    bool past = filters->to && reached >= filters->to;
    if (!past && (!batch->count || batch->begin < batch->end || !(filters->from || filters->to)))
        return true;
    for (uint32_t i = 0; i < batch->count; i++) {
        uint32_t kind = batch->sites[batch->site_of[i]].kind;
        if (!TB_HAS_DURATION(kind) || (kind == TB_DROP && !past)) return true;
    }
    return false;
}

typedef struct {
    const tb_batch *batch;
    size_t memory;
    span_list *found; /* innermost first, from those that the batch lists on */
} search;

static uint32_t missing(const search *s) {
    return s->batch->depth - (uint32_t)s->found->count;
}

static bool is_stream(void *id, const tb_stream_info *stream) {
    return stream->id == *(const uint32_t *)id;
}

static tb_reader *read_stream(const search *s, uint64_t from, uint64_t to) {
    tb_reader_options options = {.size = sizeof options,
                                 .memory = s->memory,
                                 .from = from,
                                 .to = to,
                                 .context = &s->batch->stream->id,
                                 .accept_stream = is_stream};
    return tb_reader_open(tb_file_path(s->batch->stream->file), &options, NULL);
}

/* Reads the moment at which the outermost was entered: the spans open then are those around it. */
static bool look_back(search *s) {
    tb_open_span span = *ARRAY_LAST(*s->found);
    uint32_t depth = missing(s);
    size_t before = s->found->count;
    tb_reader *reader = read_stream(s, span.time, span.time + 1);
    const tb_event *event;
    while ((event = tb_reader_next(reader)) && event->number < s->batch->first_number) {
        tb_open_span entered = {event->time, event->site.frame, event->site.name};
        if (event->site.kind != TB_ENTER || event->depth != depth || !is_same_span(entered, span))
            continue;
        uint32_t count = 0;
        const tb_open_span *open = tb_reader_open_spans(reader, &count);
        s->found->count = before; /* with a coarse clock there can be several; the last is ours */
        for (; count > 1; count--) *ARRAY_PUSH(*s->found) = open[count - 2];
    }
    tb_reader_close(reader, NULL);
    return s->found->count > before;
}

/* Where that enter is lost, later batches list the rest as the stack unwinds toward them. It
 * stops at the next hole, so that no event is looked at twice. */
static void look_ahead(search *s, uint64_t to) {
    tb_reader *reader = read_stream(s, s->batch->begin, to);
    uint64_t next = s->batch->first_number;
    const tb_batch *later;
    while (missing(s) && (later = tb_reader_next_batch(reader)) && later->first_number <= next) {
        if (later->first_number + later->count < next) continue;
        next = later->first_number + later->count;
        for (const tb_open_span *span; missing(s) && (span = open_span_at(later, missing(s) - 1));)
            *ARRAY_PUSH(*s->found) = *span;
    }
    tb_reader_close(reader, NULL);
}

tb_batch with_outer_spans(const tb_reader_options *filters, const tb_batch *batch,
                          span_list *room) {
    tb_batch whole = *batch;
    if (!batch->open_count || batch->open_count == batch->depth) return whole;
    search s = {batch, filters->memory, room};
    room->count = 0;
    for (uint32_t i = batch->open_count; i--;) *ARRAY_PUSH(*room) = batch->open[i];
    while (missing(&s) && look_back(&s)) continue;
    if (missing(&s)) look_ahead(&s, filters->to);
    for (tb_open_span *low = room->items, *high = ARRAY_LAST(*room); low < high; low++, high--) {
        tb_open_span inner = *low;
        *low = *high;
        *high = inner;
    }
    whole.open = room->items;
    whole.open_count = (uint32_t)room->count;
    return whole;
}
