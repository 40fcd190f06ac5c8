#include "events/long_spans.h"

#include <string.h>

#include "containers/id_map.h"
#include "containers/number_queue.h"
#include "containers/numbers.h"
#include "events/fields.h"
#include "events/open_spans.h"

/* A mark places an enter or exit in its stream. A span that was open before a batch has the mark
 * just below that of the batch's first event. */
static uint64_t event_mark(uint64_t number) {
    return 2 * number + 1;
}

static uint64_t resumed_mark(uint64_t number) {
    return 2 * number;
}

typedef struct {
    uint64_t time, mark;
} open_span;

typedef struct {
    bool begun, anchored;
    uint32_t file_index;
    uint64_t first, next; /* the event numbers scouted */
    uint64_t reached;     /* the latest time */
    uint64_t unlisted;    /* spans around those in `open` */
    ARRAY_OF(open_span) open;
    size_t proved;     /* the outermost spans, already known to be long */
    number_queue kept; /* marks, ascending */
} scouted_stream;

struct long_spans {
    tb_reader *scout;
    tb_reader_options filters;
    span_list outer;
    short_calls scouted_calls, asked_calls;
    uint64_t minimum;
    bool finished;
    uint32_t file_index; /* that the scout is in */
    id_map streams;
    queue_store store;
    uint64_t asked_key;
    scouted_stream *asked;
};

/* By path, since a live result can gain a file between the opening of the two readers. */
static scouted_stream *find_stream(long_spans *filter, const tb_stream_info *info) {
    const char *path = tb_file_path(info->file);
    uint64_t key = id_of_bytes(info->id, path, strlen(path));
    scouted_stream *stream = id_map_pointer(&filter->streams, key);
    if (stream) return stream;
    stream = tool_need(calloc(1, sizeof *stream));
    id_map_set(&filter->streams, key, (uintptr_t)stream);
    return stream;
}

static void reach_time(long_spans *filter, scouted_stream *stream, uint64_t time) {
    stream->reached = larger(stream->reached, time);
    for (; stream->proved < stream->open.count; stream->proved++) {
        open_span span = stream->open.items[stream->proved];
        if (time < span.time || time - span.time < filter->minimum) break;
        queue_push(&stream->kept, &filter->store, span.mark);
    }
}

/* True if any of the closed spans was long. */
static bool close_spans(scouted_stream *stream, uint64_t count) {
    size_t listed = smaller(count, stream->open.count);
    stream->open.count -= listed;
    stream->unlisted -= smaller(count - listed, stream->unlisted);
    if (stream->proved <= stream->open.count) return false;
    stream->proved = stream->open.count;
    return true;
}

/* A span that lives through the break is judged as a whole. */
static void resume(long_spans *filter, scouted_stream *stream, const tb_batch *batch) {
    if (!stream->begun) stream->first = batch->first_number;
    stream->begun = true;
    stream->file_index = batch->stream->file_index;
    if (!(stream->anchored = tells_of_spans(&filter->filters, batch, stream->reached))) return;
    tb_batch whole = with_outer_spans(&filter->filters, batch, &filter->outer);
    const tb_open_span *told;
    while (stream->open.count &&
           !((told = open_span_at(&whole, stream->unlisted + stream->open.count - 1)) &&
             told->time <= ARRAY_LAST(stream->open)->time))
        close_spans(stream, 1);
    if (!stream->open.count) stream->unlisted = whole.depth - whole.open_count;
    while ((told = open_span_at(&whole, stream->unlisted + stream->open.count)))
        *ARRAY_PUSH(stream->open) = (open_span){told->time, resumed_mark(batch->first_number)};
}

static void scout_exit(long_spans *filter, scouted_stream *stream, uint64_t time, uint64_t mark) {
    reach_time(filter, stream, time);
    /* With none open, the span lies outside all that the batches have listed. */
    bool unlisted = !stream->open.count;
    if (close_spans(stream, 1) || unlisted) queue_push(&stream->kept, &filter->store, mark);
}

static void scout_drop(long_spans *filter, scouted_stream *stream, uint64_t time,
                       const tb_value *values, uint64_t mark) {
    enum { MOST_HIDDEN = 1 << 16 };
    uint64_t end = add_saturating(time, values[FIELD_DURATION].u);
    reach_time(filter, stream, time);
    close_spans(stream, values[DROP_CLOSED].u);
    for (uint64_t i = 0; i < smaller(values[DROP_OPENED].u, MOST_HIDDEN); i++)
        *ARRAY_PUSH(stream->open) = (open_span){end, mark};
    reach_time(filter, stream, smaller(end, filter->filters.to ? filter->filters.to : end));
}

