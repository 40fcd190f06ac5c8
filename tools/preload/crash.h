/* Notes a fatal fault for the recorder. */
#ifndef TOOLS_PRELOAD_CRASH_H
#define TOOLS_PRELOAD_CRASH_H

#include <signal.h>
#include <stdbool.h>

/* Signal-safe. A handler of the program's may recover, so with one only an overflow is noted: that
 * leaves it no stack to run on. */
void crash_note(const siginfo_t *signal, const ucontext_t *context, bool has_handler);

/* Gives the calling thread a signal stack, unless it has one; then the result is NULL. */
void *crash_watch_thread(void);
void crash_release_thread(void *signal_stack);

#endif
