#include "support/measure.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

cost cost_now(void) {
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    double waited = (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
                    (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1e6;
    return (cost){seconds_on(CLOCK_THREAD_CPUTIME_ID),
                  seconds_on(CLOCK_PROCESS_CPUTIME_ID) + waited, seconds_on(CLOCK_MONOTONIC)};
}

cost cost_since(cost start) {
    cost now = cost_now();
    return (cost){now.thread - start.thread, now.all - start.all, now.wall - start.wall};
}

static double least(double best, double next) {
    return best > 0 && best < next ? best : next;
}

void cost_keep_best(cost *best, cost next) {
    *best = (cost){least(best->thread, next.thread), least(best->all, next.all),
                   least(best->wall, next.wall)};
}

void give_up(const char *what) {
    fprintf(stderr, "benchmark failed: %s\n", what);
    exit(1);
}

static char command[4096];

void shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    require(system(command) == 0, command);
}

double shell_number(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    char line[256] = "";
    FILE *pipe = popen(command, "r");
    require(pipe && fgets(line, sizeof line, pipe) && pclose(pipe) == 0, command);
    return strtod(line, NULL);
}

double memory_kib(const char *key) {
    return shell_number("awk '/^%s:/ { print $2 }' /proc/%d/status", key, getpid());
}

void print_heading(const char *title) {
    printf("\n%-44s %-9s %9s  %-22s %9s %7s\n", title, "unit", "Tracebook", "peer", "", "ratio");
}

void print_ratio(const char *what, const char *unit, double ours, const char *peer, double theirs,
                 double target) {
    printf("%-44s %-9s %9.3f  %-22s %9.3f %6.2fx", what, unit, ours, peer, theirs, theirs / ours);
    if (target > 0) printf("  %s %gx", theirs / ours >= target ? "meets" : "MISSES", target);
    printf("\n");
    fflush(stdout);
}

void print_figure(const char *what, const char *unit, double ours) {
    printf("%-44s %-9s %9.3f\n", what, unit, ours);
    fflush(stdout);
}
