#include "events/nested.h"

#include <string.h>

#include "containers/id_map.h"
#include "events/omissions.h"
#include "events/pairs.h"
#include "events/span_sorter.h"

enum { MOST_LANES = 1024 };

typedef struct {
    lane direct; /* in use if it has a track */
    span_pairs pairs;
    uint32_t lanes;
} nested_track;

typedef struct {
    uint64_t end;
    size_t last; /* in `endings` */
} open_span;

typedef struct {
    event_sink input;
    lane_sink *sink;
    size_t memory, open_lanes;
    source_file *source;
    id_map unordered; /* stream ids */
    sorter *sorting;
    ARRAY_OF(open_span) open; /* on the sorted lane */
    word_array endings;
} nested;

static bool is_ordered(const nested *self, const tb_batch *batch, uint64_t *latest) {
    uint64_t to = self->source->options.to;
    if (batch->depth) *latest = larger(*latest, batch->begin); /* spans may be cut there */
    const tb_value *values = batch->values;
    for (uint32_t i = 0; i < batch->count; i++) {
        const tb_site *site = &batch->sites[batch->site_of[i]];
        bool lasts = TB_HAS_DURATION(site->kind);
        if (lasts || site->kind <= TB_EXIT || site->kind >= TB_PAUSE ||
            !self->sink->points_in_any_order) {
            if (batch->times[i] < *latest) return false;
            *latest = add_saturating(batch->times[i], lasts ? values[FIELD_DURATION].u : 0);
            if (to && *latest >= to) return false; /* the balancer sends it last */
        }
        values += site->field_count;
    }
    return true;
}

/* A first reading, far cheaper than sorting, finds the streams that need it. */
static void survey(nested *self) {
    tb_reader_options options = self->source->options;
    options.type = options.name = NULL; /* gaps and hidden spans move the time of those shown */
    tb_reader *reader = tb_reader_open(self->source->path, &options, NULL);
    id_map latest = {0};
    for (const tb_batch *batch; (batch = tb_reader_next_batch(reader));) {
        uint32_t id = batch->stream->id;
        uint64_t time = id_map_get(&latest, id);
        if (!time) time = options.from; /* what starts earlier, the balancer sends first */
        if (!is_ordered(self, batch, &time)) id_map_set(&self->unordered, id, true);
        if (time) id_map_set(&latest, id, time);
    }
    id_map_clear(&latest);
    tb_reader_close(reader, NULL);
}

static void begin_file(event_sink *input, source_file *source) {
    nested *self = (nested *)input;
    self->source = self->sink->source = source;
    self->sorting = sorter_new(self->memory / 2);
    self->open_lanes = 0;
    survey(self);
}

static nested_track *adopt(nested *self, track *owner) {
    nested_track *state = owner->user = tool_need(calloc(1, sizeof *state));
    if (id_map_get(&self->unordered, owner->info.id)) return state;
    if (self->open_lanes == self->sink->most_open_lanes) return state;
    self->open_lanes++;
    state->direct = (lane){.track = owner, .number = state->lanes++};
    self->sink->open_lane(self->sink, &state->direct);
    return state;
}

static void pass_through(lane_sink *sink, lane *on, const trace_event *event) {
    uint32_t kind = event->site.kind;
    if (kind > TB_EXIT && !TB_HAS_DURATION(kind) && sink->points_in_any_order) {
        sink->point(sink, on, event);
        return;
    }
    /* A live stream can step back after the survey. */
    if (event->time < on->time)
        omit(MOVED_FORWARD, 1);
    else
        on->time = event->time;
    if (kind == TB_ENTER) {
        sink->begin(sink, on, event);
    } else if (kind == TB_EXIT) {
        sink->end(sink, on, event);
    } else if (TB_HAS_DURATION(kind)) {
        sink->begin(sink, on, event);
        if (event_end(event) > on->time) on->time = event_end(event);
        sink->end(sink, on, event);
    } else {
        sink->point(sink, on, event);
    }
}

