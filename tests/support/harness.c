#include "support/harness.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char scratch[PATH_MAX];

typedef struct kept {
    struct kept *next;
    char bytes[];
} kept;
static kept *kept_files;

void scratch_enter(void) {
    char top[PATH_MAX], built[PATH_MAX], *path = NULL;
    cr_assert(realpath(".", top) && realpath(BUILD_DIRECTORY, built), "run from the tree's top");
    cr_assert(asprintf(&path, "%s/bin:%s", built, getenv("PATH")) > 0);
    setenv("TOP", top, 1);
    setenv("BUILT", built, 1);
    setenv("PATH", path, 1);
    free(path);
    unsetenv("BXFI_MAP"); /* Criterion's mark of a test process */
    const char *temporary = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/tracebook-XXXXXX", temporary ? temporary : "/tmp");
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0);
    cr_assert(mkdir("work", 0755) == 0 && chdir("work") == 0);
    setenv("SCRATCH", scratch, 1);
}

void scratch_leave(void) {
    if (*scratch)
        cr_expect_eq(system("cd / && chmod -R u+rwX \"$SCRATCH\"; rm -r \"$SCRATCH\""), 0);
    while (kept_files) {
        kept *next = kept_files->next;
        free(kept_files);
        kept_files = next;
    }
}

char *read_file(const char *path, size_t *size) {
    struct stat facts;
    FILE *file = fopen(path, "rb");
    cr_assert(file && fstat(fileno(file), &facts) == 0, "cannot read %s", path);
    kept *copy = calloc(1, sizeof *copy + (size_t)facts.st_size + 1);
    size_t got = fread(copy->bytes, 1, (size_t)facts.st_size, file);
    fclose(file);
    copy->next = kept_files;
    kept_files = copy;
    if (size) *size = got;
    return copy->bytes;
}

void write_file(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "%s", path);
}

static char command[8192];

static outcome run_list(const char *format, va_list arguments) {
    char line[sizeof command + 64], out[PATH_MAX + 8], err[PATH_MAX + 8];
    cr_assert_lt((size_t)vsnprintf(command, sizeof command, format, arguments), sizeof command);
    snprintf(line, sizeof line, "{ %s\n} >\"$SCRATCH/out\" 2>\"$SCRATCH/err\"", command);
    int status = system(line);
    snprintf(out, sizeof out, "%s/out", scratch);
    snprintf(err, sizeof err, "%s/err", scratch);
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                     read_file(out, NULL), read_file(err, NULL)};
}

outcome run(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    outcome result = run_list(format, arguments);
    va_end(arguments);
    return result;
}

const char *expect(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    outcome result = run_list(format, arguments);
    va_end(arguments);
    cr_assert_eq(result.status, status, "%s\ngave %d, not %d\n%.2000s%.2000s", command,
                 result.status, status, result.out, result.err);
    return result.out;
}

void assert_contains(const char *text, const char *part) {
    cr_assert(strstr(text, part), "no \"%s\" in:\n%.4000s", part, text);
}

uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state ^ *state >> 32) * 0x9e3779b97f4a7c15U >> 1;
}
