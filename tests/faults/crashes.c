/* A crash after each step of I/O. The files are photographed as the real code runs. A kill leaves
 * the last photograph. A power cut takes each page, each length and each name from any photograph
 * since its last sync. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "faults/seam.h"
#include "faults/subject.h"

enum { PAGE = 512, MOST_MOMENTS = 2048, CUTS_A_MOMENT = 3 }; /* a drive may tear a larger page */
enum { TRACE, JOURNAL, FILES };

typedef struct {
    contents files[FILES];
    size_t file_synced[FILES], names_synced; /* moments */
    size_t count, synced, definition_count;  /* of the specimen */
    bool writing;
} moment;

static moment moments[MOST_MOMENTS];
static size_t moment_count, images;
static char paths[FILES][256];
static specimen *written;

static void photograph(step kind, int descriptor) {
    if (kind == STEP_ALLOCATE || kind == STEP_READ || kind == STEP_OPEN) return;
    REQUIRE(moment_count < MOST_MOMENTS);
    moment *now = &moments[moment_count];
    *now = moment_count ? now[-1] : (moment){0};
    for (size_t i = 0; i < FILES; i++) {
        const char *path = find_file(i == TRACE ? RESULT "/*.tb" : RESULT "/*.tbj");
        if (path) snprintf(paths[i], sizeof paths[i], "%s", path);
        now->files[i] = load_file(path);
    }
    if (kind == STEP_SYNC) now->file_synced[is_journal(descriptor)] = moment_count;
    if (kind == STEP_SYNC_DIRECTORY) now->names_synced = moment_count;
    now->count = written->count;
    now->synced = written->synced;
    now->definition_count = written->definition_count;
    now->writing = written->writing;
    moment_count++;
}

/* What is on the disk at the start counts as synced. */
static void start_filming(void) {
    for (; moment_count; moment_count--)
        for (size_t i = 0; i < FILES; i++) free(moments[moment_count - 1].files[i].data);
    photograph(STEP_NAME, -1);
    seam.watch = photograph;
}

static void stop_filming(void) {
    seam.watch = NULL;
    photograph(STEP_NAME, -1);
}

static size_t pick(size_t oldest, size_t newest) {
    uint64_t how = random_below(3);
    return how == 0 ? oldest : how == 1 ? newest : oldest + random_below(newest - oldest + 1);
}

static void restore_after_cut(size_t now, size_t file) {
    if (!moments[pick(moments[now].names_synced, now)].files[file].data) return;
    size_t oldest = moments[now].file_synced[file], newest = now;
    while (!moments[newest].files[file].data) newest--;
    if (oldest > newest) oldest = newest;
    contents image = {.size = moments[pick(oldest, newest)].files[file].size};
    REQUIRE(image.data = calloc(1, image.size + 1));
    size_t from = 0, grain = random_below(2) ? PAGE : 8 * PAGE;
    for (size_t at = 0; at < image.size; at += grain) {
        if (!at || random_below(2)) from = pick(oldest, newest);
        const contents *source = &moments[from].files[file];
        size_t end = source->size < image.size ? source->size : image.size;
        if (at < end)
            memcpy(image.data + at, source->data + at, end - at < grain ? end - at : grain);
    }
    store_file(paths[file], image);
    free(image.data);
}

/* False if the crash leaves no file. */
static bool restore(size_t now, bool power_is_cut) {
    remove_tree(RESULT);
    REQUIRE(mkdir(RESULT, 0700) == 0);
    const moment *then = &moments[now];
    for (size_t i = 0; i < FILES; i++) {
        if (power_is_cut)
            restore_after_cut(now, i);
        else if (then->files[i].data)
            store_file(paths[i], then->files[i]);
    }
    seam.rebooted = power_is_cut;
    written->count = then->count;
    written->synced = then->synced;
    written->definition_count = then->definition_count;
    written->writing = then->writing;
    images++;
    return find_file(RESULT "/*");
}

