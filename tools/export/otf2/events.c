/* Events as OTF2 records. Each lane is a location. */
#include <strings.h>

#include "cli/keys.h"
#include "events/omissions.h"
#include "export/otf2/archive.h"
#include "export/text.h"

typedef struct {
    OTF2_EvtWriter *writer;
    OTF2_LocationRef location;
    number_list open; /* regions, or calling contexts: a leave names its own again */
} otf2_lane;

typedef struct {
    lane_sink sink;
    otf2_archive archive;
    OTF2_AttributeList *attributes; /* of the next record, whose writing empties it */
    object_keys names;              /* of those */
    id_map first_locations;         /* by rank, plus 1: for ranks that have no messages */
    bool by_context; /* OTF2 forbids plain enters and leaves in a trace with samples */
} otf2_export;

static void add_attribute(void *context, tb_field field, tb_value value) {
    static const OTF2_Type types[] = {[TB_UNSIGNED] = OTF2_TYPE_UINT64,
                                      [TB_SIGNED] = OTF2_TYPE_INT64,
                                      [TB_FLOAT] = OTF2_TYPE_DOUBLE,
                                      [TB_TEXT] = OTF2_TYPE_STRING};
    otf2_export *self = context;
    otf2_archive *archive = &self->archive;
    OTF2_Type type = types[field.type];
    OTF2_AttributeValue held = {.uint64 = value.u};
    if (field.type == TB_TEXT) held.stringRef = archive_string(archive, value.bytes);
    OTF2_AttributeRef name =
        archive_attribute(archive, distinct_key(&self->names, field.name), type);
    archive_require(archive, OTF2_AttributeList_AddAttribute(self->attributes, name, type, held));
}

/* The fields from `first` on, and the marks of a cut. */
static OTF2_AttributeList *attributes_of(otf2_export *self, const trace_event *event,
                                         uint32_t first) {
    if (!has_arguments(event)) return NULL;
    self->names.count = 0;
    list_arguments(self->sink.source->labels, event, listed_fields(event) >> first << first,
                   add_attribute, self);
    return self->attributes;
}

static uint32_t rank_of(otf2_export *self, int64_t rank) {
    archive_note_rank(&self->archive, rank, OTF2_UNDEFINED_LOCATION);
    return rank >= 0 && rank < OTF2_MOST_RANKS ? (uint32_t)rank : OTF2_UNDEFINED_UINT32;
}

/* OTF2 gives a rank one location: the first of its threads that has messages. */
static OTF2_CommRef communicator_of(otf2_export *self, lane *on, const trace_event *event) {
    archive_note_rank(&self->archive, on->track->info.rank, ((otf2_lane *)on->user)->location);
    tb_name group = (tb_name)event->values[MESSAGE_GROUP].u;
    tb_bytes name =
        group ? label_of_name(self->sink.source->labels, group)->text : text_bytes("world");
    return archive_communicator(&self->archive, self->sink.source->file, name);
}

static OTF2_ErrorCode write_message(otf2_export *self, lane *on, const trace_event *event) {
    const tb_value *values = event->values;
    OTF2_CommRef communicator = communicator_of(self, on, event);
    return (event->site.kind == TB_SEND ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
        ((otf2_lane *)on->user)->writer, attributes_of(self, event, MESSAGE_GROUP + 1), on->time,
        rank_of(self, values[MESSAGE_PEER].i), communicator, (uint32_t)values[MESSAGE_TAG].u,
        values[MESSAGE_BYTES].u);
}

/* From a name like MPI_Bcast or MPI_Ibcast; -1 if OTF2 has no such operation. */
static int collective_operation(otf2_export *self, const trace_event *event) {
    static const char *const in_otf2_order[] = {"barrier",
                                                "bcast",
                                                "gather",
                                                "gatherv",
                                                "scatter",
                                                "scatterv",
                                                "allgather",
                                                "allgatherv",
                                                "alltoall",
                                                "alltoallv",
                                                "alltoallw",
                                                "allreduce",
                                                "reduce",
                                                "reduce_scatter",
                                                "scan",
                                                "exscan",
                                                "reduce_scatter_block",
                                                "create_handle",
                                                "destroy_handle",
                                                "allocate",
                                                "deallocate",
                                                "create_handle_and_allocate",
                                                "destroy_handle_and_deallocate",
                                                NULL};
    const char *name = event_label(self->sink.source->labels, event)->text.data;
    if (!strncasecmp(name, "MPI_", 4)) name += 4;
    if (*name == 'I' || *name == 'i') name++;
    for (int i = 0; in_otf2_order[i]; i++)
        if (!strcasecmp(name, in_otf2_order[i])) return i;
    return -1;
}

