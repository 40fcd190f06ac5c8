/* A dead machine loses a bounded time. This needs a script, named by POWER_CUT, that is run as
 * `POWER_CUT SECONDS OUT -- COMMAND`: it runs the command in a fresh file system, cuts its power,
 * and leaves in OUT what a reboot would find. It exits 77 where it cannot. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults/script.h"
#include "faults/seam.h"

enum { THREADS = 4, MOST_CALLS = 1 << 20 };

static void write_steadily(size_t index) {
    for (pen *own = pen_open(index, 0);; nap(MILLISECOND)) pen_write_many(own, 1 + 30 * index);
}

/* The kernel seldom writes pages back in so short a run, and they are to be of mixed ages. */
static void write_some_pages_back(const char *pattern) {
    const char *path = find_file(pattern);
    int descriptor = open(path, O_RDONLY);
    sync_file_range(descriptor, (off_t)random_below(file_size(path) + 1), 16 * KIB,
                    SYNC_FILE_RANGE_WRITE);
    close(descriptor);
}

/* What came before the end of one of the keeper's syncs must be safe after the next. */
static void follow_the_keeper(step kind, int descriptor) {
    static uint64_t earlier[THREADS];
    (void)descriptor;
    for (size_t i = 0; kind == STEP_SYNC && i < THREADS; i++) {
        script.pens[i].synced = earlier[i];
        earlier[i] = script.pens[i].calls;
    }
}

/* The command that power_cuts gives to the script. */
TRIAL(write_until_the_cut) {
    const char *record = getenv("RECORD"), *cut_text = getenv("CUT");
    REQUIRE(record && cut_text, "only power_cuts runs this");
    unsigned long cut = strtoul(cut_text, NULL, 10);
    bool by_keeper = cut % 2 == 0;
    script_attach(record, THREADS, MOST_CALLS);
    if (by_keeper) seam.watch = follow_the_keeper;
    seam.copy_on_write = cut % 5 == 4;
    script_open((tb_writer_options){.sync_ms = 40, .flags = cut % 4 == 3 ? TB_NO_THREAD : 0});
    crew_start(THREADS, write_steadily);
    for (;; nap(random_below(20 * MILLISECOND))) {
        if (!by_keeper && random_below(4) == 0) REQUIRE(script_sync() == TB_OK);
        write_some_pages_back(random_below(4) ? RESULT "/*.tbj" : RESULT "/*.tb");
    }
}

static void cut_the_power(unsigned cut) {
    char command[256];
    remove_tree("out");
    remove("record");
    snprintf(command, sizeof command,
             "RECORD=$PWD/record CUT=%u POWER_CUT_SIZE=32M \"$POWER_CUT\" 0.%u out -- "
             "/proc/%d/exe write_until_the_cut",
             cut, 300 + (unsigned)random_below(400), getpid());
    int status = system(command);
    if (WEXITSTATUS(status) == SKIPPED) skip("the power cannot be cut here");
    REQUIRE(status == 0);
    script_attach("record", THREADS, MOST_CALLS);
    rename("out/" RESULT, RESULT);
}

TRIAL(power_cuts) {
    const char *tool = getenv("POWER_CUT");
    if (!tool || access(tool, X_OK) != 0) skip("POWER_CUT names no script that cuts the power");
    seam.rebooted = seam.skips_syncs = true;
    unsigned cuts = 0;
    uint64_t synced = 0, missing = 0;
    for (unsigned telling = 0; telling < 2 * effort; cuts++) {
        trying("cut %u", cuts);
        cut_the_power(cuts);
        uint64_t before = synced;
        for (size_t i = 0; i < THREADS; i++) synced += script.pens[i].synced;
        if (synced == before) continue; /* on a busy machine the cut can come first */
        uint64_t unsynced = script_verify(NEED_SYNCED);
        tb_report report = repair_result();
        REQUIRE(!report.end_proved && report.lost_events <= unsynced);
        REQUIRE(script_verify(NEED_SYNCED) == unsynced && check_result().verdict == TB_CLEAN);
        missing += unsynced;
        telling++;
    }
    printf("%u cuts, %" PRIu64 " calls synced, %" PRIu64 " later ones lost\n", cuts, synced,
           missing);
}
