#include "preload/threads.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "preload/calls.h"
#include "preload/crash.h"
#include "preload/signals.h"

enum { FIRST_CAPACITY = 4096 };

_Thread_local thread_slot own;

static LIST_HEAD(, traced_thread) threads;
static pthread_key_t exit_key;

own_work own_work_begin(void) {
    own_work work = {.busy = own.busy, .error = errno};
    sigset_t all;
    sigfillset(&all);
    signals_spare_faults(&all);
    pthread_sigmask(SIG_BLOCK, &all, &work.signals);
    own.busy = OWN_WORK;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &work.cancel_state);
    return work;
}

void own_work_end(const own_work *work) {
    pthread_setcancelstate(work->cancel_state, NULL);
    own.busy = work->busy;
    sigset_t mask = work->signals;
    if (!is_in_hook()) signals_release(&mask);
    errno = work->error;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

/* Not from malloc, which may be the program's own, or the very thing that a signal interrupted. */
static void *new_pages(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static size_t call_bytes(const traced_thread *self) {
    return (size_t)(self->last + 1 - self->bottom) * sizeof(call);
}

static void write_stack(traced_thread *owner) {
    if (!owner->stream || owner->deepest >= owner->stack_top) return;
    uintptr_t high_water = owner->stack_top - owner->deepest;
    if (high_water == owner->high_water_written) return;
    write_stack_use(session.writer, tb_stream_id(owner->stream),
                    owner->high_water_written ? 0 : owner->stack_top - owner->stack_low,
                    high_water);
    owner->high_water_written = high_water;
}

void threads_write_stacks(void) {
    traced_thread *each;
    LIST_FOREACH(each, &threads, link) write_stack(each);
}

void threads_forget_functions(void) {
    traced_thread *each;
    LIST_FOREACH(each, &threads, link) {
        for (size_t i = 0; i < KNOWN_FUNCTIONS; i++)
            atomic_store_explicit(&each->known[i], 0, memory_order_relaxed);
    }
}

static const char *thread_name(char name[16]) {
    return prctl(PR_GET_NAME, name) == 0 ? name : "";
}

/* Threads are often named after their first call. */
static void end_stream(traced_thread *self) {
    char name[16];
    while (self->top > self->bottom) call_pop(self);
    if (self->stream)
        write_text(session.writer, tb_stream_id(self->stream), "name", thread_name(name));
}

/* Waits for the last round of destructors, since those of the program may be traced. */
static void at_thread_exit(void *argument) {
    traced_thread *self = argument;
    if (++self->exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
        pthread_setspecific(exit_key, self);
        return;
    }
    own_work work = own_work_begin();
    end_stream(self);
    pthread_mutex_lock(&session.lock);
    write_stack(self);
    LIST_REMOVE(self, link);
    pthread_mutex_unlock(&session.lock);
    if (self->stream) tb_stream_close(self->stream);
    own.thread = NULL;
    crash_release_thread(self->signal_stack);
    munmap(self->bottom, call_bytes(self));
    munmap(self, sizeof *self);
    work.busy = RETIRED;
    own_work_end(&work);
}

static void create_exit_key(void) {
    pthread_key_create(&exit_key, at_thread_exit);
}

static void find_stack(traced_thread *self) {
    pthread_attr_t attributes;
    struct rlimit limit;
    void *low;
    size_t size;
    self->deepest = UINTPTR_MAX;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    /* For the main thread, glibc leaves out the arguments and the environment. */
    if (gettid() == getpid() && getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur > size &&
        limit.rlim_cur - size < limit.rlim_cur / 4)
        size = limit.rlim_cur;
    self->stack_low = (uintptr_t)low;
    self->stack_top = self->stack_low + size;
}

static traced_thread *create_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    traced_thread *self = new_pages(sizeof *self);
    if (!self) return NULL;
    self->top = self->bottom = new_pages(FIRST_CAPACITY * sizeof(call));
    if (!self->bottom) {
        munmap(self, sizeof *self);
        return NULL;
    }
    self->last = self->bottom + FIRST_CAPACITY - 1;
    find_stack(self);
    self->signal_stack = crash_watch_thread();
    pthread_once(&once, create_exit_key);
    pthread_setspecific(exit_key, self);
    pthread_mutex_lock(&session.lock);
    LIST_INSERT_HEAD(&threads, self, link);
    pthread_mutex_unlock(&session.lock);
    return own.thread = self;
}

static void resume(traced_thread *self) {
    char name[16];
    if (self->stream) {
        tb_write(self->stream, tb_ticks(), TB_RESUME, 0, NULL, 0);
    } else {
        tb_stream *stream =
            tb_stream_open_with(session.writer,
                                &(tb_stream_options){.size = sizeof(tb_stream_options),
                                                     .name = thread_name(name),
                                                     .clock = TB_TICKS_CLOCK},
                                NULL);
        pthread_mutex_lock(&session.lock);
        self->stream = stream;
        self->high_water_written = 0;
        write_stack(self);
        pthread_mutex_unlock(&session.lock);
    }
    for (call *open = self->bottom + 1; open <= self->top; open++)
        if (open->state == CALL_UNWRITTEN) call_write(self, open);
}

traced_thread *thread_update(void) {
    own_work work = own_work_begin();
    traced_thread *self = NULL;
    if (session_start()) self = own.thread ? own.thread : create_thread();
    uint32_t state = *session.state;
    if (self && state != self->state) {
        if (state == RUN_RECORDING) resume(self);
        if (self->state == RUN_RECORDING) tb_write(self->stream, tb_ticks(), TB_PAUSE, 0, NULL, 0);
        self->state = state;
    }
    if (state == RUN_STOPPED) session_finish();
    if (!self) work.busy = RETIRED;
    own_work_end(&work);
    return self;
}

static bool grow_calls(traced_thread *self) {
    size_t size = call_bytes(self), depth = (size_t)(self->top - self->bottom);
    call *moved = mremap(self->bottom, size, 2 * size, MREMAP_MAYMOVE);
    if (moved == MAP_FAILED) return false;
    self->bottom = moved;
    self->top = moved + depth;
    self->last = moved + 2 * size / sizeof(call) - 1;
    return true;
}

/* The mark is written as it doubles, so that a killed thread leaves one too. */
bool thread_deepen(traced_thread *self, uintptr_t stack_pointer) {
    bool on_own_stack = stack_pointer >= self->stack_low && stack_pointer < self->stack_top;
    bool deeper = on_own_stack && stack_pointer < self->deepest;
    if (deeper) atomic_store_explicit(&self->deepest, stack_pointer, memory_order_relaxed);
    bool to_write =
        deeper && self->stream && self->stack_top - stack_pointer > 2 * self->high_water_written;
    if (!to_write && self->top < self->last) return true;
    own_work work = own_work_begin();
    pthread_mutex_lock(&session.lock);
    write_stack(self);
    pthread_mutex_unlock(&session.lock);
    bool room = self->top < self->last || grow_calls(self);
    own_work_end(&work);
    return room;
}

void thread_restart(traced_thread *self) {
    for (call *open = self->bottom + 1; open <= self->top; open++)
        if (open->state == CALL_WRITTEN) open->state = CALL_UNWRITTEN;
    self->stream = NULL;
    self->state = 0;
}

/* An inherited stream would not know the names of its open spans. */
void threads_after_fork(void) {
    LIST_INIT(&threads);
    if (!own.thread) return;
    LIST_INSERT_HEAD(&threads, own.thread, link);
    thread_restart(own.thread);
}

/* A handler of a fault that calls exit may have interrupted the writer. Then the journal stands in
 * for a clean end. */
void threads_exit_process(void) {
    if (own.busy && own.busy != RETIRED) return;
    own_work work = own_work_begin();
    if (own.thread) end_stream(own.thread);
    session_finish();
    work.busy = RETIRED;
    own_work_end(&work);
}

/* The linker sends the writer's pthread_create here. Its threads must not be traced, even if the
 * compression library that they call is built for it. */
typedef struct {
    void *(*routine)(void *);
    void *argument;
} thread_start;

__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;

static void *run_untraced(void *argument) {
    own.busy = RETIRED;
    thread_start start = *(thread_start *)argument;
    munmap(argument, sizeof start);
    return start.routine(start.argument);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument) {
    thread_start *start = new_pages(sizeof *start);
    if (!start) return EAGAIN;
    *start = (thread_start){routine, argument};
    int problem = __real_pthread_create(thread, attributes, run_untraced, start);
    if (problem) munmap(start, sizeof *start);
    return problem;
}