static OTF2_ErrorCode write_collective_end(otf2_export *self, lane *on, const trace_event *event) {
    const tb_value *values = event->values;
    OTF2_CommRef communicator = communicator_of(self, on, event);
    OTF2_CollectiveOp operation = (OTF2_CollectiveOp)collective_operation(self, event);
    return OTF2_EvtWriter_MpiCollectiveEnd(
        ((otf2_lane *)on->user)->writer, attributes_of(self, event, MESSAGE_GROUP + 1), on->time,
        operation, communicator, rank_of(self, values[COLLECTIVE_ROOT].i),
        values[COLLECTIVE_SENT].u, values[COLLECTIVE_RECEIVED].u);
}

static OTF2_CallingContextRef open_context(const otf2_export *self, const otf2_lane *state) {
    return self->by_context && state->open.count ? *ARRAY_LAST(state->open)
                                                 : OTF2_UNDEFINED_CALLING_CONTEXT;
}

static OTF2_ErrorCode write_enter(otf2_export *self, lane *on, const trace_event *event) {
    enum { ONE_NEW_REGION = 2 }; /* as an unwind distance */
    otf2_lane *state = on->user;
    label *name = event_label(self->sink.source->labels, event);
    if (!name->ids[0]) name->ids[0] = frames_number(&self->archive.frames, name->text);
    uint32_t entered = name->ids[0] - 1;
    if (self->by_context)
        entered = archive_context(&self->archive, open_context(self, state), entered);
    *ARRAY_PUSH(state->open) = entered;
    OTF2_AttributeList *attributes = attributes_of(self, event, 0);
    return self->by_context ? OTF2_EvtWriter_CallingContextEnter(state->writer, attributes,
                                                                 on->time, entered, ONE_NEW_REGION)
                            : OTF2_EvtWriter_Enter(state->writer, attributes, on->time, entered);
}

static OTF2_ErrorCode write_begin(otf2_export *self, lane *on, const trace_event *event) {
    otf2_lane *state = on->user;
    switch (event->site.kind) {
    case TB_SEND: return write_message(self, on, event);
    case TB_RECEIVE: return OTF2_SUCCESS;
    case TB_COLLECTIVE:
        if (collective_operation(self, event) >= 0)
            return OTF2_EvtWriter_MpiCollectiveBegin(state->writer, NULL, on->time);
        omit("collectives left out because OTF2 has no such operation", 1);
        return OTF2_SUCCESS;
    case TB_DROP:
        return OTF2_EvtWriter_MeasurementOnOff(state->writer, attributes_of(self, event, 0),
                                               on->time, OTF2_MEASUREMENT_OFF);
    default: return write_enter(self, on, event);
    }
}

static OTF2_ErrorCode write_end(otf2_export *self, lane *on, const trace_event *event) {
    otf2_lane *state = on->user;
    switch (event->site.kind) {
    case TB_SEND: return OTF2_SUCCESS;
    case TB_RECEIVE: return write_message(self, on, event);
    case TB_COLLECTIVE:
        return collective_operation(self, event) < 0 ? OTF2_SUCCESS
                                                     : write_collective_end(self, on, event);
    case TB_DROP:
        return OTF2_EvtWriter_MeasurementOnOff(state->writer, NULL, on->time, OTF2_MEASUREMENT_ON);
    default: break;
    }
    OTF2_AttributeList *attributes =
        event->site.kind == TB_EXIT ? attributes_of(self, event, 0) : NULL;
    return (self->by_context ? OTF2_EvtWriter_CallingContextLeave : OTF2_EvtWriter_Leave)(
        state->writer, attributes, on->time, state->open.items[--state->open.count]);
}

