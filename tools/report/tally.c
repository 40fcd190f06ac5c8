#include "report/tally.h"

#include "report/events.h"
#include "report/nesting.h"
#include "report/spans.h"

void tally_start(tally *t) {
    t->needed = t->way;
    profile_start(&t->profile, t->asked);
}

/* Open spans keep their functions, so what these take is not counted against the limit. */
void tally_make_room(tally *t) {
    profile *p = &t->profile;
    if (profile_memory(p) < t->memory + 2 * p->carried) return;
    samples_settle(&t->sampled, p);
    profile old = *p;
    profile_start(p, t->asked);
    spans_carry(t, &old);
    p->carried = profile_memory(p);
    profile_finish(&old, t->findings);
    t->batch++;
}

bool tally_selects(const tally *t, tb_file *file, const tb_site *site, const char *name) {
    const tb_reader_options *filter = &t->asked->reading.options;
    if (!matches_pattern(filter->name, name)) return false;
    if (!filter->type || matches_pattern(filter->type, tb_type_name(file, site))) return true;
    return tb_kind_name(site->kind) && matches_pattern(filter->type, tb_kind_name(site->kind));
}

static uint64_t column_of(const tally *t, uint64_t time) {
    uint64_t column = (time - smaller(time, t->frame.from)) / t->frame.column_width;
    return smaller(column, TIMELINE_COLUMNS - 1);
}

static void add_activity(tally *t, timeline *line, uint64_t column, uint64_t events, bool gap) {
    key_start(&t->scratch, ACTIVITY);
    key_bytes(&t->scratch, (tb_bytes){line->key.data + 1, line->key.size - 1});
    key_number(&t->scratch, column);
    table_add(t->findings, key_view(&t->scratch), (uint64_t[]){events, gap});
}

void tally_gap(tally *t, timeline *line, uint64_t from, uint64_t to) {
    if (t->asked->view != VIEW_PAGE) return;
    for (uint64_t column = column_of(t, from); column <= column_of(t, to); column++)
        add_activity(t, line, column, 0, true);
}

static void draw_batch(tally *t, timeline *line, const tb_batch *batch) {
    for (uint32_t first = 0, i; first < batch->count; first = i) {
        uint64_t column = column_of(t, batch->times[first]), width = t->frame.column_width;
        uint64_t start = t->frame.from + column * width;
        for (i = first + 1; i < batch->count && batch->times[i] - start < width;) i++;
        add_activity(t, line, column, i - first, false);
    }
}

static bool has_complete_spans(const tb_batch *batch) {
    for (uint32_t i = 0; i < batch->count; i++)
        if (batch->sites[batch->site_of[i]].kind == TB_SPAN) return true;
    return false;
}

static timeline *timeline_of(tally *t, const tb_batch *batch) {
    tb_stream_info *stream = batch->stream;
    if (stream->user) return stream->user;
    timeline *line = stream->user = tool_need(calloc(1, sizeof *line));
    line->stream = stream;
    line->id = stream->id;
    line->next = t->timelines;
    t->timelines = line;
    line->sorted = t->way == WAY_SORTED || has_complete_spans(batch);
    if (line->sorted) tally_need(t, WAY_STREAMS);
    key_start(&line->key, STREAMS);
    key_owner(&line->key, BY_THREAD, stream, 0);
    key_number(&line->key, t->file_id);
    key_number(&line->key, stream->id);
    spans_start(t, line);
    findings_add_fact(t->findings, "host", stream->host);
    findings_add_rank(t->findings, stream->rank);
    return line;
}

static site_memo learn_site(tally *t, timeline *line, const tb_event *event, uint64_t end) {
    const tb_site *site = &event->site;
    site_memo memo = {t->batch, 0, SITE_SELECTED};
    bool lasts = true;
    if (site->kind == TB_ENTER) {
        memo.function = span_function(t, line, site, event->time, end, &lasts);
        bool careful = line->sorted || t->long_only;
        if (memo.function && !site->field_count && !careful) memo.action = SITE_ENTER;
    } else if (site->kind == TB_EXIT) {
        if (!site->field_count) memo.action = SITE_EXIT;
    } else {
        bool named = t->asked->reading.options.name;
        if (!tally_selects(t, event->stream->file, site, named ? tb_event_name(event) : ""))
            memo.action = SITE_LEFT_OUT;
        lasts = !named || !site->frame;
    }
    if (!lasts) memo.batch--;
    return memo;
}

/* Gives whether the event counts as selected. */
static bool take_event(tally *t, timeline *line, const tb_event *event, const site_memo *memo) {
    uint32_t kind = event->site.kind;
    if (kind == TB_ENTER || kind == TB_EXIT) {
        if (line->paused) spans_go_on(t, line, event->time);
        line->clock = larger(line->clock, event->time);
    }
    if (kind == TB_EXIT) {
        bool hidden = line->spans[line->depth].flags & SPAN_HIDDEN;
        span_close(t, line);
        return !hidden;
    }
    bool is_long = !t->long_only || long_spans_keep(t->long_only, event);
    if (kind == TB_ENTER) {
        open_span *span = span_open(t, line, is_long ? memo->function : 0, event->time);
        span->number = event->number;
        if (line->sorted) span->entered = line->clock; /* no earlier than its caller */
        return !(span->flags & SPAN_HIDDEN);
    }
    if (kind == TB_DROP || kind == TB_PAUSE || kind == TB_RESUME) event_add_gap(t, line, event);
    line->latest = larger(line->latest, event->time);
    if (TB_HAS_DURATION(kind)) event_add_duration(t, line, event);
    if (kind == TB_DROP || memo->action == SITE_LEFT_OUT || !is_long) return false;
    event_add(t, line, event);
    return true;
}

