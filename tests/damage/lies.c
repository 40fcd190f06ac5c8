/* Good checksums over wrong numbers: each length, count, offset and id in turn takes each extreme.
 */
#include <inttypes.h>
#include <stdio.h>

#include "damage/exercise.h"
#include "damage/forge.h"
#include "damage/packed_journal.h"
#include "damage/trial.h"
#include "format/journal.h"
#include "support/harness.h"

TestSuite(lies, .init = trials_enter, .fini = scratch_leave);

static const specimen_plan plain = {1, 2, .options.codec = TB_UNCOMPRESSED};

static void try_lie(subject *own, image both, const char *place, uint64_t frame_number, size_t at,
                    uint64_t value) {
    packed_result_save(own->sound.path, both);
    const char *broken = exercise_reader(own->sound.path, next_random(&own->random));
    if (!broken)
        broken = exercise_repair(own->sound.path, own->trials % 2 ? TB_TRUNCATE_BAD_TAIL : 0);
    if (broken)
        cr_assert_fail("%s %" PRIu64 ", byte %zu, value %" PRIu64 ": %s", place, frame_number, at,
                       value, broken);
    own->trials++;
    image_free(&both);
}

static image with_number(image sound, size_t at, size_t size, uint64_t value) {
    image own = image_of(sound.bytes, sound.size);
    sink out = sink_over(own.bytes + at, size);
    sink_fixed(&out, value, size);
    return own;
}

/* Not knowing where each number starts, this takes every byte for the start of one. */
static void lie_in_every_payload(specimen_plan plan) {
    subject own = subject_make(INDEXED, plan, "result");
    frame found;
    for (size_t next = 0; image_next_frame(own.sound.file, &next, &found);) {
        for (size_t at = 0; at < found.header.payload_size && !(found.header.flags & FRAME_REPEAT);
             at++) {
            for (size_t i = 0; i < extreme_count; i++) {
                if (!is_chosen(&own, 40)) continue;
                lie told = {found.header.sequence, at + 1, extremes[i],
                            next_random(&own.random) >> 20 & 1};
                try_lie(&own, forge_file(own.sound.file, told), "payload", told.sequence, at,
                        told.value);
            }
        }
    }
    subject_finish(&own, "lies in payloads");
}

Test(lies, in_every_payload) {
    lie_in_every_payload(plain);
}

Test(lies, in_every_payload_with_a_coarse_clock) {
    lie_in_every_payload(
        (specimen_plan){1, 1, 70, .options.codec = TB_UNCOMPRESSED, .coarse_clock = true});
}

Test(lies, in_every_frame_header) {
    static const uint8_t sizes[] = {2, 2, 8, 1, 1, 2, 4, 8, 8, 8, 8, 8, 4, 4}; /* after the magic */
    subject own = subject_make(INDEXED, plain, "result");
    frame found;
    for (size_t next = 0; image_next_frame(own.sound.file, &next, &found);) {
        size_t at = FRAME_MAGIC_SIZE;
        for (size_t field = 0; field < COUNT_OF(sizes); at += sizes[field++]) {
            for (size_t i = 0; i < extreme_count && !(found.header.flags & FRAME_REPEAT); i++) {
                if (!is_chosen(&own, 20)) continue;
                image file =
                    with_number(own.sound.file, found.position + at, sizes[field], extremes[i]);
                image_mend_checksums(file);
                try_lie(&own, file, "header", found.header.sequence, at, extremes[i]);
            }
        }
    }
    subject_finish(&own, "lies in frame headers");
}

Test(lies, in_every_word_of_a_journal) {
    subject own = subject_make(KILLED, plain, "result");
    image packed = journal_pack(own.sound.journal);
    for (size_t at = WORD; at < packed.size; at += WORD / 2) {
        for (size_t i = 0; i < extreme_count; i++) {
            if (!is_chosen(&own, 30)) continue;
            image both = with_number(packed, at, at % WORD || i % 2 ? WORD / 2 : WORD, extremes[i]);
            image_splice(&both, 0, 0, own.sound.file.bytes, own.sound.file.size);
            try_lie(&own, both, "journal", 0, at, extremes[i]);
        }
    }
    image_free(&packed);
    subject_finish(&own, "lies in journals");
}
