/* The hooks that -finstrument-functions calls. */
#include "preload/calls.h"

#include <malloc.h>
#include <stdlib.h>

#include "preload/code.h"

EXPORTED void __cyg_profile_func_enter(void *function, void *call_site);
EXPORTED void __cyg_profile_func_exit(void *function, void *call_site);

/* The writer allocates, and would wait for ever for a lock that the program's own allocator holds.
 * So that is traced as a leaf. */
static bool is_allocator(uintptr_t function) {
    return function == (uintptr_t)malloc || function == (uintptr_t)free ||
           function == (uintptr_t)calloc || function == (uintptr_t)realloc ||
           function == (uintptr_t)aligned_alloc || function == (uintptr_t)memalign ||
           function == (uintptr_t)posix_memalign;
}

ALWAYS_INLINE call_state first_state(traced_thread *self, uintptr_t function, bool *is_leaf) {
    _Atomic uintptr_t *slot = &self->known[(function >> 4) % KNOWN_FUNCTIONS];
    uintptr_t known = atomic_load_explicit(slot, memory_order_relaxed);
    if (UNLIKELY(known != function && known != ~function)) {
        known = code_is_wanted(function) ? function : ~function;
        *is_leaf = is_allocator(function);
        if (!*is_leaf) atomic_store_explicit(slot, known, memory_order_relaxed);
    }
    return known == function ? CALL_UNWRITTEN : CALL_FILTERED;
}

/* Clang calls no exit hooks while an exception unwinds, and calls that were inlined into the
 * catching frame cannot be told from it. But none can be open twice in one frame. */
static void leave_thrown_call(traced_thread *self, uintptr_t hook_call) {
    for (const call *open = self->top; open->stack_pointer == self->catching_frame; open--) {
        if (open->hook_call != hook_call) continue;
        while (self->top >= open) call_pop(self);
        return;
    }
}

/* Notes an event that finds its thread busy; true if it is the return from the allocator. Within a
 * hook, it comes from the writer's use of that, or from a handler that signals.c does not hold. */
static __attribute__((noinline)) bool frees_thread(void *function, bool is_exit) {
    if (own.busy == OWN_WORK || own.busy == RETIRED) return false;
    if (own.allocator_depth || is_allocator((uintptr_t)function)) {
        own.allocator_depth += is_exit ? -1U : 1U;
        return !own.allocator_depth && own.busy == IN_ALLOCATOR;
    }
    own.missed_events++;
    own.needs_attention = true;
    return false;
}

void calls_catch_up(traced_thread *self) {
    own_work work = own_work_begin();
    if (own.missed_events && self->state == RUN_RECORDING)
        write_drop(self->stream, self->time, self->time, own.missed_events, TB_DROP_REFUSED);
    own.missed_events = 0;
    own.needs_attention = false;
    if (has_new_alignment()) session_align_clock();
    own_work_end(&work);
}

void __cyg_profile_func_enter(void *function, void *call_site) {
    (void)call_site;
    if (UNLIKELY(session.ignores_calls)) return;
    if (UNLIKELY(own.busy) && !frees_thread(function, false)) return;
    traced_thread *self = hook_begin(CALLER_STACK_POINTER);
    if (UNLIKELY(!self)) return;
    bool is_leaf = false;
    call entered = {(uintptr_t)function, CALLER_STACK_POINTER,
                    (uintptr_t)__builtin_return_address(0),
                    .state = first_state(self, (uintptr_t)function, &is_leaf)};
    if (UNLIKELY(entered.stack_pointer == self->catching_frame))
        leave_thrown_call(self, entered.hook_call);
    call_push(self, entered);
    hook_end(self);
    if (UNLIKELY(is_leaf)) {
        own.allocator_depth = 1;
        own.busy = IN_ALLOCATOR;
    }
}

void __cyg_profile_func_exit(void *function, void *call_site) {
    (void)call_site;
    if (UNLIKELY(session.ignores_calls)) return;
    if (UNLIKELY(own.busy) && !frees_thread(function, true)) return;
    traced_thread *self = hook_begin(CALLER_STACK_POINTER);
    if (UNLIKELY(!self)) return;
    call_leave(self, (uintptr_t)function);
    hook_end(self);
}
