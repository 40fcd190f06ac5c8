/* A traced process's part in the run: its file, its clock, and its view of the control file. */
#ifndef TOOLS_PRELOAD_SESSION_H
#define TOOLS_PRELOAD_SESSION_H

#include <pthread.h>

#include "record/shared/facts.h"

#define EXPORTED __attribute__((visibility("default")))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

typedef struct {
    const _Atomic uint32_t *state; /* a run_state */
    _Atomic uint32_t alignments_written;
    bool ignores_calls;
    bool has_torn_write; /* then the file is completed from its journal, as after a kill */
    run_board *board;    /* NULL if no recorder started this process */
    const char *board_path;
    tb_writer *writer; /* opened by the first traced call, so that other programs leave no file */
    pthread_mutex_t lock; /* for all that threads share */
} trace_session;

extern __attribute__((visibility("hidden"))) trace_session session;

/* Opens the file, if this process has none yet. False if nothing is to be traced. */
bool session_start(void);

/* Completes the file; nothing is traced afterwards. */
void session_finish(void);

/* Ties this host's clock to rank 0's, by what the board has that is new. */
void session_align_clock(void);

/* The definition that this library's hides; `cache` starts as NULL. */
typedef void any_function(void);
any_function *next_definition(any_function *_Atomic *cache, const char *name, const void *caller);

/* Declares the cache `next_NAME` and fills it early, for a function that signal handlers call. */
#define FIND_AT_LOAD(name)                                                                         \
    static any_function *_Atomic next_##name;                                                      \
    __attribute__((constructor)) static void find_##name(void) {                                   \
        next_definition(&next_##name, #name, NULL);                                                \
    }

#endif
