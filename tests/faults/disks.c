/* A disk that is full, limited or stalled. */
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults/script.h"
#include "faults/seam.h"

enum { THREADS = 3, MOST_CALLS = 1 << 24, SOME_CALLS = 5000 };

static void open_pens(tb_writer_options options) {
    script_reset(THREADS, MOST_CALLS);
    script.has_large_events = true;
    script_open(options);
    for (size_t i = 0; i < THREADS; i++) REQUIRE(pen_open(i, 0)->stream);
}

static void write_until_drops(size_t index) {
    pen *own = &script.pens[index];
    while (own->dropped < SOME_CALLS) {
        pen_write(own);
        REQUIRE(own->calls < MOST_CALLS, "nothing is dropped");
    }
}

static void write_until_all_is_accepted(size_t index) {
    pen *own = &script.pens[index];
    for (uint64_t before = UINT64_MAX; before != own->dropped; nap(10 * MILLISECOND)) {
        before = own->dropped;
        pen_write_many(own, SOME_CALLS);
    }
}

/* Once with room made in time, and once with the writer closed on the full disk. */
static void run_out_of_room(void (*set_room)(rlim_t bytes), int code) {
    for (unsigned round = 0; round < 8; round++) {
        trying("round %u", round);
        seam.copy_on_write = round == 4 || round == 5;
        set_room(round < 6 ? MIB : 160 * KIB);
        open_pens((tb_writer_options){.flags = round / 2 == 1 ? TB_NO_THREAD : 0,
                                      .stall_ms = UINT32_MAX});
        crew_join(crew_start(THREADS, write_until_drops));
        tb_error error;
        if (round % 2) {
            bool closed = tb_writer_close(script.writer, &error) == TB_OK;
            REQUIRE(closed || error.system_error == code, "%s", error.message);
            script_verify(NEED_ALL);
            set_room(1024 * MIB);
            script_require_whole(closed ? TB_CLEAN : TB_INTERRUPTED);
        } else {
            set_room(1024 * MIB);
            crew_join(crew_start(THREADS, write_until_all_is_accepted));
            script_close();
            script_require_whole(TB_CLEAN);
        }
        remove_tree(RESULT);
    }
}

static void resize_disk(rlim_t bytes) {
    char size[32];
    snprintf(size, sizeof size, "size=%llu", (unsigned long long)bytes);
    REQUIRE(mount(NULL, ".", NULL, MS_REMOUNT, size) == 0);
}

TRIAL(full_disk) {
    if (mkdir("disk", 0700) || unshare(CLONE_NEWNS) ||
        mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
        mount("small", "disk", "tmpfs", 0, "size=1m") || chdir("disk"))
        skip("this user cannot mount a small file system");
    run_out_of_room(resize_disk, ENOSPC);
}