static void take_event(event_sink *input, const trace_event *event) {
    nested *self = (nested *)input;
    nested_track *state = event->track->user ? event->track->user : adopt(self, event->track);
    if (state->direct.track)
        pass_through(self->sink, &state->direct, event);
    else
        pairs_add(&state->pairs, event, sort_pair, self->sorting);
}

static void end_spans_until(nested *self, lane *on, uint64_t time) {
    while (self->open.count && ARRAY_LAST(self->open)->end <= time) {
        open_span span = self->open.items[--self->open.count];
        loaded_event last;
        event_load(self->endings.items + span.last, on->track, &last);
        on->time = span.end;
        self->sink->end(self->sink, on, &last.event);
        self->endings.count = span.last;
    }
}

/* False if the record sticks out of the span that it starts in. */
static bool place(nested *self, lane *on, const sort_record *record) {
    end_spans_until(self, on, sorted_start(record));
    uint64_t end = sorted_end(record);
    if (self->open.count && end > ARRAY_LAST(self->open)->end) {
        if (on->number + 1 < MOST_LANES) return false;
        end = ARRAY_LAST(self->open)->end;
        omit("spans shortened because more than 1024 overlap", 1);
    }
    loaded_event first;
    const uint64_t *words = record_data(record), *last = event_load(words, on->track, &first);
    on->time = sorted_start(record);
    if (first.event.site.kind != TB_ENTER && !TB_HAS_DURATION(first.event.site.kind)) {
        self->sink->point(self->sink, on, &first.event);
        return true;
    }
    if (first.event.site.kind != TB_ENTER) last = words;
    size_t size = whole_words(record->data_size) - (size_t)(last - words);
    *ARRAY_PUSH(self->open) = (open_span){end, self->endings.count};
    memcpy(ARRAY_EXTEND(self->endings, size), last, size * sizeof *last);
    self->sink->begin(self->sink, on, &first.event);
    return true;
}

/* Writes one more lane of every track in the sorter, and leaves in it what did not fit. */
static bool write_lanes(nested *self) {
    sorter *rest = sorter_new(self->memory / 2);
    bool more = false;
    sort_scan *scan = sort_scan_open(self->sorting, 0);
    for (const sort_record *record = sort_scan_next(scan); record;) {
        track *owner = self->source->tracks.items[sorted_track(record)];
        lane on = {.track = owner, .number = ((nested_track *)owner->user)->lanes++};
        self->sink->open_lane(self->sink, &on);
        for (; record && sorted_track(record) == owner->index; record = sort_scan_next(scan)) {
            if (place(self, &on, record)) continue;
            memcpy(sorter_append(rest, record_key(record), record->data_size), record_data(record),
                   record->data_size);
            more = true;
        }
        end_spans_until(self, &on, UINT64_MAX);
        self->sink->close_lane(self->sink, &on);
    }
    sort_scan_close(scan);
    sorter_free(self->sorting);
    self->sorting = rest;
    return more;
}

static void end_file(event_sink *input) {
    nested *self = (nested *)input;
    track **tracks = self->source->tracks.items;
    for (size_t i = 0; i < self->source->tracks.count; i++) {
        nested_track *state = tracks[i]->user;
        if (state && state->direct.track) self->sink->close_lane(self->sink, &state->direct);
        if (state) pairs_free(&state->pairs);
    }
    while (write_lanes(self)) continue;
    for (size_t i = 0; i < self->source->tracks.count; i++) free(tracks[i]->user);
    sorter_free(self->sorting);
    id_map_clear(&self->unordered);
    free(self->open.items);
    free(self->endings.items);
    *self = (nested){.input = self->input, .sink = self->sink, .memory = self->memory};
}

int read_nested(reading *job, lane_sink *sink, size_t memory) {
    nested self = {.input = {NULL, begin_file, take_event, end_file, .splits_at_gaps = true},
                   .sink = sink,
                   .memory = memory};
    return read_balanced(job, &self.input);
}
