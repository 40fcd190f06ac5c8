#include "damage/trial.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "damage/forge.h"
#include "format/directory.h"
#include "read/rules.h"
#include "support/harness.h"

/* Criterion's own assertions are too slow to pass a million times. */
#define REQUIRE(condition, ...)                                                                    \
    if (!(condition)) cr_assert_fail(__VA_ARGS__)
#define HOLDS(condition) REQUIRE(condition, "%s: not so that %s", own->label, #condition)

/* What follows from the damage alone. */
typedef struct {
    bool file_is_sound, journal_is_sound, only_grew, has_end, harms_synced;
    bool kept[SPECIMEN_EVENTS], touched[SPECIMEN_EVENTS];
    bool keeps_definitions;
} forecast;

typedef struct {
    const subject *own;
    specimen_reading reading;
    tb_report report;
    uint64_t problems, told_lost;
    const char *lie;
} finding;

void trials_enter(void) {
    setenv("TMPDIR", "/dev/shm", 1);
    scratch_enter();
}

subject subject_make(subject_state state, specimen_plan plan, const char *directory) {
    plan.killed = state >= KILLED;
    subject own = {state, specimen_make(plan, directory), .random = plan.seed};
    if (state == REPAIRED) cr_assert_eq(tb_repair(directory, NULL, NULL, NULL), TB_OK);
    own.sound = result_load(directory);
    if (state != INDEXED) return own;
    image indexed = forge_file(own.sound.file, (lie){0});
    image_free(&own.sound.file);
    own.sound.file = indexed;
    return own;
}

bool sweeps_are_complete(void) {
    return getenv("SWEEP");
}

static void remove_files(const subject *own) {
    result_save(own->sound.path, (image){0}, (image){0});
    unlink(own->sound.path);
}

void subject_rename(subject *own, const char *path) {
    remove_files(own);
    snprintf(own->sound.path, sizeof own->sound.path, "%s", path);
}

void subject_finish(subject *own, const char *sweep) {
    if (sweep && sweeps_are_complete()) printf("%s: %" PRIu64 " trials\n", sweep, own->trials);
    cr_assert(!sweep || own->trials);
    fflush(stdout);
    remove_files(own);
    result_free(&own->sound);
    specimen_free(own->written);
}

bool is_chosen(subject *own, uint64_t share) {
    return sweeps_are_complete() || next_random(&own->random) % share == 0;
}

static void mark_events(const specimen *written, cursor payload, bool *marks) {
    for (directory head = directory_open(payload); directory_next(&head);)
        for (size_t i = 0; i < written->count; i++)
            marks[i] |= written->events[i].stream == head.run.stream &&
                        written->events[i].number - head.run.first < head.run.count;
}

static bool is_in(image file, const uint8_t *bytes, size_t size, size_t likely_at) {
    return (likely_at + size <= file.size && memcmp(file.bytes + likely_at, bytes, size) == 0) ||
           (file.size && memmem(file.bytes, file.size, bytes, size));
}

/* A frame is touched unless all its bytes are still there, in one piece. */
static void foresee(const subject *own, image file, image journal, forecast *due) {
    image sound = own->sound.file;
    size_t same = 0;
    while (same < lesser(file.size, sound.size) && file.bytes[same] == sound.bytes[same]) same++;
    *due = (forecast){image_equals(file, sound), image_equals(journal, own->sound.journal),
                      same == sound.size, .keeps_definitions = true};
    frame found;
    for (size_t at = sound.size; image_next_frame(file, &at, &found);)
        due->only_grew &= !is_in(sound, file.bytes + found.position, FRAME_HEADER_SIZE, 0);
    for (size_t at = 0; image_next_frame(sound, &at, &found);) {
        const frame_header *header = &found.header;
        bool is_kept =
            is_in(file, sound.bytes + found.position, frame_size(header), found.position);
        if (header->section == TB_SECTION_EVENTS)
            mark_events(own->written, found.payload, is_kept ? due->kept : due->touched);
        due->has_end = is_kept && own->state != KILLED;
        due->harms_synced |= is_kept && same < header->synced;
        if (is_definition_section(header->section) && !is_kept) {
            size_t other = header->flags & FRAME_REPEAT ? 0 : at;
            bool has_twin = false;
            for (frame twin; image_next_frame(sound, &other, &twin);)
                has_twin |=
                    twin.header.payload_hash == header->payload_hash &&
                    is_in(file, sound.bytes + twin.position, frame_size(header), twin.position);
            due->keeps_definitions &= has_twin;
        }
    }
}

static void note_problem(void *context, const tb_problem *problem) {
    finding *got = context;
    got->problems += !problem->repaired;
    if (problem->rule != RULE_NO_GAP) return;
    got->told_lost += problem->lost;
    if (!got->lie) got->lie = specimen_judge_loss(got->own->written, &got->reading, problem);
}

