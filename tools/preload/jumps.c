/* longjmp and C++ exceptions leave calls without passing their exit hooks. */
#undef _FORTIFY_SOURCE /* it would rename the functions that are defined here */
#include <setjmp.h>
#include <stdlib.h>

#include "preload/calls.h"

static bool on_own_stack(const traced_thread *self, uintptr_t pointer) {
    return pointer >= self->stack_low && pointer < self->stack_top;
}

/* A signal stack may lie above the thread's own. */
static bool is_left_behind(const traced_thread *self, uintptr_t frame, uintptr_t target) {
    return frame < target || (on_own_stack(self, target) && !on_own_stack(self, frame));
}

static void leave_frames(traced_thread *self, uintptr_t target) {
    while (self->top > self->bottom && is_left_behind(self, self->top->stack_pointer, target))
        call_pop(self);
}

/* Calls with the same stack pointer were inlined into the outermost of them. */
static void leave_inlined_calls(traced_thread *self, uintptr_t frame) {
    while (self->top->stack_pointer == frame && self->top[-1].stack_pointer == frame)
        call_pop(self);
}

/* The stack pointer that a jump restores; 0 where its place is not known. Then the calls that it
 * leaves are closed when one around them returns. */
static uintptr_t jump_target(const struct __jmp_buf_tag *buffer) {
#ifdef __x86_64__
    /* glibc keeps it in word 6, XORed with the thread's pointer guard and rotated left by 17. */
    uintptr_t guard, word = (uintptr_t)buffer->__jmpbuf[6];
    __asm__("mov %%fs:0x30, %0" : "=r"(guard));
    return (word >> 17 | word << 47) ^ guard;
#else
    (void)buffer;
    return 0;
#endif
}

/* The handler of a fault jumps out of the hook that it interrupted, perhaps in the middle of a
 * write. */
static void abandon_hook(traced_thread *self) {
    own_work work = own_work_begin();
    pthread_mutex_lock(&session.lock);
    thread_restart(self);
    session.has_torn_write = true;
    pthread_mutex_unlock(&session.lock);
    work.busy = 0;
    own_work_end(&work);
}

static void before_jump(const struct __jmp_buf_tag *buffer) {
    traced_thread *self = own.thread;
    uintptr_t target = jump_target(buffer);
    if (!self || own.busy == OWN_WORK || own.busy == RETIRED) return;
    if (own.busy == IN_ALLOCATOR) own.busy = own.allocator_depth = 0;
    if (own.busy && (!target || is_left_behind(self, own.busy, target))) abandon_hook(self);
    if (own.busy || !target) return;
    own.busy = CALLER_STACK_POINTER;
    leave_frames(self, target);
    leave_inlined_calls(self, target); /* a function that calls setjmp is never inlined */
    hook_end(self);
}

typedef void jump_function(struct __jmp_buf_tag *buffer, int value);

#define WRAP_JUMP(name)                                                                            \
    FIND_AT_LOAD(name)                                                                             \
    EXPORTED void name(struct __jmp_buf_tag buffer[1], int value) {                                \
        before_jump(buffer);                                                                       \
        ((jump_function *)next_definition(&next_##name, #name, NULL))(buffer, value);              \
        abort();                                                                                   \
    }

EXPORTED jump_function __longjmp_chk;

WRAP_JUMP(longjmp)
WRAP_JUMP(_longjmp)
WRAP_JUMP(siglongjmp)
WRAP_JUMP(__longjmp_chk)

typedef void *catch_function(void *exception);
EXPORTED catch_function __cxa_begin_catch;

void *__cxa_begin_catch(void *exception) {
    static any_function *_Atomic next;
    traced_thread *self = own.thread;
    if (self && !own.busy) {
        own.busy = self->catching_frame = CALLER_STACK_POINTER;
        leave_frames(self, self->catching_frame);
        hook_end(self);
    }
    const void *caller = __builtin_return_address(0);
    return ((catch_function *)next_definition(&next, "__cxa_begin_catch", caller))(exception);
}
