/* A stray copy of a file doubles nothing, whatever has happened to it. */
#include "damage/trial.h"
#include "support/harness.h"

TestSuite(copies, .init = trials_enter, .fini = scratch_leave);

static void expect_each_event_once(const subject *own, const char *name, image copy) {
    static specimen_reading reading;
    tb_report sum;
    image_save(copy, name);
    cr_assert(specimen_compare(own->written, "result", &reading), "%s: %s", name, reading.wrong);
    cr_assert(!reading.missing && !reading.status, "%s", name);
    cr_assert_eq(tb_check("result", NULL, &sum, NULL), TB_OK);
    cr_assert(sum.events == reading.events && !sum.lost_events && sum.files == 2, "%s", name);
    expect(0, "rm %s", name);
}

Test(copies, a_damaged_copy_is_left_out) {
    enum { SECTOR = 512 };
    subject other = subject_make(CLOSED, (specimen_plan){.seed = 9}, "other");
    for (subject_state state = CLOSED; state < STATE_COUNT; state++) {
        subject own = subject_make(state, (specimen_plan){0}, "result");
        image sound = own.sound.file;
        for (size_t i = 0; i < 8; i++) {
            image copy = image_of(sound.bytes, i / 2 == 1 ? sound.size / 2 : sound.size);
            if (i / 2 > 1)
                image_splice(&copy, 0, SECTOR, i / 2 == 2 ? NULL : other.sound.file.bytes, SECTOR);
            expect_each_event_once(&own, i % 2 ? "result/backup.tb" : "result/zz.tb", copy);
            image_free(&copy);
        }
        subject_finish(&own, NULL);
    }
    subject_finish(&other, NULL);
}
