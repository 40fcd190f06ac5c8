/* Linked into an instrumented program: writes its first calls to standard output, and exits. */
#include <stdio.h>
#include <stdlib.h>
#include <tracebook.h>

#include "calls/calls.h"

void __cyg_profile_func_enter(void *function, void *caller);
void __cyg_profile_func_exit(void *function, void *caller);

static struct raw {
    uint64_t time;
    uintptr_t function; /* the top bit marks an exit */
} * captured;
static size_t count;

static uint16_t number_of(uintptr_t function) {
    static uintptr_t known[MOST_FUNCTIONS];
    static uint16_t numbers[MOST_FUNCTIONS], next;
    size_t i = function % MOST_FUNCTIONS;
    while (known[i] && known[i] != function) i = (i + 1) % MOST_FUNCTIONS;
    if (!known[i]) known[i] = function, numbers[i] = next++;
    return numbers[i];
}

static void finish(void) {
    for (size_t i = 0; i < count; i++) {
        call own = {i ? (uint32_t)(captured[i].time - captured[i - 1].time) : 0,
                    number_of(captured[i].function << 1 >> 1),
                    (uint16_t)(captured[i].function >> 63)};
        fwrite(&own, sizeof own, 1, stdout);
    }
    exit(fflush(stdout) != 0);
}

static void note(uintptr_t function) {
    if (!captured) { /* touched now, so that page faults do not show in the times */
        if (!(captured = malloc(CAPTURED_CALLS * sizeof *captured))) abort();
        for (size_t i = 0; i < CAPTURED_CALLS; i++) captured[i].time = i;
    }
    captured[count] = (struct raw){tb_now(), function};
    if (++count == CAPTURED_CALLS) finish();
}

void __cyg_profile_func_enter(void *function, void *caller) {
    (void)caller;
    note((uintptr_t)function);
}

void __cyg_profile_func_exit(void *function, void *caller) {
    (void)caller;
    note((uintptr_t)function | (uintptr_t)1 << 63);
}
