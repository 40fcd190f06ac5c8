/* Chrome's trace event JSON. Spans are written whole, as "X": half the size of "B" and "E", which
 * Chrome's own engine also mismatches when threads alternate. */
#include <inttypes.h>
#include <math.h>

#include "cli/keys.h"
#include "events/balanced.h"
#include "events/omissions.h"
#include "events/span_sorter.h"
#include "export/export.h"
#include "export/identity.h"
#include "export/links.h"
#include "export/text.h"

typedef struct {
    span_pairs pairs;
    char place[40]; /* its pid and tid as members */
    size_t place_size;
} chrome_track;

typedef struct {
    event_sink sink;
    source_file *source;
    identities identities;
    sorter *at_start;
    size_t memory;
    link_labels links;
    bool begun;
    object_keys arguments;
    output out;
} chrome;

static void begin_object(chrome *self, const char *phase, const chrome_track *on) {
    output *out = &self->out;
    put_bytes(out, &",\n{\"ph\":\""[!self->begun], 8 + self->begun);
    put_char(out, *phase);
    put_bytes(out, on->place, on->place_size);
    self->begun = true;
    self->arguments.count = 0;
}

static void end_object(chrome *self) {
    if (self->arguments.count) put_char(&self->out, '}');
    put_char(&self->out, '}');
}

static void put_argument(void *context, tb_field field, tb_value value) {
    chrome *self = context;
    output *out = &self->out;
    put(out, self->arguments.count ? "," : ",\"args\":{");
    put_json(out, text_bytes(distinct_key(&self->arguments, field.name)));
    put_char(out, ':');
    switch (field.type) {
    case TB_TEXT: put_json(out, value.bytes); break;
    case TB_FLOAT: put_json_float(out, value.f); break;
    case TB_SIGNED: put_signed(out, value.i); break;
    default: put_unsigned(out, value.u);
    }
}

static void put_name_argument(chrome *self, tb_bytes name) {
    put_argument(self, (tb_field){"name", TB_TEXT}, (tb_value){.bytes = name});
}

/* Exact: the text never passes through a double. */
static void put_microseconds(output *out, uint64_t nanoseconds) {
    put_unsigned(out, nanoseconds / 1000);
    unsigned rest = (unsigned)(nanoseconds % 1000);
    if (!rest) return;
    char digits[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                     (char)('0' + rest % 10)};
    memcpy(output_room(out, sizeof digits), digits, sizeof digits);
    out->used += sizeof digits;
}

static void put_name_record(chrome *self, const chrome_track *on, const char *key,
                            const char *name) {
    if (!*name) return;
    begin_object(self, "M", on);
    put_format(&self->out, ",\"ts\":0,\"cat\":\"__metadata\",\"name\":\"%s\"", key);
    put_name_argument(self, text_bytes(name));
    end_object(self);
}

