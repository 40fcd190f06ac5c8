/* Writes the selected events of each file to a new file that is valid by itself. */
#include <inttypes.h>
#include <string.h>

#include "convert/carry.h"
#include "convert/convert.h"
#include "events/balanced.h"
#include "events/omissions.h"

enum { SMALL_FILE = 64 << 10 }; /* a writer's threads would cost more than they save */

typedef struct {
    tb_stream *stream;
    uint64_t latest; /* of the times written */
} slice_track;

typedef struct {
    event_sink sink;
    carrier carry; /* its writer is opened by the first event */
    size_t files;
    ARRAY_OF(uint64_t) frames;
} slicer;

static void open_file(slicer *self) {
    carrier *carry = &self->carry;
    char prefix[128];
    snprintf(prefix, sizeof prefix, "%s", basename(carry->source->path));
    char *id = strrchr(prefix, '-') ? strrchr(prefix, '-') : strrchr(prefix, '.');
    if (id && id != prefix) *id = '\0';
    tb_definition origin;
    uint64_t bytes = tb_file_report(carry->source->file)->bytes;
    bool untied = untied_boot(carry->source->file);
    bool known = tb_lookup(carry->source->file, TB_SECTION_HEADER, 1, &origin);
    if (known) origin.header.time = carry_time(carry, origin.header.time);
    carry->writer = result_add_file(carry->job, known ? &origin.header : &(tb_header){0}, prefix,
                                    bytes < SMALL_FILE ? TB_NO_THREAD : 0);
    /* Its times are now those of the result, which a pair that changes nothing says. */
    if (known && !untied) carry_define(carry, &(tb_definition){.section = TB_SECTION_CLOCKS});
    self->files++;
}

static slice_track *adopt(slicer *self, track *owner) {
    if (!self->carry.writer) open_file(self);
    slice_track *made = owner->user = tool_need(calloc(1, sizeof *made));
    made->stream = carry_stream(&self->carry, &owner->info);
    return made;
}

static uint64_t carry_frame(carrier *carry, uint64_t frame) {
    return TB_IS_LOCATION(frame) ? TB_LOCATION_FRAME(carry_location(carry, (uint32_t)frame))
                                 : frame;
}

static tb_name carry_name(carrier *carry, tb_name name) {
    return name ? carry_label(carry, label_of_name(carry->source->labels, name)) : 0;
}

static void carry_values(slicer *self, const trace_event *event, tb_value *values) {
    const tb_site *site = &event->site;
    size_t frames = 0;
    for (uint32_t i = 0; i < site->field_count; i++)
        if (site->field_types[i] == TB_STACK) frames += event->values[i].stack.count;
    ARRAY_RESERVE(self->frames, frames);
    uint64_t *next = self->frames.items;
    for (uint32_t i = 0; i < site->field_count; i++) {
        values[i] = event->values[i];
        if (site->field_types[i] == TB_NAME)
            values[i].u = carry_name(&self->carry, (tb_name)values[i].u);
        if (site->field_types[i] != TB_STACK) continue;
        values[i].stack.frames = next;
        for (uint32_t j = 0; j < values[i].stack.count; j++)
            *next++ = carry_frame(&self->carry, event->values[i].stack.frames[j]);
    }
}

/* An enter or exit that stands for a cut has a type that says so. */
static tb_type type_of(slicer *self, const trace_event *event) {
    if (event->site.kind > TB_EXIT || !(event->cut_start || event->cut_end))
        return carry_type(&self->carry, &event->site);
    return tb_define_type(self->carry.writer, "cut", event->site.kind, NULL, 0);
}

static inline tb_name name_of(carrier *carry, track *owner, uint64_t time, const tb_site *site) {
    if (site->kind != TB_ENTER) return carry_name(carry, site->name);
    trace_event enter = {owner, time, *site, .values = NULL};
    return carry_label(carry, event_label(carry->source->labels, &enter));
}

