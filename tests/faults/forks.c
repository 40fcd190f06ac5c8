/* A forked child gets a file of its own, whatever the parent's other threads were doing. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "faults/script.h"
#include "faults/seam.h"

enum { THREADS = 3, FORKS = 12, MOST_CALLS = 1 << 17, SOME_CALLS = 16 * 200 };

static pen *forking_pen;
static size_t next_pen;
static _Atomic bool done;

static void keep_busy(size_t index) {
    pen *own = pen_open(1 + index, 0);
    for (; !done; nap(MILLISECOND / 10)) {
        pen_write_many(own, 500);
        REQUIRE(tb_stream_close(tb_stream_open(script.writer, "brief")) == TB_OK);
        if (!index) REQUIRE(script_sync() == TB_OK);
    }
}

static void write_as_grandchild(void) {
    pen_write_many(pen_inherit(next_pen + 1, forking_pen), SOME_CALLS);
    script_close();
}

/* Some fork again before their first call, some after it; some close, and the rest just end. */
static void write_as_child(void) {
    if (next_pen % 3 == 0) REQUIRE(await_child(start_child(write_as_grandchild)) == 0);
    pen_write_many(pen_inherit(next_pen, forking_pen), SOME_CALLS);
    if (next_pen % 3 == 1) REQUIRE(await_child(start_child(write_as_grandchild)) == 0);
    if (next_pen % 4) script_close();
}

TRIAL(fork_among_threads) {
    seam.skips_syncs = true;
    script_reset(1 + THREADS + 2 * FORKS, MOST_CALLS);
    /* Sanitizers cannot start a thread in the child of a threaded process. */
    script_open((tb_writer_options){.sync_ms = 2, .flags = INSTRUMENTED ? TB_NO_THREAD : 0});
    forking_pen = pen_open(0, 0);
    crew *threads = crew_start(INSTRUMENTED ? 0 : THREADS, keep_busy);
    for (next_pen = 1 + THREADS; next_pen < script.pen_count; next_pen += 2) {
        pen_write_many(forking_pen, SOME_CALLS);
        REQUIRE(await_child(start_child(write_as_child)) == 0);
        REQUIRE(script.pens[next_pen].calls == SOME_CALLS);
    }
    done = true;
    crew_join(threads);
    script_close();
    REQUIRE(!script_dropped());
    script_require_whole(TB_INTERRUPTED);
}

static void start_parent(void) {
    seam.skips_syncs = true;
    script_reset(2, MOST_CALLS);
    script_open((tb_writer_options){.flags = TB_NO_THREAD});
    forking_pen = pen_open(0, 0);
    pen_write_many(forking_pen, SOME_CALLS);
    REQUIRE(script_sync() == TB_OK);
    pen_write_many(forking_pen, SOME_CALLS);
}

static char parents_path[PATH_MAX];

static void ask_for_the_path(void) {
    const char *own = tb_writer_path(script.writer);
    REQUIRE(strcmp(own, parents_path) != 0 && file_size(own));
    script_close();
}

TRIAL(each_process_is_told_its_own_path) {
    start_parent();
    REQUIRE(realpath(find_file(RESULT "/*.tb"), parents_path));
    REQUIRE(await_child(start_child(ask_for_the_path)) == 0);
    REQUIRE(tb_writer_finish(script.writer, NULL) == TB_OK);
    REQUIRE(strcmp(tb_writer_path(script.writer), parents_path) == 0 && !*tb_writer_path(NULL));
    script_close();
}

static unsigned steps_left;

static void die_at_a_step(step kind, int descriptor) {
    (void)descriptor;
    if (kind != STEP_ALLOCATE && !steps_left--) raise(SIGKILL);
}

static void die_while_inheriting(void) {
    seam.watch = die_at_a_step;
    pen_write_many(pen_inherit(1, forking_pen), SOME_CALLS);
}

TRIAL(kill_of_a_child_that_starts_its_file) {
    for (unsigned steps = 0, survived = false; !survived; steps++) {
        trying("step %u", steps);
        start_parent();
        steps_left = steps;
        survived = await_child(start_child(die_while_inheriting)) == 0;
        script_close();
        /* While its file is empty, nothing proves that no event was in it. */
        if (script.pens[1].calls || check_result().end_proved)
            script_require_whole(TB_INTERRUPTED);
        else
            REQUIRE(!script_verify(NEED_NONE) && check_result().verdict == TB_INTERRUPTED);
    }
}

static unsigned opens;

static int refuse_to_open(step kind, int descriptor) {
    (void)descriptor;
    return kind == STEP_OPEN ? opens++, EMFILE : 0;
}

static void write_without_a_file(void) {
    pen *own = pen_inherit(1, forking_pen);
    seam.refuse = refuse_to_open;
    pen_write_many(own, SOME_CALLS);
    REQUIRE(!memchr(pen_fates(own), ACKNOWLEDGED, SOME_CALLS));
    REQUIRE(opens < SOME_CALLS / 4, "%u tries", opens);
    seam.refuse = NULL;
    AWAIT(pen_write(own) == ACKNOWLEDGED);
    script_close();
}

TRIAL(child_that_cannot_start_its_file) {
    start_parent();
    REQUIRE(await_child(start_child(write_without_a_file)) == 0);
    script_close();
    script_require_whole(TB_CLEAN);
}

TRIAL(clone_without_fork_handlers) {
    if (INSTRUMENTED) skip("a sanitizer or emulator needs its fork handlers");
    start_parent();
    pid_t child = _Fork();
    if (!child) {
        for (size_t i = 0; i < SOME_CALLS; i++) REQUIRE(tb_exit(forking_pen->stream, 1) != TB_OK);
        REQUIRE(!tb_intern(script.writer, "new") && tb_sync(script.writer, NULL) == TB_INVALID);
        REQUIRE(!*tb_writer_path(script.writer) && tb_writer_finish(script.writer, NULL) == TB_OK);
        _exit(tb_writer_close(script.writer, NULL));
    }
    REQUIRE(await_child(child) == 0);
    pen_write_many(forking_pen, SOME_CALLS);
    script_close();
    script_require_whole(TB_CLEAN);
}
