/* Perfetto's protobuf trace: track events on one sequence, whose interned data is never cleared. */
#include "cli/keys.h"
#include "events/nested.h"
#include "events/omissions.h"
#include "export/export.h"
#include "export/frames.h"
#include "export/identity.h"
#include "export/links.h"
#include "export/perfetto_fields.h"
#include "export/proto.h"
#include "export/text.h"

enum { FLUSH_SIZE = 1 << 16, ONLY_MAPPING = 1 };

typedef struct {
    uint32_t uuid, process_uuid, pid, tid;
} perfetto_lane;

typedef struct {
    lane_sink sink;
    FILE *file;
    proto definitions; /* reach the file before the events that were made beside them */
    proto events;
    identities identities;
    id_map process_uuids; /* by pid */
    link_labels links;
    object_keys annotations; /* of the event being written */
    dictionary tracks, names, keys, callstacks;
    frame_table frames;
} perfetto;

/* A packet and the message in it. */
typedef struct {
    size_t packet, message;
} packet;

static inline packet begin_packet(proto *out, uint32_t flags, uint32_t field) {
    size_t start = proto_begin(out, TRACE_PACKET);
    proto_number(out, PACKET_SEQUENCE, 1);
    if (flags) proto_number(out, PACKET_FLAGS, flags);
    return (packet){start, proto_begin(out, field)};
}

static void end_packet(proto *out, packet open) {
    proto_end(out, open.message);
    proto_end(out, open.packet);
}

static void flush(perfetto *self) {
    proto_flush(&self->definitions, self->file);
    proto_flush(&self->events, self->file);
}

static void end_definition(perfetto *self, packet open) {
    end_packet(&self->definitions, open);
    if (self->definitions.count > FLUSH_SIZE) proto_flush(&self->definitions, self->file);
}

static inline void end_timed_packet(perfetto *self, packet open, uint64_t time) {
    proto_end(&self->events, open.message);
    proto_number(&self->events, PACKET_TIMESTAMP, time);
    proto_end(&self->events, open.packet);
    if (self->events.count > FLUSH_SIZE) flush(self);
}

static size_t begin_entry(proto *out, uint32_t table, uint32_t iid) {
    size_t entry = proto_begin(out, table);
    proto_number(out, ENTRY_IID, iid);
    return entry;
}

static void put_text_entry(proto *out, uint32_t table, uint32_t iid, tb_bytes text) {
    size_t entry = begin_entry(out, table, iid);
    proto_text(out, ENTRY_TEXT, text);
    proto_end(out, entry);
}

static uint32_t intern(perfetto *self, dictionary *known, uint32_t table, tb_bytes text) {
    uint32_t iid;
    if (!dictionary_add(known, id_of_text(text), &iid)) return iid;
    packet open = begin_packet(&self->definitions, NEEDS_STATE, PACKET_INTERNED);
    put_text_entry(&self->definitions, table, iid, text);
    end_definition(self, open);
    return iid;
}

static void define_frame(void *context, uint32_t iid, const source_position *position) {
    perfetto *self = context;
    proto *out = &self->definitions;
    packet open = begin_packet(out, NEEDS_STATE, PACKET_INTERNED);
    put_text_entry(out, INTERNED_FUNCTION_NAMES, iid, position->function);
    size_t entry = begin_entry(out, INTERNED_FRAMES, iid);
    proto_number(out, FRAME_FUNCTION_NAME, iid);
    proto_number(out, FRAME_MAPPING, ONLY_MAPPING);
    proto_end(out, entry);
    end_definition(self, open);
}

static uint32_t intern_callstack(perfetto *self, const trace_event *sample) {
    frames_expand(&self->frames, self->sink.source, sample);
    const number_list *stack = &self->frames.stack;
    uint32_t iid;
    if (!dictionary_add(&self->callstacks, id_of_bytes(0, stack->items, stack->count * sizeof iid),
                        &iid))
        return iid;
    proto *out = &self->definitions;
    packet open = begin_packet(out, NEEDS_STATE, PACKET_INTERNED);
    size_t entry = begin_entry(out, INTERNED_CALLSTACKS, iid);
    for (size_t i = 0; i < stack->count; i++) proto_number(out, CALLSTACK_FRAMES, stack->items[i]);
    proto_end(out, entry);
    end_definition(self, open);
    return iid;
}

static packet begin_track(proto *out, uint32_t uuid) {
    packet open = begin_packet(out, 0, PACKET_TRACK);
    proto_number(out, TRACK_UUID, uuid);
    return open;
}

static void define_process(perfetto *self, const identity *who) {
    proto *out = &self->definitions;
    packet open = begin_track(out, ++self->tracks.last);
    id_map_set(&self->process_uuids, who->pid, self->tracks.last);
    size_t process = proto_begin(out, TRACK_PROCESS);
    proto_number(out, PROCESS_PID, who->pid);
    proto_text(out, PROCESS_NAME, text_bytes(who->process_name));
    proto_end(out, process);
    end_definition(self, open);
}

