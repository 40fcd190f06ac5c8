/* Entering and leaving calls: the path that every traced event takes. */
#ifndef TOOLS_PRELOAD_CALLS_H
#define TOOLS_PRELOAD_CALLS_H

#include "preload/threads.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* The stack pointer of the caller of the function that uses it. */
#define CALLER_STACK_POINTER ((uintptr_t)__builtin_dwarf_cfa())

/* Lets held signals in, counts missed events, and takes up a new alignment. */
void calls_catch_up(traced_thread *self);

/* Another process of the rank may have measured it. */
ALWAYS_INLINE bool has_new_alignment(void) {
    return atomic_load_explicit(&session.board->alignment_count, memory_order_relaxed) !=
           atomic_load_explicit(&session.alignments_written, memory_order_relaxed);
}

/* Claims the thread, which must not be busy. NULL if it is not traced; else hook_end follows. */
ALWAYS_INLINE traced_thread *hook_begin(uintptr_t stack_pointer) {
    own.busy = stack_pointer;
    atomic_signal_fence(memory_order_seq_cst);
    traced_thread *self = own.thread;
    if (UNLIKELY(!self || self->state != atomic_load_explicit(session.state, memory_order_relaxed)))
        return thread_update();
    return self;
}

ALWAYS_INLINE void hook_end(traced_thread *self) {
    atomic_signal_fence(memory_order_seq_cst);
    own.busy = 0;
    if (UNLIKELY(own.needs_attention || has_new_alignment())) calls_catch_up(self);
}

ALWAYS_INLINE void call_write(traced_thread *self, call *entered) {
    entered->state = CALL_WRITTEN;
    self->time = tb_ticks();
    if (entered->name)
        tb_enter(self->stream, self->time, entered->name);
    else
        tb_enter_frame(self->stream, self->time, entered->function);
}

ALWAYS_INLINE void call_push(traced_thread *self, call entered) {
    uintptr_t deepest = atomic_load_explicit(&self->deepest, memory_order_relaxed);
    if (UNLIKELY(entered.stack_pointer < deepest || self->top == self->last) &&
        !thread_deepen(self, entered.stack_pointer))
        return;
    call *slot = self->top + 1;
    *slot = entered;
    atomic_signal_fence(memory_order_seq_cst);
    self->top = slot;
    if (entered.state != CALL_FILTERED && self->state == RUN_RECORDING) call_write(self, slot);
}

/* A call that was written is closed even during a pause, so that spans stay paired. */
ALWAYS_INLINE void call_pop(traced_thread *self) {
    if ((self->top--)->state != CALL_WRITTEN) return;
    self->time = tb_ticks();
    tb_exit(self->stream, self->time);
}

/* Leaves the innermost call of `function`, and any that it left open. */
ALWAYS_INLINE void call_leave(traced_thread *self, uintptr_t function) {
    if (UNLIKELY(self->top->function != function)) {
        const call *match = self->top;
        while (match > self->bottom && match->function != function) match--;
        if (match == self->bottom) return;
        while (self->top > match) call_pop(self);
    }
    call_pop(self);
}

#endif
