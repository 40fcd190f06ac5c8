/* What users do beside plain calls. Each part prints its own rows. */
#ifndef BENCH_WIDE_WIDE_H
#define BENCH_WIDE_WIDE_H

#include <tracebook.h>

#include "calls/calls.h"
#include "support/measure.h"

enum { ROUNDS = 5 };

void bench_shapes(const call_trace *trace);
void bench_threads(const call_trace *trace);
void bench_quiet(const call_trace *trace);
void bench_reading(const call_trace *trace);
void bench_latency(const call_trace *trace);

/* A writer with the default options, whose names 1 to `names` are defined. */
tb_writer *open_writer(const char *directory, size_t names);
void close_writer(tb_writer *writer);

static inline void write_call(tb_stream *stream, uint64_t time, const call *own) {
    if (own->is_exit)
        tb_exit(stream, time);
    else
        tb_enter(stream, time, own->function + 1U);
}

/* Reads event by event, and requires that nothing is missing or was dropped. */
uint64_t count_events(const char *directory, tb_reader_options options);

static inline double nanoseconds_each(double seconds, size_t count) {
    return seconds * 1e9 / (double)count;
}

#endif
