/* Small results for the tests of tbreport and tbmpi. */
#ifndef TESTS_REPORT_TRACES_H
#define TESTS_REPORT_TRACES_H

#include <tracebook.h>

#include "support/harness.h"

typedef struct {
    tb_writer *writer;
    tb_stream *stream;
} trace;

/* Adds a file with one stream to `result`; a rank below 0 is none. */
trace trace_open(const char *result, int rank);
void trace_close(trace t);

/* The same, with `first` mapped at 0x1000 to 0x2000, and `second` in its place from time 100. */
trace trace_open_remapped(const char *result, const char *first, const char *second);

/* Plays words like "main@0 f@10 @30 @100": a name enters, and none exits. */
void trace_play(trace t, const char *script);

/* A result of one such file. */
void trace_make(const char *result, const char *script);

void trace_event(trace t, uint64_t time, tb_kind kind, const char *name, const tb_value *values);

/* `ranks` files in which rank r computes for (r + 1) * 100 ns, sends 10 * (r + 1) bytes to the
 * next rank and joins a reduction, `rounds` times. */
void trace_ring(const char *result, int ranks, int rounds);

/* Overwrites bytes in the middle of the files that match a shell pattern. */
void trace_damage(const char *pattern);

/* Runs `tbreport --json ARGUMENTS`, and requires what a jq filter makes of it. */
void expect_json(const char *arguments, const char *filter, const char *expected);

/* Each function as "name calls self total cut", by name, joined with commas. */
void expect_profile(const char *arguments, const char *expected);

#endif
