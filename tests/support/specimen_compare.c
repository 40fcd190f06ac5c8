/* Holds what a reader gives against the list of what was written. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <xxhash.h>

#include "format/definition.h"
#include "format/kind.h"
#include "read/rules.h"
#include "support/specimen.h"

enum { MOST_GAPS = 256 };

typedef struct {
    const specimen *written;
    specimen_reading *reading;
    size_t next[SPECIMEN_STREAMS + 1]; /* where in the list each stream goes on */
    bool clock_is_lost, told_definitions;
    size_t gap_count;
    tb_problem gaps[MOST_GAPS];
} comparing;

uint64_t specimen_digest_values(const tb_site *site, const tb_value *values) {
    uint64_t digest = XXH3_64bits(site->field_types, site->field_count);
    for (size_t i = 0; i < site->field_count; i++) {
        const tb_value *value = &values[i];
        if (site->field_types[i] == TB_STACK)
            digest =
                XXH3_64bits_withSeed(value->stack.frames, value->stack.count * sizeof(uint64_t),
                                     digest + value->stack.flags);
        else if (site->field_types[i] >= TB_TEXT)
            digest = XXH3_64bits_withSeed(value->bytes.data, value->bytes.size, digest);
        else
            digest = XXH3_64bits_withSeed(&value->u, sizeof value->u, digest);
    }
    return digest;
}

uint64_t specimen_digest_definition(const tb_definition *definition) {
    uint8_t bytes[1024];
    sink out = sink_over(bytes, sizeof bytes);
    definition_encode(&out, definition);
    return XXH3_64bits(bytes, sink_size(&out));
}

__attribute__((format(printf, 2, 3))) static void object(comparing *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!*job->reading->wrong)
        vsnprintf(job->reading->wrong, sizeof job->reading->wrong, format, arguments);
    va_end(arguments);
}

static void note_problem(void *context, const tb_problem *problem) {
    comparing *job = context;
    job->told_definitions |= problem->rule == RULE_DEFINED;
    if (problem->rule == RULE_NO_GAP && job->gap_count < MOST_GAPS)
        job->gaps[job->gap_count++] = *problem;
}

/* After a refusal that was not planned, only its time tells which event this is. */
static const specimen_event *find_written(comparing *job, const tb_event *event) {
    const specimen *written = job->written;
    uint32_t id = event->stream->id;
    if (id > SPECIMEN_STREAMS) return NULL;
    for (size_t i = job->next[id]; i < written->count + written->writing; i++) {
        const specimen_event *own = &written->events[i];
        if (own->stream != id ||
            (written->refused ? own->time != event->time || own->site.type != event->site.type
                              : own->number != event->number))
            continue;
        job->next[id] = i + 1;
        job->reading->seen[i] = true;
        return own;
    }
    return NULL;
}

static const char *difference(const comparing *job, const specimen_event *own,
                              const tb_event *event) {
    const tb_site *site = &event->site;
    if (own->site.type != site->type || own->site.kind != site->kind) return "type";
    if (own->is_refusal)
        return job->written->refused || event->values[DROP_COUNT].u == 1 ? NULL : "count";
    if (own->depth != event->depth) return "depth";
    bool enter_is_hidden =
        site->kind == TB_EXIT && !site->name && !site->frame && (own->site.name || own->site.frame);
    if (enter_is_hidden && !job->gap_count && !job->written->refused && !job->written->hides_enters)
        return "enter";
    if (!enter_is_hidden && (own->site.name != site->name || own->site.frame != site->frame))
        return "label";
    if (job->clock_is_lost && own->stream == SPECIMEN_CLOCKED_STREAM)
        return job->told_definitions ? NULL : "clock, without a word";
    if (own->time != event->time) return "time";
    if (site->kind == TB_EXIT && (site->name || site->frame) && own->entered != event->entered)
        return "time of entry";
    return own->digest == specimen_digest_values(site, event->values) ? NULL : "value";
}

static void compare_event(comparing *job, const tb_event *event) {
    bool is_drop = event->site.kind == TB_DROP;
    job->reading->events += !is_drop;
    if (is_drop)
        job->reading->dropped = saturating_add(job->reading->dropped, event->values[DROP_COUNT].u);
    const specimen_event *own = find_written(job, event);
    const char *changed = own ? difference(job, own, event) : NULL;
    if (!own && !(is_drop && job->written->refused))
        object(job, "event %" PRIu64 " of stream %u is invented or repeated", event->number,
               event->stream->id);
    if (changed)
        object(job, "event %" PRIu64 " of stream %u has another %s", event->number, own->stream,
               changed);
}

static void compare_definitions(comparing *job, tb_file *file) {
    for (size_t i = 0; i < job->written->definition_count; i++) {
        const specimen_definition *own = &job->written->definitions[i];
        tb_definition found;
        if (!tb_lookup(file, (tb_section)own->section, own->id, &found)) {
            job->reading->missing_definitions++;
            job->clock_is_lost |= own->section == TB_SECTION_CLOCKS;
        } else if (specimen_digest_definition(&found) != own->digest) {
            object(job, "entry %u of %s is changed", own->id, tb_section_name(own->section));
        }
    }
}

const char *specimen_judge_loss(const specimen *written, const specimen_reading *reading,
                                const tb_problem *gap) {
    if (!gap->stream || written->refused) return NULL;
    bool has_times = gap->stream != SPECIMEN_CLOCKED_STREAM || !reading->missing_definitions;
    uint64_t found = 0;
    for (size_t i = 0; i < written->count + written->writing; i++) {
        const specimen_event *own = &written->events[i];
        if (own->stream != gap->stream) continue;
        bool is_inside = own->number - gap->first < gap->lost;
        found += is_inside;
        if (is_inside && reading->seen[i]) return "an event that was read is told as lost";
        if (has_times && own->number + 1 == gap->first && gap->from != TB_UNKNOWN &&
            gap->from != own->time)
            return "a gap is told to start at a wrong time";
        if (has_times && own->number + 1 == gap->first + gap->lost && gap->to != TB_UNKNOWN &&
            gap->to != own->time)
            return "a gap is told to end at a wrong time";
    }
    return found == gap->lost ? NULL : "an event that was never written is told as lost";
}

bool specimen_compare(const specimen *written, const char *path, specimen_reading *reading) {
    *reading = (specimen_reading){0};
    comparing job = {.written = written, .reading = reading};
    tb_reader_options options = {sizeof options, .context = &job, .on_problem = note_problem};
    tb_error error;
    /* Lookups have a reader of their own, so that they cannot warn the other of damage. */
    tb_reader *reader = tb_reader_open(path, NULL, NULL);
    compare_definitions(&job, tb_reader_file(reader, 0));
    tb_reader_close(reader, NULL);
    reader = tb_reader_open(path, &options, &error);
    for (const tb_event *event; (event = tb_reader_next(reader));) compare_event(&job, event);
    reading->status = reader ? tb_reader_close(reader, NULL) : error.status;
    for (size_t i = 0; i < written->count; i++) {
        reading->missing += !reading->seen[i];
        reading->missing_synced += !reading->seen[i] && i < written->synced;
    }
    for (size_t i = 0; i < job.gap_count; i++) {
        const char *lie = specimen_judge_loss(written, reading, &job.gaps[i]);
        if (lie) object(&job, "%s", lie);
    }
    return !*reading->wrong;
}
