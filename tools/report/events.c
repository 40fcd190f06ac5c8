#include "report/events.h"

#include "report/nesting.h"
#include "report/spans.h"

/* The part of an event's duration that lies in the window. */
static piece clip(const tally *t, const tb_event *event) {
    piece seen = {.start = larger(event->time, t->frame.from), .calls = 1};
    seen.end =
        larger(seen.start,
               smaller(add_saturating(event->time, event->values[FIELD_DURATION].u), t->frame.to));
    seen.cut = seen.end - seen.start < event->values[FIELD_DURATION].u;
    return seen;
}

static void span_add(tally *t, timeline *line, const tb_event *event, piece seen) {
    /* What was charged so far may turn out to lie inside this one. */
    if (!line->sorted) tally_need(t, line->values[STREAM_NESTS] ? WAY_SORTED : WAY_STREAMS);
    line->sorted = true;
    seen.function = span_function(t, line, &event->site, event->time, event->time, &(bool){0});
    seen.order[0] = event->time;
    seen.order[1] = ~event->values[FIELD_DURATION].u;
    seen.order[2] = event->number;
    line->values[STREAM_CUT] += seen.function && seen.cut;
    if (seen.function) nesting_add(t, line, seen);
}

static void message_add(tally *t, const tb_event *event, uint64_t duration) {
    bool received = event->site.kind == TB_RECEIVE;
    int64_t ranks[] = {event->stream->rank, event->values[MESSAGE_PEER].i};
    key_start(&t->scratch, MESSAGES);
    for (int i = 0; i < 2; i++)
        key_number(&t->scratch, ranks[i ^ received] < 0 ? 0 : (uint64_t)ranks[i ^ received] + 1);
    uint64_t values[2][TRAFFIC_VALUES] = {{0}};
    values[received][TRAFFIC_COUNT] = 1;
    values[received][TRAFFIC_BYTES] = event->values[MESSAGE_BYTES].u;
    values[received][TRAFFIC_TIME] = duration;
    table_add(t->findings, key_view(&t->scratch), (const uint64_t *)values);
}

static void collective_add(tally *t, const tb_event *event, uint64_t duration) {
    const char *name = tb_event_name(event);
    key_start(&t->scratch, COLLECTIVES);
    key_text(&t->scratch, "");
    key_label(&t->scratch,
              (label){*name ? name : "<unknown>",
                      tb_name_text(event->stream->file, (tb_name)event->values[MESSAGE_GROUP].u),
                      0});
    key_owner(&t->scratch, t->asked->by, event->stream, 0);
    uint64_t values[COST_VALUES] = {[COST_TIME] = duration,
                                    [COST_CALLS] = 1,
                                    [COST_SENT] = event->values[COLLECTIVE_SENT].u,
                                    [COST_RECEIVED] = event->values[COLLECTIVE_RECEIVED].u};
    table_add(t->findings, key_view(&t->scratch), values);
}

void event_add_waiting(tally *t, const timeline *line) {
    for (const queued_sample *sample; (sample = sample_queue_take(&t->waiting));) {
        tally_make_room(t);
        if (!samples_add(&t->sampled, &t->profile, line->stream, sample))
            sample_queue_part(&t->waiting, sample);
    }
}

void event_add(tally *t, timeline *line, const tb_event *event) {
    uint32_t kind = event->site.kind;
    if (kind == TB_SAMPLE && !sample_queue_add(&t->waiting, event)) event_add_waiting(t, line);
    if (!TB_HAS_DURATION(kind)) return;
    piece seen = clip(t, event);
    if (kind == TB_SPAN) span_add(t, line, event, seen);
    if (kind == TB_SEND || kind == TB_RECEIVE) message_add(t, event, seen.end - seen.start);
    if (kind == TB_COLLECTIVE) collective_add(t, event, seen.end - seen.start);
}

void event_add_duration(tally *t, timeline *line, const tb_event *event) {
    piece seen = clip(t, event);
    line->values[STREAM_NOT_START] = larger(line->values[STREAM_NOT_START], ~seen.start);
    line->values[STREAM_LAST] = larger(line->values[STREAM_LAST], seen.end);
}

void event_add_gap(tally *t, timeline *line, const tb_event *event) {
    if (event->site.kind == TB_PAUSE) {
        spans_pause(t, line, event->time);
    } else if (event->site.kind == TB_RESUME) {
        spans_pause(t, line, line->latest); /* if that began before the window */
        tally_gap(t, line, line->clock, event->time);
        spans_go_on(t, line, event->time);
    } else {
        piece seen = clip(t, event);
        line->values[STREAM_DROPPED] += event->values[DROP_COUNT].u;
        tally_gap(t, line, seen.start, seen.end);
        if (line->anchored) spans_drop(t, line, event, seen.start, seen.end);
    }
}
