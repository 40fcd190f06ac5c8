/* A bar on stderr, if that is a terminal and the work has taken more than half a second. */
#ifndef TOOLS_CLI_PROGRESS_H
#define TOOLS_CLI_PROGRESS_H

#include <stdint.h>

/* Fits the library's on_progress; `context` is not used. */
void progress_show(void *context, uint64_t done, uint64_t total);
void progress_clear(void);

#endif
