/* A pprof profile. Spans give the columns "calls" and "time", and each kind of sample a count and a
 * weight. Call paths are summed in a tree that is emptied when full: pprof adds up repeats. */
#include <inttypes.h>

#include "containers/sorter.h"
#include "events/nested.h"
#include "events/omissions.h"
#include "export/call_tree.h"
#include "export/export.h"
#include "export/frames.h"
#include "export/proto.h"
#include "export/text.h"

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_DURATION = 10,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE
};
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_FILES, MAPPING_HAS_LINES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

enum { ONLY_MAPPING = 1, MOST_MEASURES = 64, DEEPEST_PATH = 2048, FLUSH_SIZE = 1 << 16 };

/* Two columns, as string indexes. The first step of a path is the index of its measure. */
typedef struct {
    uint64_t key;
    uint32_t count_name, total_name, total_unit;
    uint64_t events;
} measure;

typedef struct {
    uint32_t position, path;
} open_call;

typedef struct {
    ARRAY_OF(open_call) calls;
    uint64_t since;      /* time up to here is counted */
    uint64_t generation; /* of the tree that the paths are in */
} pprof_lane;

typedef struct {
    lane_sink sink;
    FILE *file;
    proto out;
    dictionary strings;
    frame_table frames;
    ARRAY_OF(measure) measures;
    call_tree tree;
    size_t most_nodes;
    uint64_t generation;
    sorter *rows; /* wait until the columns are known */
    uint64_t start, end, gaps, missing;
} pprof;

static uint32_t string_index(pprof *self, tb_bytes text) {
    uint32_t index = 0;
    if (text.size && dictionary_add(&self->strings, id_of_text(text), &index))
        proto_text(&self->out, PROFILE_STRING, text);
    return index;
}

static void end_message(pprof *self, size_t start) {
    proto_end(&self->out, start);
    if (self->out.count > FLUSH_SIZE) proto_flush(&self->out, self->file);
}

/* pprof merges functions by name, so each location has its own. */
static void define_location(void *context, uint32_t id, const source_position *position) {
    pprof *self = context;
    proto *out = &self->out;
    uint32_t name = string_index(self, position->function),
             file = string_index(self, position->file);
    size_t function = proto_begin(out, PROFILE_FUNCTION);
    proto_number(out, FUNCTION_ID, id);
    proto_number(out, FUNCTION_NAME, name);
    proto_number(out, FUNCTION_FILE, file);
    proto_end(out, function);
    size_t location = proto_begin(out, PROFILE_LOCATION);
    proto_number(out, LOCATION_ID, id);
    proto_number(out, LOCATION_MAPPING, ONLY_MAPPING);
    size_t line = proto_begin(out, LOCATION_LINE);
    proto_number(out, LINE_FUNCTION, id);
    proto_number(out, LINE_NUMBER, position->line);
    proto_end(out, line);
    end_message(self, location);
}

static void empty_tree(pprof *self) {
    word_array row = {0};
    for (size_t i = 0; i < self->tree.nodes.count; i++) {
        const call_node *node = &self->tree.nodes.items[i];
        if (!node->count && !node->total) continue;
        row.count = 0;
        *ARRAY_PUSH(row) = node->count;
        *ARRAY_PUSH(row) = node->total;
        for (; node->parent; node = call_node_of(&self->tree, node->parent))
            *ARRAY_PUSH(row) = node->step;
        size_t size = row.count * sizeof *row.items;
        memcpy(sorter_append_numbered(self->rows, node->step, 0, 0, size), row.items, size);
    }
    free(row.items);
    call_tree_clear(&self->tree);
    self->generation++;
}

/* `name` is that of a sample, or NULL for spans. MOST_MEASURES if there are too many. */
static uint32_t find_measure(pprof *self, const label *name) {
    uint64_t key = name ? id_of_text(name->text) : 0;
    uint32_t i = 0;
    while (i < self->measures.count && self->measures.items[i].key != key) i++;
    if (i < self->measures.count) return i;
    if (name && i + 1 >= MOST_MEASURES) return MOST_MEASURES;
    char count[256] = "calls";
    const char *total = name ? name->text.data : "time";
    if (name) snprintf(count, sizeof count, "%.200s_samples", total);
    bool timed = !name || !strncmp(total, "cpu-clock", 9) || !strncmp(total, "task-clock", 10);
    measure made = {.key = key, .count_name = string_index(self, text_bytes(count))};
    made.total_name = string_index(self, text_bytes(total));
    made.total_unit = string_index(self, text_bytes(timed ? "nanoseconds" : "count"));
    *ARRAY_PUSH(self->measures) = made;
    return i;
}

