/* The host comes first, whatever it does to the library. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include "faults/script.h"
#include "faults/seam.h"

enum { MOST_CALLS = 1 << 18, SOME_CALLS = 20000, HOST_FILES = 8, ANY_DESCRIPTOR = 1024 };

static _Atomic bool done;

static void write_all(size_t index) {
    pen_write_many(pen_open(index, 0), script.most_calls);
}

static void reuse_descriptors(void) {
    closefrom(3);
    for (size_t i = 0; i < HOST_FILES; i++) REQUIRE(open("own", O_RDWR | O_CREAT, 0600) >= 0);
}

/* The worst moment: the library has just checked its descriptor, and is about to use it. */
static int close_all_under_a_step(step kind, int descriptor) {
    static unsigned steps;
    bool is_change = kind == STEP_WRITE || kind == STEP_SYNC || kind == STEP_ALLOCATE;
    if (is_change && descriptor >= 0 && ++steps % 3 == 0) reuse_descriptors();
    return 0;
}

TRIAL(host_closes_all_descriptors) {
    for (unsigned round = 0; round < 3; round++) {
        trying("round %u", round);
        script_reset(1, MOST_CALLS);
        seam.copy_on_write = round == 1;
        close(STDIN_FILENO);
        script_open((tb_writer_options){.flags = round == 2 ? TB_NO_THREAD : 0, .sync_ms = 60000});
        REQUIRE(open("/dev/null", O_RDONLY) == STDIN_FILENO);
        if (round == 2) seam.refuse = close_all_under_a_step;
        pen *own = pen_open(0, 0);
        for (size_t i = 0; i < 4; i++) {
            pen_write_many(own, SOME_CALLS);
            REQUIRE(script_sync() == TB_OK);
            reuse_descriptors();
            /* A shell puts its files at numbers of its own choice. */
            for (int number = 3 + HOST_FILES; i == 2 && number < ANY_DESCRIPTOR / 2; number++)
                dup2(3, number);
        }
        script_close();
        seam.refuse = NULL;
        for (int number = 3; number < 3 + HOST_FILES; number++) REQUIRE(close(number) == 0);
        REQUIRE(file_size("own") == 0 && !script_dropped());
        script_require_whole(TB_CLEAN);
    }
}

TRIAL(host_runs_out_of_descriptors) {
    script_reset(1, MOST_CALLS);
    script_open((tb_writer_options){0});
    struct rlimit usual;
    REQUIRE(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}) == 0);
    write_all(0);
    script_sync();
    REQUIRE(setrlimit(RLIMIT_NOFILE, &usual) == 0);
    REQUIRE(script_sync() == TB_OK && !script_dropped());
    script_close();
    script_require_whole(TB_CLEAN);
}

static _Atomic unsigned signals;

static void write_from_handler(int number) {
    (void)number;
    int before = errno;
    pen_write_many(&script.pens[1], 8);
    REQUIRE(errno == before);
    signals++;
}

static void set_timer(void (*handler)(int), long microseconds) {
    signal(SIGUSR1, handler);
    static timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    if (!microseconds) return (void)timer_delete(timer);
    struct timespec period = {0, microseconds * 1000};
    REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
            timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0);
}

TRIAL(writes_from_a_signal_handler) {
    for (unsigned round = 0; round < 2; round++) {
        trying("round %u", round);
        script_reset(2, MOST_CALLS);
        seam.skips_syncs = true;
        seam.copy_on_write = round;
        script_open((tb_writer_options){.sync_ms = 5});
        pen *own = pen_open(0, 0);
        pen_open(1, TB_SIGNAL_SAFE);
        set_timer(write_from_handler, 400);
        for (signals = 0; signals < 500; script_sync()) pen_write_many(own, 1000);
        set_timer(SIG_IGN, 0);
        script_close();
        REQUIRE(!own->dropped && script.pens[1].dropped < script.pens[1].calls);
        script_require_whole(TB_CLEAN);
    }
}

static tb_stream *shared_stream;
static _Atomic uint64_t accepted, refused;

static void count_a_write(int number) {
    (void)number;
    tb_status status = tb_counter(shared_stream, 1, 1, 7);
    REQUIRE(status == TB_OK || status == TB_DROPPED);
    ++*(status == TB_OK ? &accepted : &refused);
    signals += number != 0;
}

static char *guarded_page;

static void refuse_and_unguard(int number) {
    (void)number;
    REQUIRE(tb_counter(shared_stream, 1, 1, 7) == TB_DROPPED);
    mprotect(guarded_page, 1, PROT_READ);
}

