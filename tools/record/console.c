/* pause, resume, stop and status. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "cli/output.h"
#include "record/control.h"

/* Network file systems may cache a file's state for a minute. */
enum { ANSWER_SECONDS = 70 };

typedef enum { RECORDER_ALIVE, RECORDER_DONE, RECORDER_DEAD, RECORDER_DENIED } presence;

static bool on_this_host(const run_board *board) {
    char host[sizeof board->identity.host] = "";
    gethostname(host, sizeof host - 1);
    return strcmp(host, board->identity.host) == 0;
}

/* Opens the file afresh, which makes a network file system show what is current. */
static presence look_at(const char *path, run_board *board) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) return errno == EACCES ? RECORDER_DENIED : RECORDER_DONE;
    bool whole = read(descriptor, board, sizeof *board) == sizeof *board;
    bool valid = whole && board->magic == BOARD_MAGIC && !board->finished;
    bool unlocked = valid && flock(descriptor, LOCK_SH | LOCK_NB) == 0;
    close(descriptor);
    if (!valid) return RECORDER_DONE;
    board->identity.host[sizeof board->identity.host - 1] = '\0';
    if (!unlocked || !on_this_host(board)) return RECORDER_ALIVE;
    return access(path, F_OK) == 0 ? RECORDER_DEAD : RECORDER_DONE;
}

static bool send_request(const char *path, const control_request *request) {
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) return errno == ENOENT;
    bool sent = pwrite(descriptor, request, sizeof *request, REQUEST_OFFSET) == sizeof *request;
    return close(descriptor) == 0 && sent;
}

/* A stop is answered when the result is finalized, however long that takes. */
static bool await_answer(const char *path, const control_request *request, uint64_t deadline) {
    static run_board board;
    for (presence seen; (seen = look_at(path, &board)) != RECORDER_DONE; sleep_milliseconds(10)) {
        bool finalizing = board.state == RUN_STOPPED;
        if (seen == RECORDER_ALIVE && request->state != RUN_STOPPED &&
            (finalizing || board.answered == request->serial))
            return true;
        if (seen != RECORDER_ALIVE || (!finalizing && tb_now() > deadline)) {
            tool_say("recorder %d on %s does not answer; see whether it is suspended or dead",
                     board.pid, board.identity.host);
            return false;
        }
    }
    return true;
}

static void print_recorder(const run_board *board, presence seen) {
    output *out = standard_output();
    const char *state = board->state == RUN_RECORDING ? "recording"
                        : board->state == RUN_PAUSED  ? "paused"
                                                      : "finalizing";
    put(out, seen == RECORDER_DEAD ? "died" : state);
    put(out, ": ");
    if (board->identity.rank >= 0) put_format(out, "rank %d, ", board->identity.rank);
    put_format(out, "recorder %d on ", board->pid);
    put_text(out, text_bytes(board->identity.host));
    put_format(out, ", started %lld s ago\n", (long long)(time(NULL) - board->started));
}

/* Keeps in `files` those whose recorders live. False if another user owns the run. */
static bool keep_living(path_list *files, bool print) {
    static run_board board;
    bool allowed = true;
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++) {
        presence seen = look_at(files->items[i], &board);
        allowed &= seen != RECORDER_DENIED;
        if (print && (seen == RECORDER_ALIVE || seen == RECORDER_DEAD))
            print_recorder(&board, seen);
        if (seen == RECORDER_ALIVE)
            files->items[kept++] = files->items[i];
        else
            free(files->items[i]);
    }
    files->count = kept;
    return allowed;
}

static bool ask_all(const path_list *files, run_state state) {
    control_request request = {.serial = (uint32_t)tb_now() | 1, .state = state};
    for (size_t i = 0; i < files->count; i++) {
        if (send_request(files->items[i], &request)) continue;
        tool_say("cannot write to %s: %s", files->items[i], strerror(errno));
        return false;
    }
    uint64_t deadline = tb_now() + ANSWER_SECONDS * SECOND;
    bool answered = true;
    for (size_t i = 0; i < files->count; i++)
        answered &= await_answer(files->items[i], &request, deadline);
    return answered;
}

/* `state` is 0 for the status. */
static bool control_result(const char *directory, run_state state) {
    path_list files = list_directory(directory, ".", CONTROL_SUFFIX);
    int problem = access(directory, R_OK | X_OK) == 0 ? 0 : errno;
    bool done = false;
    if (problem == EACCES || !keep_living(&files, !state)) {
        tool_say("%s: permission denied; only the user who owns a run can control it", directory);
    } else if (problem) {
        tool_say("%s: %s; name the directory that was given to -o", directory, strerror(problem));
    } else if (!files.count) {
        tool_say("nothing is recording to %s; tbcheck tells how the run ended", directory);
    } else if (state) {
        done = ask_all(&files, state);
    } else {
        put_size(standard_output(), result_size(directory, ""));
        put(standard_output(), " written so far\n");
        done = true;
    }
    path_list_free(&files);
    return done;
}

static error_t parse_result(int key, char *text, struct argp_state *state) {
    if (key == ARGP_KEY_ARG && state->arg_num < 2) {
        if (state->arg_num == 1) *(char **)state->input = text;
        return 0;
    }
    if (key == ARGP_KEY_END && state->arg_num < 2) argp_error(state, "name the result directory");
    return ARGP_ERR_UNKNOWN;
}

bool console_run(int argc, char **argv, int *status) {
    static const char *const verbs[] = {
        "status", [RUN_RECORDING] = "resume", [RUN_PAUSED] = "pause", [RUN_STOPPED] = "stop"};
    static const struct argp parser = {
        .parser = parse_result,
        .args_doc = "pause|resume|stop|status RESULT",
        .doc = "Control the recorders that write to RESULT. Returns when all have obeyed.\v"
               "Example:\n  tbrecord stop result && tbreport result"};
    for (unsigned state = 0; argc > 1 && state <= RUN_STOPPED; state++) {
        if (strcmp(argv[1], verbs[state]) != 0) continue;
        char *directory = NULL;
        tool_parse(&parser, argc, argv, 0, &directory);
        *status = tool_finish(control_result(directory, (run_state)state) ? 0 : RECORDER_FAILED);
        return true;
    }
    return false;
}
