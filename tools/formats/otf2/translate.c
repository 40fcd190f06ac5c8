/* What each event record becomes. Fields without a place in the kind, and attributes, become fields
 * of a type; records with no kind of their own become instants. */
#include "cli/output.h"
#include "formats/otf2/importer.h"

enum { MEASUREMENT_OFF = 2, LEAST_SPECIAL_RANK = INT32_MAX };

typedef struct {
    otf2_import *import;
    const otf2_event *record;
    otf2_fields fields;
    size_t taken; /* fields */
    uint64_t time;
    tb_name name;
} translation;

static uint64_t take_number(translation *event) {
    event->taken++;
    return otf2_next_number(&event->fields);
}

static void add_field(otf2_import *import, tb_bytes name, otf2_field field) {
    if (field.type == TB_NAME && field.value.u == OTF2_UNDEFINED)
        field.value.u = 0;
    else if (field.type == TB_NAME)
        field.value.u = otf2_import_name(import, field.kind, field.value.u);
    if (name.size > MOST_FIELD_NAME) name.size = MOST_FIELD_NAME;
    if (!draft_add(&import->draft, name, field.type, field.value))
        pass_omit(import->pass, "values past the 32nd of an event", 1);
}

static void add_other_fields(translation *event) {
    const char *names = otf2_event_types[event->record->type].field_names, *space;
    for (otf2_field field; otf2_next_field(&event->fields, &field); event->taken = 1) {
        /* The last name serves for all that repeat. */
        for (; event->taken && (space = strchr(names, ' ')); event->taken--) names = space + 1;
        add_field(event->import, (tb_bytes){names, strcspn(names, " ")}, field);
    }
}

static void add_attributes(otf2_import *import, byte_cursor list) {
    otf2_fields fields = otf2_fields_of(list, otf2_event_types[EVENT_ATTRIBUTES].layout);
    otf2_next_number(&fields);
    for (otf2_field id, value; otf2_next_field(&fields, &id) && otf2_next_field(&fields, &value);) {
        char room[LONGEST_PLACEHOLDER];
        const otf2_reference *attribute = otf2_refer(import->scope, KIND_ATTRIBUTE, id.value.u);
        if (attribute) add_field(import, otf2_text_of(import, attribute, room), value);
    }
}

static tb_name cached_name(otf2_import *import, tb_name *cache, const char *text) {
    if (!*cache) *cache = import_name(import->pass, text_bytes(text));
    return *cache;
}

static void name_after_record(translation *event, const char *text) {
    event->name =
        cached_name(event->import, &event->import->record_names[event->record->type], text);
}

static int64_t world_rank(const otf2_import *import, const message_group *group, uint64_t rank) {
    if (!group || rank > LEAST_SPECIAL_RANK) return -1;
    if (group->self) return (int64_t)import->rank;
    return rank < group->count && !group->global ? group->world_ranks[rank] : (int64_t)rank;
}

static void begin_message(translation *event, tb_kind kind, const char *name) {
    uint64_t peer = take_number(event);
    const message_group *group = otf2_message_group(event->import, take_number(event));
    tb_value values[5] = {
        [1].i = world_rank(event->import, group, peer), [4].u = group ? group->name : 0};
    values[2].i = (int32_t)take_number(event);
    values[3].u = take_number(event);
    name_after_record(event, name);
    draft_begin(&event->import->draft, kind, NULL, values, 5);
}

static void begin_collective(translation *event) {
    static const char *const names[] = {"MPI_Barrier",
                                        "MPI_Bcast",
                                        "MPI_Gather",
                                        "MPI_Gatherv",
                                        "MPI_Scatter",
                                        "MPI_Scatterv",
                                        "MPI_Allgather",
                                        "MPI_Allgatherv",
                                        "MPI_Alltoall",
                                        "MPI_Alltoallv",
                                        "MPI_Alltoallw",
                                        "MPI_Allreduce",
                                        "MPI_Reduce",
                                        "MPI_Reduce_scatter",
                                        "MPI_Scan",
                                        "MPI_Exscan",
                                        "MPI_Reduce_scatter_block",
                                        "create handle",
                                        "destroy handle",
                                        "allocate",
                                        "deallocate",
                                        "create handle and allocate",
                                        "destroy handle and deallocate"};
    otf2_import *import = event->import;
    uint8_t operation = (uint8_t)take_number(event);
    const message_group *group = otf2_message_group(import, take_number(event));
    tb_value values[5] = {[4].u = group ? group->name : 0};
    values[1].i = world_rank(import, group, take_number(event));
    values[2].u = take_number(event);
    values[3].u = take_number(event);
    if (event->record->type == EVENT_COLLECTIVE_END && import->collective_start <= event->time) {
        values[0].u = event->time - import->collective_start;
        event->time = import->collective_start;
        import->collective_start = OTF2_UNDEFINED;
    }
    event->name =
        cached_name(import, &import->operation_names[operation],
                    operation < sizeof names / sizeof *names ? names[operation] : "collective");
    draft_begin(&import->draft, TB_COLLECTIVE, NULL, values, 5);
}

