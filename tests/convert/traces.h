/* Results for the tests of tbconvert. */
#ifndef TESTS_CONVERT_TRACES_H
#define TESTS_CONVERT_TRACES_H

#include <tracebook.h>

enum { TRACE_START = 1000000 };

enum {
    WITH_COMPLETE_SPANS = 1, /* on the last thread, written after what is inside them */
    WITH_GAPS = 2,           /* drops and pauses */
    WITH_CRASH = 4,          /* the writer dies with spans open */
    WITH_DEEP_STACKS = 8,    /* far deeper than a batch lists */
    WITH_COARSE_CLOCK = 16   /* most steps take no time */
};

/* Adds a file in which three threads take turns, and make `steps` calls and returns each. A step
 * takes 1 us on average. */
void write_calls(const char *result, uint64_t seed, unsigned steps, unsigned flags);

/* Adds a file with every kind of event and definition, for MPI rank `rank` of two. */
void write_everything(const char *result, int rank);

/* A writer whose calls must succeed. */
tb_writer *open_writer(const char *result);
void close_writer(tb_writer *writer);
tb_stream *open_thread(tb_writer *writer, const char *name, uint64_t thread);

#endif
