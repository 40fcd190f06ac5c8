/* Accidents at every place in a file. `make test` tries a seeded share, and `make sweep` all. */
#include "damage/trial.h"
#include "support/harness.h"

TestSuite(sweep, .init = trials_enter, .fini = scratch_leave);

enum { SECTOR = 512, PAGE = 4096 };

typedef void sweep_function(subject *own, size_t page, uint64_t share);
static sweep_function splice_other_trace;

static void sweep_small_files(sweep_function *sweep, const char *name, size_t page,
                              uint64_t share) {
    for (unsigned i = 0; i < STATE_COUNT * (page == 1 ? 1 : 3); i++) {
        specimen_plan plan = {i, .options.codec = (tb_codec)(i % 3)};
        if (page == PAGE) plan.rounds = 8, plan.round_events = 200, plan.padding = 1500;
        subject own = subject_make((subject_state)(i % STATE_COUNT), plan, "result");
        /* Without the id in its name, most of a file's frames must be its own. */
        if (i % 3 == 1 && sweep != splice_other_trace) subject_rename(&own, "result/renamed.tb");
        trial(&own, own.sound.file, own.sound.journal, "sound");
        sweep(&own, page, share);
        subject_finish(&own, name);
    }
}

/* Puts `size` bytes, or zeros, in the place of `removed`. */
static void try_splice(subject *own, const char *what, size_t at, size_t removed, const void *bytes,
                       size_t size) {
    image file = image_of(own->sound.file.bytes, own->sound.file.size);
    image_splice(&file, at, removed, bytes, size);
    trial(own, file, own->sound.journal, "%s at %zu, %zu bytes", what, at, size);
    image_free(&file);
}

static void cut(subject *own, size_t step, uint64_t share) {
    for (size_t at = 0; at < own->sound.file.size; at += step)
        if (!at || is_chosen(own, share)) try_splice(own, "cut", at, SIZE_MAX, NULL, 0);
    frame found;
    for (size_t at = 0; image_next_frame(own->sound.file, &at, &found);)
        if (is_chosen(own, 8)) try_splice(own, "cut", at, SIZE_MAX, NULL, 0);
}

static void flip(subject *own, size_t step, uint64_t share) {
    for (size_t at = 0; at < own->sound.file.size; at += step) {
        uint8_t byte = own->sound.file.bytes[at] ^ 1U << next_random(&own->random) % 8;
        if (is_chosen(own, share)) try_splice(own, "flip", at, 1, &byte, 1);
    }
}

static void swap_pages(subject *own, size_t a, size_t b, size_t page) {
    image sound = own->sound.file, file = image_of(sound.bytes, sound.size);
    memcpy(file.bytes + a, sound.bytes + b, page);
    memcpy(file.bytes + b, sound.bytes + a, page);
    trial(own, file, own->sound.journal, "swap of %zu and %zu", a, b);
    image_free(&file);
}

static image make_junk(subject *own, size_t size) {
    image junk = image_of(NULL, size);
    for (size_t i = 0; i < size; i++) junk.bytes[i] = (uint8_t)(next_random(&own->random) >> 16);
    return junk;
}

static void move_pages(subject *own, size_t page, uint64_t share) {
    image sound = own->sound.file, junk = make_junk(own, page);
    for (size_t at = 0; at < sound.size; at += page) {
        size_t size = lesser(page, sound.size - at);
        if (is_chosen(own, share)) try_splice(own, "zeros", at, size, NULL, size);
        if (is_chosen(own, share)) try_splice(own, "junk", at, size, junk.bytes, size);
        if (is_chosen(own, share)) try_splice(own, "drop", at, size, NULL, 0);
        if (is_chosen(own, share)) try_splice(own, "repeat", at, 0, sound.bytes + at, size);
        if (is_chosen(own, share)) try_splice(own, "inserted zeros", at, 0, NULL, page);
        if (is_chosen(own, share)) try_splice(own, "inserted junk", at, 0, junk.bytes, page);
        for (size_t other = 0; other + page <= sound.size; other += page) {
            if (other != at && is_chosen(own, share * 8))
                try_splice(own, "misdirected write", at, size, sound.bytes + other, size);
            if (other > at && is_chosen(own, share * 8)) swap_pages(own, at, other, page);
        }
    }
    image_free(&junk);
}

