#include <inttypes.h>
#include <stdlib.h>

#include "cli/keys.h"
#include "dump/dump.h"
#include "dump/values.h"
#include "events/long_spans.h"

enum { SECOND = 1000000000, MOST_INDENT = 40, CACHED_TEXT = 256 };

/* Text that is the same on many lines in a row. */
typedef struct {
    uint64_t key; /* plus one */
    size_t size;
    char text[CACHED_TEXT];
} repeated_text;

typedef struct {
    value_printer to;
    uint64_t start;
    repeated_text stream, seconds;
} dumping;

static bool put_again(output *out, const repeated_text *known, uint64_t key) {
    if (known->key != key + 1) return output_room(out, OUTPUT_CAPACITY / 2), false;
    put_bytes(out, known->text, known->size);
    return true;
}

/* Keeps what was put since `start`, unless it is long. */
static void remember(const output *out, repeated_text *known, uint64_t key, size_t start,
                     size_t bound) {
    known->size = out->used - start;
    known->key = bound <= CACHED_TEXT && known->size <= CACHED_TEXT ? key + 1 : 0;
    if (known->key) memcpy(known->text, out->buffer + start, known->size);
}

static void put_time(dumping *job, uint64_t time) {
    output *out = job->to.out;
    uint64_t since = time > job->start ? time - job->start : 0, microseconds = since / 1000;
    if (!put_again(out, &job->seconds, microseconds)) {
        size_t start = out->used;
        put_unsigned(out, since / SECOND);
        put_unsigned(out, 1000000 + microseconds % 1000000);
        out->buffer[out->used - 7] = '.';
        remember(out, &job->seconds, microseconds, start, 0);
    }
    unsigned rest = (unsigned)(since % 1000);
    put_bytes(
        out,
        (char[]){(char)('0' + rest / 100), (char)('0' + rest / 10 % 10), (char)('0' + rest % 10)},
        3);
}

static void put_stream(dumping *job, const tb_stream_info *stream) {
    output *out = job->to.out;
    uint64_t key = (uint64_t)stream->file_index << 32 | stream->id;
    if (put_again(out, &job->stream, key)) return;
    size_t start = out->used;
    bool json = job->to.json;
    if (json) {
        put(out, "\"file\":"), put_unsigned(out, stream->file_index);
        put(out, ",\"stream\":"), put_unsigned(out, stream->id);
        put(out, ",\"stream_name\":"), put_json(out, text_bytes(stream->name));
    }
    if (stream->rank >= 0) put(out, json ? ",\"rank\":" : " r"), put_signed(out, stream->rank);
    put(out, json ? ",\"pid\":" : " "), put_unsigned(out, stream->pid);
    put(out, json ? ",\"thread\":" : "/"), put_unsigned(out, stream->thread);
    if (!json) put_char(out, ' '), put_text(out, text_bytes(stream->name));
    remember(out, &job->stream, key, start, strlen(stream->name));
}

static void put_fields(const value_printer *to, const tb_event *event) {
    object_keys keys;
    keys.count = 0;
    for (uint32_t i = 0; i < event->site.field_count; i++) {
        if (to->json) put(to->out, i ? "," : ",\"fields\":{");
        tb_field field = {tb_field_name(to->file, &event->site, i), event->site.field_types[i]};
        if (to->json && event->site.type != event->site.kind)
            field.name = distinct_key(&keys, field.name);
        put_field(to, field, &event->values[i]);
    }
    if (to->json && event->site.field_count) put_char(to->out, '}');
}

static void aim_at(dumping *job, const tb_stream_info *stream, uint64_t time) {
    job->to.file = stream->file;
    job->to.process = stream->process;
    job->to.time = time;
}

static void put_json_label(const value_printer *to, tb_name name, uint64_t frame) {
    put(to->out, ",\"name\":");
    put_label(to, name, frame);
    if (frame) put(to->out, ",\"address\":\""), put_address(to->out, frame), put_char(to->out, '"');
}

static void put_event_json(dumping *job, const tb_event *event) {
    output *out = job->to.out;
    const tb_site *site = &event->site;
    put(out, "{\"time\":\""), put_unsigned(out, event->time), put(out, "\",");
    put_stream(job, event->stream);
    put(out, ",\"number\":"), put_unsigned(out, event->number);
    put(out, ",\"depth\":"), put_unsigned(out, event->depth);
    put(out, ",\"kind\":\""),
        put(out, tb_kind_name(site->kind) ? tb_kind_name(site->kind) : "unknown");
    put_char(out, '"');
    if (site->type != site->kind)
        put(out, ",\"type\":"), put_json(out, text_bytes(tb_type_name(job->to.file, site)));
    put_json_label(&job->to, site->name, site->frame);
    put_fields(&job->to, event);
    put(out, "}\n");
}

