/* A thread may be held up after any instruction, while others take its slot back. Chance would
 * almost never find those places, so the processor's trap flag steps to each. */
#include <signal.h>
#include <ucontext.h>

#include "faults/script.h"
#include "faults/seam.h"

#if defined(__x86_64__) && !INSTRUMENTED
enum { TRAP_FLAG = 0x100, RIVALS = 40, MOST_NAPS = 30 };

static _Atomic unsigned steps_left;
static _Atomic bool rivals_may_start, rivals_are_done;

static void step_or_stall(int signal, siginfo_t *details, void *context) {
    (void)signal, (void)details;
    if (steps_left && --steps_left) return;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    rivals_may_start = true;
    /* Not for good: this thread may hold a lock that they need. */
    for (int naps = 0; naps < MOST_NAPS && !rivals_are_done; naps++) nap(MILLISECOND);
}

/* They hoard the large slots, which makes the sealer take those of idle streams. */
static void write_as_rivals(size_t unused) {
    (void)unused;
    AWAIT(rivals_may_start);
    for (size_t i = 1; i <= RIVALS; i++) pen_write_many(&script.pens[i], PAST_A_HOME);
    nap(2 * MILLISECOND);
    rivals_are_done = true;
}

/* False if `action` ended in fewer steps. */
static bool stall_after(unsigned steps, void (*action)(pen *)) {
    script_reset(1 + RIVALS, 3 * PAST_A_HOME);
    script_open((tb_writer_options){.flags = TB_NEVER_DROP, .memory = 4 * MIB});
    for (size_t i = 0; i <= RIVALS; i++) pen_open(i, 0);
    pen_write_many(script.pens, PAST_A_HOME);
    rivals_may_start = rivals_are_done = false;
    crew *rivals = crew_start(1, write_as_rivals);
    steps_left = steps;
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
    action(script.pens);
    bool was_stalled = !atomic_exchange(&steps_left, 0);
    crew_join(rivals);
    for (size_t i = 1; i <= RIVALS; i++) pen_write_many(&script.pens[i], PAST_A_HOME);
    script_close();
    REQUIRE(!script_verify(NEED_ALL) && !script_dropped());
    return was_stalled;
}

static void stall_throughout(void (*action)(pen *)) {
    seam.skips_syncs = true;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = step_or_stall, .sa_flags = SA_SIGINFO},
              NULL);
    unsigned steps = 0;
    do trying("a stall after %u instructions", steps += effort > 1 ? 1 : 5);
    while (stall_after(steps, action));
}
#else
static void stall_throughout(void (*action)(pen *)) {
    (void)action;
    skip("it needs x86-64, without a sanitizer");
}
#endif

static void close_stream(pen *own) {
    REQUIRE(tb_stream_close(own->stream) == TB_OK);
}

static void write_once(pen *own) {
    pen_write(own);
}

TRIAL(stall_anywhere_in_a_close) {
    stall_throughout(close_stream);
}

TRIAL(stall_anywhere_in_a_write) {
    stall_throughout(write_once);
}
