#include "preload/signals.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/crash.h"
#include "preload/threads.h"

typedef void handler(int number, siginfo_t *details, void *context);
static handler on_fault, on_signal;

static _Atomic bool watching;
static struct sigaction wanted[NSIG]; /* what the program set, where one of ours stands in */

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    static any_function *_Atomic next;
    return ((__typeof__(sigaction) *)next_definition(&next, "sigaction", NULL))(number, action,
                                                                                old);
}

static bool is_fault(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT;
}

/* These are caused by an instruction, and cannot wait. */
static bool is_synchronous(int number) {
    return is_fault(number) || number == SIGTRAP || number == SIGSYS;
}

static void send_again(int number, siginfo_t *details) {
    syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, details);
}

/* Crash reporters, Open MPI's among them, ask to be called once. Lasting handlers of faults belong
 * to runtimes that fault on purpose, and are left alone. */
static handler *stand_in_for(int number, const struct sigaction *action) {
    bool is_default = action->sa_handler == SIG_DFL;
    unsigned flags = (unsigned)action->sa_flags & (SA_RESETHAND | SA_ONSTACK);
    if (action->sa_handler == SIG_IGN) return NULL;
    if (is_fault(number) && (is_default || flags == SA_RESETHAND)) return on_fault;
    return is_default || is_synchronous(number) ? NULL : on_signal;
}

static bool is_ours(const struct sigaction *action) {
    return action->sa_sigaction == on_fault || action->sa_sigaction == on_signal;
}

static int install(int number, const struct sigaction *action, struct sigaction *old) {
    handler *stand_in = action && !is_ours(action) ? stand_in_for(number, action) : NULL;
    if (!stand_in) return real_sigaction(number, action, old);
    struct sigaction ours = wanted[number] = *action;
    ours.sa_sigaction = stand_in;
    ours.sa_flags |= SA_SIGINFO;
    if (stand_in == on_fault) {
        ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
        sigfillset(&ours.sa_mask);
    }
    return real_sigaction(number, &ours, old);
}

static void on_fault(int number, siginfo_t *details, void *context) {
    int saved = errno;
    crash_note(details, context, wanted[number].sa_handler != SIG_DFL);
    real_sigaction(number, &wanted[number], NULL);
    send_again(number, details);
    errno = saved;
}

static void on_signal(int number, siginfo_t *details, void *context) {
    if (!is_in_hook()) {
        signals_release(&((ucontext_t *)context)->uc_sigmask); /* if a hook has only just ended */
        wanted[number].sa_sigaction(number, details, context); /* a plain one ignores the rest */
        return;
    }
    int saved = errno;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    sigaddset(&((ucontext_t *)context)->uc_sigmask, number);
    own.held_signals |= UINT64_C(1) << (number - 1);
    own.needs_attention = true;
    if ((unsigned)wanted[number].sa_flags & SA_RESETHAND) install(number, &wanted[number], NULL);
    send_again(number, details);
    errno = saved;
}

void signals_release(sigset_t *mask) {
    for (uint64_t held = own.held_signals; held; held &= held - 1)
        sigdelset(mask, __builtin_ctzll(held) + 1);
    own.held_signals = 0;
}

void signals_spare_faults(sigset_t *set) {
    for (int number = 1; number <= SIGSYS; number++)
        if (is_synchronous(number)) sigdelset(set, number);
}

static void adopt(int number) {
    struct sigaction current;
    if (real_sigaction(number, NULL, &current) != 0) return;
    if (is_ours(&current)) current = wanted[number]; /* put back by a call that we cannot see */
    if (stand_in_for(number, &current)) install(number, &current, NULL);
}

void signals_watch(void) {
    watching = true;
    for (int number = 1; number < NSIG; number++) adopt(number);
}

static bool is_watched(int number) {
    return watching && number > 0 && number < NSIG;
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (!is_watched(number)) return real_sigaction(number, action, old);
    struct sigaction shown = wanted[number];
    int status = install(number, action, old);
    if (status == 0 && old && is_ours(old)) *old = shown;
    return status;
}

typedef sighandler_t setter(int number, sighandler_t function);

/* The variants of signal(2) differ in their flags, so each is left to set those. */
static sighandler_t set_through(setter *variant, int number, sighandler_t function) {
    if (!is_watched(number)) return variant(number, function);
    sighandler_t shown = wanted[number].sa_handler;
    struct sigaction old = {.sa_handler = variant(number, function)};
    if (old.sa_handler != SIG_ERR) adopt(number);
    return is_ours(&old) ? shown : old.sa_handler;
}

#define WRAP_SETTER(name)                                                                          \
    FIND_AT_LOAD(name)                                                                             \
    EXPORTED sighandler_t name(int number, sighandler_t function) {                                \
        return set_through((setter *)next_definition(&next_##name, #name, NULL), number,           \
                           function);                                                              \
    }

WRAP_SETTER(signal)
WRAP_SETTER(sysv_signal)
WRAP_SETTER(__sysv_signal)
