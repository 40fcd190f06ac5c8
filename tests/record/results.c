#include "record/results.h"

#include <inttypes.h>
#include <stdlib.h>

static char *printed;

void use_traced_subject(void) {
    expect(0, "cp \"$BUILT\"/tests/record/traced subject");
}

void use_sampled_subject(void) {
    need_sampling();
    expect(0, "cp \"$BUILT\"/tests/record/sampled subject");
}

void need_sampling(void) {
    outcome trial = run("tbrecord --no-finalize -o \"$SCRATCH/trial\" true");
    if (trial.status == 125 && strstr(trial.err, "perf_event_")) cr_skip_test("%s", trial.err);
}

void need(const char *command, const char *what) {
    if (run("%s", command).status != 0) cr_skip_test("needs %s", what);
}

static tb_reader *open_result(void) {
    tb_error error;
    tb_reader *reader = tb_reader_open("result", NULL, &error);
    cr_assert(reader, "%s", error.message);
    return reader;
}

static void close_result(tb_reader *reader) {
    tb_error error;
    cr_assert_eq(tb_reader_close(reader, &error), TB_OK, "%s", error.message);
}

static FILE *start_printing(void) {
    static size_t size;
    free(printed);
    return open_memstream(&printed, &size);
}

const char *print_events(void (*print)(FILE *out, const tb_event *event)) {
    FILE *out = start_printing();
    tb_reader *reader = open_result();
    for (const tb_event *event; (event = tb_reader_next(reader));) print(out, event);
    close_result(reader);
    fclose(out);
    return printed;
}

static void print_span(FILE *out, const tb_event *event) {
    const char *name = tb_event_name(event);
    if (event->site.kind != TB_ENTER && event->site.kind != TB_EXIT) return;
    fprintf(out, "%u.%u ", event->stream->file_index, event->stream->id);
    if (event->site.kind == TB_ENTER) fprintf(out, "%.*s(", (int)strcspn(name, "("), name);
    fputs(event->site.kind == TB_EXIT ? ")\n" : "\n", out);
}

const char *call_trees(void) {
    const char *spans = print_events(print_span);
    write_file("../spans", spans, strlen(spans));
    return expect(
        0, "awk '{ tree[\"s\" $1] = tree[\"s\" $1] $2 } END { for (s in tree) print tree[s] }'"
           " ../spans | LC_ALL=C sort");
}

static bool matches(const tb_event *event, tb_kind kind, const char *name) {
    if (event->site.kind != kind) return false;
    if (!name) return true;
    if (kind != TB_SAMPLE) return strcmp(tb_event_name(event), name) == 0;
    const tb_stream_info *stream = event->stream;
    if (!event->values[0].stack.count) return false;
    uint64_t leaf = tb_stack_frame(&event->values[0].stack, 0);
    return strcmp(tb_resolve(stream->file, stream->process, event->time, leaf)->name, name) == 0;
}

uint64_t count_events(tb_kind kind, const char *name) {
    uint64_t count = 0;
    tb_reader *reader = open_result();
    for (const tb_event *event; (event = tb_reader_next(reader));)
        count += matches(event, kind, name);
    close_result(reader);
    return count;
}

tb_event first_event(tb_kind kind, const char *name) {
    tb_reader *reader = open_result();
    const tb_event *event;
    while ((event = tb_reader_next(reader)) && !matches(event, kind, name)) continue;
    cr_assert(event, "no %s event %s", tb_kind_name(kind), name ? name : "");
    tb_event found = {.time = event->time, .entered = event->entered, .depth = event->depth};
    close_result(reader);
    return found;
}

static void print_properties(FILE *out, tb_file *file, const char *key) {
    const char *value = tb_lookup_property(file, 0, 0, key);
    const char *rank = tb_lookup_property(file, 0, 0, "rank");
    if (value) fprintf(out, "%s%s: %s\n", rank ? "rank " : "file", rank ? rank : "", value);
    for (tb_definition d = {0}; tb_lookup_next(file, TB_SECTION_STREAMS, d.id, &d);) {
        const char *name = tb_lookup_stream(file, d.id)->name;
        if ((value = tb_lookup_property(file, 0, d.id, key))) fprintf(out, "%s: %s\n", name, value);
    }
}

const char *properties(const char *key) {
    FILE *out = start_printing();
    tb_reader *reader = open_result();
    tb_file *file;
    for (size_t i = 0; (file = tb_reader_file(reader, i)); i++) print_properties(out, file, key);
    close_result(reader);
    fclose(out);
    return printed;
}

uint64_t number_property(const char *owner, const char *key) {
    const char *lines = properties(key);
    assert_contains(lines, owner);
    return strtoull(strchr(strstr(lines, owner), ':') + 1, NULL, 10);
}

const char *assert_finalized(void) {
    cr_assert_str_eq(expect(0, "ls -A result | sed '/[.]tb$/d'"), "");
    return expect(0, "tbcheck result");
}
