#include "ship/transcript.h"

#include <inttypes.h>
#include <string.h>

static void print_bytes(FILE *out, tb_bytes bytes) {
    fputs(" \"", out);
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned char c = (unsigned char)bytes.data[i];
        fprintf(out, c < ' ' || c > '~' || strchr("\"\\", c) ? "\\x%02x" : "%c", c);
    }
    fputc('"', out);
}

#define TEXT(text) print_bytes(out, (tb_bytes){text, strlen(text)})
#define NUMBERS(...)                                                                               \
    print_numbers(out, (uint64_t[]){__VA_ARGS__}, sizeof(uint64_t[]){__VA_ARGS__} / 8)

static void print_numbers(FILE *out, const uint64_t *numbers, size_t count) {
    while (count--) fprintf(out, " %" PRIu64, *numbers++);
}

static void print_members(FILE *out, const tb_definition *d) {
    switch (d->section) {
    case TB_SECTION_HEADER:
        NUMBERS(d->header.required_features, d->header.optional_features);
        TEXT(d->header.host), TEXT(d->header.boot_id);
        NUMBERS(d->header.pid, d->header.time, d->header.wall_time);
        break;
    case TB_SECTION_PROPERTIES:
        NUMBERS(d->property.process, d->property.stream);
        TEXT(d->property.key), TEXT(d->property.value);
        break;
    case TB_SECTION_STRINGS: print_bytes(out, d->string); break;
    case TB_SECTION_SCHEMAS:
        TEXT(d->schema.name), NUMBERS(d->schema.kind, d->schema.field_count);
        for (uint32_t i = 0; i < d->schema.field_count; i++)
            NUMBERS(d->schema.fields[i].type), TEXT(d->schema.fields[i].name);
        break;
    case TB_SECTION_PROCESSES:
        NUMBERS(d->process.pid), TEXT(d->process.name);
        NUMBERS(d->process.parent, d->process.fork_time);
        break;
    case TB_SECTION_STREAMS:
        TEXT(d->stream.name);
        NUMBERS(d->stream.process, d->stream.clock, d->stream.thread, d->stream.flags);
        break;
    case TB_SECTION_ENDS: NUMBERS(d->end.stream, d->end.events); break;
    case TB_SECTION_CLOCKS: NUMBERS(d->clock.clock, d->clock.ticks, d->clock.nanoseconds); break;
    case TB_SECTION_MODULES:
        NUMBERS(d->module.process, d->module.kind, d->module.time);
        NUMBERS(d->module.start, d->module.end, d->module.file_offset);
        TEXT(d->module.path), print_bytes(out, d->module.build_id);
        break;
    case TB_SECTION_LOCATIONS:
        TEXT(d->location.function), TEXT(d->location.file);
        NUMBERS(d->location.line, d->location.kind, d->location.inlined_into);
        break;
    case TB_SECTION_SYMBOLS:
        NUMBERS(d->symbol.module, d->symbol.address, d->symbol.location, d->symbol.flags);
        break;
    default:
        TEXT(d->attachment.name);
        NUMBERS(d->attachment.first, d->attachment.offset, d->attachment.total_size);
        print_bytes(out, d->attachment.data);
    }
}

static void print_value(FILE *out, tb_field_type type, const tb_value *value) {
    switch (type) {
    case TB_SIGNED: fprintf(out, " %" PRId64, value->i); break;
    case TB_FLOAT: fprintf(out, " 0x%016" PRIx64, value->u); break;
    case TB_TEXT:
    case TB_BYTES: print_bytes(out, value->bytes); break;
    case TB_STACK:
        fprintf(out, " [%u", value->stack.flags);
        for (uint32_t i = 0; i < value->stack.count; i++)
            fprintf(out, " %" PRIx64, value->stack.frames[i]);
        fputc(']', out);
        break;
    default: NUMBERS(value->u);
    }
}

static void print_event(FILE *out, const tb_event *event) {
    const tb_site *site = &event->site;
    fprintf(out, "event %u %" PRIu64 " time %" PRIu64 " depth %u type %u kind %u",
            event->stream->id, event->number, event->time, event->depth, site->type, site->kind);
    if (site->name) fprintf(out, " name %u", site->name);
    if (site->frame) fprintf(out, " frame %" PRIx64, site->frame);
    if (site->kind == TB_EXIT && (site->name || site->frame))
        fprintf(out, " entered %" PRIu64, event->entered);
    fputc(':', out);
    for (uint32_t i = 0; i < site->field_count; i++)
        print_value(out, site->field_types[i], &event->values[i]);
    fputc('\n', out);
}

tb_verdict print_transcript(const char *path, FILE *out) {
    tb_report report = {0};
    if (tb_check(path, NULL, &report, NULL) != TB_OK) return TB_UNSUPPORTED;
    if (report.verdict == TB_CLEAN)
        fprintf(out,
                "footer events %" PRIu64 " lost %" PRIu64 " dropped %" PRIu64
                " proved %d unindexed 0\n",
                report.events, report.lost_events, report.dropped_events, report.end_proved);
    tb_reader *reader = tb_reader_open(path, NULL, NULL);
    for (const tb_event *event; (event = tb_reader_next(reader));) print_event(out, event);
    tb_file *file = tb_reader_file(reader, 0);
    for (tb_section section = TB_SECTION_HEADER; section <= TB_SECTION_ATTACHMENTS; section++)
        for (tb_definition d = {0}; tb_lookup_next(file, section, d.id, &d);) {
            fprintf(out, "%s %u", tb_section_name(section), d.id);
            print_members(out, &d);
            fputc('\n', out);
        }
    tb_reader_close(reader, NULL);
    return report.verdict;
}
