/* Small questions to the operating system. */
#ifndef TOOLS_RECORD_SYSTEM_H
#define TOOLS_RECORD_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "containers/array.h"

#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

/* What follows `label` on the first line of a file that starts with it, less blanks and colons at
 * the front. "" if there is none. Valid until the next call. */
const char *line_after(const char *path, const char *label);

/* A number from /proc/sys/kernel; 0 if it cannot be read. */
long kernel_setting(const char *name);

/* `relative` to the directory of the running program; for the caller to free. */
char *beside_program(const char *relative);

typedef ARRAY_OF(char *) path_list;

/* The paths of the entries whose names have this start and end, sorted. */
path_list list_directory(const char *directory, const char *start, const char *end);
void path_list_free(path_list *list);

typedef ARRAY_OF(pid_t) id_list;

/* The threads of a process, or all processes if `pid` is 0. */
id_list list_tasks(pid_t pid);

/* "SIGKILL", say. Valid until the next call. */
const char *signal_name(int number);

void sleep_milliseconds(unsigned count);

#endif