static chrome_track *adopt(chrome *self, track *owner) {
    identity who;
    identify(&self->identities, owner, 0, &who);
    chrome_track *on = owner->user = tool_need(calloc(1, sizeof *on));
    on->place_size = (size_t)snprintf(on->place, sizeof on->place,
                                      "\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32, who.pid, who.tid);
    if (who.new_process) put_name_record(self, on, "process_name", who.process_name);
    put_name_record(self, on, "thread_name", who.thread_name);
    return on;
}

static void put_arguments(chrome *self, const trace_event *event) {
    if (!has_arguments(event)) return;
    labels *known = self->source->labels;
    uint32_t kind = event->site.kind;
    uint32_t fields = kind == TB_COUNTER || kind == TB_GAUGE
                          ? series_fields(known, event)
                          : listed_fields(event) & ~category_field(known, event);
    if (kind == TB_SAMPLE) fields |= 1U << SAMPLE_STACK;
    list_arguments(known, event, fields, put_argument, self);
}

static const char *phase_of(uint32_t kind) {
    static const char linked[] = "bnestf";
    if (kind == TB_ENTER || TB_HAS_DURATION(kind)) return "X";
    if (kind == TB_COUNTER || kind == TB_GAUGE) return "C";
    return is_async(kind) || is_flow(kind) ? &linked[kind - TB_ASYNC_BEGIN] : "I";
}

static void put_link(chrome *self, const trace_event *event) {
    output *out = &self->out;
    link_label link = label_of_link(&self->links, self->source, event);
    put(out, ",\"cat\":"), put_json(out, link.category);
    if (link.name.size) put(out, ",\"name\":"), put_json(out, link.name);
    if (is_flow(event->site.kind)) {
        put_format(out, ",\"id\":\"0x%" PRIx64 "\",\"bp\":\"e\"", event->values[FIELD_ID].u);
        return;
    }
    put_format(out, ",\"id2\":{\"local\":\"0x%" PRIx64 "\"}", event->values[FIELD_ID].u);
    if (self->source->index) put_format(out, ",\"scope\":\"%zu\"", self->source->index);
}

static void put_labels(chrome *self, const trace_event *event) {
    output *out = &self->out;
    labels *known = self->source->labels;
    uint32_t kind = event->site.kind;
    if (event->site.type == TB_ENTER)
        put(out, ",\"cat\":\"span\"");
    else
        put(out, ",\"cat\":"), put_json(out, category_of(known, event));
    put(out, ",\"name\":");
    put_json(out,
             is_message(kind) ? text_bytes(tb_kind_name(kind)) : event_label(known, event)->text);
}

/* These are written from the tracks. */
static bool is_name_record(const char *name) {
    return !strcmp(name, "process_name") || !strcmp(name, "thread_name");
}

static void put_event(void *context, const trace_event *event, const trace_event *last) {
    chrome *self = context;
    output *out = &self->out;
    labels *known = self->source->labels;
    uint32_t kind = event->site.kind;
    const char *phase = is_metadata(known, event) ? "M" : phase_of(kind);
    if (*phase == 'M' && is_name_record(event_label(known, event)->text.data)) return;
    begin_object(self, phase, event->track->user);
    put(out, ",\"ts\":");
    put_microseconds(out, event->time);
    if (*phase == 'X') {
        put(out, ",\"dur\":");
        put_microseconds(out, pair_end(event, last) - event->time);
    }
    (is_async(kind) || is_flow(kind) ? put_link : put_labels)(self, event);
    if (*phase == 'I') put(out, ",\"s\":\"t\"");
    if (is_message(kind) && event->site.name)
        put_name_argument(self, event_label(known, event)->text);
    put_arguments(self, event);
    if (last) put_arguments(self, last);
    end_object(self);
}

/* Viewers nest spans that start together in the order of the file, and a window makes many do so.
 */
static void take_pair(void *context, const trace_event *first, const trace_event *last) {
    chrome *self = context;
    if (first->time == self->source->options.from)
        sort_pair(self->at_start, first, last);
    else
        put_event(self, first, last);
}

static void take_event(event_sink *sink, const trace_event *event) {
    chrome *self = (chrome *)sink;
    chrome_track *on = event->track->user ? event->track->user : adopt(self, event->track);
    if (event->site.kind == TB_GAUGE && !isfinite(event->values[FIELD_VALUE].f))
        omit("counter values left out for not being finite", 1);
    else
        pairs_add(&on->pairs, event, take_pair, self);
}

static void begin_file(event_sink *sink, source_file *source) {
    chrome *self = (chrome *)sink;
    self->source = source;
    self->at_start = sorter_new(self->memory / 8);
}

static void end_file(event_sink *sink) {
    const source_file *source = ((chrome *)sink)->source;
    replay_sorted(((chrome *)sink)->at_start, source->tracks.items, put_event, sink);
    for (size_t i = 0; i < source->tracks.count; i++) {
        chrome_track *on = source->tracks.items[i]->user;
        if (on) pairs_free(&on->pairs);
        free(on);
    }
}

int export_chrome(const export_job *job) {
    chrome *self = tool_need(calloc(1, sizeof *self));
    self->sink = (event_sink){NULL, begin_file, take_event, end_file, .splits_at_gaps = true};
    self->memory = job->input->inputs.memory;
    self->out.file = export_create(job, ends_with(job->name, ".gz"));
    put(&self->out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    int status = read_balanced(job->input, &self->sink);
    put(&self->out, "\n]}\n");
    output_flush(&self->out);
    fclose(self->out.file);
    identities_free(&self->identities);
    id_map_free_values(&self->links.begun);
    free(self);
    return status;
}
