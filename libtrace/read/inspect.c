/* Any section as rows of named values. */
#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "format/kind.h"
#include "read/problems.h"
#include "read/scanner.h"
#include "read/tables.h"
#include "read/walker.h"

typedef struct {
    trace *source;
    tb_row_callback *deliver;
    void *context;
    uint32_t count;
    tb_field fields[MAX_MEMBERS + TB_MAX_FIELDS + 1];
    tb_value values[MAX_MEMBERS + TB_MAX_FIELDS + 1];
} row;

static void add(row *out, const char *name, tb_field_type type, tb_value value) {
    out->fields[out->count] = (tb_field){name, type};
    out->values[out->count++] = value;
}

static void add_number(row *out, const char *name, uint64_t number) {
    add(out, name, TB_UNSIGNED, (tb_value){.u = number});
}

static void add_text(row *out, const char *name, const char *text) {
    add(out, name, TB_TEXT, (tb_value){.bytes = {text, strlen(text)}});
}

static void end_row(row *out) {
    out->deliver(out->context, out->fields, out->values, out->count);
    out->count = 0;
}

static void definition_row(void *context, const tb_definition *definition) {
    static const char *const type_names[] = {"",        "unsigned", "signed", "float", "name",
                                             "address", "text",     "bytes",  "stack"};
    row *out = context;
    if (!definition) return;
    add_number(out, "id", definition->id);
    for (const member *m = section_members(definition->section); m->name; m++) {
        bool is_text = m->type == MEMBER_TEXT || definition->section == TB_SECTION_STRINGS;
        add(out, m->name,
            is_text                     ? TB_TEXT
            : m->type == MEMBER_BYTES   ? TB_BYTES
            : m->type == MEMBER_ADDRESS ? TB_ADDRESS
                                        : TB_UNSIGNED,
            member_value(m, definition));
    }
    if (definition->section == TB_SECTION_SCHEMAS) { /* its fields, as "type name" */
        char *text = NULL;
        size_t size = 0;
        FILE *list = open_memstream(&text, &size);
        for (size_t i = 0; list && i < definition->schema.field_count; i++)
            fprintf(list, "%s%s %s", i ? ", " : "", type_names[definition->schema.fields[i].type],
                    definition->schema.fields[i].name);
        out->source->memory->exhausted |= !list || fclose(list) != 0;
        out->count--;
        add_text(out, "fields", text ? text : "");
        end_row(out);
        free(text);
        return;
    }
    end_row(out);
}

static void frame_row(row *out, const frame *found, const char *state) {
    static const char *const codecs[] = {"zstd", "zlib", "none"};
    const frame_header *header = &found->header;
    const char *name = tb_section_name(header->section);
    add_text(out, "state", state);
    add_text(out, "section", name ? name : "unknown");
    if (header->sequence < MAX_NUMBER) add_number(out, "sequence", header->sequence);
    table_head table;
    uint64_t events = 0;
    if (is_definition_section(header->section) && table_head_decode(found->payload, &table)) {
        add_number(out, "first_id", table.first_id);
        add_number(out, "entries", table.count);
        add_number(out, "copy", header->flags & FRAME_REPEAT ? 2 : 1);
    } else if (header->section == TB_SECTION_EVENTS) {
        for (directory head = directory_open(found->payload); directory_next(&head);)
            events += head.run.count;
        add_number(out, "events", events);
        add_text(out, "codec", codecs[header->codec]);
    }
    end_row(out);
}

static void layout_rows(row *out) {
    trace *source = out->source;
    scanner scan = scanner_start(source, 0, true);
    for (finding next; scanner_next(&scan, &next);) {
        add_number(out, "offset", next.stretch.position);
        add_number(out, "size", next.stretch.size);
        if (!next.stretch.broken) {
            frame_row(out, &next.found,
                      next.found.header.offset == next.found.position ? "ok" : "displaced");
            continue;
        }
        add_text(out, "state", "bad");
        add_number(out, "rule", next.stretch.broken);
        add_text(out, "cause", rule_cause(next.stretch.broken));
        end_row(out);
    }
    scanner_free(&scan);
    for (size_t i = 0; i < source->journal.frames.count; i++)
        frame_row(out, &source->journal.frames.items[i], "journal");
}

static bool index_row(void *context, const index_entry *entry) {
    row *out = context;
    tb_range times;
    add_number(out, "level", entry->level);
    add_number(out, "offset", entry->position);
    add_number(out, "size", entry->size);
    add_number(out, "first_sequence", entry->first);
    add_number(out, "last_sequence", entry->last);
    add(out, "stream_bits", TB_ADDRESS, (tb_value){.u = entry->contents.streams});
    add(out, "kind_bits", TB_ADDRESS, (tb_value){.u = entry->contents.kinds});
    if (summary_times(out->source, &entry->contents, &times)) {
        add_number(out, "first_time", times.first);
        add_number(out, "last_time", times.last);
    }
    end_row(out);
    return entry->level;
}

static void index_rows(row *out) {
    trace_nanoseconds(out->source, 0,
                      0); /* loading the clocks in the midst of a walk could end it */
    walker walk = {.view.source = out->source, .wanted = index_row, .context = out};
    for (frame unused; walker_next(&walk, &unused);) continue;
    walker_free(&walk);
}

static void footer_rows(row *out) {
    window view = {.source = out->source};
    frame found;
    footer own;
    if (out->source->end.found && window_frame(&view, out->source->end.position, &found) &&
        footer_decode(found.payload, &own)) {
        add_text(out, "footer", own.flags & FOOTER_CLOSING ? "closing" : "checkpoint");
        add_number(out, "offset", found.position);
        add_number(out, "end_proved", !!(own.flags & FOOTER_END_PROVED));
        add_number(out, "events", own.sums.events - own.sums.drop_records);
        add_number(out, "lost_events", own.sums.lost);
        add_number(out, "dropped_events", own.sums.dropped);
        add_number(out, "lost_definitions", own.sums.lost_definitions);
        end_row(out);
        for (loss gap; loss_next(&own.losses, &gap); end_row(out)) {
            add_text(out, "footer", "loss");
            add_number(out, "stream", gap.stream);
            add_number(out, "first", gap.first);
            add_number(out, "count", gap.count);
        }
    }
    window_free(&view);
}

tb_status tb_inspect(tb_file *file, uint32_t section, tb_row_callback *deliver, void *context) {
    PROTECT_HOST;
    if (!file || !deliver || section == TB_SECTION_EVENTS || (section && !tb_section_name(section)))
        return TB_INVALID;
    trace *source = trace_of(file);
    if (source && trace_is_readable(source)) {
        row out = {.source = source, .deliver = deliver, .context = context};
        if (!section)
            layout_rows(&out);
        else if (section == TB_SECTION_INDEX)
            index_rows(&out);
        else if (section == TB_SECTION_FOOTER)
            footer_rows(&out);
        else
            section_each(source, section, definition_row, &out);
        if (source->account_generation != source->generation) audit_whole(source, false);
        tell_faults(source);
        tell_unproved_end(source);
    }
    tell_failure(file);
    return source ? source->failure : TB_MEMORY;
}
