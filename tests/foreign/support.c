#include "foreign/support.h"

#include <inttypes.h>
#include <stdarg.h>

const char *checked(const char *path, const char *filter) {
    return expect(0, "tbcheck --json %s | jq -jc '%s'", path, filter);
}

uint64_t number_from(const char *format, ...) {
    char command[4096], *end;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    const char *text = expect(0, "%s", command);
    uint64_t number = strtoull(text, &end, 10);
    cr_assert(end > text, "%s printed %s", command, text);
    return number;
}

uint64_t printed_events(const char *directory) {
    outcome printed = run("otf2-print %s/*.otf2 >printed", directory);
    cr_assert(printed.status == 0 && !strstr(printed.err, "error"), "%s: %s", directory,
              printed.err);
    return number_from("grep -cE '^[A-Z_0-9]+ +[0-9]+ +[0-9]+' printed || true");
}

uint64_t peak_memory(int status, const char *command) {
    expect(status, "ASAN_OPTIONS=quarantine_size_mb=1 /usr/bin/time -qo peak -f %%M %s >/dev/null",
           command);
    return number_from("cat peak") / 1024;
}

static void print_value(FILE *out, tb_file *file, tb_field_type type, tb_value value) {
    if (type == TB_FLOAT) fprintf(out, "%g", value.f);
    if (type == TB_SIGNED) fprintf(out, "%" PRId64, value.i);
    if (type == TB_UNSIGNED) fprintf(out, "%" PRIu64, value.u);
    if (type == TB_NAME) fputs(tb_name_text(file, (tb_name)value.u), out);
    if (type == TB_TEXT) fwrite(value.bytes.data, 1, value.bytes.size, out);
    for (uint32_t i = 0; type == TB_STACK && i < value.stack.count; i++)
        fprintf(out, "%s;", tb_resolve(file, 0, 0, value.stack.frames[i])->name);
}

const char *events_of(const char *path) {
    tb_report report;
    remove_tree("imported");
    tb_writer *writer = tb_writer_open(
        "imported", &(tb_writer_options){.size = sizeof(tb_writer_options), .flags = TB_NEVER_DROP},
        NULL);
    cr_assert(format_of(path), "%s is not recognised", path);
    report = pass_over(format_of(path), path, NULL, writer);
    cr_assert(report.failure == TB_OK && tb_writer_close(writer, NULL) == TB_OK);

    FILE *out = fopen("events", "w");
    tb_reader *reader = tb_reader_open("imported", NULL, NULL);
    for (const tb_event *event; (event = tb_reader_next(reader)); fputc('\n', out)) {
        const tb_stream_info *stream = event->stream;
        fprintf(out, "%" PRIu64 " %" PRIu64 " %s ", event->time,
                stream->rank < 0 ? stream->thread : (uint64_t)stream->rank,
                tb_type_name(stream->file, &event->site));
        fputs(tb_event_name(event), out);
        for (uint32_t i = 0; i < event->site.field_count; i++) {
            fprintf(out, " %s=", tb_field_name(stream->file, &event->site, i));
            print_value(out, stream->file, event->site.field_types[i], event->values[i]);
        }
    }
    tb_reader_close(reader, NULL);
    fclose(out);
    return read_file("events", NULL);
}