/* Whole frames leave no bad bytes behind to give the damage away. */
static void move_frames(subject *own, size_t page, uint64_t share) {
    (void)page;
    image sound = own->sound.file;
    frame found, other;
    for (size_t at = 0; image_next_frame(sound, &at, &found);) {
        size_t start = found.position, size = at - start;
        if (is_chosen(own, share)) try_splice(own, "frame zeroed", start, size, NULL, size);
        if (is_chosen(own, share)) try_splice(own, "frame dropped", start, size, NULL, 0);
        for (size_t place = 0; image_next_frame(sound, &place, &other);)
            if (is_chosen(own, share * 16))
                try_splice(own, "frame repeated", place, 0, sound.bytes + start, size);
    }
}

/* The other trace has the same layout, so its frames stand at their own offsets. */
static void splice_other_trace(subject *own, size_t page, uint64_t share) {
    specimen_plan plan = own->written->plan;
    plan.seed += own->written->plan.seed % 2 * 1000;
    subject other = subject_make(own->state, plan, "other");
    image stale = other.sound.file;
    for (size_t at = 0; at < stale.size; at += page) {
        for (size_t size = page; size < 2 * stale.size; size *= 4) {
            size_t taken = lesser(size, stale.size - at);
            /* With none of its own frames left, only the name tells whose file it was. */
            bool leaves_a_frame = at >= SECTOR || at + taken + 2 * SECTOR < own->sound.file.size;
            if (leaves_a_frame && is_chosen(own, share))
                try_splice(own, "other trace", at, taken, stale.bytes + at, taken);
        }
    }
    try_splice(own, "other trace appended", SIZE_MAX, 0, stale.bytes, stale.size);
    try_splice(own, "other trace in front", 0, 0, stale.bytes, stale.size);
    subject_finish(&other, NULL);
}

static void append(subject *own, size_t page, uint64_t share) {
    image junk = make_junk(own, 80 * page);
    for (size_t size = 1; size < junk.size; size += 1 + size / 4) {
        if (is_chosen(own, share)) try_splice(own, "zeros", SIZE_MAX, 0, NULL, size);
        if (is_chosen(own, share)) try_splice(own, "junk", SIZE_MAX, 0, junk.bytes, size);
    }
    image_free(&junk);
}

static void scatter(subject *own, size_t page, uint64_t share) {
    for (size_t i = 0; i < 500; i++) {
        if (!is_chosen(own, share)) continue;
        image file = image_of(own->sound.file.bytes, own->sound.file.size);
        for (size_t blows = 2 + i % 12; blows-- && file.size;) {
            size_t at = next_random(&own->random) % file.size,
                   size = 1 + next_random(&own->random) % page;
            image_splice(&file, at, i % 5 == 1 ? 0 : size, NULL, i % 5 ? size : 0);
        }
        trial(own, file, own->sound.journal, "scattered damage %zu", i);
        image_free(&file);
    }
}

Test(sweep, cut_at_every_byte) {
    sweep_small_files(cut, "cuts", 1, 60);
}

Test(sweep, flip_a_bit_in_every_byte) {
    sweep_small_files(flip, "flipped bits", 1, 40);
}

Test(sweep, zero_repeat_swap_drop_and_insert_pages) {
    sweep_small_files(move_pages, "pages", SECTOR, 4);
    sweep_small_files(move_pages, "pages", PAGE, 16);
}

Test(sweep, zero_drop_and_repeat_whole_frames) {
    sweep_small_files(move_frames, "whole frames", 1, 2);
}

Test(sweep, splice_in_another_trace) {
    sweep_small_files(splice_other_trace, "another trace", SECTOR, 4);
}

Test(sweep, append_zeros_and_junk) {
    sweep_small_files(append, "appended bytes", SECTOR, 12);
}

Test(sweep, damage_in_many_places_at_once) {
    sweep_small_files(scatter, "scattered damage", SECTOR, 25);
}

/* Large enough for the writer's own checkpoints and index frames. */
Test(sweep, damage_each_frame_of_a_large_file) {
    for (subject_state state = CLOSED; state < STATE_COUNT; state++) {
        if (state == INDEXED) continue;
        subject own =
            subject_make(state, (specimen_plan){state, 20, .padding = 280 << 10}, "result");
        image_find_frame(own.sound.file, TB_SECTION_INDEX, 0);
        frame found;
        for (size_t at = 0; image_next_frame(own.sound.file, &at, &found);) {
            uint64_t share = found.header.section > TB_SECTION_EVENTS ? 4 : 200;
            if (is_chosen(&own, share)) try_splice(&own, "zeros", at - 9, 9, NULL, 9);
            if (is_chosen(&own, share)) try_splice(&own, "cut", at, SIZE_MAX, NULL, 0);
        }
        trial(&own, own.sound.file, own.sound.journal, "sound");
        subject_finish(&own, "frames of a large file");
    }
}
