/* The recorded command: started as if the recorder were not there, and signalled likewise. */
#ifndef TOOLS_RECORD_COMMAND_H
#define TOOLS_RECORD_COMMAND_H

#include <signal.h>
#include <sys/signalfd.h>

#include "record/options.h"

typedef struct {
    pid_t pid;   /* 0 if there is none, or it has been collected */
    int gate;    /* the child waits for a byte on it, and sends errno back if exec fails */
    int signals; /* a signalfd for those that the recorder takes */
    int status;  /* as from wait(2) */
    sigset_t original_mask;
    struct sigaction original_child_action;
} command;

/* Blocks the signals that the recorder takes, so that none can end it halfway. */
void command_take_signals(command *child);

/* Forks, and holds the child before its exec. `control_path` is for the preloaded library.
 * False after saying why. */
bool command_prepare(command *child, const record_options *options, const char *control_path);

/* Lets the child run. Gives 0, or the recorder's exit status after saying why it cannot. */
int command_release(command *child, const char *name);

/* Ends a child that was not released. */
void command_cancel(command *child);

/* Takes one waiting signal and passes it on. Gives it if it asks the run to end, else 0. */
int command_relay_signal(command *child);

/* Whether it has ended. It stays visible in /proc until command_collect. */
bool command_has_ended(const command *child);

/* Waits for its end, passing signals on. */
void command_collect(command *child);

/* As a shell would give it. */
int command_exit_status(const command *child);

/* "exit status 0" or "signal SIGKILL", for the caller to free. */
char *command_ending(const command *child);

#endif