static void scout_batch(long_spans *filter, const tb_batch *batch) {
    if (!batch->stream->user) batch->stream->user = find_stream(filter, batch->stream);
    scouted_stream *stream = batch->stream->user;
    if (!stream->anchored || stream->next != batch->first_number) resume(filter, stream, batch);
    const tb_value *values = batch->values;
    short_calls_find(&filter->scouted_calls, batch, filter->minimum);
    for (uint32_t i = 0; stream->anchored && i < batch->count; i++) {
        uint32_t after = short_calls_skip(&filter->scouted_calls, i);
        if (after > i) reach_time(filter, stream, batch->times[after - 1]);
        if ((i = after) == batch->count) break;
        const tb_site *site = &batch->sites[batch->site_of[i]];
        uint64_t time = batch->times[i], mark = event_mark(batch->first_number + i);
        if (site->kind == TB_ENTER) *ARRAY_PUSH(stream->open) = (open_span){time, mark};
        if (site->kind == TB_EXIT) scout_exit(filter, stream, time, mark);
        if (site->kind == TB_DROP) scout_drop(filter, stream, time, values, mark);
        values += site->field_count;
    }
    if (stream->anchored) reach_time(filter, stream, batch->end);
    stream->next = batch->first_number + batch->count;
    filter->file_index = stream->file_index;
}

static bool is_decided(const long_spans *filter, const scouted_stream *stream, uint64_t mark) {
    if (filter->finished || !stream->begun) return filter->finished;
    if (stream->file_index != filter->file_index) return true;
    if (stream->proved < stream->open.count) return mark < stream->open.items[stream->proved].mark;
    return mark < event_mark(stream->next);
}

/* How many long spans have this mark. */
static uint32_t count_kept(long_spans *filter, const tb_stream_info *info, uint64_t mark) {
    uint64_t key = (uint64_t)info->file_index << 32 | info->id;
    if (!filter->asked || filter->asked_key != key) filter->asked = find_stream(filter, info);
    filter->asked_key = key;
    scouted_stream *stream = filter->asked;
    while (!is_decided(filter, stream, mark)) {
        const tb_batch *batch = tb_reader_next_batch(filter->scout);
        if (batch) scout_batch(filter, batch);
        filter->finished = !batch;
    }
    /* The tail of a live stream may have moved on since the reader took it. */
    if (mark < resumed_mark(stream->first)) return 1;
    uint32_t count = 0;
    const uint64_t *kept;
    while ((kept = queue_front(&stream->kept, &filter->store)) && *kept <= mark) {
        count += *kept == mark;
        queue_pop(&stream->kept);
    }
    return count;
}

bool long_spans_keep(long_spans *filter, const tb_event *event) {
    uint32_t kind = event->site.kind;
    if (kind == TB_ENTER || kind == TB_EXIT)
        return count_kept(filter, event->stream, event_mark(event->number));
    return !TB_HAS_DURATION(kind) || kind == TB_DROP || event->values[0].u >= filter->minimum;
}

const short_calls *long_spans_short_calls(long_spans *filter, const tb_batch *batch) {
    short_calls_find(&filter->asked_calls, batch, filter->minimum);
    return &filter->asked_calls;
}

uint32_t long_spans_resumed(long_spans *filter, const tb_batch *batch) {
    return count_kept(filter, batch->stream, resumed_mark(batch->first_number));
}

uint32_t long_spans_opened(long_spans *filter, const tb_stream_info *stream, uint64_t number) {
    return count_kept(filter, stream, event_mark(number));
}

long_spans *long_spans_open(const char *path, const tb_reader_options *options, uint64_t minimum) {
    if (!minimum) return NULL;
    tb_reader_options all_kinds = *options;
    all_kinds.flags &= ~(uint32_t)TB_TIME_ORDER;
    all_kinds.kinds = 0;
    all_kinds.type = all_kinds.name = NULL;
    all_kinds.on_problem = NULL;
    all_kinds.on_progress = NULL;
    tb_error error;
    tb_reader *scout = tb_reader_open(path, &all_kinds, &error);
    if (!scout) {
        tool_say("%s", error.message);
        exit(STATUS_FAILED);
    }
    long_spans *filter = tool_need(calloc(1, sizeof *filter));
    uint64_t start = 0;
    if (all_kinds.flags & TB_FROM_START) tb_reader_extent(scout, &start, NULL);
    make_window_absolute(&all_kinds, start);
    filter->scout = scout;
    filter->filters = all_kinds;
    filter->minimum = minimum;
    return filter;
}

void long_spans_close(long_spans *filter) {
    if (!filter) return;
    for (size_t i = 0; i < filter->streams.capacity; i++) {
        scouted_stream *stream = (scouted_stream *)(uintptr_t)filter->streams.slots[i].value;
        if (!stream) continue;
        queue_free(&stream->kept);
        free(stream->open.items);
        free(stream);
    }
    id_map_clear(&filter->streams);
    free(filter->outer.items);
    free(filter->scouted_calls.items);
    free(filter->asked_calls.items);
    spill_close(&filter->store.file);
    tb_reader_close(filter->scout, NULL); /* the reader itself has told of any loss */
    free(filter);
}
