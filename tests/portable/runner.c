/* Runs the test named SUITE/NAME, or with no argument lists them all. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "portable/criterion/criterion.h"

static test_entry *entries;
static test_entry running;
static pid_t runner;

void test_add(test_entry *entry) {
    entry->next = entries;
    entries = entry;
}

static _Noreturn void finish(int status) {
    void (*fini)(void) = running.fini;
    running.fini = NULL; /* it may fail too */
    if (fini && getpid() == runner) fini();
    _exit(status);
}

void test_end(int status, const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d:", file, line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    finish(status);
}

static _Noreturn void run_test(const test_entry *test) {
    running = *test;
    runner = getpid();
    for (const test_entry *suite = entries; suite; suite = suite->next) {
        if (suite->body || strcmp(suite->suite, test->suite) != 0) continue;
        if (!running.init) running.init = suite->init;
        if (!running.fini) running.fini = suite->fini;
    }
    if (running.init) running.init();
    test->body();
    finish(0);
}

int main(int argc, char **argv) {
    for (const test_entry *test = entries; test; test = test->next) {
        if (!test->body) continue;
        char name[256];
        snprintf(name, sizeof name, "%s/%s", test->suite, test->name);
        if (argc == 1)
            puts(name);
        else if (strcmp(name, argv[1]) == 0)
            run_test(test);
    }
    return argc > 1;
}
