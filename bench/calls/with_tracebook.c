#include <stdio.h>
#include <tracebook.h>

#include "calls/calls.h"
#include "support/measure.h"

typedef enum { AS_CAPTURED, FROM_CLOCK, FROM_TICKS } time_source;

static inline __attribute__((always_inline)) void
write_calls(const call_trace *trace, const char *directory, tb_codec codec, time_source times) {
    tb_error error;
    tb_writer_options options = {.size = sizeof options, .codec = codec};
    tb_writer *writer = tb_writer_open(directory, &options, &error);
    require(writer, error.message);
    tb_stream_options main_thread = {.size = sizeof main_thread,
                                     .name = "main",
                                     .clock = times == FROM_TICKS ? TB_TICKS_CLOCK : 0};
    tb_stream *stream = tb_stream_open_with(writer, &main_thread, NULL);
    for (uint32_t i = 0; i < trace->functions; i++) {
        char name[32];
        snprintf(name, sizeof name, "function_%u", i);
        require(tb_intern(writer, name) == i + 1, "names are numbered from 1");
    }
    uint64_t time = FIRST_TIME;
    for (const call *own = trace->calls, *end = own + trace->count; own < end; own++) {
        time = times == FROM_CLOCK   ? tb_now()
               : times == FROM_TICKS ? tb_ticks()
                                     : time + own->delta;
        if (own->is_exit)
            tb_exit(stream, time);
        else
            tb_enter(stream, time, own->function + 1U);
    }
    require(tb_writer_close(writer, &error) == TB_OK, error.message);
}

void write_tracebook(const call_trace *trace, const char *directory) {
    write_calls(trace, directory, TB_ZSTD, AS_CAPTURED);
}

void write_tracebook_zlib(const call_trace *trace, const char *directory) {
    write_calls(trace, directory, TB_ZLIB, AS_CAPTURED);
}

void write_tracebook_with_clock(const call_trace *trace, const char *directory) {
    write_calls(trace, directory, TB_ZSTD, FROM_CLOCK);
}

void write_tracebook_with_ticks(const call_trace *trace, const char *directory) {
    write_calls(trace, directory, TB_ZSTD, FROM_TICKS);
}

answer read_batches(const char *directory) {
    tb_error error;
    answer sum = {0};
    tb_reader *reader = tb_reader_open(directory, NULL, &error);
    for (const tb_batch *batch; (batch = tb_reader_next_batch(reader));)
        for (size_t i = 0; i < batch->count; i++)
            answer_add(&sum, batch->times[i], batch->sites[batch->site_of[i]].name);
    require(tb_reader_close(reader, &error) == TB_OK, error.message);
    return sum;
}

answer read_events(const char *directory) {
    tb_error error;
    answer sum = {0};
    tb_reader *reader = tb_reader_open(directory, NULL, &error);
    for (const tb_event *event; (event = tb_reader_next(reader));)
        answer_add(&sum, event->time, event->site.name * (uint64_t)(event->site.kind == TB_ENTER));
    require(tb_reader_close(reader, &error) == TB_OK, error.message);
    return sum;
}
