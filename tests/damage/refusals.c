/* The system refuses the Nth allocation or read of a reader, for every N. */
#include <errno.h>

#include "base/os.h"
#include "damage/exercise.h"
#include "damage/trial.h"
#include "support/harness.h"

TestSuite(refusals, .init = trials_enter, .fini = scratch_leave);

/* The linker routes the library's calls through these, which do nothing in other tests. */
void *__real_os_reallocate(void *memory, size_t size);
int __real_os_read(os_file *file, void *data, size_t size, uint64_t offset);

static uint64_t calls_until_refusal;

static bool is_refused(void) {
    return calls_until_refusal && !--calls_until_refusal;
}

void *__wrap_os_reallocate(void *memory, size_t size) {
    return is_refused() ? NULL : __real_os_reallocate(memory, size);
}

int __wrap_os_read(os_file *file, void *data, size_t size, uint64_t offset) {
    return is_refused() ? EIO : __real_os_read(file, data, size, offset);
}

typedef struct {
    const char *path;
    tb_reader_options options;
    manner how;
} request;

/* Either the answer is the one without a refusal, or it says that it is not. */
static void refuse_each_call(subject *own, request asked) {
    reading whole = exercise_read(asked.path, asked.options, asked.how);
    for (uint64_t n = 1;; n++) {
        if (!is_chosen(own, 2)) continue;
        calls_until_refusal = n;
        reading got = exercise_read(asked.path, asked.options, asked.how);
        bool was_refused = !calls_until_refusal;
        calls_until_refusal = 0;
        bool is_told = got.status == TB_MEMORY || got.status == TB_SYSTEM;
        bool is_same =
            got.digest == whole.digest && got.text == whole.text && got.status == whole.status;
        if (got.broken || (got.events > whole.events && !asked.options.name) ||
            !(is_same || (was_refused && is_told)))
            cr_assert_fail(
                "state %d, manner %d, flags %u, call %lu: status %d with %lu of %lu events; %s",
                own->state, asked.how, asked.options.flags, (unsigned long)n, got.status,
                (unsigned long)got.events, (unsigned long)whole.events, got.broken);
        own->trials++;
        if (!was_refused) return;
    }
}

static void refuse_every_reading(subject *own, const char *path) {
    refuse_each_call(own, (request){path, {0}, NAMED_EVENTS});
    refuse_each_call(own, (request){path, {.flags = TB_TIME_ORDER}, BATCHES});
    refuse_each_call(own, (request){path, {.stream = "[md]*", .name = "*n*", .tail = 20}, EVENTS});
    refuse_each_call(own, (request){path, {0}, SECTIONS});
    refuse_each_call(own, (request){path, {0}, CHECK});
}

Test(refusals, under_sound_and_damaged_files) {
    for (unsigned i = 0; i < 2 * STATE_COUNT; i++) {
        subject own = subject_make((subject_state)(i / 2), (specimen_plan){.seed = i}, "result");
        image file = own.sound.file;
        file.bytes[image_find_frame(file, TB_SECTION_EVENTS, 1).position] ^= i % 2;
        image_save(file, own.sound.path);
        refuse_every_reading(&own, "result");
        subject_finish(&own, "refused allocations and reads");
    }
}

Test(refusals, under_a_result_of_several_files) {
    subject own = subject_make(KILLED, (specimen_plan){0}, "result");
    image_save(own.sound.file, "result/backup.tb");
    specimen_free(specimen_make((specimen_plan){.seed = 1, .options.file_prefix = "z"}, "result"));
    refuse_every_reading(&own, "result");
    subject_finish(&own, "refused allocations and reads");
}