static OTF2_ErrorCode write_point(otf2_export *self, lane *on, const trace_event *event) {
    OTF2_EvtWriter *writer = ((otf2_lane *)on->user)->writer;
    otf2_archive *archive = &self->archive;
    uint32_t kind = event->site.kind;
    if (is_async(kind) || is_flow(kind)) {
        omit("async and flow events left out", 1);
        return OTF2_SUCCESS;
    }
    OTF2_AttributeList *attributes = attributes_of(self, event, 0);
    tb_bytes name = event_label(self->sink.source->labels, event)->text;
    if (kind == TB_PAUSE || kind == TB_RESUME)
        return OTF2_EvtWriter_MeasurementOnOff(writer, attributes, on->time,
                                               kind == TB_PAUSE ? OTF2_MEASUREMENT_OFF
                                                                : OTF2_MEASUREMENT_ON);
    if (kind == TB_COUNTER || kind == TB_GAUGE) {
        OTF2_Type type = kind == TB_GAUGE ? OTF2_TYPE_DOUBLE : OTF2_TYPE_INT64;
        OTF2_MetricValue value = {.unsigned_int = event->values[FIELD_VALUE].u};
        return OTF2_EvtWriter_Metric(writer, attributes, on->time,
                                     archive_metric(archive, name, type), 1, &type, &value);
    }
    if (kind != TB_SAMPLE)
        return OTF2_EvtWriter_ParameterString(writer, attributes, on->time, INSTANT_PARAMETER,
                                              archive_string(archive, name));
    OTF2_InterruptGeneratorRef generator = archive_generator(archive, name);
    frames_expand(&archive->frames, self->sink.source, event);
    /* A sample cannot leave a region that was entered, so its frames lie inside the open spans. */
    OTF2_CallingContextRef context = open_context(self, on->user);
    for (size_t i = 0; i < archive->frames.stack.count; i++)
        context = archive_context(archive, context, archive->frames.stack.items[i] - 1);
    /* Nothing says which frames the last sample shared, so all count as new. */
    uint32_t unwound = (uint32_t)archive->frames.stack.count + 1;
    return OTF2_EvtWriter_CallingContextSample(writer, attributes, on->time, context, unwound,
                                               generator);
}

static void finish_record(otf2_export *self, const lane *on, OTF2_ErrorCode result) {
    if (result != OTF2_SUCCESS) archive_require(&self->archive, result);
    if (on->time < self->archive.start) self->archive.start = on->time;
}

static void take_begin(lane_sink *sink, lane *on, const trace_event *event) {
    finish_record((otf2_export *)sink, on, write_begin((otf2_export *)sink, on, event));
}

static void take_end(lane_sink *sink, lane *on, const trace_event *event) {
    finish_record((otf2_export *)sink, on, write_end((otf2_export *)sink, on, event));
}

static void take_point(lane_sink *sink, lane *on, const trace_event *event) {
    finish_record((otf2_export *)sink, on, write_point((otf2_export *)sink, on, event));
}

/* In any file of the result. The index passes over blocks that have none. */
static bool has_samples(const otf2_export *self) {
    const inputs *given = &self->archive.job->input->inputs;
    tb_reader_options options = self->sink.source->options;
    options.more_paths = given->paths + 1;
    options.type = options.name = NULL;
    options.kinds = 1U << TB_SAMPLE;
    tb_reader *reader = tb_reader_open(given->paths[0], &options, NULL);
    bool found = tb_reader_next(reader);
    tb_reader_close(reader, NULL);
    return found;
}

static void open_lane(lane_sink *sink, lane *on) {
    otf2_export *self = (otf2_export *)sink;
    otf2_archive *archive = &self->archive;
    if (!archive->locations) self->by_context = has_samples(self);
    otf2_lane *state = on->user = tool_need(calloc(1, sizeof *state));
    state->location = archive->locations;
    state->writer = archive_open_location(archive);
}

static void close_lane(lane_sink *sink, lane *on) {
    otf2_export *self = (otf2_export *)sink;
    otf2_lane *state = on->user;
    int64_t rank = on->track->info.rank;
    if (rank >= 0 && !id_map_get(&self->first_locations, (uint64_t)rank))
        id_map_set(&self->first_locations, (uint64_t)rank, state->location + 1);
    if (on->time > self->archive.end) self->archive.end = on->time;
    archive_close_location(&self->archive, on, state->writer);
    free(state->open.items);
    free(state);
}

int export_otf2(const export_job *job) {
    size_t memory = job->input->inputs.memory;
    otf2_export self = {.sink = {open_lane, take_begin, take_end, take_point, close_lane,
                                 .most_open_lanes = 1 + memory / 4 / OTF2_WRITER_COST},
                        .attributes = tool_need(OTF2_AttributeList_New())};
    archive_open(&self.archive, job);
    int status = read_nested(job->input, &self.sink, memory / 8);
    for (size_t i = 0; i < self.first_locations.capacity; i++) {
        id_slot first = self.first_locations.slots[i];
        if (first.value) archive_note_rank(&self.archive, (int64_t)first.key, first.value - 1);
    }
    archive_close(&self.archive);
    id_map_clear(&self.first_locations);
    OTF2_AttributeList_Delete(self.attributes);
    return status;
}
