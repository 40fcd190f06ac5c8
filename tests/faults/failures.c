/* Fails the Nth allocation, open, read, write, sync or change of a name, for every N. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "faults/script.h"
#include "faults/seam.h"
#include "faults/subject.h"

typedef enum {
    ONCE,
    THRICE,
    FOR_GOOD,
    TORN_WRITE,     /* half of it is written first */
    TORN_AND_STUCK, /* and the next truncation fails */
    MANNERS
} manner;

static const int CODES[STEP_KINDS] = {
    [STEP_ALLOCATE] = ENOMEM, [STEP_OPEN] = EMFILE,        [STEP_READ] = EIO, [STEP_WRITE] = ENOSPC,
    [STEP_SYNC] = EIO,        [STEP_SYNC_DIRECTORY] = EIO, [STEP_NAME] = EIO};

static struct {
    step kind;
    manner how;
    unsigned first;
} fault;
static _Atomic unsigned seen, truncations;
static unsigned cases;

static bool has_struck(void) {
    return seen > fault.first;
}

static int fail_in_turn(step kind, int descriptor) {
    (void)descriptor;
    if (kind == STEP_TRUNCATE && fault.how == TORN_AND_STUCK && has_struck())
        return truncations++ ? 0 : EIO;
    if (kind != fault.kind) return 0;
    unsigned number = seen++, later = number - fault.first;
    if (fault.how >= TORN_WRITE) return seam.splits = number == fault.first, later == 1 ? EIO : 0;
    bool fails = number >= fault.first && (fault.how == FOR_GOOD || later <= 2 * fault.how);
    return fails ? CODES[kind] ? CODES[kind] : EIO : 0;
}

static void arm(void) {
    seen = truncations = 0;
    seam.refuse = fail_in_turn;
}

static void disarm(void) {
    seam.refuse = NULL;
    seam.splits = false;
}

static nlink_t open_descriptors(void) {
    nlink_t count = 0;
    for (int i = 0; i < 300; i++) count += fstat(i, &(struct stat){0}) == 0;
    return count;
}

/* `attempt` arms the fault for the calls that it tests. Longer sweeps try every manner. */
static void sweep(const char *name, void (*attempt)(void)) {
    seam.skips_syncs = true;
    nlink_t descriptors = open_descriptors();
    for (fault.kind = 0; fault.kind < STEP_KINDS; fault.kind++) {
        unsigned manners = fault.kind == STEP_WRITE ? MANNERS : TORN_WRITE;
        for (unsigned turn = 0; turn < (effort > 1 ? manners : 1); turn++) {
            fault.first = 0;
            do {
                fault.how = (fault.first + turn) % manners;
                trying("%s, step %d, manner %d, number %u", name, fault.kind, fault.how,
                       fault.first);
                attempt();
                REQUIRE(open_descriptors() == descriptors);
                cases++;
            } while (seen > fault.first++);
        }
    }
    printf("%u cases\n", cases);
}

static specimen_plan plan;

/* The record of a wrong call merges with those of the drops around it. */
static size_t missing_events(const specimen *written, const specimen_reading *reading) {
    size_t missing = 0;
    for (size_t i = 0; i < written->count; i++)
        missing += !reading->seen[i] && !(written->refused && written->events[i].is_refusal);
    return missing;
}

static void attempt_writing(void) {
    remove_tree(RESULT);
    specimen *written = specimen_new(plan);
    arm();
    specimen_write(written, RESULT);
    disarm();
    REQUIRE(has_struck() || (!written->closed && !written->unsynced && !written->refused));
    if (fault.kind == STEP_SYNC && has_struck()) REQUIRE(written->closed);
    if (find_file(RESULT "/*.tb")) {
        const specimen_reading *reading = subject_read(written);
        REQUIRE(!missing_events(written, reading) && !reading->missing_definitions);
        REQUIRE(reading->status == TB_OK || !file_size(find_file(RESULT "/*.tb")));
        tb_verdict verdict = check_result().verdict;
        REQUIRE(verdict == (written->closed ? TB_INTERRUPTED : TB_CLEAN) ||
                    (verdict == TB_CLEAN && fault.kind == STEP_NAME),
                "it is %d", verdict);
        if (written->closed) subject_require_repairable(written);
    } else {
        REQUIRE(written->closed && !written->count);
    }
    specimen_free(written);
}

TRIAL(failures_under_the_writer) {
    for (unsigned i = 0; i < (effort > 1 ? PLAN_COUNT : PLAN_COUNT - 1); i++) {
        plan = subject_plan(i);
        sweep((const char *[]){"plain", "long", "linked", "large"}[i], attempt_writing);
    }
}

static void write_script(size_t index) {
    pen *own = pen_open(index, index ? 0 : TB_SIGNAL_SAFE);
    for (size_t i = 0; own->stream && i < 2; i++) {
        pen_write_many(own, script.most_calls / 2);
        tb_sync(script.writer, NULL);
    }
    tb_stream_close(own->stream);
}

