/* As much of Criterion as the library's tests use. Criterion itself cannot run under qemu-user: it
 * starts each test by executing its own binary. runner.c runs the one test that it is given. */
#ifndef TESTS_PORTABLE_CRITERION_H
#define TESTS_PORTABLE_CRITERION_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* A test, or without a name and a body, a suite. */
typedef struct test_entry {
    const char *suite, *name;
    void (*body)(void), (*init)(void), (*fini)(void);
    double timeout; /* not kept to: emulation is slow */
    struct test_entry *next;
} test_entry;

void test_add(test_entry *entry);

enum { TEST_FAILED = 1, TEST_SKIPPED = 77 };
_Noreturn void test_end(int status, const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#define TEST_ENTRY(id, ...)                                                                        \
    __attribute__((constructor)) static void add_##id(void) {                                      \
        static test_entry entry = {__VA_ARGS__};                                                   \
        test_add(&entry);                                                                          \
    }
#define TestSuite(name, ...) TEST_ENTRY(suite_##name, .suite = #name, __VA_ARGS__)
#define Test(suite, name, ...)                                                                     \
    static void suite##_##name(void);                                                              \
    TEST_ENTRY(suite##_##name, #suite, #name, .body = suite##_##name, __VA_ARGS__)                 \
    static void suite##_##name(void)

#define cr_skip_test(...) test_end(TEST_SKIPPED, __FILE__, __LINE__, " " __VA_ARGS__)
#define cr_assert_fail(...) test_end(TEST_FAILED, __FILE__, __LINE__, " " __VA_ARGS__)
#define cr_assert(truth, ...) ((truth) ? (void)0 : cr_assert_fail(__VA_ARGS__))
#define cr_assert_not(truth, ...) cr_assert(!(truth), __VA_ARGS__)
#define cr_assert_null(pointer, ...) cr_assert(!(pointer), __VA_ARGS__)
#define cr_assert_not_null(pointer, ...) cr_assert(pointer, __VA_ARGS__)
#define cr_assert_eq(a, b, ...) cr_assert((a) == (b), __VA_ARGS__)
#define cr_assert_neq(a, b, ...) cr_assert((a) != (b), __VA_ARGS__)
#define cr_assert_lt(a, b, ...) cr_assert((a) < (b), __VA_ARGS__)
#define cr_assert_leq(a, b, ...) cr_assert((a) <= (b), __VA_ARGS__)
#define cr_assert_gt(a, b, ...) cr_assert((a) > (b), __VA_ARGS__)
#define cr_assert_geq(a, b, ...) cr_assert((a) >= (b), __VA_ARGS__)
#define cr_assert_str_eq(a, b, ...) cr_assert(strcmp(a, b) == 0, __VA_ARGS__)
#define cr_assert_str_neq(a, b, ...) cr_assert(strcmp(a, b) != 0, __VA_ARGS__)
#define cr_assert_arr_eq(a, b, size, ...) cr_assert(memcmp(a, b, size) == 0, __VA_ARGS__)
#define cr_log_info(...) fprintf(stderr, __VA_ARGS__)
#define cr_expect cr_assert
#define cr_expect_eq cr_assert_eq

#endif