static void refuse_once_and_close(void) {
    script_open((tb_writer_options){0});
    pen_write_many(pen_open(0, 0), SOME_CALLS);
    shared_stream = script.pens->stream;
    guarded_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = refuse_and_unguard}, NULL);
    tb_stack stack = {(const uint64_t *)(void *)guarded_page, 1, 0};
    REQUIRE(tb_sample(shared_stream, 1, 0, stack, 1) == TB_OK);
    REQUIRE(tb_stream_close(shared_stream) == TB_OK);
}

TRIAL(refusal_outlives_a_death_after_the_close) {
    script_reset(1, SOME_CALLS);
    REQUIRE(await_child(start_child(refuse_once_and_close)) == 0);
    tb_report report = check_result();
    REQUIRE(report.verdict == TB_INTERRUPTED && report.dropped_events == 1);
}

TRIAL(handler_interrupts_a_write_to_its_stream) {
    script_reset(1, 1);
    script_open((tb_writer_options){0});
    shared_stream = pen_open(0, TB_SIGNAL_SAFE)->stream;
    set_timer(count_a_write, 100);
    while (signals < 1000) count_a_write(0);
    set_timer(SIG_IGN, 0);
    script_close();
    tb_report report = check_result();
    REQUIRE(report.verdict == TB_CLEAN && report.events == accepted &&
            report.dropped_events == refused);
}

/* Instrumented code does not look at what a write returns, and goes on after the finish. */
static void write_past_the_finish(size_t index) {
    pen *own = pen_open(index, index % 8 == 7 ? TB_SIGNAL_SAFE : 0);
    while (!done && pen_write(own) != REFUSED && own->calls < script.most_calls) continue;
    while (!done && own->calls == script.most_calls) nap(MILLISECOND);
    while (!done) REQUIRE(tb_exit(own->stream, 1) == TB_INVALID);
    if (own->stream) REQUIRE(tb_stream_close(own->stream) == TB_OK);
}

static void sync_past_the_finish(size_t index) {
    (void)index;
    while (!done) tb_sync(script.writer, NULL);
}

TRIAL(finish_while_threads_write) {
    seam.skips_syncs = true;
    for (unsigned round = 0; round < 6 * effort; round++) {
        trying("round %u", round);
        script_reset(round % 6 ? 8 : 32, MOST_CALLS / 16);
        script.has_large_events = round % 2;
        done = false;
        script_open((tb_writer_options){.flags = round % 3 == 2 ? TB_NO_THREAD : 0,
                                        .data_limit = round % 3 == 1 ? 64 * KIB : 0,
                                        .stall_ms = 60000});
        crew *writers = crew_start(script.pen_count, write_past_the_finish);
        crew *syncers = crew_start(3, sync_past_the_finish);
        uint64_t enough = random_below(MOST_CALLS / 4);
        AWAIT(script_calls() > enough);
        tb_error error;
        REQUIRE(tb_writer_finish(script.writer, &error) == TB_OK, "%s", error.message);
        done = true;
        crew_join(writers);
        crew_join(syncers);
        script_require_whole(TB_CLEAN);
        script_close();
    }
}

static void *write_while_cancelled(void *context) {
    pthread_cancel(pthread_self());
    write_all(0);
    pen_write_many(pen_open(1, TB_SIGNAL_SAFE), 100);
    script_sync();
    return context;
}

TRIAL(no_call_is_a_cancellation_point) {
    for (unsigned round = 0; round < 2; round++) {
        script_reset(2, SOME_CALLS);
        seam.copy_on_write = round;
        script_open((tb_writer_options){.flags = TB_NO_THREAD});
        pthread_t thread;
        void *result;
        REQUIRE(pthread_create(&thread, NULL, write_while_cancelled, NULL) == 0);
        REQUIRE(pthread_join(thread, &result) == 0 && result != PTHREAD_CANCELED);
        script_close();
        script_require_whole(TB_CLEAN);
    }
}

/* As a wild pointer would, through the writer's own mapping. */
static void scribble_on_the_journal(void) {
    enum { MOST_MAPPINGS = 256 };
    uintptr_t starts[MOST_MAPPINGS], ends[MOST_MAPPINGS];
    size_t count = 0;
    char line[512], *dash;
    FILE *maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps);
    while (count < MOST_MAPPINGS && fgets(line, sizeof line, maps)) {
        starts[count] = strtoull(line, &dash, 16);
        ends[count] = strtoull(dash + 1, NULL, 16);
        count += strstr(line, ".tbj") != NULL;
    }
    fclose(maps);
    REQUIRE(count);
    for (size_t i = 0; i < 16; i++) {
        size_t which = random_below(count), size = 1 + random_below(64);
        size_t reach = random_below(2) ? 128 : ends[which] - starts[which] - size;
        memset((char *)starts[which] + random_below(reach), (int)random_below(3) * 127, size);
    }
}

