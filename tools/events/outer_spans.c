#include "events/outer_spans.h"

static bool is_stream(void *context, const tb_stream_info *stream) {
    return stream->id == *(const uint32_t *)context;
}

/* Reads the moment at which `span` was entered: the spans open then are the ones around it. */
static void add_spans_around(const source_file *source, const tb_batch *batch, tb_span span,
                             uint32_t depth, span_list *spans) {
    tb_reader_options options = {.size = sizeof options,
                                 .memory = source->options.memory,
                                 .from = span.time,
                                 .to = span.time + 1,
                                 .context = &batch->stream->id,
                                 .accept_stream = is_stream};
    tb_reader *reader = tb_reader_open(source->path, &options, NULL);
    size_t before = spans->count;
    const tb_event *event;
    while ((event = tb_reader_next(reader)) && event->number < batch->first_number) {
        tb_span entered = {event->time, event->site.frame, event->site.name};
        if (event->site.kind != TB_ENTER || event->depth != depth || !is_same_span(entered, span))
            continue;
        uint32_t count = 0;
        const tb_span *open = tb_reader_open_spans(reader, &count);
        spans->count = before; /* with a coarse clock there can be several; the last is ours */
        for (; count > 1; count--) *ARRAY_PUSH(*spans) = open[count - 2];
    }
    tb_reader_close(reader, NULL);
}

void find_outer_spans(const source_file *source, const tb_batch *batch, span_list *spans) {
    if (!batch->open_count) return;
    size_t missing = batch->depth - batch->open_count;
    for (tb_span span = batch->open[0]; spans->count < missing; span = *ARRAY_LAST(*spans)) {
        size_t before = spans->count;
        add_spans_around(source, batch, span, (uint32_t)(missing - before), spans);
        if (spans->count == before) return;
    }
}
