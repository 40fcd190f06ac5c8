#include "events/balancer.h"

#include <string.h>

#include "events/outer_spans.h"
#include "events/span_stack.h"

typedef struct {
    span_stack stack;
    bool anchored; /* `stack` is the one before event `next` */
    bool begun;    /* `reached` is known */
    uint64_t next, reached;
    ARRAY_OF(hole) holes;
    size_t holes_done;
} stream_state;

static uint64_t in_window(const balancer *self, uint64_t time) {
    const tb_reader_options *window = &self->source.options;
    return time < window->from ? window->from : window->to && time > window->to ? window->to : time;
}

static void reach(stream_state *stream, uint64_t time) {
    if (time > stream->reached) stream->reached = time;
}

static stream_state *find_stream(balancer *self, uint32_t id, const tb_stream_info *info) {
    stream_state *stream = (stream_state *)(uintptr_t)id_map_get(&self->streams, id);
    if (stream) return stream;
    stream = tool_need(calloc(1, sizeof *stream));
    track *made = &stream->stack.track;
    made->info =
        info ? *info : *(tb_stream_info *)tool_need(tb_lookup_stream(self->source.file, id));
    made->info.name = tool_need(strdup(made->info.name));
    made->info.process_name = tool_need(strdup(made->info.process_name));
    made->info.host = tool_need(strdup(made->info.host));
    made->index = (uint32_t)self->source.tracks.count;
    stream->stack.sink = self->sink;
    *ARRAY_PUSH(self->source.tracks) = made;
    id_map_set(&self->streams, id, (uintptr_t)stream);
    return stream;
}

static bool passes_patterns(balancer *self, const trace_event *event) {
    const source_file *source = &self->source;
    if (source->options.type && !label_of_type(source->labels, &event->site)->wanted) return false;
    return !source->options.name || event_label(source->labels, event)->wanted;
}

static bool is_wanted(balancer *self, const trace_event *event, uint64_t number) {
    if (!passes_patterns(self, event)) return false;
    if (!self->long_only) return true;
    tb_event asked = {.number = number,
                      .stream = &event->track->info,
                      .site = event->site,
                      .values = event->values};
    return long_spans_keep(self->long_only, &asked);
}

static void adopt(balancer *self, stream_state *stream, stacked_span open, uint64_t time,
                  cut_reason cut) {
    tb_site site = {
        .frame = open.span.frame, .name = open.span.name, .type = TB_ENTER, .kind = TB_ENTER};
    open.wanted &=
        passes_patterns(self, &(trace_event){&stream->stack.track, time, site, .values = NULL});
    stack_adopt(&stream->stack, open, time, cut);
}

/* Each is a call of its own, up to a number that keeps the output in proportion to the input. */
static void adopt_hidden(balancer *self, stream_state *stream, uint64_t count, bool wanted,
                         uint64_t time) {
    enum { MOST_APART = 64 };
    for (uint64_t left = count, each; left; left -= each) {
        each = left > MOST_APART ? left - MOST_APART : 1;
        adopt(self, stream, (stacked_span){{.time = time}, each, wanted}, time, CUT_BY_LOSS);
    }
}

/* Opens what is open before the batch and not yet on the stack. */
static void adopt_open_spans(balancer *self, stream_state *stream, const tb_batch *batch,
                             uint64_t time, cut_reason cut) {
    span_stack *stack = &stream->stack;
    uint32_t unlisted = batch->depth - batch->open_count;
    if (stack->depth < unlisted) {
        span_list outer = {0};
        find_outer_spans(&self->source, batch, &outer);
        adopt_hidden(self, stream, unlisted - outer.count, true, time);
        while (outer.count)
            adopt(self, stream, (stacked_span){outer.items[--outer.count], 1, true}, time, cut);
        free(outer.items);
    }
    uint32_t lasting = self->long_only ? long_spans_resumed(self->long_only, batch) : UINT32_MAX;
    for (uint64_t i = stack->depth - unlisted; i < batch->open_count; i++)
        adopt(self, stream, (stacked_span){batch->open[i], 1, i < lasting}, time, cut);
}

/* Gives the sink an event with a duration, cut to the window. */
static void send_lasting(balancer *self, trace_event event, uint64_t closed) {
    tb_value values[TB_MAX_FIELDS];
    memcpy(values, event.values, event.site.field_count * sizeof *values);
    uint64_t end = event_end(&event), start = in_window(self, event.time);
    if (start != event.time) event.cut_start = CUT_BY_WINDOW;
    if (in_window(self, end) != end) event.cut_end = CUT_BY_WINDOW;
    values[FIELD_DURATION].u = in_window(self, end) - start;
    if (event.site.kind == TB_DROP) {
        values[DROP_CLOSED].u = closed;
        values[DROP_OPENED].u = 0;
    }
    event.time = start;
    event.values = values;
    self->sink->event(self->sink, &event);
}

