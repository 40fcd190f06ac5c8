/* A dead process loses nothing, however and whenever it dies. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "faults/script.h"
#include "faults/seam.h"

enum { THREADS = 12, PENS_A_THREAD = 16, MOST_CALLS = 1 << 16, WHOLE_PERIODS = 4096 };

static tb_writer_options options;

/* A third of the threads close their streams and open others, and one is signal-safe. */
static void write_until_killed(size_t thread) {
    for (size_t i = 0; i < PENS_A_THREAD; i++) {
        pen *own = pen_open(thread * PENS_A_THREAD + i, thread == 1 ? TB_SIGNAL_SAFE : 0);
        REQUIRE(own->stream);
        pen_write_many(own, thread % 3 ? MOST_CALLS : mix(thread + i) % 5000);
        REQUIRE(own->signal_safe || !own->dropped);
        REQUIRE(tb_stream_close(own->stream) == TB_OK);
    }
}

static void run_many_threads(void) {
    script_open(options);
    crew_start(THREADS, write_until_killed);
    for (;; nap(7 * MILLISECOND)) REQUIRE(script_sync() == TB_OK);
}

static void kill_at_random_moments(unsigned rounds, uint64_t most_calls) {
    uint64_t calls = 0;
    for (unsigned round = 0; round < rounds * effort; round++) {
        trying("round %u", round);
        script_reset(THREADS * PENS_A_THREAD, MOST_CALLS);
        script.has_large_events = round % 2;
        options.codec = round % 5 < 3 ? TB_ZSTD : (tb_codec)(round % 5 - 2);
        options.flags = round % 4 == 3 ? TB_NO_THREAD : 0;
        options.memory = round % 3 ? 0 : 4 * MIB;
        options.sync_ms = 3;
        options.stall_ms = UINT32_MAX;
        pid_t child = start_child(run_many_threads);
        uint64_t enough = random_below(most_calls >> random_below(8));
        AWAIT(script_calls() > enough);
        kill_child(child);
        script_require_whole(TB_INTERRUPTED);
        calls += script_calls();
    }
    printf("%u kills, %" PRIu64 " calls\n", rounds * effort, calls);
}

TRIAL(kill_of_many_threads) {
    seam.skips_syncs = true;
    kill_at_random_moments(INSTRUMENTED ? 10 : 30, INSTRUMENTED ? 200000 : 600000);
}

TRIAL(kill_with_a_written_journal) {
    seam.skips_syncs = seam.copy_on_write = true;
    kill_at_random_moments(8, 60000);
}

TRIAL(kill_with_the_journal_elsewhere) {
    seam.skips_syncs = true;
    options.journal_directory = "local/journals";
    kill_at_random_moments(4, 200000);
    REQUIRE(!find_file("local/journals/*"));

    script_reset(1, MOST_CALLS);
    script_open(options);
    pen_write_many(pen_open(0, 0), MOST_CALLS);
    REQUIRE(find_file("local/journals/*.tbj") && check_result().verdict == TB_LIVE);
    script_close();
    script_require_whole(TB_CLEAN);
    REQUIRE(!find_file("local/journals/*"));
}

static pen *write_some(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    script_open(options);
    pen *own = pen_open(0, 0);
    pen_write_many(own, WHOLE_PERIODS);
    return own;
}

static void descend(pen *own, volatile char *above) { /* NOLINT(misc-no-recursion) */
    volatile char frame[64] = {*above};
    if (pen_write(own) != NOT_MADE) descend(own, frame);
    *above = *frame;
}

static void overflow_the_stack(void) {
    signal(SIGSEGV, SIG_DFL);
    setrlimit(RLIMIT_STACK, &(struct rlimit){MIB, MIB});
    descend(write_some(), &(char){0});
}

static void call_abort(void) {
    write_some();
    abort();
}

static void call_exit(void) {
    write_some();
    exit(0);
}

static void call_exec(void) {
    write_some();
    execlp("sleep", "sleep", "600", (char *)NULL);
}

TRIAL(crashes_and_exits) {
    void (*const ends[])(void) = {overflow_the_stack, call_abort, call_exit};
    const int statuses[] = {128 + SIGSEGV, 128 + SIGABRT, 0};
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++) {
        trying("end %zu", i);
        script_reset(1, MOST_CALLS);
        REQUIRE(await_child(start_child(ends[i])) == statuses[i]);
        script_require_whole(TB_INTERRUPTED);
    }
}

TRIAL(exec_ends_the_writer) {
    script_reset(1, MOST_CALLS);
    pid_t child = start_child(call_exec);
    AWAIT(script_calls() == WHOLE_PERIODS && check_result().verdict != TB_LIVE);
    script_require_whole(TB_INTERRUPTED);
    kill_child(child);
}

static void close_at_exit(void) {
    pen_write_many(&script.pens[0], MOST_CALLS);
    script_close();
}

static void outlive_the_main_thread(size_t index) {
    nap(20 * MILLISECOND);
    pen_write_many(pen_open(1 + index, 0), MOST_CALLS);
    REQUIRE(!script_dropped());
}

static void leave_by_pthread_exit(void) {
    write_some();
    atexit(close_at_exit);
    static crew *volatile left_running;
    left_running = crew_start(2, outlive_the_main_thread);
    pthread_exit(left_running);
}

TRIAL(last_thread_leaves) {
    if (INSTRUMENTED) skip("a sanitizer or emulator has a thread of its own");
    script_reset(3, MOST_CALLS);
    options.sync_ms = 5;
    REQUIRE(await_child(start_child(leave_by_pthread_exit)) == 0);
    REQUIRE(script_calls() == 3 * MOST_CALLS);
    script_require_whole(TB_CLEAN);
}
