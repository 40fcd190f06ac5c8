/* Scratch directories and commands for tests. Each test runs in a process of its own. */
#ifndef TESTS_SUPPORT_HARNESS_H
#define TESTS_SUPPORT_HARNESS_H

#include <criterion/criterion.h>
#include <stdint.h>

/* A sanitizer reserves more address space than any limit could allow. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED 1
#elif defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITIZED 0
#endif

/* For a suite's .init and .fini: an empty working directory, with the built tools on PATH. The
 * environment gets TOP (the source tree) and BUILT (the build directory). */
void scratch_enter(void);
void scratch_leave(void);

typedef struct {
    int status;            /* the exit status, or 128 + the signal */
    const char *out, *err; /* valid until the test ends */
} outcome;

/* Runs a shell command. */
outcome run(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Runs a shell command, requires its status, and gives its standard output. */
const char *expect(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

void assert_contains(const char *text, const char *part);

/* A whole file, NUL-terminated and valid until the test ends. `size` may be NULL. */
char *read_file(const char *path, size_t *size);
void write_file(const char *path, const void *data, size_t size);

/* The next number of a seeded sequence. */
uint64_t next_random(uint64_t *state);

#endif
