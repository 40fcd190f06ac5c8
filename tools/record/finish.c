#include "record/finish.h"

#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FILES_AT_ONCE = 256, INTERRUPTIONS_TO_GIVE_UP = 3 };

static bool has_journal(const char *path) {
    char *journal = text_of("%sj", path);
    bool found = access(journal, F_OK) == 0;
    free(journal);
    return found;
}

/* A process that is dying, or has just been told to stop, has until `deadline` to let go. */
static tb_status repair(const char *path, uint64_t deadline) {
    tb_error error;
    tb_report sum;
    while (has_journal(path)) {
        tb_status status = tb_repair(path, NULL, &sum, &error);
        if (status == TB_OK) break;
        if (status != TB_LOCKED) tool_say("%s", error.message);
        if (status != TB_LOCKED || tb_now() > deadline) return status;
        sleep_milliseconds(10);
    }
    return TB_OK;
}

/* It inherits the blocked signals, so Ctrl-C does not reach it. */
static bool await_binder(command *binder, command *child, finishing *progress) {
    while (!command_has_ended(binder)) {
        poll(&(struct pollfd){.fd = child->signals, .events = POLLIN}, 1, 1000);
        if (!command_relay_signal(child)) continue;
        if (++progress->interruptions >= INTERRUPTIONS_TO_GIVE_UP) {
            kill(binder->pid, SIGKILL);
            tool_say("interrupted; the data is safe, and tbfinalize will go on from here");
        }
    }
    command_collect(binder);
    return WIFSIGNALED(binder->status) ? progress->interruptions >= INTERRUPTIONS_TO_GIVE_UP
                                       : WEXITSTATUS(binder->status) < STATUS_FAILED;
}

static bool run_binder(char *program, char *const *files, size_t count, command *child,
                       finishing *progress) {
    char quiet[] = "--quiet", *words[FILES_AT_ONCE + 3] = {program, quiet};
    memcpy(words + 2, files, count * sizeof *files);
    command binder = {.signals = child->signals};
    int problem = posix_spawn(&binder.pid, program, NULL, NULL, words, environ);
    if (problem) tool_say("cannot run %s: %s", program, strerror(problem));
    return !problem && await_binder(&binder, child, progress);
}

static void bind_files(const path_list *files, command *child, finishing *progress) {
    char *program = beside_program("tbfinalize");
    bool built = access(program, X_OK) == 0;
    if (!built)
        tool_say("there is no %s, so functions have no names yet; build it and run it", program);
    for (size_t at = 0; built && at < files->count; at += FILES_AT_ONCE) {
        size_t count = files->count - at < FILES_AT_ONCE ? files->count - at : FILES_AT_ONCE;
        if (progress->interruptions >= INTERRUPTIONS_TO_GIVE_UP) break;
        progress->failed |= !run_binder(program, files->items + at, count, child, progress);
    }
    free(program);
}

void finish_files(const result *out, command *child, finishing *progress) {
    path_list files = result_files(out);
    uint64_t deadline = tb_now() + SECOND / 2;
    size_t kept = 0;
    progress->still_written = 0;
    for (size_t i = 0; i < files.count; i++) {
        tb_status status = repair(files.items[i], deadline);
        progress->still_written += status == TB_LOCKED;
        progress->failed |= status != TB_OK && status != TB_LOCKED;
        if (status == TB_OK)
            files.items[kept++] = files.items[i];
        else
            free(files.items[i]);
    }
    files.count = kept;
    bind_files(&files, child, progress);
    path_list_free(&files);
}
