/* Usage: wide CAPTURE [PART], in an empty directory and with the tools on PATH. */
#include "wide/wide.h"

#include <stdio.h>
#include <string.h>

tb_writer *open_writer(const char *directory, size_t names) {
    tb_error error;
    tb_writer *writer = tb_writer_open(directory, NULL, &error);
    require(writer, error.message);
    for (size_t i = 0; i < names; i++) {
        char name[32];
        snprintf(name, sizeof name, "function_%zu", i);
        tb_intern(writer, name);
    }
    return writer;
}

void close_writer(tb_writer *writer) {
    tb_error error;
    require(tb_writer_close(writer, &error) == TB_OK, error.message);
}

uint64_t count_events(const char *directory, tb_reader_options options) {
    tb_error error;
    uint64_t count = 0;
    options.size = sizeof options;
    tb_reader *reader = tb_reader_open(directory, &options, &error);
    for (const tb_event *event; (event = tb_reader_next(reader));)
        count += event->site.kind != TB_DROP;
    require(tb_reader_close(reader, &error) == TB_OK, error.message);
    return count;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(const call_trace *trace);
    } parts[] = {{"shapes", bench_shapes},
                 {"threads", bench_threads},
                 {"quiet", bench_quiet},
                 {"reading", bench_reading},
                 {"latency", bench_latency}};
    require(argc > 1, "usage: wide CAPTURE [PART]");
    call_trace trace = load_calls(argv[1], &(answer){0});
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (argc > 2 && strcmp(argv[2], parts[i].name) != 0) continue;
        print_heading(parts[i].name);
        parts[i].run(&trace);
        shell("rm -rf ours theirs otf2");
    }
    return 0;
}
