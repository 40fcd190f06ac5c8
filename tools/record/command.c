#include "record/command.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/system.h"

void command_take_signals(command *child) {
    static const int taken[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof taken / sizeof *taken; i++) {
        struct sigaction inherited; /* under nohup, a hangup is to mean nothing */
        sigaction(taken[i], NULL, &inherited);
        if (taken[i] != SIGHUP || inherited.sa_handler != SIG_IGN) sigaddset(&set, taken[i]);
    }
    child->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    sigaddset(&set, SIGPIPE);
    sigaddset(&set, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &set, &child->original_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child->original_child_action);
}

/* For the caller to free; NULL after saying why. */
static char *find_preload(const record_options *options) {
    char *wanted = beside_program(options->mpi ? "../lib/tracebook/libtracebook-mpi.so"
                                               : "../lib/tracebook/libtracebook-calls.so");
    char *path = realpath(wanted, NULL);
    if (!path) {
        tool_say("cannot find %s; install %s and build Tracebook again (make deps full)", wanted,
                 options->mpi ? "Open MPI" : "libelf and libiberty");
    } else if (strpbrk(path, ": ")) {
        tool_say("LD_PRELOAD cannot name %s; move it to a path with no space or colon", path);
        free(path);
        path = NULL;
    }
    free(wanted);
    return path;
}

static void add_to_variable(const char *name, const char *item) {
    const char *old = getenv(name);
    char *value = old && *old ? text_of("%s:%s", old, item) : text_of("%s", item);
    setenv(name, value, true);
    free(value);
}

static _Noreturn void become_command(const command *child, int gate, char *const *words) {
    char go;
    if (read(gate, &go, 1) != 1) _exit(RECORDER_FAILED);
    sigaction(SIGCHLD, &child->original_child_action, NULL);
    sigprocmask(SIG_SETMASK, &child->original_mask, NULL);
    execvp(words[0], words);
    send(gate, &errno, sizeof errno, MSG_NOSIGNAL);
    _exit(COMMAND_NOT_FOUND);
}

/* Whoever reads the command's output must see its end when the command closes it. */
static void let_go_of_pipes(void) {
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    if (nothing > STDOUT_FILENO) close(nothing);
}

bool command_prepare(command *child, const record_options *options, const char *control_path) {
    char *preload = NULL;
    if ((options->calls || options->mpi) && !(preload = find_preload(options))) return false;
    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid == 0) {
        close(ends[0]);
        if (preload) {
            setenv(BOARD_VARIABLE, control_path, true);
            add_to_variable("LD_PRELOAD", preload);
            /* AddressSanitizer would refuse to start behind a preloaded library. */
            add_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
        }
        become_command(child, ends[1], options->command);
    }
    free(preload);
    if (pid < 0) {
        tool_say("cannot start a process: %s; see ulimit -u and -n", strerror(errno));
        return false;
    }
    close(ends[1]);
    child->pid = pid;
    child->gate = ends[0];
    return true;
}

int command_release(command *child, const char *name) {
    int problem = 0;
    bool failed = send(child->gate, "", 1, MSG_NOSIGNAL) == 1 &&
                  read(child->gate, &problem, sizeof problem) == sizeof problem;
    if (failed) {
        tool_say("cannot run %s: %s", name, strerror(problem));
        return problem == ENOENT ? COMMAND_NOT_FOUND : COMMAND_NOT_RUNNABLE;
    }
    close(child->gate);
    let_go_of_pipes();
    return 0;
}

void command_cancel(command *child) {
    if (!child->pid) return;
    close(child->gate);
    command_collect(child);
}

int command_relay_signal(command *child) {
    struct signalfd_siginfo taken;
    if (read(child->signals, &taken, sizeof taken) != sizeof taken) return 0;
    int number = (int)taken.ssi_signo;
    if (number == SIGCHLD) return 0;
    /* A terminal signals the whole group, except that a hangup goes to the session's leader. */
    bool has_it = taken.ssi_code == SI_KERNEL && !(number == SIGHUP && getsid(0) == getpid());
    if (child->pid && !has_it && (pid_t)taken.ssi_pid != child->pid) kill(child->pid, number);
    return number == SIGUSR1 || number == SIGUSR2 ? 0 : number;
}

bool command_has_ended(const command *child) {
    siginfo_t change = {0};
    return waitid(P_PID, (id_t)child->pid, &change, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           change.si_pid;
}

void command_collect(command *child) {
    if (!child->pid) return;
    while (!command_has_ended(child)) {
        poll(&(struct pollfd){.fd = child->signals, .events = POLLIN}, 1, 1000);
        command_relay_signal(child);
    }
    waitpid(child->pid, &child->status, 0);
    child->pid = 0;
}

int command_exit_status(const command *child) {
    return WIFSIGNALED(child->status) ? 128 + WTERMSIG(child->status) : WEXITSTATUS(child->status);
}

char *command_ending(const command *child) {
    if (WIFSIGNALED(child->status))
        return text_of("signal %s", signal_name(WTERMSIG(child->status)));
    return text_of("exit status %d", WEXITSTATUS(child->status));
}