/* The path that the call at `depth` extends. Past a limit, calls hang from the same ancestor. */
static uint32_t path_above(pprof *self, const pprof_lane *state, size_t depth) {
    if (depth >= DEEPEST_PATH) depth = DEEPEST_PATH - 1;
    if (depth) return state->calls.items[depth - 1].path;
    return call_path(&self->tree, 0, find_measure(self, NULL));
}

/* Gives the time since the last enter or exit to the innermost call. */
static void count_time(pprof *self, lane *on) {
    pprof_lane *state = on->user;
    if (self->tree.nodes.count > self->most_nodes) empty_tree(self);
    for (size_t i = 0; state->generation != self->generation && i < state->calls.count; i++) {
        open_call *call = &state->calls.items[i];
        call->path = call_path(&self->tree, path_above(self, state, i), call->position);
    }
    state->generation = self->generation;
    if (state->calls.count)
        call_node_of(&self->tree, ARRAY_LAST(state->calls)->path)->total += on->time - state->since;
    state->since = on->time;
}

static void note_time(pprof *self, uint64_t time) {
    if (time < self->start) self->start = time;
    if (time > self->end) self->end = time;
}

static void begin_span(lane_sink *sink, lane *on, const trace_event *event) {
    pprof *self = (pprof *)sink;
    pprof_lane *state = on->user;
    note_time(self, on->time);
    if (is_message(event->site.kind)) omit("messages and collectives left out", 1);
    if (event->site.kind == TB_DROP) {
        self->gaps++;
        self->missing = add_saturating(self->missing, event->values[DROP_COUNT].u);
    }
    if (event->site.kind != TB_ENTER && event->site.kind != TB_SPAN) return;
    count_time(self, on);
    label *name = event_label(self->sink.source->labels, event);
    if (!name->ids[0]) name->ids[0] = frames_number(&self->frames, name->text);
    if (state->calls.count >= DEEPEST_PATH)
        omit("calls whose callers past depth 2047 are left out", 1);
    uint32_t path =
        call_path(&self->tree, path_above(self, state, state->calls.count), name->ids[0]);
    call_node_of(&self->tree, path)->count += event->cut_start != CUT_BY_GAP;
    *ARRAY_PUSH(state->calls) = (open_call){name->ids[0], path};
}

static void end_span(lane_sink *sink, lane *on, const trace_event *event) {
    note_time((pprof *)sink, on->time);
    if (event->site.kind != TB_EXIT && event->site.kind != TB_SPAN) return;
    count_time((pprof *)sink, on);
    ((pprof_lane *)on->user)->calls.count--;
}

static void add_sample(pprof *self, const trace_event *sample) {
    uint32_t index = find_measure(self, event_label(self->sink.source->labels, sample));
    if (index == MOST_MEASURES) {
        omit("samples left out for being of more than 63 kinds", 1);
        return;
    }
    if (self->tree.nodes.count > self->most_nodes) empty_tree(self);
    const number_list *stack = &self->frames.stack;
    frames_expand(&self->frames, self->sink.source, sample);
    uint32_t path = call_path(&self->tree, 0, index);
    for (size_t i = 0; i < stack->count; i++) path = call_path(&self->tree, path, stack->items[i]);
    call_node *node = call_node_of(&self->tree, path);
    node->count++;
    node->total = add_saturating(node->total, sample->values[SAMPLE_WEIGHT].u);
    self->measures.items[index].events++;
    note_time(self, sample->time);
}

static void take_point(lane_sink *sink, lane *on, const trace_event *event) {
    (void)on;
    uint32_t kind = event->site.kind;
    if (kind == TB_SAMPLE)
        add_sample((pprof *)sink, event);
    else if (kind == TB_COUNTER || kind == TB_GAUGE)
        omit("counter values left out", 1);
    else if (kind != TB_PAUSE && kind != TB_RESUME)
        omit("instants, async and flow events left out", 1);
}

