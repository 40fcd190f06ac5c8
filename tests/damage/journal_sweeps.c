/* Accidents to the journal, and states of a result that get mixed with later ones. */
#include <stdio.h>

#include "damage/trial.h"
#include "format/journal.h"
#include "support/harness.h"

TestSuite(journal_sweep, .init = trials_enter, .fini = scratch_leave);

enum { ROUNDS = 5, SECTOR = 512 };

static void keep_journal(uint32_t round) {
    char name[32];
    result_image now = result_load("result");
    snprintf(name, sizeof name, "journal-%u", round);
    image_save(now.journal, name);
    result_free(&now);
}

static image journal_of_round(uint32_t round) {
    char name[32];
    snprintf(name, sizeof name, "journal-%u", round);
    return image_load(name);
}

/* Odd seeds are busy enough to borrow large slots. */
static subject make(subject_state state, uint64_t seed) {
    return subject_make(
        state, (specimen_plan){seed, ROUNDS, seed % 2 ? 300 : 0, .after_round = keep_journal},
        "result");
}

static void try_splice(subject *own, const char *what, size_t at, size_t removed, const void *bytes,
                       size_t size) {
    image journal = image_of(own->sound.journal.bytes, own->sound.journal.size);
    image_splice(&journal, at, removed, bytes, size);
    trial(own, own->sound.file, journal, "journal: %s at %zu", what, at);
    image_free(&journal);
}

/* Most of a journal is zeros that nothing reads; of those, a few stand for all. */
static bool is_in_use(image journal, size_t at) {
    uint64_t word;
    memcpy(&word, journal.bytes + at / WORD * WORD, WORD);
    return word || at % SMALL_SLOT < SLOT_HEADER_WORDS * WORD || at % 1021 == 0;
}

Test(journal_sweep, cut_and_flip_at_every_byte_in_use) {
    for (uint64_t seed = 0; seed < 2; seed++) {
        subject own = make(KILLED, seed);
        image sound = own.sound.journal;
        try_splice(&own, "deleted", 0, SIZE_MAX, NULL, 0);
        for (size_t at = 0; at < sound.size; at++) {
            uint8_t byte = sound.bytes[at] ^ 1U << next_random(&own.random) % 8;
            uint64_t share = at < JOURNAL_HEADER_WORDS * WORD ? 4 : seed ? 600 : 60;
            if (!is_in_use(sound, at)) continue;
            if (is_chosen(&own, share)) try_splice(&own, "flip", at, 1, &byte, 1);
            if (is_chosen(&own, share * 4)) try_splice(&own, "cut", at, SIZE_MAX, NULL, 0);
        }
        subject_finish(&own, "journal cuts and flipped bits");
    }
}

Test(journal_sweep, zero_repeat_drop_and_insert_pages) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        subject own = make(KILLED, seed);
        image sound = own.sound.journal;
        for (size_t at = 0; at < sound.size; at += SMALL_SLOT) {
            if (is_chosen(&own, 8)) try_splice(&own, "zeros", at, SMALL_SLOT, NULL, SMALL_SLOT);
            if (is_chosen(&own, 16)) try_splice(&own, "drop", at, SMALL_SLOT, NULL, 0);
            if (is_chosen(&own, 16)) try_splice(&own, "insertion", at, 0, NULL, SMALL_SLOT);
            if (is_chosen(&own, 16))
                try_splice(&own, "repeat", at, 0, sound.bytes + at, SMALL_SLOT);
        }
        subject_finish(&own, "journal pages");
    }
}

Test(journal_sweep, age_it_whole) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        subject own = make(KILLED, seed);
        for (uint32_t round = 0; round + 1 < ROUNDS; round++) {
            image aged = journal_of_round(round);
            trial(&own, own.sound.file, aged, "journal of round %u", round);
            image_free(&aged);
        }
        subject_finish(&own, "aged journals");
    }
}

/* Only a power cut leaves pages of different ages, so the boot is another. */
Test(journal_sweep, age_it_by_the_page) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        subject own = make(KILLED, seed);
        own.has_rebooted = true;
        for (uint32_t round = 0; round + 1 < ROUNDS; round++) {
            image aged = journal_of_round(round);
            for (size_t at = 0; at < aged.size; at += SMALL_SLOT)
                if (memcmp(aged.bytes + at, own.sound.journal.bytes + at, SMALL_SLOT) != 0 &&
                    is_chosen(&own, 2))
                    try_splice(&own, "aged page", at, SMALL_SLOT, aged.bytes + at, SMALL_SLOT);
            image_free(&aged);
        }
        subject_finish(&own, "aged journals");
    }
}

Test(journal_sweep, swap_it_for_that_of_another_trace) {
    for (uint64_t seed = 0; seed < 2; seed++) {
        subject other =
                    subject_make(KILLED, (specimen_plan){seed + 2, ROUNDS, .padding = 0}, "other"),
                own = make(KILLED, seed);
        image stale = other.sound.journal;
        trial(&own, own.sound.file, stale, "journal of another trace");
        for (size_t at = 0; at < 5 * SMALL_SLOT; at += SMALL_SLOT)
            try_splice(&own, "other trace", at, SMALL_SLOT, stale.bytes + at, SMALL_SLOT);
        subject_finish(&own, "journals of another trace");
        subject_finish(&other, NULL);
    }
}

Test(journal_sweep, bring_it_back_after_a_close_or_a_repair) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        subject own = make(seed / 2 ? REPAIRED : CLOSED, seed);
        for (uint32_t round = 0; round < ROUNDS; round++) {
            image aged = journal_of_round(round);
            trial(&own, own.sound.file, aged, "journal of round %u", round);
            image_free(&aged);
        }
        subject_finish(&own, "aged journals");
    }
}

/* Bytes change only where a repair has cut a torn tail off, so that is where pages can be stale. */
Test(journal_sweep, splice_in_an_older_state_of_the_file) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        subject own = make(KILLED, seed * 2);
        image older = image_of(own.sound.file.bytes, own.sound.file.size);
        frame torn = image_find_frame(older, TB_SECTION_EVENTS, 0);
        image_splice(&older, SIZE_MAX, 0, older.bytes + torn.position,
                     frame_size(&torn.header) - 1);
        image_append(&older, NULL, 16 * SECTOR);
        image_save(older, own.sound.path);
        tb_check_options options = {sizeof options, .flags = TB_TRUNCATE_BAD_TAIL};
        cr_assert_eq(tb_repair("result", &options, NULL, NULL), TB_OK);
        result_free(&own.sound);
        own.sound = result_load("result");
        own.state = REPAIRED;
        for (size_t at = 0; at < own.sound.file.size; at += SECTOR) {
            image file = image_of(own.sound.file.bytes, own.sound.file.size);
            memcpy(file.bytes + at, older.bytes + at, lesser(SECTOR, file.size - at));
            trial(&own, file, (image){0}, "older state at %zu", at);
            image_free(&file);
        }
        image_free(&older);
        subject_finish(&own, "an older state of the file");
    }
}
