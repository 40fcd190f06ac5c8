/* A captured call trace, and the writers that it is replayed into. */
#ifndef BENCH_CALLS_CALLS_H
#define BENCH_CALLS_CALLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CAPTURED_CALLS = 10000000, MOST_FUNCTIONS = 1 << 16 };
#define FIRST_TIME UINT64_C(1000000000000)

typedef struct {
    uint32_t delta;    /* nanoseconds since the last */
    uint16_t function; /* from 0, in order of appearance */
    uint16_t is_exit;
} call;

typedef struct {
    const call *calls;
    size_t count, functions;
} call_trace;

/* What every reader must agree on: each time, and the function of each enter. */
typedef struct {
    uint64_t events, sum;
} answer;

static inline void answer_add(answer *so_far, uint64_t time, uint64_t function_plus_one) {
    so_far->events++;
    so_far->sum += time * (function_plus_one + 1);
}

/* Adds its events to `truth`. */
call_trace load_calls(const char *path, answer *truth);

/* Each writes a whole trace into a new directory, from open to close. */
typedef void replay(const call_trace *trace, const char *directory);
replay write_tracebook, write_tracebook_zlib, write_tracebook_with_clock,
    write_tracebook_with_ticks;
replay write_otf2, write_barectf, write_lttng;

/* The session that write_lttng needs; stopping waits until all is written out. */
void lttng_start(const char *directory);
void lttng_stop(void);

/* CPU seconds that its daemons have used. */
double lttng_daemon_seconds(void);

typedef answer reading(const char *directory);
reading read_batches, read_events, read_otf2;

#endif
