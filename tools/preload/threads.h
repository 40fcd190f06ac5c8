/* A traced thread: its stream, and its own list of the calls that it is in. */
#ifndef TOOLS_PRELOAD_THREADS_H
#define TOOLS_PRELOAD_THREADS_H

#include <signal.h>
#include <sys/queue.h>

#include "preload/session.h"

typedef enum {
    CALL_WRITTEN,
    CALL_UNWRITTEN, /* entered during a pause; written if it is still open when that ends */
    CALL_FILTERED
} call_state;

typedef struct {
    uintptr_t function;
    uintptr_t stack_pointer; /* the function's own */
    uintptr_t hook_call;     /* tells apart the calls that were inlined into one frame */
    tb_name name;            /* of an MPI call; else 0 */
    uint32_t state;
} call;

enum { KNOWN_FUNCTIONS = 4096 };

typedef struct traced_thread {
    call *top, *bottom, *last; /* `bottom` is a blank below the outermost call */
    tb_stream *stream;
    uint32_t state;            /* the run_state that it has acted on */
    uint64_t time;             /* of its last event */
    uintptr_t catching_frame;  /* the stack pointer of the last handler of an exception */
    _Atomic uintptr_t deepest; /* stack pointer */
    uintptr_t stack_low, stack_top, high_water_written;
    void *signal_stack;
    int exit_rounds;
    LIST_ENTRY(traced_thread) link;
    /* A function whose module is on record; inverted if the filters leave it out. */
    _Atomic uintptr_t known[KNOWN_FUNCTIONS];
} traced_thread;

/* Values of `busy`, apart from 0 and the stack pointer of the hook that is running. */
enum { OWN_WORK = 1, IN_ALLOCATOR, RETIRED };

typedef struct {
    volatile uintptr_t busy;
    traced_thread *thread;
    volatile bool needs_attention; /* when the hook ends, for one of these: */
    volatile uint64_t held_signals, missed_events;
    uint32_t allocator_depth;
} thread_slot;

extern
    __attribute__((visibility("hidden"), tls_model("initial-exec"))) _Thread_local thread_slot own;

static inline bool is_in_hook(void) {
    return own.busy > RETIRED;
}

/* Brackets anything slow. In between, the program's signal handlers and cancellation wait, its
 * errno is safe, and code of its own that we run into (its malloc, say) is not traced. */
typedef struct {
    sigset_t signals;
    uintptr_t busy;
    int error, cancel_state;
} own_work;
own_work own_work_begin(void);
void own_work_end(const own_work *work);

/* Sets up the calling thread and acts on the run's state. NULL if it is not to be traced. */
traced_thread *thread_update(void);

/* Makes room for one more call, and notes how deep the stack is. False if there is no memory. */
bool thread_deepen(traced_thread *self, uintptr_t stack_pointer);

/* Goes on in a new stream, in which the open calls are entered again. */
void thread_restart(traced_thread *self);

/* These need the session's lock. */
void threads_forget_functions(void);
void threads_write_stacks(void);
void threads_after_fork(void);

void threads_exit_process(void);

#endif
