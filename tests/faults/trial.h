/* Trials put the real library through faults. They are a program of their own, because they fork,
 * die and wrap calls to libc, none of which belongs in a process of the test runner. */
#ifndef TESTS_FAULTS_TRIAL_H
#define TESTS_FAULTS_TRIAL_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>
#include <tracebook.h>

#define RESULT "result"

enum { SKIPPED = 77, KIB = 1 << 10, MIB = 1 << 20, MILLISECOND = 1000000 };

/* The memory and threads of a sanitizer or an emulator would spoil some trials. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(EMULATED)
#define INSTRUMENTED 1
#elif defined(__has_feature)
#define INSTRUMENTED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define INSTRUMENTED 0
#endif

/* Defines a trial; tests/faults/trials_test.c runs it. */
#define TRIAL(name)                                                                                \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void) {                                    \
        trial_add(#name, name);                                                                    \
    }                                                                                              \
    static void name(void)
void trial_add(const char *name, void (*run)(void));

/* Multiplies the rounds of the trials that have any. */
extern unsigned effort;

/* Says which case is being tried, for the message of a failure. */
void trying(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define REQUIRE(condition, ...)                                                                    \
    ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition, " " __VA_ARGS__))
_Noreturn void give_up(const char *file, int line, const char *condition, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
_Noreturn void skip(const char *reason);

/* The child ends with status 0 if `body` returns, and dies with its parent. */
pid_t start_child(void (*body)(void));

/* The exit status, or 128 + the signal. */
int await_child(pid_t child);
void kill_child(pid_t child);

/* Runs `body` for 0, 1, 2... on a thread each. */
typedef struct crew crew;
crew *crew_start(size_t count, void (*body)(size_t index));
void crew_join(crew *threads);

/* Zeroed, free until touched, and shared with children. */
void *shared_memory(size_t size);

void nap(uint64_t nanoseconds);
#define AWAIT(condition)                                                                           \
    while (!(condition)) nap(MILLISECOND / 10)

uint64_t mix(uint64_t value);

/* The next of a seeded sequence. */
uint64_t random_below(uint64_t bound);

/* The first file that matches, valid until the next call; NULL if there is none. */
const char *find_file(const char *pattern);
uint64_t file_size(const char *path);
void remove_tree(const char *path);

/* Of the whole of RESULT; each must succeed. */
tb_report check_result(void);
tb_report repair_result(void);

#endif