/* The first member is the counter, and the others are its fields. */
static void begin_metric(translation *event) {
    otf2_import *import = event->import;
    const otf2_archive *archive = import->scope->archive;
    const otf2_reference *metric = otf2_refer(import->scope, KIND_METRIC, take_number(event));
    const otf2_definition *class = metric ? metric->definition : NULL;
    if (class && class->type == DEFINE_METRIC_INSTANCE)
        class = otf2_lookup(archive, KIND_METRIC, otf2_number_at(class, 1));
    otf2_fields members =
        otf2_fields_from(class && class->type == DEFINE_METRIC_CLASS ? class : NULL, 2);
    take_number(event);
    draft_begin(&import->draft, TB_INSTANT, "Metric", NULL, 0);
    for (otf2_field value, member; metric && otf2_next_field(&event->fields, &value);) {
        char room[LONGEST_PLACEHOLDER];
        bool listed = otf2_next_field(&members, &member) && member.type == TB_NAME;
        tb_bytes name = otf2_name_of(
            archive, listed ? otf2_lookup(archive, KIND_METRIC_MEMBER, member.value.u) : NULL);
        if (!name.data) name = otf2_placeholder(import->scope, metric, room);
        if (import->draft.kind != TB_INSTANT) {
            add_field(import, name, value);
            continue;
        }
        event->name = otf2_counter_name(import, name);
        draft_begin(&import->draft, value.type == TB_FLOAT ? TB_GAUGE : TB_COUNTER, NULL,
                    &value.value, 1);
    }
}

static void begin_sample(translation *event) {
    tb_value values[3] = {[0].stack = otf2_stack_of(event->import, take_number(event)), [1].u = 1};
    take_number(event); /* how many frames are new: the stack says it all */
    event->name = otf2_import_name(event->import, KIND_INTERRUPT, take_number(event));
    draft_begin(&event->import->draft, TB_SAMPLE, NULL, values, 3);
}

static void begin_flush(translation *event) {
    uint64_t stop = take_number(event), start = event->record->time;
    tb_value duration = {.u = otf2_nanoseconds(event->import, stop > start ? stop - start : 0)};
    name_after_record(event, "OTF2 buffer flush");
    draft_begin(&event->import->draft, TB_SPAN, NULL, &duration, 1);
}

static void begin_instant(translation *event) {
    const char *name = otf2_event_types[event->record->type].name;
    if (!name) pass_omit(event->import->pass, "contents of records from a newer OTF2", 1);
    name_after_record(event, name ? name : "Unknown");
    draft_begin(&event->import->draft, TB_INSTANT, name, NULL, 0);
}

static void begin_plain(translation *event, tb_kind kind, otf2_kind named_by) {
    uint64_t id = take_number(event);
    if (kind == TB_ENTER) event->name = otf2_import_name(event->import, named_by, id);
    draft_begin(&event->import->draft, kind, NULL, NULL, 0);
}

static void begin(translation *event) {
    switch (event->record->type) {
    case EVENT_ENTER: begin_plain(event, TB_ENTER, KIND_REGION); break;
    case EVENT_CONTEXT_ENTER: begin_plain(event, TB_ENTER, KIND_CONTEXT); break;
    case EVENT_LEAVE:
    case EVENT_CONTEXT_LEAVE: begin_plain(event, TB_EXIT, KIND_REGION); break;
    case EVENT_SEND: begin_message(event, TB_SEND, "MPI_Send"); break;
    case EVENT_ISEND: begin_message(event, TB_SEND, "MPI_Isend"); break;
    case EVENT_RECEIVE: begin_message(event, TB_RECEIVE, "MPI_Recv"); break;
    case EVENT_IRECEIVE: begin_message(event, TB_RECEIVE, "MPI_Irecv"); break;
    case EVENT_COLLECTIVE_END:
    case EVENT_NONBLOCKING_COLLECTIVE: begin_collective(event); break;
    case EVENT_METRIC: begin_metric(event); break;
    case EVENT_CONTEXT_SAMPLE: begin_sample(event); break;
    case EVENT_BUFFER_FLUSH: begin_flush(event); break;
    case EVENT_MEASUREMENT:
        draft_begin(&event->import->draft,
                    take_number(event) == MEASUREMENT_OFF ? TB_PAUSE : TB_RESUME, NULL, NULL, 0);
        break;
    default: begin_instant(event);
    }
}

/* Most events are these, which need no draft. */
static bool write_if_call(otf2_import *import, const otf2_event *record) {
    if ((record->type != EVENT_ENTER && record->type != EVENT_LEAVE) ||
        bytes_left(&record->attributes))
        return false;
    byte_cursor body = record->body;
    tb_status status =
        record->type == EVENT_LEAVE
            ? tb_exit(import->stream, import->time)
            : tb_enter(import->stream, import->time,
                       otf2_import_name(import, KIND_REGION, take_compressed(&body, 4)));
    pass_wrote(import->pass, status);
    return true;
}

void otf2_translate(void *context, const otf2_event *record) {
    otf2_import *import = context;
    const otf2_event_type *type = &otf2_event_types[record->type];
    uint64_t time = otf2_nanoseconds(import, otf2_corrected(import->scope, record->time));
    if (import->in_gap) {
        import_gap(import->pass, import->stream, import->stream_begun ? import->time : time, time,
                   import->gap_events);
        import->in_gap = false;
        import->gap_events = 0;
        import->collective_start = OTF2_UNDEFINED;
    }
    import->time = time;
    import->stream_begun = true;
    if (write_if_call(import, record)) return;
    if (record->type == EVENT_COLLECTIVE_BEGIN) import->collective_start = time;
    translation event = {import, record, otf2_fields_of(record->body, type->layout), 0, time, 0};
    begin(&event);
    add_other_fields(&event);
    if (bytes_left(&record->attributes)) add_attributes(import, record->attributes);
    tb_type written = draft_type_or_kind(&import->draft); /* which can take fields away */
    pass_wrote(import->pass, tb_write(import->stream, event.time, written, event.name,
                                      import->draft.values, import->draft.count));
}
