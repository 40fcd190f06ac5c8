#include "preload/session.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "preload/signals.h"
#include "preload/threads.h"

static const _Atomic uint32_t stopped = RUN_STOPPED;

trace_session session = {.state = &stopped, .lock = PTHREAD_MUTEX_INITIALIZER};

static char board_path[PATH_MAX];
static pid_t introduced; /* the process whose file has its properties; a fork leaves it behind */
static bool finished;

static void map_board(void) {
    const char *path = secure_getenv(BOARD_VARIABLE);
    int file = path && *path == '/' ? open(path, O_RDWR | O_CLOEXEC) : -1;
    struct stat facts;
    run_board *board = MAP_FAILED;
    if (file >= 0 && fstat(file, &facts) == 0 && (size_t)facts.st_size >= sizeof *board)
        board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (file >= 0) close(file);
    session.ignores_calls = true;
    if (board == MAP_FAILED || board->magic != BOARD_MAGIC) return;
    snprintf(board_path, sizeof board_path, "%s", path);
    session.board_path = board_path;
    session.board = board;
    session.state = &board->state;
    session.ignores_calls = !board->trace_calls;
}

/* Other libraries' constructors run before this one's, and may be traced. */
static void attach(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, map_board);
}

static void align_clock(void) {
    write_alignments(session.writer, session.board, &session.alignments_written);
}

void session_align_clock(void) {
    pthread_mutex_lock(&session.lock);
    align_clock();
    pthread_mutex_unlock(&session.lock);
}

static void before_fork(void) {
    if (own.busy != OWN_WORK) pthread_mutex_lock(&session.lock);
}

static void after_fork(void) {
    if (own.busy != OWN_WORK) pthread_mutex_unlock(&session.lock);
}

static void in_forked_child(void) {
    threads_after_fork();
    after_fork();
}

static void open_writer(void) {
    const run_board *board = session.board;
    char directory[PATH_MAX], prefix[sizeof board->identity.prefix + 16];
    snprintf(directory, sizeof directory, "%.*s", (int)(strrchr(board_path, '/') - board_path),
             board_path);
    snprintf(prefix, sizeof prefix, "%straced", board->identity.prefix);
    tb_writer_options options = {
        .size = sizeof options, .data_limit = board->data_limit, .file_prefix = prefix};
    tb_error error;
    session.writer = tb_writer_open(directory, &options, &error);
    if (!session.writer) {
        dprintf(STDERR_FILENO, "tbrecord: process %d runs untraced: %s\n", getpid(), error.message);
        session.board->failures++;
        finished = true;
        return;
    }
    /* After the writer's own handlers, so that its locks are taken inside ours. */
    pthread_atfork(before_fork, after_fork, in_forked_child);
    signals_watch();
}

static void introduce(void) {
    int rank, world_size;
    launcher_rank(&rank, &world_size);
    write_rank(session.writer, rank, world_size);
    tb_set_property(session.writer, "run", session.board->identity.run);
    align_clock();
    introduced = getpid();
}

bool session_start(void) {
    attach();
    if (*session.state == RUN_STOPPED) return false;
    pthread_mutex_lock(&session.lock);
    if (!session.writer && !finished) open_writer();
    if (!finished && introduced != getpid()) introduce();
    bool open = !finished;
    pthread_mutex_unlock(&session.lock);
    return open;
}

void session_finish(void) {
    pthread_mutex_lock(&session.lock);
    if (!finished && introduced == getpid()) {
        threads_write_stacks();
        align_clock();
        if (!session.has_torn_write) tb_writer_finish(session.writer, NULL);
    }
    finished = true;
    session.state = &stopped;
    pthread_mutex_unlock(&session.lock);
}

static void at_exit(int status, void *unused) {
    (void)status, (void)unused;
    threads_exit_process();
}

/* Registered before main starts, at_exit runs after every library's destructors. */
__attribute__((constructor)) static void load(void) {
    int saved = errno;
    attach();
    if (session.board) on_exit(at_exit, NULL);
    errno = saved;
}

/* A library that was opened with RTLD_LOCAL sees definitions that RTLD_NEXT does not. */
static void *seen_by(const void *caller, const char *name) {
    Dl_info place;
    void *library =
        dladdr(caller, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library ? dlsym(library, name) : NULL;
}

any_function *next_definition(any_function *_Atomic *cache, const char *name, const void *caller) {
    any_function *found = *cache;
    if (found) return found;
    void *address = dlsym(RTLD_NEXT, name);
    if (!address) address = seen_by(caller, name);
    memcpy(&found, &address, sizeof found);
    *cache = found;
    return found;
}
