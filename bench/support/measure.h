/* Timing for the benchmarks, and their table of ratios. */
#ifndef BENCH_SUPPORT_MEASURE_H
#define BENCH_SUPPORT_MEASURE_H

#include <stdbool.h>
#include <stdint.h>

/* Seconds. `all` has the whole process and the children that it waited for. */
typedef struct {
    double thread, all, wall;
} cost;

cost cost_now(void);
cost cost_since(cost start);

/* Keeps the least of each; `best` starts zeroed. */
void cost_keep_best(cost *best, cost next);

/* Runs a shell command that must succeed. */
void shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The number that a shell command prints. */
double shell_number(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Stops the benchmark if something is wrong: a figure for a wrong answer means nothing. */
_Noreturn void give_up(const char *what);
static inline void require(bool condition, const char *what) {
    if (!condition) give_up(what);
}

/* A figure of /proc/self/status, in KiB. */
double memory_kib(const char *key);

void print_heading(const char *title);

/* Lower is better for both; a target of 0 is none. */
void print_ratio(const char *what, const char *unit, double ours, const char *peer, double theirs,
                 double target);
void print_figure(const char *what, const char *unit, double ours);

#endif
