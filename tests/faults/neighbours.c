/* Checks and repairs beside a writer, beside one another, and without the right to write. */
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "faults/script.h"
#include "faults/seam.h"

enum { THREADS = 4, PENS_A_THREAD = 8, MOST_CALLS = 4000, NOBODY = 65534 };

static void write_in_bursts(size_t thread) {
    for (size_t i = 0; i < PENS_A_THREAD; i++) {
        pen *own = pen_open(thread * PENS_A_THREAD + i, 0);
        for (; own->calls < MOST_CALLS; nap(MILLISECOND)) pen_write_many(own, 400);
        if (i % 2) REQUIRE(tb_stream_close(own->stream) == TB_OK);
    }
}

static void write_and_end(void) {
    script_open((tb_writer_options){.sync_ms = 3});
    crew_join(crew_start(THREADS, write_in_bursts));
}

static void write_and_close(void) {
    write_and_end();
    script_close();
}

static void refuse_problem(void *context, const tb_problem *problem) {
    (void)context;
    REQUIRE(problem->status == TB_OK, "%s", problem->message);
}

TRIAL(checks_of_a_live_writer) {
    seam.skips_syncs = true;
    unsigned checks = 0;
    for (unsigned round = 0; round < 6 * effort; round++) {
        trying("round %u", round);
        seam.copy_on_write = round % 6 == 5;
        script_reset(THREADS * PENS_A_THREAD, MOST_CALLS);
        script.has_large_events = round % 2;
        pid_t child = start_child(write_and_close);
        AWAIT(script_calls());
        tb_check_options options = {.size = sizeof options, .on_problem = refuse_problem};
        for (tb_report report = {.verdict = TB_LIVE}; report.verdict != TB_CLEAN; checks++) {
            options.flags = checks % 4 ? TB_QUICK : 0;
            REQUIRE(tb_check(RESULT, &options, &report, NULL) == TB_OK);
            REQUIRE(report.verdict <= TB_LIVE && !report.lost_events, "%d", report.verdict);
        }
        REQUIRE(await_child(child) == 0);
        script_require_whole(TB_CLEAN);
    }
    printf("%u checks\n", checks);
}

TRIAL(repair_leaves_a_live_writer_alone) {
    script_reset(THREADS * PENS_A_THREAD, MOST_CALLS);
    write_and_end();
    REQUIRE(tb_repair(RESULT, NULL, NULL, NULL) == TB_LOCKED);
    REQUIRE(!tb_amend_open(find_file(RESULT "/*.tb"), NULL));
    script_close();
    script_require_whole(TB_CLEAN);
}

static int lifeline[2]; /* a pipe that the trial holds open */

static void write_fork_and_die(void) {
    write_and_end();
    _Atomic bool *started = shared_memory(sizeof *started);
    if (fork() == 0) {
        *started = true;
        _exit(close(lifeline[1]) || read(lifeline[0], &(char){0}, 1));
    }
    AWAIT(*started);
    REQUIRE(check_result().verdict == TB_LIVE && tb_repair(RESULT, NULL, NULL, NULL) == TB_LOCKED);
}

static void lose_all_descriptors(void) {
    write_and_end();
    REQUIRE(close_range(3, ~0U, 0) == 0 && tb_sync(script.writer, NULL) == TB_OK);
    REQUIRE(check_result().verdict == TB_LIVE, "the lock is not taken again");
}

/* As in a container. There a mapping does not hold a lock. */
TRIAL(live_writer_on_overlayfs) {
    if (mkdir("disk", 0700) || unshare(CLONE_NEWNS) ||
        mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
        mount("base", "disk", "tmpfs", 0, NULL) || chdir("disk") || mkdir("lower", 0700) ||
        mkdir("upper", 0700) || mkdir("work", 0700) ||
        mount("both", "lower", "overlay", 0, "lowerdir=lower,upperdir=upper,workdir=work") ||
        chdir("lower"))
        skip("this user cannot mount an overlay");
    script_reset(THREADS * PENS_A_THREAD, MOST_CALLS);
    REQUIRE(pipe(lifeline) == 0 && await_child(start_child(write_fork_and_die)) == 0);
    script_require_whole(TB_INTERRUPTED); /* though the writer's child lives */
    script_reset(THREADS * PENS_A_THREAD, MOST_CALLS);
    REQUIRE(await_child(start_child(lose_all_descriptors)) == 0);
}

static void repair_in_a_race(void) {
    tb_report report;
    tb_error error;
    tb_status status = tb_repair(RESULT, NULL, &report, &error);
    REQUIRE(status == TB_OK || status == TB_LOCKED, "%s", error.message);
    _exit(report.repaired ? 10 : 0);
}

TRIAL(repairs_at_once) {
    enum { REPAIRS = 4 };
    for (unsigned round = 0; round < 4 * effort; round++) {
        trying("round %u", round);
        script_reset(THREADS * PENS_A_THREAD, MOST_CALLS);
        seam.skips_syncs = true;
        REQUIRE(await_child(start_child(write_and_end)) == 0);
        seam.skips_syncs = false;
        pid_t repairs[REPAIRS];
        int statuses = 0;
        for (size_t i = 0; i < REPAIRS; i++) repairs[i] = start_child(repair_in_a_race);
        for (size_t i = 0; i < REPAIRS; i++) statuses += await_child(repairs[i]);
        REQUIRE(statuses == 10, "not exactly one did the work: %d", statuses);
        script_require_whole(TB_CLEAN);
    }
}

static void read_without_rights(void) {
    if (geteuid() == 0 && setuid(NOBODY) != 0) skip("root cannot become another user");
    script_verify(NEED_ALL);
    tb_error error;
    REQUIRE(tb_repair(RESULT, NULL, NULL, &error) == TB_SYSTEM);
    REQUIRE(!tb_writer_open(RESULT, NULL, &error) && error.system_error == EACCES);
    REQUIRE(check_result().verdict == TB_INTERRUPTED);
}

TRIAL(read_only_result) {
    script_reset(THREADS * PENS_A_THREAD, MOST_CALLS);
    REQUIRE(await_child(start_child(write_and_end)) == 0);
    REQUIRE(chmod(find_file(RESULT "/*.tb"), 0444) == 0 &&
            chmod(find_file(RESULT "/*.tbj"), 0444) == 0 && chmod(RESULT, 0555) == 0 &&
            chmod(".", 0755) == 0);
    int status = await_child(start_child(read_without_rights));
    if (status) _exit(status);
}
