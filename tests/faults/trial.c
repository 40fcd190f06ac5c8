#include "faults/trial.h"

#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_TRIALS = 64, SECONDS_UNTIL_HUNG = 600, THREAD_STACK = 256 * KIB };

static struct {
    const char *name;
    void (*run)(void);
} trials[MOST_TRIALS];
static size_t trial_count;
static char current_case[256];
unsigned effort = 1;

void trial_add(const char *name, void (*run)(void)) {
    REQUIRE(trial_count < MOST_TRIALS);
    trials[trial_count].name = name;
    trials[trial_count++].run = run;
}

void trying(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

void give_up(const char *file, int line, const char *condition, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: [%s] not true: %s;", file, line, current_case, condition);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(1);
}

void skip(const char *reason) {
    fputs(reason, stderr);
    _exit(SKIPPED);
}

pid_t start_child(void (*body)(void)) {
    fflush(stdout);
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child) return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    body();
    _exit(0);
}

int await_child(pid_t child) {
    int status;
    REQUIRE(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void kill_child(pid_t child) {
    kill(child, SIGKILL);
    REQUIRE(await_child(child) == 128 + SIGKILL);
}

struct crew {
    void (*body)(size_t index);
    _Atomic size_t started;
    size_t count;
    pthread_t threads[];
};

static void *run_member(void *context) {
    crew *threads = context;
    threads->body(threads->started++);
    return NULL;
}

crew *crew_start(size_t count, void (*body)(size_t index)) {
    crew *threads = calloc(1, sizeof *threads + count * sizeof(pthread_t));
    REQUIRE(threads);
    threads->body = body;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, THREAD_STACK);
    for (; threads->count < count; threads->count++)
        if (pthread_create(&threads->threads[threads->count], &small, run_member, threads))
            skip("the system does not allow so many threads");
    pthread_attr_destroy(&small);
    return threads;
}

void crew_join(crew *threads) {
    for (size_t i = 0; i < threads->count; i++) pthread_join(threads->threads[i], NULL);
    free(threads);
}

void *shared_memory(size_t size) {
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

void nap(uint64_t nanoseconds) {
    lldiv_t parts = lldiv((long long)nanoseconds, 1000 * MILLISECOND);
    nanosleep(&(struct timespec){(time_t)parts.quot, (long)parts.rem}, NULL);
}

uint64_t mix(uint64_t value) {
    value = (value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return value ^ value >> 32;
}

uint64_t random_below(uint64_t bound) {
    static _Atomic uint64_t drawn;
    return mix(drawn++) % bound;
}

const char *find_file(const char *pattern) {
    static char path[PATH_MAX];
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0) return NULL;
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

uint64_t file_size(const char *path) {
    struct stat facts;
    return path && stat(path, &facts) == 0 ? (uint64_t)facts.st_size : 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void remove_tree(const char *path) {
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void print_problem(void *context, const tb_problem *problem) {
    (void)context;
    if (getenv("TELL_PROBLEMS")) fprintf(stderr, "%s\n", problem->message);
}

static tb_report examine(__typeof__(tb_check) *job) {
    tb_check_options options = {
        .size = sizeof options, .flags = TB_TRUNCATE_BAD_TAIL, .on_problem = print_problem};
    tb_report report;
    tb_error error;
    REQUIRE(job(RESULT, &options, &report, &error) == TB_OK, "%s", error.message);
    return report;
}

tb_report check_result(void) {
    return examine(tb_check);
}

tb_report repair_result(void) {
    return examine(tb_repair);
}

int main(int count, char **arguments) {
    const char *asked = getenv("EFFORT");
    if (asked) effort = (unsigned)strtoul(asked, NULL, 10);
    alarm(SECONDS_UNTIL_HUNG * effort);
    for (size_t i = 0; count == 2 && i < trial_count; i++)
        if (strcmp(arguments[1], trials[i].name) == 0) return trials[i].run(), 0;
    fputs("Usage: [EFFORT=N] [TELL_PROBLEMS=1] trials NAME\nRuns in an empty directory one of:\n",
          stderr);
    for (size_t i = 0; i < trial_count; i++) fprintf(stderr, "  %s\n", trials[i].name);
    return 2;
}