/* Takes plain enters and exits from event `i` on, and gives the first that is not one. Nearly all
 * the time of a report on traced calls is spent here. */
static inline __attribute__((always_inline)) uint32_t
take_calls(tally *t, timeline *line, const tb_batch *batch, uint32_t i, linking links) {
    profile *p = &t->profile;
    if (p->links != links) __builtin_unreachable();
    const site_memo *memos = t->memos;
    const uint64_t *times = batch->times;
    const uint16_t *site_of = batch->site_of;
    open_span *top = line->spans + line->depth, *last = line->spans + line->capacity - 1;
    uint64_t clock = line->clock;
    for (const uint32_t count = batch->count, number = t->batch; i < count; i++) {
        site_memo memo = memos[site_of[i]];
        if (memo.batch != number) break;
        if (memo.action == SITE_ENTER && top < last) {
            clock = larger(clock, times[i]);
            *++top = (open_span){.start = clock, .entered = times[i], .function = memo.function};
            span_link(p, top);
        } else if (memo.action == SITE_EXIT && !top->flags) {
            clock = larger(clock, times[i]);
            span_count(p, top, COST_CALLS, 1);
            span_charge(p, top, clock - top->start);
            top--;
        } else {
            break;
        }
    }
    line->depth = (size_t)(top - line->spans);
    line->clock = clock;
    return i;
}

/* Gives the first event from `index` on that needs a look. */
static uint32_t pass_over(timeline *line, const tb_batch *batch, const short_calls *unwanted,
                          uint32_t index) {
    uint32_t after = short_calls_skip(unwanted, index);
    if (after == index) return index;
    line->clock = larger(line->clock, batch->times[after - 1]);
    line->values[STREAM_EVENTS] -= after - index;
    line->values[STREAM_NESTS] = true;
    return after;
}

static void take_events(tally *t, timeline *line, const tb_batch *batch) {
    const tb_value *values = batch->values;
    const short_calls *unwanted = t->long_only ? long_spans_short_calls(t->long_only, batch) : NULL;
    for (uint32_t i = 0; t->needed == t->way; i++) {
        /* Shares of blocks meet at the time of an event, which must not lie past the next span. */
        if (i < batch->count && batch->times[i] < line->latest &&
            batch->sites[batch->site_of[i]].kind <= TB_EXIT)
            tally_need(t, WAY_STREAMS);
        if (!line->paused)
            i = t->profile.links ? take_calls(t, line, batch, i, t->profile.links)
                                 : take_calls(t, line, batch, i, LINK_NOTHING);
        if (unwanted && !line->paused) i = pass_over(line, batch, unwanted, i);
        if (i == batch->count) return;
        tally_make_room(t);
        tb_event event = {.time = batch->times[i],
                          .number = batch->first_number + i,
                          .stream = batch->stream,
                          .site = batch->sites[batch->site_of[i]],
                          .values = values};
        site_memo *memo = &t->memos[batch->site_of[i]];
        if (memo->batch != t->batch) *memo = learn_site(t, line, &event, batch->end);
        line->values[STREAM_EVENTS] -= !take_event(t, line, &event, memo);
        if (event.site.field_count) values += event.site.field_count;
    }
}

void tally_batch(tally *t, const tb_batch *batch) {
    if (t->memo_count <= batch->site_count || t->batch > UINT32_MAX / 2) {
        free(t->memos);
        t->memo_count = 2 * (size_t)batch->site_count + 1;
        t->memos = tool_need(calloc(t->memo_count, sizeof *t->memos));
        t->batch = 0;
    }
    t->batch++;
    timeline *line = timeline_of(t, batch);
    spans_resume(t, line, batch);
    take_events(t, line, batch);
    event_add_waiting(t, line);
    if (t->asked->view == VIEW_PAGE) draw_batch(t, line, batch);
    if (line->anchored) line->latest = larger(line->latest, batch->end);
    line->values[STREAM_EVENTS] += batch->count;
    line->values[STREAM_NUMBERS] += batch->count;
    line->values[STREAM_NEXT] = batch->first_number + batch->count;
    line->values[STREAM_NOT_FIRST] = larger(line->values[STREAM_NOT_FIRST], ~batch->begin);
    line->values[STREAM_CLOCK] = larger(line->values[STREAM_CLOCK], time_reached(line));
}

void tally_finish(tally *t) {
    for (timeline *line = t->timelines; line; line = line->next) {
        spans_end(t, line);
        line->values[STREAM_LAST] = larger(line->values[STREAM_LAST], line->values[STREAM_CLOCK]);
        table_add(t->findings, key_view(&line->key), line->values);
    }
    nesting_finish(t);
    samples_settle(&t->sampled, &t->profile);
    profile_finish(&t->profile, t->findings);
    for (timeline *line; (line = t->timelines); free(line)) {
        t->timelines = line->next;
        spans_free(t, line);
        free(line->key.data);
    }
    sample_queue_free(&t->waiting);
    free(t->memos);
    free(t->outer.items);
    free(t->scratch.data);
}