static void each_crash(const char *name, void (*judge)(bool power_is_cut, bool was_over)) {
    for (size_t now = 0; now < moment_count; now++) {
        for (unsigned cut = 0; cut <= CUTS_A_MOMENT * effort; cut++) {
            trying("%s, step %zu of %zu, cut %u", name, now, moment_count, cut);
            if (restore(now, cut))
                judge(cut, now + 1 == moment_count);
            else
                REQUIRE(!(cut ? written->synced : written->count));
        }
    }
    seam.rebooted = false;
    specimen_free(written);
    printf("%zu images\n", images);
}

static void judge_writer(bool power_is_cut, bool was_over) {
    /* Of a file that was never synced, a power cut can leave a name and no more. */
    if (power_is_cut && !written->synced && tb_check(RESULT, NULL, NULL, NULL) != TB_OK) return;
    const specimen_reading *reading = subject_read(written);
    REQUIRE(!reading->missing_synced);
    if (!power_is_cut || was_over) {
        REQUIRE(!reading->missing && !reading->missing_definitions);
        REQUIRE(reading->status == TB_OK || !file_size(paths[TRACE]));
        REQUIRE(check_result().verdict <= TB_INTERRUPTED);
    } else {
        tb_report report = check_result();
        REQUIRE(report.end_proved ? report.lost_events == reading->missing
                                  : report.lost_events <= reading->missing);
    }
    subject_require_repairable(written);
}

TRIAL(crashes_of_the_writer) {
    seam.skips_syncs = true;
    for (unsigned i = 0; i < (effort > 1 ? PLAN_COUNT : 2); i++) {
        specimen_plan plan = subject_plan(i);
        seam.copy_on_write = plan.options.journal_directory;
        plan.options.journal_directory = NULL;
        remove_tree(RESULT);
        written = specimen_new(plan);
        start_filming();
        specimen_write(written, RESULT);
        stop_filming();
        each_crash((const char *[]){"plain", "long", "written", "large"}[i], judge_writer);
    }
}

static specimen_reading at_first;

static void require_no_worse(void) {
    const specimen_reading *reading = subject_read(written);
    REQUIRE(memcmp(reading->seen, at_first.seen, sizeof at_first.seen) == 0);
    REQUIRE(reading->missing_definitions <= at_first.missing_definitions);
}

static void judge_repair(bool power_is_cut, bool was_over) {
    (void)power_is_cut;
    require_no_worse();
    REQUIRE(!was_over || check_result().verdict == TB_CLEAN);
    subject_require_repairable(written);
}

TRIAL(crashes_of_repair) {
    seam.skips_syncs = true;
    for (unsigned i = 0; i < 2 * HARM_COUNT; i++) {
        written = subject_in_need(i / 2);
        at_first = *subject_read(written);
        tb_check_options options = {.size = sizeof options, .flags = i % 2 * TB_TRUNCATE_BAD_TAIL};
        start_filming();
        REQUIRE(tb_repair(RESULT, &options, NULL, NULL) == TB_OK);
        stop_filming();
        each_crash((const char *[]){"killed", "torn", "holed"}[i / 2], judge_repair);
    }
}

static void judge_amend(bool power_is_cut, bool was_over) {
    judge_repair(power_is_cut, was_over);
    REQUIRE(subject_amendments() == AMENDMENTS || !was_over);
    REQUIRE(check_result().end_proved && subject_read(written)->status == TB_OK);
    REQUIRE(subject_amend() == TB_OK && subject_amendments() == AMENDMENTS);
}

TRIAL(crashes_of_amend) {
    seam.skips_syncs = true;
    written = specimen_make(subject_plan(0), RESULT);
    at_first = *subject_read(written);
    start_filming();
    REQUIRE(subject_amend() == TB_OK);
    stop_filming();
    each_crash("amend", judge_amend);
}
