#include "record/control.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

_Static_assert(sizeof(run_board) <= REQUEST_OFFSET, "requests stand behind the board");

/* Written out in full, so that a full disk shows here and not as SIGBUS. */
static bool write_blank(int descriptor) {
    static char zeros[REQUEST_OFFSET + sizeof(control_request)];
    errno = ENOSPC;
    return write(descriptor, zeros, sizeof zeros) == sizeof zeros;
}

bool control_open(control *channel, const result *out, const record_options *options) {
    channel->path = text_of("%s/.%s" CONTROL_SUFFIX, out->directory, out->identity.prefix);
    channel->descriptor = open(channel->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    run_board *board = MAP_FAILED;
    if (channel->descriptor >= 0 && write_blank(channel->descriptor))
        board =
            mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, channel->descriptor, 0);
    if (board == MAP_FAILED) {
        tool_say("cannot create %s: %s; choose another place with -o", channel->path,
                 strerror(errno));
        if (channel->descriptor >= 0) unlink(channel->path);
        return false;
    }
    flock(channel->descriptor, LOCK_EX);
    board->state = options->start_paused ? RUN_PAUSED : RUN_RECORDING;
    board->pid = getpid();
    board->started = time(NULL);
    board->identity = out->identity;
    board->trace_calls = options->calls;
    board->data_limit = options->data_limit;
    memcpy(board->patterns, options->patterns, options->pattern_bytes);
    atomic_thread_fence(memory_order_release);
    board->magic = BOARD_MAGIC;
    channel->board = board;
    return true;
}

bool control_next(const control *channel, control_request *request) {
    return pread(channel->descriptor, request, sizeof *request, REQUEST_OFFSET) ==
               sizeof *request &&
           request->serial != channel->board->answered && request->state >= RUN_RECORDING &&
           request->state <= RUN_STOPPED;
}

void control_answer(control *channel, const control_request *request) {
    channel->board->answered = request->serial;
    msync(channel->board, sizeof *channel->board, MS_SYNC); /* for consoles on other hosts */
}

void control_close(control *channel) {
    if (channel->board) {
        channel->board->finished = true;
        unlink(channel->path);
        munmap(channel->board, sizeof *channel->board);
        close(channel->descriptor);
    }
    free(channel->path);
    *channel = (control){0};
}