static void attempt_with_threads(void) {
    script_reset(seam.copy_on_write ? 2 : 3, seam.copy_on_write ? 16 : 4000);
    script_open((tb_writer_options){.memory = 4 * MIB, .flags = TB_NEVER_DROP});
    arm();
    for (size_t i = 0; i < script.pen_count; i++) write_script(script.pen_count - 1 - i);
    bool closed = tb_writer_close(script.writer, NULL) == TB_OK;
    disarm();
    if (seam.copy_on_write && !closed) /* where nothing can be written, nor can a count of drops */
        REQUIRE(!script_verify(NEED_NONE) && repair_result().verdict == TB_INTERRUPTED);
    else
        script_require_whole(closed ? TB_CLEAN : TB_INTERRUPTED);
}

TRIAL(failures_under_the_sealer) {
    sweep("threads", attempt_with_threads);
}

TRIAL(failures_under_a_written_journal) {
    seam.copy_on_write = true;
    sweep("written", attempt_with_threads);
}

static harm harm_done;

static void attempt_repair(void) {
    specimen *written = subject_in_need(harm_done);
    size_t missing = subject_read(written)->missing;
    tb_check_options options = {.size = sizeof options, .flags = TB_TRUNCATE_BAD_TAIL};
    arm();
    tb_status status = tb_repair(RESULT, &options, NULL, NULL);
    disarm();
    REQUIRE(status == TB_OK ? check_result().verdict == TB_CLEAN : has_struck());
    REQUIRE(subject_read(written)->missing == missing);
    subject_require_repairable(written);
    specimen_free(written);
}

TRIAL(failures_under_repair) {
    for (harm_done = effort > 1 ? 0 : TORN; harm_done < (effort > 1 ? HARM_COUNT : HOLED);
         harm_done++)
        sweep((const char *[]){"killed", "torn", "holed"}[harm_done], attempt_repair);
}

static void attempt_copying(void) {
    static specimen *written;
    static specimen_reading of_copy;
    if (!written) written = subject_in_need(KILLED);
    remove_tree("copy");
    tb_check_options options = {.size = sizeof options, .output = "copy"};
    arm();
    tb_status status = tb_repair(RESULT, &options, NULL, NULL);
    disarm();
    REQUIRE(status == TB_OK ? find_file("copy/*.tb") && !find_file("copy/*.tbj") : has_struck());
    if (find_file("copy")) REQUIRE(specimen_compare(written, "copy", &of_copy) && !of_copy.missing);
    REQUIRE(!subject_read(written)->missing && check_result().verdict == TB_INTERRUPTED);
}

TRIAL(failures_under_repair_of_a_copy) {
    sweep("copy", attempt_copying);
}

static void attempt_amending(void) {
    remove_tree(RESULT);
    specimen *written = specimen_make(subject_plan(0), RESULT);
    arm();
    tb_status status = subject_amend();
    disarm();
    REQUIRE(status == TB_OK ? subject_amendments() == AMENDMENTS : has_struck());
    REQUIRE(status != TB_OK || check_result().verdict == TB_CLEAN);
    const specimen_reading *reading = subject_read(written);
    REQUIRE(!reading->missing && !reading->missing_definitions);
    subject_require_repairable(written);
    specimen_free(written);
}

TRIAL(failures_under_amend) {
    sweep("amend", attempt_amending);
}

static int interrupt_every_other(step kind, int descriptor) {
    static unsigned steps;
    (void)descriptor;
    return kind != STEP_ALLOCATE && kind != STEP_NAME && kind != STEP_OPEN && ++steps % 2 ? EINTR
                                                                                          : 0;
}

TRIAL(short_and_interrupted_calls) {
    for (unsigned i = 0; i < 2 * PLAN_COUNT; i++) {
        trying("plan %u", i);
        seam = (struct seam){interrupt_every_other, NULL, true, true, .copy_on_write = i == 1};
        remove_tree(RESULT);
        plan = subject_plan(i / 2);
        plan.killed = i % 2;
        specimen *written = specimen_make(plan, RESULT);
        REQUIRE(!written->closed && !written->unsynced && !written->refused);
        REQUIRE(!subject_read(written)->missing);
        subject_require_repairable(written);
        REQUIRE(subject_amend() == TB_OK && subject_amendments() == AMENDMENTS);
        specimen_free(written);
    }
}

static int fail_the_first_sync(step kind, int descriptor) {
    (void)descriptor;
    return kind == STEP_SYNC && !seen++ ? EIO : 0;
}

/* The kernel tells of lost pages once, and the next sync would succeed without them. */
TRIAL(failed_sync_stays_failed) {
    script_reset(1, 1000);
    script_open((tb_writer_options){.flags = TB_NO_THREAD});
    pen *own = pen_open(0, 0);
    seam.refuse = fail_the_first_sync;
    for (size_t i = 0; i < 3; i++) {
        pen_write_many(own, 100);
        REQUIRE(script_sync() == TB_SYSTEM);
    }
    REQUIRE(tb_writer_close(script.writer, NULL) == TB_SYSTEM);
    script_require_whole(TB_INTERRUPTED);
}