static void open_lane(lane_sink *sink, lane *on) {
    (void)sink;
    on->user = tool_need(calloc(1, sizeof(pprof_lane)));
}

static void close_lane(lane_sink *sink, lane *on) {
    (void)sink;
    free(((pprof_lane *)on->user)->calls.items);
    free(on->user);
}

static void put_column(pprof *self, uint32_t name, uint32_t unit) {
    size_t start = proto_begin(&self->out, PROFILE_SAMPLE_TYPE);
    proto_number(&self->out, VALUE_TYPE, name);
    proto_number(&self->out, VALUE_UNIT, unit);
    proto_end(&self->out, start);
}

/* pprof opens with the commonest kind of sample, or else with the time in spans. */
static void put_columns(pprof *self) {
    if (!self->measures.count) find_measure(self, NULL);
    uint32_t count_unit = string_index(self, text_bytes("count"));
    const measure *commonest = self->measures.items;
    for (const measure *each = commonest; each <= ARRAY_LAST(self->measures); each++) {
        put_column(self, each->count_name, count_unit);
        put_column(self, each->total_name, each->total_unit);
        if (each->events > commonest->events) commonest = each;
    }
    proto_number(&self->out, PROFILE_DEFAULT_TYPE, commonest->total_name);
}

static void put_row(pprof *self, const sort_record *row) {
    proto *out = &self->out;
    size_t sample = proto_begin(out, PROFILE_SAMPLE), list = proto_begin(out, SAMPLE_LOCATIONS);
    const uint64_t *words = record_data(row);
    for (size_t i = 2; i < whole_words(row->data_size); i++) proto_varint(out, words[i]);
    proto_end(out, list);
    list = proto_begin(out, SAMPLE_VALUES);
    for (size_t i = 0; i < 2 * self->measures.count; i++) {
        proto_varint(out, i / 2 == record_number(row, 0) ? smaller(words[i % 2], INT64_MAX) : 0);
    }
    proto_end(out, list);
    end_message(self, sample);
}

static void put_summary(pprof *self) {
    proto *out = &self->out;
    /* Without such a mapping pprof would look for binaries to name the functions. */
    size_t mapping = proto_begin(out, PROFILE_MAPPING);
    proto_number(out, MAPPING_ID, ONLY_MAPPING);
    for (uint32_t has = MAPPING_HAS_FUNCTIONS; has <= MAPPING_HAS_LINES; has++)
        proto_number(out, has, true);
    proto_end(out, mapping);
    if (self->end > self->start) proto_number(out, PROFILE_DURATION, self->end - self->start);
    if (!self->gaps) return;
    char comment[128];
    snprintf(comment, sizeof comment,
             "Incomplete: at least %" PRIu64 " events were lost or dropped (gaps: %" PRIu64 ")",
             self->missing, self->gaps);
    proto_number(out, PROFILE_COMMENT, string_index(self, text_bytes(comment)));
}

int export_pprof(const export_job *job) {
    size_t memory = job->input->inputs.memory;
    dictionary empty = {.memory = memory / 32};
    pprof self = {.sink = {open_lane, begin_span, end_span, take_point, close_lane, SIZE_MAX,
                           .points_in_any_order = true},
                  .file = export_create(job, true),
                  .strings = empty,
                  .frames = {&self, define_location, .positions = empty},
                  .most_nodes = memory / 4 / CALL_NODE_COST,
                  .rows = sorter_new(memory / 32),
                  .start = UINT64_MAX};
    proto_text(&self.out, PROFILE_STRING, text_bytes(""));
    int status = read_nested(job->input, &self.sink, memory / 8);
    empty_tree(&self);
    put_columns(&self);
    sort_scan *rows = sort_scan_open(self.rows, 0);
    for (const sort_record *row; (row = sort_scan_next(rows));) put_row(&self, row);
    sort_scan_close(rows);
    put_summary(&self);
    proto_flush(&self.out, self.file);
    fclose(self.file);
    sorter_free(self.rows);
    frames_free(&self.frames);
    id_map_clear(&self.strings.numbers);
    free(self.measures.items);
    free(self.out.items);
    return status;
}
