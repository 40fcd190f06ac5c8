#include "events/balancer.h"

#include <string.h>

#include "events/omissions.h"
#include "events/span_stack.h"

typedef struct {
    span_stack stack;
    bool anchored; /* `stack` is the one before event `next` */
    bool begun;    /* `reached` is known */
    bool in_hole;  /* the spans wait for the end of a hole, and not of a pause */
    uint64_t next, reached;
    uint64_t lasted; /* the latest end of a duration, in the window */
    ARRAY_OF(hole) holes;
    size_t holes_done;
    word_array early; /* saved events that last into the window, outermost first */
    size_t early_done;
} stream_state;

static uint64_t in_window(const balancer *self, uint64_t time) {
    const tb_reader_options *window = &self->source.options;
    return time < window->from ? window->from : window->to && time > window->to ? window->to : time;
}

static void reach(stream_state *stream, uint64_t time) {
    stream->reached = larger(stream->reached, time);
}

/* Where spans end that a hole or the end of the stream cuts. */
static uint64_t last_known(const stream_state *stream) {
    return larger(stream->reached, stream->lasted);
}

static stream_state *find_stream(balancer *self, uint32_t id, const tb_stream_info *info) {
    stream_state *stream = id_map_pointer(&self->streams, id);
    if (stream) return stream;
    stream = tool_need(calloc(1, sizeof *stream));
    track *made = &stream->stack.track;
    made->info =
        info ? *info : *(tb_stream_info *)tool_need(tb_lookup_stream(self->source.file, id));
    made->info.file = self->source.file; /* `info` may be that of a passing reader */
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
    enum { ALWAYS_APART = 64, MOST_APART = 1 << 20 };
    bool are_many = (self->hidden_spans += count) > MOST_APART;
    for (uint64_t left = count, each; left; left -= each) {
        each = are_many && left > ALWAYS_APART ? left - ALWAYS_APART : 1;
        if (wanted) omit("spans of unknown name left out, past a million", each - 1);
        adopt(self, stream, (stacked_span){{.time = time}, each, wanted}, time, CUT_BY_LOSS);
    }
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

/* The window gives spans equal times, and of such the first is taken as outermost. So those that
 * reach its start come first, and those that reach only its end last, in the order of their own. */
static void keep_early(void *unused, const trace_event *event, const trace_event *none) {
    (void)unused, (void)none;
    size_t words = event_words(event);
    event_save(ARRAY_EXTEND(((stream_state *)event->track)->early, words), event);
}

static void send_early(balancer *self, stream_state *stream, uint64_t before) {
    while (stream->early_done < stream->early.count) {
        loaded_event next;
        const uint64_t *words = stream->early.items;
        const uint64_t *rest = event_load(words + stream->early_done, &stream->stack.track, &next);
        if (next.event.time >= before) return;
        stream->early_done = (size_t)(rest - words);
        send_lasting(self, next.event, 0);
    }
}

static void send_late(void *self, const trace_event *event, const trace_event *none) {
    (void)none;
    send_lasting(self, *event, 0);
}

void balancer_start(balancer *self, size_t memory) {
    tb_reader_options moment = self->source.options;
    self->late = sorter_new(memory);
    if (!moment.from) return;
    moment.to = add_saturating(moment.from, 1);
    moment.kinds = 0;
    for (uint32_t kind = 0; kind < 32; kind++)
        moment.kinds |= (uint32_t)(TB_HAS_DURATION(kind) && kind != TB_DROP) << kind;
    sorter *early = sorter_new(memory);
    tb_reader *reader = tb_reader_open(self->source.path, &moment, NULL);
    for (const tb_event *e; (e = tb_reader_next(reader));) {
        track *owner = &find_stream(self, e->stream->id, e->stream)->stack.track;
        trace_event event = {owner, e->time, e->site, .values = e->values};
        if (e->time < moment.from && is_wanted(self, &event, e->number))
            sort_pair(early, &event, NULL);
    }
    tb_reader_close(reader, NULL);
    replay_sorted(early, self->source.tracks.items, keep_early, NULL);
}

/* Opens what is open before the batch and not yet on the stack. */
static void adopt_open_spans(balancer *self, stream_state *stream, const tb_batch *batch,
                             uint64_t time, cut_reason cut) {
    span_stack *stack = &stream->stack;
    uint32_t unlisted = batch->depth - batch->open_count;
    if (stack->depth < unlisted) adopt_hidden(self, stream, unlisted - stack->depth, true, time);
    uint64_t lasting =
        self->long_only ? stack->depth + long_spans_resumed(self->long_only, batch) : UINT64_MAX;
    for (const tb_open_span *span; (span = open_span_at(batch, stack->depth));) {
        send_early(self, stream, span->time);
        adopt(self, stream, (stacked_span){*span, 1, stack->depth < lasting}, time, cut);
    }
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
    uint64_t start = stream->begun            ? last_known(stream)
                     : gap.from != TB_UNKNOWN ? gap.from
                     : end != TB_UNKNOWN      ? end
                                              : self->source.start;
    start = in_window(self, start);
    if (end == TB_UNKNOWN || end < start) end = start;
    tb_value values[DROP_FIELDS] = {
        {end - start}, {gap.lost == TB_UNKNOWN ? 0 : gap.lost}, {TB_DROP_DAMAGE}};
    tb_site site = {
        .field_types = types, .type = TB_DROP, .kind = TB_DROP, .field_count = DROP_FIELDS};
    stream->in_hole |= !stream->stack.suspended;
    send_drop(self, stream, &(trace_event){&stream->stack.track, start, site, .values = values},
              batch ? stack_shared_depth(&stream->stack, batch) : 0);
    stream->reached = end;
    stream->begun = true;
}

static bool follows_hole(const stream_state *stream, const tb_batch *batch) {
    return stream->holes_done < stream->holes.count &&
           (!batch || stream->holes.items[stream->holes_done].first < batch->first_number);
}

static void send_holes(balancer *self, stream_state *stream, const tb_batch *batch) {
    while (follows_hole(stream, batch))
        send_hole(self, stream, stream->holes.items[stream->holes_done++], batch);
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

static void anchor(balancer *self, stream_state *stream, const tb_batch *batch) {
    const tb_reader_options *filters = &self->source.options;
    bool lost = follows_hole(stream, batch);
    if (!lost && stream->anchored && stream->next == batch->first_number) return;
    stream->anchored = tells_of_spans(filters, batch, stream->reached);
    tb_batch whole = stream->anchored ? with_outer_spans(filters, batch, &self->outer) : *batch;
    send_holes(self, stream, &whole);
    if (!stream->anchored) return;
    uint64_t time = lost ? stream->reached : batch->begin;
    stack_cut(&stream->stack, stack_shared_depth(&stream->stack, &whole), last_known(stream),
              CUT_BY_WINDOW);
    reach(stream, time);
    if (stream->in_hole) stack_resume(&stream->stack, time);
    stream->in_hole = false;
    adopt_open_spans(self, stream, &whole, time,
                     lost || !filters->from ? CUT_BY_LOSS : CUT_BY_WINDOW);
    send_early(self, stream, UINT64_MAX);
}

static void take_other(balancer *self, stream_state *stream, const trace_event *event,
                       uint64_t number) {
    uint32_t kind = event->site.kind;
    if (event->time >= self->source.options.from) send_early(self, stream, UINT64_MAX);
    stream->lasted = larger(stream->lasted, in_window(self, event_end(event)));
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
        else if (event->time < self->source.options.from)
            return; /* it is among the early ones */
        else if (self->source.options.to && event_end(event) >= self->source.options.to)
            sort_pair(self->late, event, NULL);
        else
            send_lasting(self, *event, 0);
    }
}

/* Gives the first event from `index` on that needs a look. */
static uint32_t pass_over(stream_state *stream, const tb_batch *batch, const short_calls *unwanted,
                          uint32_t index) {
    uint32_t after = stream->stack.suspended ? index : short_calls_skip(unwanted, index);
    if (after == index) return index;
    stack_pass_over(&stream->stack, batch->times[after - 1]);
    reach(stream, batch->times[after - 1]);
    return after;
}

static uint32_t pass_calls(stream_state *stream, const tb_batch *batch, uint32_t index) {
    if (batch->sites[batch->site_of[index]].type > TB_EXIT) return index;
    uint32_t after = stack_pass_calls(&stream->stack, batch, index);
    if (after > index) reach(stream, batch->times[after - 1]);
    return after;
}

void balancer_add(balancer *self, const tb_batch *batch) {
    stream_state *stream = find_stream(self, batch->stream->id, batch->stream);
    share_out_holes(self, false);
    anchor(self, stream, batch);
    bool filtered = self->long_only || self->source.options.type || self->source.options.name;
    bool takes_calls = !filtered && self->sink->calls;
    trace_event event = {&stream->stack.track, .values = batch->values};
    const short_calls *unwanted =
        self->long_only ? long_spans_short_calls(self->long_only, batch) : NULL;
    for (uint32_t i = 0; i < batch->count; i++) {
        if (unwanted && (i = pass_over(stream, batch, unwanted, i)) == batch->count) break;
        if (takes_calls && (i = pass_calls(stream, batch, i)) == batch->count) break;
        const tb_site *site = &batch->sites[batch->site_of[i]];
        uint64_t number = batch->first_number + i;
        event.time = batch->times[i];
        event.site = *site;
        if (site->kind == TB_ENTER)
            stack_enter(&stream->stack, &event, !filtered || is_wanted(self, &event, number));
        else if (site->kind == TB_EXIT)
            stack_exit(&stream->stack, &event);
        else
            take_other(self, stream, &event, number);
        reach(stream, event.time);
        event.values += site->field_count;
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
        send_early(self, stream, UINT64_MAX);
        send_holes(self, stream, NULL);
        uint64_t end = last_known(stream), to = self->source.options.to;
        stack_cut(&stream->stack, 0, end, to && end >= to ? CUT_BY_WINDOW : CUT_BY_END);
    }
    replay_sorted(self->late, tracks, send_late, self);
    self->sink->end_file(self->sink);
    for (size_t i = 0; i < self->source.tracks.count; i++) {
        stream_state *stream = (stream_state *)tracks[i];
        free((char *)tracks[i]->info.name);
        free((char *)tracks[i]->info.process_name);
        free((char *)tracks[i]->info.host);
        free(stream->stack.spans.items);
        free(stream->holes.items);
        free(stream->early.items);
    }
    id_map_free_values(&self->streams);
    free(tracks);
    free(self->holes.items);
    free(self->outer.items);
}