static void put_event_text(dumping *job, const tb_event *event) {
    output *out = job->to.out;
    const tb_site *site = &event->site;
    put_time(job, event->time);
    put_stream(job, event->stream);
    memset(output_room(out, MOST_INDENT + 8), ' ', MOST_INDENT + 8);
    out->used += 2 + (event->depth < MOST_INDENT ? event->depth : MOST_INDENT);
    if (site->type == TB_ENTER || site->type == TB_EXIT) {
        memcpy(out->buffer + out->used, site->type == TB_ENTER ? "enter " : "exit  ", 6);
        out->used += 6;
    } else {
        put_text(out, text_bytes(tb_type_name(job->to.file, site)));
        if (site->name || site->frame) put_char(out, ' ');
    }
    put_label(&job->to, site->name, site->frame);
    put_fields(&job->to, event);
    put_char(out, '\n');
}

/* Where a stream stood after its last event. */
typedef struct last_state {
    struct last_state *next;
    const tb_stream_info *stream;
    uint32_t depth, count;
    tb_open_span *open;
} last_state;

static void note_state(tb_reader *reader, const tb_event *event, last_state ***end) {
    last_state *state = event->stream->user;
    if (!state) {
        **end = state = event->stream->user = tool_need(calloc(1, sizeof *state));
        *end = &state->next;
    }
    const tb_open_span *open = tb_reader_open_spans(reader, &state->count);
    uint32_t depth = event->depth + (event->site.kind == TB_ENTER);
    state->stream = event->stream;
    state->depth = event->site.kind == TB_DROP ? state->count : depth;
    state->open = tool_need(reallocarray(state->open, state->count + 1, sizeof *open));
    if (state->count) memcpy(state->open, open, state->count * sizeof *open);
}

static void put_open_spans(dumping *job, const last_state *state) {
    output *out = job->to.out;
    bool json = job->to.json;
    put(out, json ? "{" : "\nOpen at the end of");
    put_stream(job, state->stream);
    if (json)
        put_format(out, ",\"depth\":%" PRIu32 ",\"open_spans\":[", state->depth);
    else
        put(out, state->depth ? ", innermost first:\n" : ": nothing\n");
    for (uint32_t i = state->count; i--;) {
        const tb_open_span *span = &state->open[i];
        aim_at(job, state->stream, span->time);
        if (json) {
            put_format(out, "{\"time\":\"%" PRIu64 "\"", span->time);
            put_json_label(&job->to, span->name, span->frame);
            put(out, i ? "}," : "}");
            continue;
        }
        put(out, "  since "), put_time(job, span->time), put(out, "  ");
        if (span->name || span->frame)
            put_label(&job->to, span->name, span->frame);
        else
            put(out, "<unknown>");
        put_char(out, '\n');
    }
    if (json)
        put(out, "]}\n");
    else if (state->depth > state->count)
        put_format(out, "  and %" PRIu32 " more around these\n", state->depth - state->count);
}

int dump_events(reading *input, bool json) {
    if (input->options.tail) input->options.flags |= TB_TIME_ORDER;
    if (input->min_duration) input->options.memory = input->inputs.memory / 2;
    tb_reader *reader = reading_open(input);
    if (!reader) return input->status;
    long_spans *long_only =
        long_spans_open(input->inputs.paths[0], &input->options, input->min_duration);
    dumping job = {.to = {.out = standard_output(), .json = json}};
    if (!json) tb_reader_extent(reader, &job.start, NULL);
    tb_file *file;
    for (uint64_t i = 0, boot = 0; input->options.flags && (file = tb_reader_file(reader, i)); i++)
        compare_clocks(file, &boot); /* a window or time order compares them */
    last_state *states = NULL, **end = &states;
    for (const tb_event *event; !ferror_unlocked(stdout) && (event = tb_reader_next(reader));) {
        if (long_only && !long_spans_keep(long_only, event)) continue;
        aim_at(&job, event->stream, event->entered);
        if (json)
            put_event_json(&job, event);
        else
            put_event_text(&job, event);
        if (input->options.tail) note_state(reader, event, &end);
    }
    for (last_state *next; states; states = next) {
        put_open_spans(&job, states);
        next = states->next;
        free(states->open);
        free(states);
    }
    long_spans_close(long_only);
    return reading_close(input, reader);
}
