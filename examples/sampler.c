/* Samples the interrupted instruction from a SIGPROF handler, a thousand times a second. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for the names of registers */
#endif
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <tracebook.h>
#include <ucontext.h>

enum { PERIOD_US = 1000, WANTED = 50 };

static tb_stream *stream;
static tb_name cpu;
static volatile sig_atomic_t samples;

static void on_tick(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info;
    const mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
#ifdef __x86_64__
    uint64_t address = (uint64_t)registers->gregs[REG_RIP];
#else
    uint64_t address = registers->pc;
#endif
    tb_stack stack = {&address, 1, TB_STACK_EXACT | TB_STACK_CUT};
    samples += tb_sample(stream, tb_now(), cpu, stack, PERIOD_US * 1000) == TB_OK;
}

int main(void) {
    tb_error error;
    tb_writer *writer = tb_writer_open("result", NULL, &error);
    if (!writer) return fprintf(stderr, "%s\n", error.message), 1;
    /* All that may lock or allocate happens here, outside the handler. */
    tb_stream_options options = {.size = sizeof options, .name = "main", .flags = TB_SIGNAL_SAFE};
    if (!(stream = tb_stream_open_with(writer, &options, NULL))) return 1;
    cpu = tb_intern(writer, "cpu");

    sigaction(SIGPROF,
              &(struct sigaction){.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, PERIOD_US}, {0, PERIOD_US}}, NULL);
    while (samples < WANTED) tb_now(); /* stands for the program's work */
    signal(SIGPROF, SIG_IGN);

    if (tb_writer_close(writer, &error) != TB_OK) return fprintf(stderr, "%s\n", error.message), 1;
    return 0;
}