static unsigned scribbling_round;

static void write_and_scribble(void) {
    for (unsigned i = 0; i < scribbling_round; i++) random_below(1);
    script_open((tb_writer_options){.flags = TB_NO_THREAD});
    for (size_t i = 0; i < script.pen_count; i++) pen_open(i, 0);
    for (size_t i = 0; i < 30; i++) {
        pen_write_many(&script.pens[random_below(script.pen_count)], random_below(3000));
        if (random_below(8) == 0) REQUIRE(script_sync() == TB_OK);
        if (random_below(8) == 0) scribble_on_the_journal();
    }
    if (scribbling_round % 2) script_close();
}

TRIAL(host_scribbles_on_the_journal) {
    seam.skips_syncs = true;
    uint64_t harmed = 0;
    for (; scribbling_round < 20 * effort; scribbling_round++) {
        trying("round %u", scribbling_round);
        script_reset(4, MOST_CALLS);
        REQUIRE(await_child(start_child(write_and_scribble)) == 0);
        uint64_t missing = script_verify(NEED_NONE);
        tb_report report = check_result();
        REQUIRE(report.end_proved ? report.lost_events == missing : report.lost_events <= missing,
                "%" PRIu64 " told of %" PRIu64, report.lost_events, missing);
        REQUIRE(report.end_proved || scribbling_round % 2 == 0);
        harmed += missing > 0;
    }
    REQUIRE(harmed);
}

TRIAL(flags_in_the_wrong_place_are_refused) {
    tb_error error;
    tb_writer_options options = {.size = sizeof options, .flags = 1U << 31};
    REQUIRE(!tb_writer_open(RESULT, &options, &error) && error.status == TB_INVALID);
    options.flags = TB_SIGNAL_SAFE;
    REQUIRE(!tb_writer_open(RESULT, &options, &error) && !find_file(RESULT));
    script_reset(1, 1);
    script_open((tb_writer_options){0});
    REQUIRE(!pen_open(0, TB_NEVER_DROP)->stream && pen_open(0, TB_NOT_A_THREAD)->stream);
    script_close();
}

static int fail_every_other_write(step kind, int descriptor) {
    static unsigned writes;
    (void)descriptor;
    return kind == STEP_WRITE && ++writes % 2 ? ENOSPC : 0;
}

static void use_every_call(void) {
    errno = EDOM;
    pen *own = pen_open(0, 0);
    pen_write_many(own, MOST_CALLS / 4);
    tb_stream_id(own->stream);
    tb_set_property(script.writer, "key", "value");
    static char blob[200 * KIB];
    tb_attach(script.writer, "blob", blob, sizeof blob);
    tb_sync(script.writer, NULL);
    tb_stream_close(own->stream);
    tb_writer_finish(script.writer, NULL);
    tb_writer_close(script.writer, NULL);
    tb_writer_open("/dev/null/result", NULL, NULL);
    tb_check("missing", NULL, NULL, NULL);
    tb_repair(RESULT, NULL, NULL, NULL);
    tb_amend_close(tb_amend_open("missing", NULL), NULL);
    REQUIRE(errno == EDOM, "it is %d", errno);
}

TRIAL(errno_and_signals_are_left_alone) {
    sigset_t before = {0}, after = {0};
    sigprocmask(SIG_SETMASK, NULL, &before);
    for (unsigned round = 0; round < 4; round++) {
        trying("round %u", round);
        script_reset(1, MOST_CALLS);
        seam = (struct seam){.skips_syncs = true, .copy_on_write = round % 2};
        errno = EDOM;
        tb_writer_close(tb_writer_open("other", NULL, NULL), NULL);
        REQUIRE(errno == EDOM);
        script_open((tb_writer_options){.flags = TB_NO_THREAD});
        if (round >= 2) seam.refuse = fail_every_other_write;
        use_every_call();
    }
    sigprocmask(SIG_SETMASK, NULL, &after);
    for (int number = 1; number < SIGRTMIN; number++)
        REQUIRE(sigismember(&before, number) == sigismember(&after, number));
}