static void limit_file_size(rlim_t bytes) {
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = bytes;
    REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

TRIAL(file_size_limit) {
    seam.skips_syncs = true;
    signal(SIGXFSZ, SIG_DFL);
    run_out_of_room(limit_file_size, EFBIG);
    limit_file_size(KIB);
    tb_error error;
    REQUIRE(!tb_writer_open(RESULT, NULL, &error) && error.system_error == EFBIG);
    REQUIRE(!find_file(RESULT "/*"));
    limit_file_size(1024 * MIB); /* a build for coverage writes its counts at exit */
}

static int refuse_journal_growth(step kind, int descriptor) {
    return kind == STEP_WRITE && is_journal(descriptor) ? ENOSPC : 0;
}

static void write_some(size_t index) {
    pen_write_many(&script.pens[index], 10 * SOME_CALLS);
}

/* Only what is too large for a home slot is dropped, and nobody waits for a slot in vain. */
TRIAL(journal_that_cannot_grow) {
    seam = (struct seam){.skips_syncs = true};
    open_pens((tb_writer_options){.flags = TB_NEVER_DROP | TB_NO_THREAD});
    seam.refuse = refuse_journal_growth;
    crew_join(crew_start(THREADS, write_some));
    script_close();
    REQUIRE(script_dropped() && script_dropped() < script_calls() / 500);
    script_require_whole(TB_CLEAN);
}

TRIAL(data_limit) {
    enum { LIMIT = 512 * KIB, SLOT = 64 * KIB };
    seam.skips_syncs = true;
    for (unsigned round = 0; round < 2; round++) {
        trying("round %u", round);
        open_pens((tb_writer_options){.flags = round ? TB_NO_THREAD : 0, .data_limit = LIMIT});
        tb_name known = tb_intern(script.writer, "known");
        crew_join(crew_start(THREADS, write_until_drops));
        REQUIRE(tb_intern(script.writer, "known") == known && !tb_intern(script.writer, "new"));
        REQUIRE(tb_attach(script.writer, "blob", "x", 1) == TB_DROPPED);
        script_close();
        uint64_t size = file_size(find_file(RESULT "/*.tb"));
        REQUIRE(size >= LIMIT && size < LIMIT + (THREADS + 1) * SLOT, "%" PRIu64, size);
        script_require_whole(TB_CLEAN);
    }
}

static _Atomic bool stalled;
static _Atomic unsigned stuck;
static step stalling_step;

static int stall(step kind, int descriptor) {
    if (kind != stalling_step || !stalled || is_journal(descriptor)) return 0;
    stuck++;
    AWAIT(!stalled);
    return 0;
}

/* Small events only, and no new names: definitions do wait for a stalled disk. */
static void open_and_stall(step kind, tb_writer_options options) {
    seam = (struct seam){.skips_syncs = true, .refuse = stall};
    stalling_step = kind;
    options.memory = 4 * MIB * (1 + (size_t)(options.sync_ms == 1));
    open_pens(options);
    for (size_t i = 0; i < THREADS; i++) script.pens[i].signal_safe = true;
    REQUIRE(script_sync() == TB_OK);
    stuck = 0;
    stalled = true;
}

static void end_the_stall(void) {
    stalled = false;
    crew_join(crew_start(THREADS, write_until_all_is_accepted));
    script_close();
    script_require_whole(TB_CLEAN);
}

TRIAL(stalled_disk) {
    trying("every lane is busy");
    open_and_stall(STEP_WRITE, (tb_writer_options){.stall_ms = 50});
    crew_join(crew_start(THREADS, write_until_drops));
    end_the_stall();

    trying("the keeper is stuck in a quiet lane");
    open_and_stall(STEP_WRITE, (tb_writer_options){.stall_ms = 50, .sync_ms = 1});
    pen_write(&script.pens[1]);
    AWAIT(stuck);
    write_until_drops(0);
    end_the_stall();
}

static void write_much(size_t index) {
    pen_write_many(&script.pens[index], 30 * SOME_CALLS);
}

TRIAL(stalled_sync_holds_nobody_up) {
    open_and_stall(STEP_SYNC, (tb_writer_options){.stall_ms = UINT32_MAX, .sync_ms = 1});
    pen_write(&script.pens[0]);
    AWAIT(stuck);
    crew_join(crew_start(THREADS, write_much));
    REQUIRE(!script_dropped());
    end_the_stall();
}

static void await_standstill(void) {
    for (uint64_t before = 0; !before || before != script_calls(); nap(100 * MILLISECOND))
        before = script_calls();
}

TRIAL(never_drop_outwaits_a_stall) {
    open_and_stall(STEP_WRITE, (tb_writer_options){.stall_ms = 1, .flags = TB_NEVER_DROP});
    crew *threads = crew_start(THREADS, write_much);
    await_standstill();
    stalled = false;
    crew_join(threads);
    REQUIRE(!script_dropped());
    end_the_stall();
}

enum { PATIENCE_MS = 2000 };

static void stop_while_writes_wait(void) {
    open_and_stall(STEP_WRITE, (tb_writer_options){.stall_ms = PATIENCE_MS});
    crew *threads = crew_start(THREADS, write_much);
    await_standstill();
    raise(SIGSTOP);
    nap(50 * MILLISECOND);
    stalled = false;
    crew_join(threads);
    REQUIRE(!script_dropped());
    end_the_stall();
}

/* As at a breakpoint or Ctrl-Z. */
TRIAL(stopped_process_is_no_stall) {
    pid_t child = start_child(stop_while_writes_wait);
    REQUIRE(waitid(P_PID, (id_t)child, &(siginfo_t){0}, WSTOPPED | WEXITED | WNOWAIT) == 0);
    nap((uint64_t)PATIENCE_MS * MILLISECOND);
    kill(child, SIGCONT);
    REQUIRE(await_child(child) == 0);
}
