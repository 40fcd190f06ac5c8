/* Output that appears whole or not at all, and scratch space that never stays behind. Both are a
 * private directory that a small process removes when this one ends, even by SIGKILL.
 * Calls that fail give false and set errno. */
#ifndef TOOLS_FORMATS_STAGING_H
#define TOOLS_FORMATS_STAGING_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    char path[PATH_MAX]; /* create the output here: a file or a directory, named as it will be */
    char directory[PATH_MAX];
    pid_t janitor;
    int lifeline;
} staging;

/* Fails with EEXIST if there is something at `destination`. */
bool staging_begin(staging *stage, const char *destination);

/* Syncs `path` and whatever was created beside it, and moves them beside the destination, `path`
 * last. It replaces nothing. Whether or not it succeeds, the staging is over. */
bool staging_commit(staging *stage);

void staging_discard(staging *stage);

/* Scratch space in $TMPDIR: `path` is an empty directory. End it with staging_discard. */
bool staging_begin_scratch(staging *stage);

/* Removes a file, or a directory and all in it, as far as it can. It follows no link. */
void remove_tree(const char *path);

#endif