/* Ends the spans deeper than `depth`; the others live through the drop. */
static void send_drop(balancer *self, stream_state *stream, const trace_event *drop,
                      uint64_t depth) {
    uint64_t start = in_window(self, drop->time);
    uint64_t closed = stack_cut(&stream->stack, depth, start, CUT_BY_LOSS);
    stack_suspend(&stream->stack, start);
    send_lasting(self, *drop, closed);
}

static void take_drop(balancer *self, stream_state *stream, const trace_event *drop,
                      uint64_t number) {
    if (!stream->anchored) {
        send_lasting(self, *drop, 0);
        return;
    }
    uint64_t depth = stream->stack.depth, closed = drop->values[DROP_CLOSED].u;
    uint64_t end = in_window(self, event_end(drop));
    bool paused = stream->stack.suspended;
    send_drop(self, stream, drop, closed < depth ? depth - closed : 0);
    reach(stream, end);
    if (!paused) stack_resume(&stream->stack, end);
    uint32_t opened = (uint32_t)drop->values[DROP_OPENED].u;
    uint32_t kept =
        self->long_only ? long_spans_opened(self->long_only, &drop->track->info, number) : opened;
    adopt_hidden(self, stream, kept, true, end);
    adopt_hidden(self, stream, opened - kept, false, end);
}

/* `batch` is the one after the hole, or NULL. */
static void send_hole(balancer *self, stream_state *stream, hole gap, const tb_batch *batch) {
    static const uint8_t types[DROP_FIELDS] = {TB_UNSIGNED, TB_UNSIGNED, TB_UNSIGNED, TB_UNSIGNED,
                                               TB_UNSIGNED};
    uint64_t end = batch                  ? batch->begin
                   : gap.to != TB_UNKNOWN ? in_window(self, gap.to)
                                          : TB_UNKNOWN;
    uint64_t start = stream->begun            ? stream->reached
                     : gap.from != TB_UNKNOWN ? gap.from
                     : end != TB_UNKNOWN      ? end
                                              : self->source.start;
    start = in_window(self, start);
    if (end == TB_UNKNOWN || end < start) end = start;
    tb_value values[DROP_FIELDS] = {
        {end - start}, {gap.lost == TB_UNKNOWN ? 0 : gap.lost}, {TB_DROP_DAMAGE}};
    tb_site site = {
        .field_types = types, .type = TB_DROP, .kind = TB_DROP, .field_count = DROP_FIELDS};
    send_drop(self, stream, &(trace_event){&stream->stack.track, start, site, .values = values},
              batch ? stack_shared_depth(&stream->stack, batch) : 0);
    stream->reached = end;
    stream->begun = true;
}

/* True if there were any before `batch`. */
static bool send_holes(balancer *self, stream_state *stream, const tb_batch *batch) {
    size_t before = stream->holes_done;
    for (; stream->holes_done < stream->holes.count; stream->holes_done++) {
        hole gap = stream->holes.items[stream->holes_done];
        if (batch && gap.first >= batch->first_number) break;
        send_hole(self, stream, gap, batch);
    }
    return stream->holes_done > before;
}

void balancer_note_loss(balancer *self, const tb_problem *problem) {
    uint64_t to = self->source.options.to;
    if (!problem->lost || (to && problem->from != TB_UNKNOWN && problem->from >= to)) return;
    *ARRAY_PUSH(self->holes) =
        (hole){problem->stream, problem->first, problem->lost, problem->from, problem->to};
}

/* Loss of no known stream waits for the end of the file, and is then shown on its first track. */
static void share_out_holes(balancer *self, bool at_end) {
    size_t waiting = 0;
    for (size_t i = 0; i < self->holes.count; i++) {
        hole gap = self->holes.items[i];
        if (!gap.stream && !at_end) {
            self->holes.items[waiting++] = gap;
            continue;
        }
        if (!gap.stream)
            gap.stream = self->source.tracks.count ? self->source.tracks.items[0]->info.id : 1;
        stream_state *stream = find_stream(self, gap.stream, NULL);
        *ARRAY_PUSH(stream->holes) = gap;
    }
    self->holes.count = waiting;
}

/* Whether the open spans of a batch are to be followed. They are not if the filters select no spans
 * of its stream, nor if it holds only long events that were written outside the window. */
