#include "preload/crash.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "preload/threads.h"

enum {
    SIGNAL_STACK = 256 << 10, /* roomy, as the program's own SA_ONSTACK handlers run on it too */
    STACK_SLACK = 64 << 10    /* how far below its pointer a stack may be touched */
};

static void read_registers(const ucontext_t *context, uint64_t *instruction, uint64_t *stack) {
#if defined __x86_64__
    *instruction = (uint64_t)context->uc_mcontext.gregs[REG_RIP];
    *stack = (uint64_t)context->uc_mcontext.gregs[REG_RSP];
#elif defined __aarch64__
    *instruction = context->uc_mcontext.pc;
    *stack = context->uc_mcontext.sp;
#else
    (void)context, (void)instruction, (void)stack;
#endif
}

/* The access was to the current frame, and that reaches past the end of the stack. */
static void note_stack(fault_note *note, const traced_thread *self, uint64_t pointer) {
    if (!self->stack_top) return;
    uint64_t size = self->stack_top - self->stack_low, far = UINT64_C(1) << 30;
    note->overflow = note->has_address && (note->signal == SIGSEGV || note->signal == SIGBUS) &&
                     note->address + STACK_SLACK >= pointer &&
                     note->address < self->stack_low + 4096 &&
                     note->address + far > self->stack_low;
    note->stack_size = size;
    if (self->deepest < self->stack_top) note->stack_used = self->stack_top - self->deepest;
    if (note->overflow) note->stack_used = size;
}

static void note_calls(fault_note *note, const traced_thread *self) {
    const call *open = self->top;
    for (; open > self->bottom && note->frame_count < FAULT_FRAMES; open--)
        note->frames[note->frame_count++] = open->function + 1; /* read as a return address */
    if (open > self->bottom) note->stack_flags = TB_STACK_CUT;
}

static fault_note describe(int number, const siginfo_t *signal, const ucontext_t *context) {
    fault_note note = {.time = tb_now(), .pid = getpid(), .thread = gettid(), .signal = number};
    note.has_address = signal->si_code > 0 && signal->si_code != SI_KERNEL;
    if (note.has_address) note.address = (uintptr_t)signal->si_addr;
    uint64_t pointer = note.address;
    read_registers(context, &note.instruction, &pointer);
    prctl(PR_GET_NAME, note.thread_name);
    strncpy(note.process_name, program_invocation_short_name, sizeof note.process_name - 1);
    if (own.thread) note_stack(&note, own.thread, pointer);
    if (own.thread) note_calls(&note, own.thread);
    if (!note.frame_count) {
        note.frames[note.frame_count++] = note.instruction;
        note.stack_flags = TB_STACK_EXACT | TB_STACK_CUT;
    }
    return note;
}

static void append_maps(int file) {
    char bytes[1024];
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0) return;
    for (ssize_t size; (size = read(maps, bytes, sizeof bytes)) > 0;)
        if (write(file, bytes, (size_t)size) != size) break;
    close(maps);
}

/* Only the first thread to fault writes, so the path can be static: its stack may be tiny. */
static void leave_note(const fault_note *note) {
    static char draft[PATH_MAX + 32], path[sizeof draft + 8];
    static _Atomic pid_t noted;
    if (atomic_exchange(&noted, note->pid) == note->pid || *session.state == RUN_STOPPED) return;
    char *end = stpcpy(draft, session.board_path);
    for (int shift = 28; shift >= 0; shift -= 4)
        *end++ = (char)('a' + (note->thread >> shift & 15));
    *end = '\0';
    stpcpy(stpcpy(path, draft), ".fault");
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) return;
    if (write(file, note, sizeof *note) == sizeof *note) append_maps(file);
    close(file);
    if (rename(draft, path) == 0) session.board->faults++;
}

void crash_note(const siginfo_t *signal, const ucontext_t *context, bool has_handler) {
    fault_note note = describe(signal->si_signo, signal, context);
    if (note.overflow || !has_handler) leave_note(&note);
}

void *crash_watch_thread(void) {
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE)) return NULL;
    void *pages = mmap(NULL, SIGNAL_STACK, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (pages == MAP_FAILED) return NULL;
    sigaltstack(&(stack_t){.ss_sp = pages, .ss_size = SIGNAL_STACK}, NULL);
    return pages;
}

void crash_release_thread(void *signal_stack) {
    stack_t stack;
    if (!signal_stack || sigaltstack(NULL, &stack) != 0) return;
    if (stack.ss_sp != signal_stack || sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        munmap(signal_stack, SIGNAL_STACK);
}
