#include "workplace.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static char top[] = "/dev/shm/tracebook-fuzz-XXXXXX";

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void workplace_clear(const char *directory) {
    nftw(directory, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

static void leave(void) {
    workplace_clear(top);
}

const char *workplace_path(const char *name) {
    static char paths[5][PATH_MAX];
    static size_t calls;
    if (!calls++ && (!mkdtemp(top) || atexit(leave) != 0)) abort();
    char *path = paths[calls % COUNT_OF(paths)];
    snprintf(path, PATH_MAX, "%s/%s", top, name);
    return path;
}

void require_kept(const char *broken) {
    if (!broken) return;
    fprintf(stderr, "Broken promise: %s\n", broken);
    leave();
    abort();
}