static bool tells_of_spans(const balancer *self, const stream_state *stream,
                           const tb_batch *batch) {
    const tb_reader_options *filters = &self->source.options;
    if (filters->kinds || !is_among(filters->threads, batch->stream->thread)) return false;
    bool past = filters->to && stream->reached >= filters->to;
    if (!past && (!batch->count || batch->begin < batch->end || !(filters->from || filters->to)))
        return true;
    for (uint32_t i = 0; i < batch->count; i++) {
        uint32_t kind = batch->sites[batch->site_of[i]].kind;
        if (!TB_HAS_DURATION(kind) || (kind == TB_DROP && !past)) return true;
    }
    return false;
}

static void anchor(balancer *self, stream_state *stream, const tb_batch *batch) {
    bool lost = send_holes(self, stream, batch);
    if (!lost && stream->anchored && stream->next == batch->first_number) return;
    stream->anchored = tells_of_spans(self, stream, batch);
    if (!stream->anchored) return;
    cut_reason cut = lost || !self->source.options.from ? CUT_BY_LOSS : CUT_BY_WINDOW;
    uint64_t time = lost ? stream->reached : batch->begin;
    stack_cut(&stream->stack, stack_shared_depth(&stream->stack, batch), stream->reached,
              CUT_BY_WINDOW);
    reach(stream, time);
    if (lost) stack_resume(&stream->stack, time);
    adopt_open_spans(self, stream, batch, time, cut);
}

/* Cut to the window such spans all look alike, so they must come outermost first. */
static bool covers_window(const balancer *self, const trace_event *event) {
    const tb_reader_options *window = &self->source.options;
    return window->to && event->time < window->from && event_end(event) >= window->to;
}

static void send_covering(void *self, const trace_event *span, const trace_event *none) {
    (void)none;
    send_lasting(self, *span, 0);
}

static void take_other(balancer *self, stream_state *stream, const trace_event *event,
                       uint64_t number) {
    uint32_t kind = event->site.kind;
    if (kind == TB_DROP) {
        take_drop(self, stream, event, number);
    } else if (kind == TB_PAUSE || kind == TB_RESUME) {
        /* A resume alone ends a pause that began before the window. */
        stack_suspend(&stream->stack, kind == TB_PAUSE ? event->time : stream->reached);
        self->sink->event(self->sink, event);
        if (kind == TB_RESUME) stack_resume(&stream->stack, event->time);
    } else if (is_wanted(self, event, number)) {
        if (!TB_HAS_DURATION(kind))
            self->sink->event(self->sink, event);
        else if (covers_window(self, event))
            sort_pair(self->covering, event, NULL);
        else
            send_lasting(self, *event, 0);
    }
}

void balancer_add(balancer *self, const tb_batch *batch) {
    stream_state *stream = find_stream(self, batch->stream->id, batch->stream);
    share_out_holes(self, false);
    anchor(self, stream, batch);
    bool filtered = self->long_only || self->source.options.type || self->source.options.name;
    trace_event event = {&stream->stack.track, .values = batch->values};
    for (uint32_t i = 0; i < batch->count; i++) {
        uint64_t number = batch->first_number + i;
        event.time = batch->times[i];
        event.site = batch->sites[batch->site_of[i]];
        if (event.site.kind == TB_ENTER)
            stack_enter(&stream->stack, &event, !filtered || is_wanted(self, &event, number));
        else if (event.site.kind == TB_EXIT)
            stack_exit(&stream->stack, &event);
        else
            take_other(self, stream, &event, number);
        reach(stream, event.time);
        event.values += event.site.field_count;
    }
    if (!stream->anchored) return;
    reach(stream, batch->end);
    stream->begun = true;
    stream->next = batch->first_number + batch->count;
}

void balancer_finish(balancer *self) {
    share_out_holes(self, true);
    track **tracks = self->source.tracks.items;
    for (size_t i = 0; i < self->source.tracks.count; i++) {
        stream_state *stream = (stream_state *)tracks[i];
        send_holes(self, stream, NULL);
        bool at_window = self->source.options.to && stream->reached >= self->source.options.to;
        stack_cut(&stream->stack, 0, stream->reached, at_window ? CUT_BY_WINDOW : CUT_BY_END);
    }
    replay_sorted(self->covering, tracks, send_covering, self);
    self->sink->end_file(self->sink);
    for (size_t i = 0; i < self->source.tracks.count; i++) {
        stream_state *stream = (stream_state *)tracks[i];
        free((char *)tracks[i]->info.name);
        free((char *)tracks[i]->info.process_name);
        free((char *)tracks[i]->info.host);
        free(stream->stack.spans.items);
        free(stream->holes.items);
    }
    id_map_free_values(&self->streams);
    free(tracks);
    free(self->holes.items);
}