/* What holds before and after a repair alike. */
static void examine(const subject *own, finding *got) {
    *got = (finding){.own = own};
    const specimen_reading *reading = &got->reading;
    const tb_report *report = &got->report;
    REQUIRE(specimen_compare(own->written, own->sound.path, &got->reading), "%s: %s", own->label,
            reading->wrong);
    tb_check_options options = {sizeof options, .context = got, .on_problem = note_problem};
    HOLDS(tb_check(own->sound.path, &options, &got->report, NULL) == TB_OK);
    REQUIRE(!got->lie, "%s: %s", own->label, got->lie);
    HOLDS(report->events == reading->events && report->dropped_events == reading->dropped);
    HOLDS(report->lost_events == got->told_lost);
    HOLDS(report->end_proved ? report->lost_events == reading->missing
                             : report->lost_events <= reading->missing);
    HOLDS(!reading->missing || reading->status == TB_LOST);
    HOLDS(reading->missing || reading->missing_definitions || !report->end_proved ||
          !reading->status);
    HOLDS((report->verdict == TB_CLEAN) == !got->problems);
}

static void judge_events(const subject *own, const forecast *due, const finding *got) {
    bool has_journal = own->state == KILLED;
    for (size_t i = 0; i < own->written->count; i++) {
        bool seen = got->reading.seen[i];
        HOLDS(seen || !due->kept[i]);
        HOLDS(seen || due->touched[i] || !due->journal_is_sound);
        HOLDS(!seen || !due->touched[i] || has_journal);
    }
    HOLDS(!got->reading.missing_definitions || !due->keeps_definitions || !due->journal_is_sound);
}

static void judge_verdict(const subject *own, const forecast *due, const finding *got, image file,
                          image journal) {
    const tb_report *report = &got->report;
    bool is_whole = !got->reading.missing;
    if (own->state != KILLED && due->file_is_sound) {
        HOLDS(report->verdict == (journal.size ? TB_INTERRUPTED : TB_CLEAN) && report->end_proved);
    } else if (!file.size && !journal.size) {
        HOLDS(report->verdict == TB_INTERRUPTED && !report->end_proved);
    } else if (own->state != KILLED) {
        HOLDS(report->verdict == TB_DAMAGED && report->end_proved == due->has_end);
        HOLDS(report->unrepaired_loss == (!is_whole || !due->has_end));
    } else if (own->has_rebooted) {
        HOLDS(!report->end_proved && report->verdict != TB_CLEAN);
        HOLDS(report->verdict == (report->lost_events ? TB_DAMAGED : TB_INTERRUPTED) ||
              got->reading.missing_definitions);
    } else if (due->journal_is_sound) {
        HOLDS(report->end_proved && report->unrepaired_loss == !is_whole);
        HOLDS(report->verdict == TB_INTERRUPTED || report->verdict == TB_DAMAGED);
        HOLDS(report->verdict == TB_DAMAGED || (is_whole && !due->harms_synced));
        HOLDS(report->verdict == TB_INTERRUPTED || !due->only_grew);
    } else {
        HOLDS(report->verdict == (report->end_proved && is_whole ? TB_INTERRUPTED : TB_DAMAGED));
    }
}

static void repair_twice(const subject *own, const finding *before, image file) {
    static finding after;
    tb_check_options options = {sizeof options,
                                .flags = own->trials % 2 ? TB_TRUNCATE_BAD_TAIL : 0};
    tb_report report;
    HOLDS(tb_repair(own->sound.path, &options, &report, NULL) == TB_OK);
    HOLDS(report.repaired == (before->report.verdict != TB_CLEAN));
    image once = image_load(own->sound.path);
    size_t kept = file.size - (options.flags ? report.tail_bytes : 0);
    HOLDS(kept <= once.size && image_equals((image){file.bytes, kept}, (image){once.bytes, kept}));
    examine(own, &after);
    HOLDS(after.report.verdict == TB_CLEAN && !after.report.unrepaired_loss);
    HOLDS(memcmp(after.reading.seen, before->reading.seen, own->written->count) == 0);
    HOLDS(after.reading.missing_definitions == before->reading.missing_definitions);
    HOLDS(after.report.lost_events == before->report.lost_events);
    HOLDS(after.report.end_proved == before->report.end_proved);
    HOLDS(tb_repair(own->sound.path, &options, &report, NULL) == TB_OK && !report.repaired);
    image twice = image_load(own->sound.path);
    HOLDS(image_equals(once, twice));
    image_free(&once);
    image_free(&twice);
}

void trial(subject *own, image file, image journal, const char *format, ...) {
    static forecast due;
    static finding got;
    va_list arguments;
    va_start(arguments, format);
    int length = snprintf(own->label, sizeof own->label, "state %d, seed %" PRIu64 ", ", own->state,
                          own->written->plan.seed);
    vsnprintf(own->label + length, sizeof own->label - (size_t)length, format, arguments);
    va_end(arguments);
    own->trials++;
    if (own->has_rebooted) journal_change_boot(journal);
    result_save(own->sound.path, file, journal);
    foresee(own, file, journal, &due);
    examine(own, &got);
    judge_events(own, &due, &got);
    judge_verdict(own, &due, &got, file, journal);
    repair_twice(own, &got, file);
}