static void open_lane(lane_sink *sink, lane *on) {
    perfetto *self = (perfetto *)sink;
    identity who;
    identify(&self->identities, on->track, on->number, &who);
    if (who.new_process) define_process(self, &who);
    perfetto_lane *made = on->user = tool_need(malloc(sizeof *made));
    *made = (perfetto_lane){++self->tracks.last,
                            (uint32_t)id_map_get(&self->process_uuids, who.pid), who.pid, who.tid};
    proto *out = &self->definitions;
    packet open = begin_track(out, made->uuid);
    size_t thread = proto_begin(out, TRACK_THREAD);
    proto_number(out, THREAD_PID, who.pid);
    proto_number(out, THREAD_TID, who.tid);
    proto_text(out, THREAD_NAME, text_bytes(who.thread_name));
    proto_end(out, thread);
    end_definition(self, open);
}

static void close_lane(lane_sink *sink, lane *on) {
    (void)sink;
    free(on->user);
}

static uint32_t counter_track(perfetto *self, const perfetto_lane *on, tb_bytes name) {
    uint32_t uuid;
    if (!dictionary_add(&self->tracks, id_of_bytes(on->pid, name.data, name.size), &uuid))
        return uuid;
    proto *out = &self->definitions;
    packet open = begin_track(out, uuid);
    proto_text(out, TRACK_NAME, name);
    proto_number(out, TRACK_PARENT, on->process_uuid);
    proto_end(out, proto_begin(out, TRACK_COUNTER));
    end_definition(self, open);
    return uuid;
}

static void put_annotation(void *context, tb_field field, tb_value value) {
    perfetto *self = context;
    proto *out = &self->events;
    tb_bytes name = text_bytes(distinct_key(&self->annotations, field.name));
    size_t start = proto_begin(out, EVENT_ANNOTATION);
    proto_number(out, ANNOTATION_NAME_IID,
                 intern(self, &self->keys, INTERNED_ANNOTATION_NAMES, name));
    switch (field.type) {
    case TB_TEXT: proto_text(out, ANNOTATION_STRING, value.bytes); break;
    case TB_FLOAT: proto_fixed(out, ANNOTATION_DOUBLE, value.u); break;
    case TB_SIGNED: proto_number(out, ANNOTATION_INT, value.u); break;
    default: proto_number(out, ANNOTATION_UINT, value.u);
    }
    proto_end(out, start);
}

static void annotate(perfetto *self, const trace_event *event) {
    labels *known = self->sink.source->labels;
    list_arguments(known, event, listed_fields(event) & ~category_field(known, event),
                   put_annotation, self);
}

static inline packet begin_event(perfetto *self, uint32_t flags, uint32_t type, uint32_t uuid) {
    packet open = begin_packet(&self->events, flags, PACKET_TRACK_EVENT);
    self->annotations.count = 0;
    if (type) proto_number(&self->events, EVENT_TYPE, type);
    proto_number(&self->events, EVENT_TRACK, uuid);
    return open;
}

/* Spans have no category, which keeps the commonest event small. */
static void describe(perfetto *self, const trace_event *event) {
    uint32_t kind = event->site.kind;
    label *name = event_label(self->sink.source->labels, event);
    if (is_message(kind)) {
        if (event->site.name)
            put_annotation(self, (tb_field){"name", TB_TEXT}, (tb_value){.bytes = name->text});
        tb_bytes text = text_bytes(tb_kind_name(kind));
        proto_number(&self->events, EVENT_NAME_IID,
                     intern(self, &self->names, INTERNED_EVENT_NAMES, text));
    } else {
        if (!name->ids[0])
            name->ids[0] = intern(self, &self->names, INTERNED_EVENT_NAMES, name->text);
        proto_number(&self->events, EVENT_NAME_IID, name->ids[0]);
    }
    bool plain = event->site.type == kind || !category_field(self->sink.source->labels, event);
    if (!plain || (kind != TB_ENTER && kind != TB_SPAN))
        proto_text(&self->events, EVENT_CATEGORY, category_of(self->sink.source->labels, event));
    if (has_arguments(event)) annotate(self, event);
}

static void begin_slice(lane_sink *sink, lane *on, const trace_event *event) {
    perfetto *self = (perfetto *)sink;
    packet open = begin_event(self, NEEDS_STATE, TYPE_BEGIN, ((perfetto_lane *)on->user)->uuid);
    describe(self, event);
    end_timed_packet(self, open, on->time);
}

static void end_slice(lane_sink *sink, lane *on, const trace_event *event) {
    perfetto *self = (perfetto *)sink;
    bool more = event->site.kind == TB_EXIT && has_arguments(event);
    packet open =
        begin_event(self, more ? NEEDS_STATE : 0, TYPE_END, ((perfetto_lane *)on->user)->uuid);
    if (more) annotate(self, event);
    end_timed_packet(self, open, on->time);
}

