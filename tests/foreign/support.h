#ifndef TESTS_FOREIGN_SUPPORT_H
#define TESTS_FOREIGN_SUPPORT_H

#include <string.h>

#include "../../fuzz/salvage.h"
#include "support/harness.h"

/* What jq's `filter` makes of `tbcheck --json PATH`, without the newline. */
const char *checked(const char *path, const char *filter);

/* The number that a command prints. */
uint64_t number_from(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* How many events otf2-print shows for the archive in a directory. It must not complain. */
uint64_t printed_events(const char *directory);

/* Runs a tool, and gives its peak memory in MiB. */
uint64_t peak_memory(int status, const char *command);

/* A line for each event of a path: time, rank or thread, kind, name, then each field=value. */
const char *events_of(const char *path);

#endif