static tb_status write_event(slicer *self, tb_stream *stream, const trace_event *event) {
    carrier *carry = &self->carry;
    const tb_site *site = &event->site;
    tb_value values[TB_MAX_FIELDS];
    if (site->field_count) carry_values(self, event, values);
    tb_type type = type_of(self, event);
    return site->frame ? tb_write_frame(stream, event->time, type, carry_frame(carry, site->frame),
                                        values, site->field_count)
                       : tb_write(stream, event->time, type,
                                  name_of(carry, event->track, event->time, site), values,
                                  site->field_count);
}

static slice_track *track_of(slicer *self, track *owner) {
    return owner->user ? owner->user : adopt(self, owner);
}

static void take_calls(event_sink *sink, track *owner, const tb_batch *batch, uint32_t from,
                       uint32_t to) {
    slicer *self = (slicer *)sink;
    carrier *carry = &self->carry;
    slice_track *on = track_of(self, owner);
    for (uint32_t i = from; i < to; i++) {
        const tb_site *site = &batch->sites[batch->site_of[i]];
        uint64_t time = batch->times[i];
        tb_status status = site->type == TB_EXIT ? tb_exit(on->stream, time)
                           : site->frame
                               ? tb_enter_frame(on->stream, time, carry_frame(carry, site->frame))
                               : tb_enter(on->stream, time, name_of(carry, owner, time, site));
        if (status != TB_OK) carry_require(carry, false);
    }
    on->latest = larger(on->latest, batch->times[to - 1]);
}

static void take_event(event_sink *sink, const trace_event *event) {
    slicer *self = (slicer *)sink;
    slice_track *on = track_of(self, event->track);
    if (event->site.kind > TB_RESUME) {
        omit("events left out for being of a newer kind", 1);
        return;
    }
    /* The drop that follows closes the one; the other stays open, as the crash left it. */
    if (event->cut_end == CUT_BY_LOSS ||
        (event->cut_end == CUT_BY_END && event->time <= on->latest))
        return;
    if (event->time > on->latest) on->latest = event->time;
    if (write_event(self, on->stream, event) != TB_OK) carry_require(&self->carry, false);
}

/* A file without selected events can still say what ran and why it ended, or that a rank was idle.
 */
static bool is_wanted_empty(const source_file *source) {
    const tb_reader_options *filters = &source->options;
    const char *rank = tb_lookup_property(source->file, 0, 0, "rank");
    if (!is_among(filters->ranks, rank ? strtoull(rank, NULL, 10) : UINT64_MAX)) return false;
    const char *host = tb_lookup_property(source->file, 0, 0, "host");
    tb_definition first;
    if (!host && tb_lookup(source->file, TB_SECTION_HEADER, 1, &first)) host = first.header.host;
    if (!matches_pattern(filters->host, host)) return false;
    bool some_streams = filters->pids.count || filters->threads.count || filters->stream;
    return !some_streams || tb_lookup_property(source->file, 0, 0, "command");
}

static void begin_file(event_sink *sink, source_file *source) {
    ((slicer *)sink)->carry.source = source;
}

static void end_file(event_sink *sink) {
    slicer *self = (slicer *)sink;
    const source_file *source = self->carry.source;
    if (!self->carry.writer && is_wanted_empty(source)) open_file(self);
    if (!self->carry.writer) return;
    carry_rest(&self->carry);
    result_close_file(self->carry.job, self->carry.writer);
    self->carry.writer = NULL;
    for (size_t i = 0; i < source->tracks.count; i++) free(source->tracks.items[i]->user);
}

static bool copy_whole(event_sink *sink, const char *path) {
    slicer *self = (slicer *)sink;
    bool copied = copy_if_clean(self->carry.job, path);
    self->files += copied;
    return copied;
}

int slice_result(const export_job *job, bool copy_clean) {
    slicer self = {
        {copy_clean ? copy_whole : NULL, begin_file, take_event, end_file, false, take_calls},
        .carry.job = job};
    int status = read_balanced(job->input, &self.sink);
    if (!self.files) result_close_file(job, result_add_file(job, NULL, "empty", 0));
    free(self.frames.items);
    return status;
}