static void put_counter(perfetto *self, const perfetto_lane *on, const trace_event *event) {
    labels *known = self->sink.source->labels;
    for (uint32_t fields = series_fields(known, event); fields; fields &= fields - 1) {
        int i = __builtin_ctz(fields);
        tb_bytes name = event_label(known, event)->text;
        char series[1024];
        if (i)
            snprintf(series, sizeof series, "%.700s %s", name.data,
                     label_of_type(known, &event->site)->fields[i]);
        packet open = begin_event(self, 0, TYPE_COUNTER,
                                  counter_track(self, on, i ? text_bytes(series) : name));
        if (event->site.field_types[i] == TB_FLOAT)
            proto_fixed(&self->events, EVENT_DOUBLE_COUNTER, event->values[i].u);
        else
            proto_number(&self->events, EVENT_COUNTER, event->values[i].u);
        end_timed_packet(self, open, event->time);
    }
}

/* The stack, for flame graphs. Name, weight and other fields go in an instant beside it. */
static void put_stack(perfetto *self, const perfetto_lane *on, const trace_event *sample) {
    uint64_t thread = sample->values[SAMPLE_THREAD].u;
    packet open = begin_packet(&self->events, NEEDS_STATE, PACKET_PERF_SAMPLE);
    proto_number(&self->events, PERF_SAMPLE_PID, on->pid);
    proto_number(&self->events, PERF_SAMPLE_TID, thread && thread <= INT32_MAX ? thread : on->tid);
    proto_number(&self->events, PERF_SAMPLE_CALLSTACK, intern_callstack(self, sample));
    end_timed_packet(self, open, sample->time);
}

/* In the legacy form Perfetto itself pairs the ends by id, across threads, and lays them out. */
static void describe_async(perfetto *self, const trace_event *event) {
    link_label link = label_of_link(&self->links, self->sink.source, event);
    proto_text(&self->events, EVENT_CATEGORY, link.category);
    if (event->site.kind != TB_ASYNC_END)
        proto_number(&self->events, EVENT_NAME_IID,
                     intern(self, &self->names, INTERNED_EVENT_NAMES, link.name));
    annotate(self, event);
    size_t legacy = proto_begin(&self->events, EVENT_LEGACY);
    proto_number(&self->events, LEGACY_PHASE, (uint64_t) "bne"[event->site.kind - TB_ASYNC_BEGIN]);
    proto_number(&self->events, LEGACY_LOCAL_ID,
                 id_of_pair(self->sink.source->index, event->values[FIELD_ID].u));
    proto_end(&self->events, legacy);
}

static void put_point(lane_sink *sink, lane *on, const trace_event *event) {
    perfetto *self = (perfetto *)sink;
    const perfetto_lane *where = on->user;
    uint32_t kind = event->site.kind;
    if (kind == TB_COUNTER || kind == TB_GAUGE) {
        put_counter(self, where, event);
        return;
    }
    if (is_metadata(self->sink.source->labels, event)) {
        omit("metadata records left out, but for the names of processes and threads", 1);
        return;
    }
    if (kind == TB_SAMPLE) put_stack(self, where, event);
    packet open = begin_event(self, NEEDS_STATE, is_async(kind) ? 0 : TYPE_INSTANT, where->uuid);
    (is_async(kind) ? describe_async : describe)(self, event);
    if (is_flow(kind))
        proto_fixed(&self->events, kind == TB_FLOW_END ? EVENT_FLOW_END : EVENT_FLOW,
                    event->values[FIELD_ID].u);
    end_timed_packet(self, open, event->time);
}

int export_perfetto(const export_job *job) {
    size_t memory = job->input->inputs.memory;
    dictionary empty = {.memory = memory / 32};
    perfetto self = {.sink = {open_lane, begin_slice, end_slice, put_point, close_lane, SIZE_MAX,
                              .points_in_any_order = true},
                     .file = export_create(job, ends_with(job->name, ".gz")),
                     .tracks = empty,
                     .names = empty,
                     .keys = empty,
                     .callstacks = empty,
                     .frames = {&self, define_frame, .positions = empty}};
    packet first = begin_packet(&self.definitions, STATE_CLEARED, PACKET_INTERNED);
    proto_end(&self.definitions, begin_entry(&self.definitions, INTERNED_MAPPINGS, ONLY_MAPPING));
    end_definition(&self, first);
    int status = read_nested(job->input, &self.sink, memory / 4);
    flush(&self);
    fclose(self.file);
    free(self.definitions.items);
    free(self.events.items);
    identities_free(&self.identities);
    frames_free(&self.frames);
    id_map_clear(&self.process_uuids);
    id_map_free_values(&self.links.begun);
    id_map_clear(&self.tracks.numbers);
    id_map_clear(&self.names.numbers);
    id_map_clear(&self.keys.numbers);
    id_map_clear(&self.callstacks.numbers);
    return status;
}
