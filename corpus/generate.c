/* Writes the specimens that the working directory lacks. One that is there is never replaced: every
 * later release must read those very bytes. README.md says what each shows. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/os.h"
#include "damage/forge.h"
#include "format/journal.h"
#include "support/extremes.h"
#include "support/specimen.h"

/* The linker puts these in the library's place, so that nothing depends on this machine. */
uint64_t __wrap_os_random(void);
void __wrap_os_boot_id(char id[OS_NAME_SIZE]);

static uint64_t file_id;

uint64_t __wrap_os_random(void) {
    return file_id;
}

void __wrap_os_boot_id(char id[OS_NAME_SIZE]) {
    snprintf(id, OS_NAME_SIZE, "a boot long ago");
}

enum { VERSION_AT = 4, UNKNOWN_SECTION = 40 };

static const specimen_plan tiny = {1, 3, 6, .options.codec = TB_UNCOMPRESSED};

static const char *start_making(uint64_t seed) {
    static char directory[sizeof "making-XXXXXX"];
    file_id = UINT64_C(0x7e57ab1e00000001) + 2 * seed;
    snprintf(directory, sizeof directory, "making-XXXXXX");
    if (!mkdtemp(directory)) abort();
    return directory;
}

static result_image take_made(const char *directory) {
    result_image made = result_load(directory);
    result_save(made.path, (image){0}, (image){0});
    if (unlink(made.path) != 0 || rmdir(directory) != 0) abort();
    return made;
}

static result_image make(specimen_plan plan) {
    const char *directory = start_making(plan.seed);
    specimen_free(specimen_make(plan, directory));
    return take_made(directory);
}

static result_image make_extremes(void) {
    const char *directory = start_making(8);
    extremes_write(directory, false);
    return take_made(directory);
}

/* False if it was there already. */
static bool keep(const char *name, result_image made) {
    bool is_new = access(name, F_OK) != 0;
    if (is_new) result_save(name, made.file, made.journal);
    result_free(&made);
    return is_new;
}

static void keep_file(const char *name, image file) {
    keep(name, (result_image){.file = file});
}

static image reforged(image file, lie told) {
    image forged = forge_file(file, told);
    image_free(&file);
    return forged;
}

/* The tiny specimen with one more frame, at its end. */
static image with_frame(frame_header kind, cursor payload) {
    image sound = make(tiny).file;
    forge job = {0};
    forge_copy(&job, sound);
    forge_frame(&job, kind, payload);
    forge_footer(&job, FOOTER_CLOSING | FOOTER_END_PROVED);
    image_free(&sound);
    return forge_finish(&job);
}

static image spliced(image file, size_t at, size_t removed, const void *bytes, size_t size) {
    image_splice(&file, at, removed, bytes, size);
    return file;
}

static image without(tb_section section, size_t nth, size_t count) {
    image file = make(tiny).file;
    while (count--) {
        frame found = image_find_frame(file, section, nth);
        image_splice(&file, found.position, frame_size(&found.header), NULL, 0);
    }
    return file;
}

static image flipped(image file, size_t at) {
    file.bytes[at] ^= 1;
    return file;
}

static void make_good(const frame *block) {
    keep("good-zstd.tb", make((specimen_plan){2, 2, 60, .options.codec = TB_ZSTD}));
    keep("good-zlib.tb", make((specimen_plan){3, 2, 60, .options.codec = TB_ZLIB}));
    keep("good-uncompressed.tb", make((specimen_plan){4, 2, .options.codec = TB_UNCOMPRESSED}));
    keep("good-coarse-clock.tb",
         make((specimen_plan){7, 1, 100, .options.codec = TB_UNCOMPRESSED, .coarse_clock = true}));
    keep("good-extremes.tb", make_extremes());
    keep_file("good-tiny.tb", make(tiny).file);
    keep_file("good-index-tree.tb", reforged(make(tiny).file, (lie){0}));
    keep_file("good-optional-section.tb",
              with_frame((frame_header){.section = UNKNOWN_SECTION, .flags = FRAME_OPTIONAL},
                         cursor_over("later", 5)));
    if (keep("good-repaired-kill.tb", make((specimen_plan){5, 2, .killed = true})))
        tb_repair("good-repaired-kill.tb", NULL, NULL, NULL);
    if (keep("good-repaired-loss.tb",
             (result_image){.file = flipped(make(tiny).file, block->position + FRAME_HEADER_SIZE)}))
        tb_repair("good-repaired-loss.tb", NULL, NULL, NULL);
}

static void make_unsupported(const frame *block) {
    static const char text[] = "This is no trace.\n";
    keep_file("unsupported-01-text.tb", image_of(text, sizeof text - 1));
    keep_file("unsupported-01-gzip.tb",
              image_of("\x1f\x8b\x08\0\0\0\0\0\0\x03\x03\0\0\0\0\0\0\0\0\0", 20));
    image newer = make(tiny).file;
    frame found;
    for (size_t at = 0; image_next_frame(newer, &at, &found);)
        newer.bytes[found.position + VERSION_AT]++;
    image_mend_checksums(newer);
    keep_file("unsupported-02-version.tb", newer);
    image sound = make(tiny).file;
    forge job = {0};
    forge_copy(&job, sound);
    forge_footer(&job, FOOTER_CLOSING | FOOTER_END_PROVED);
    forge_frame(&job, (frame_header){.section = UNKNOWN_SECTION}, cursor_over("later", 5));
    keep_file("unsupported-02-section.tb", forge_finish(&job));
    image_free(&sound);
    keep_file("unsupported-02-codec.tb",
              with_frame((frame_header){.section = TB_SECTION_EVENTS, .codec = 9}, block->payload));
    enum { REQUIRED_FEATURES_AT = 5 }; /* after the table's head and the entry's length */
    keep_file("unsupported-02-feature.tb",
              reforged(make(tiny).file, (lie){0, REQUIRED_FEATURES_AT + 1, 1, false}));
}

static void make_bad_frames(image sound, const frame *block) {
    size_t at = block->position, size = frame_size(&block->header);
    keep_file("bad-03-header.tb", flipped(make(tiny).file, at + FRAME_HEADER_SIZE / 2));
    keep_file("bad-03-bytes-after-end.tb", spliced(make(tiny).file, SIZE_MAX, 0, NULL, 100));
    keep_file("bad-04-cut.tb", spliced(make(tiny).file, at + size - 1, SIZE_MAX, NULL, 0));
    keep_file("bad-05-payload.tb", flipped(make(tiny).file, at + size - 1));
    keep_file("bad-05-one-table-copy.tb",
              flipped(make(tiny).file,
                      image_find_frame(sound, TB_SECTION_STRINGS, 0).position + FRAME_HEADER_SIZE));
    image other = make((specimen_plan){6, 1, 1, .options.codec = TB_ZSTD}).file;
    frame stale = image_find_frame(other, TB_SECTION_EVENTS, 0);
    size_t stale_size = frame_size(&stale.header);
    keep_file("bad-06-other-file.tb",
              spliced(make(tiny).file, at, stale_size, other.bytes + stale.position, stale_size));
    image_free(&other);
    keep_file("bad-07-displaced.tb", spliced(make(tiny).file, at, 0, NULL, 512));
    image forged = forge_file(sound, (lie){0});
    frame first = image_find_frame(forged, TB_SECTION_EVENTS, 0);
    cursor in = first.payload;
    cursor_varint(&in); /* the count of values follows the kinds */
    keep_file("bad-08-count.tb",
              forge_file(sound, (lie){first.header.sequence, (size_t)(in.at - first.payload.at) + 1,
                                      1000, false}));
    enum { ENTRY_OFFSET_AT = 1, FOOTER_DROPPED_AT = 4 };
    keep_file("bad-09-index.tb",
              forge_file(sound, (lie){image_find_frame(forged, TB_SECTION_INDEX, 1).header.sequence,
                                      ENTRY_OFFSET_AT + 1, 0, false}));
    keep_file(
        "bad-15-totals.tb",
        forge_file(sound, (lie){image_find_frame(forged, TB_SECTION_FOOTER, 1).header.sequence,
                                FOOTER_DROPPED_AT + 1, 77, false}));
    image_free(&forged);
}

static void make_bad_accounts(image sound, const frame *block) {
    keep_file("bad-10-gap.tb", without(TB_SECTION_EVENTS, 1, 1));
    keep_file("bad-11-repeat.tb", with_frame(block->header, block->payload));
    keep_file("bad-12-lost-strings.tb",
              reforged(without(TB_SECTION_STRINGS, 0, 2 * (size_t)tiny.rounds), (lie){0}));
    specimen_plan killed = {7, 2, .killed = true};
    keep("bad-13-killed.tb", make(killed));
    keep_file("bad-13-empty.tb", (image){0});
    keep_file("bad-14-no-end.tb",
              image_of(sound.bytes, block->position + frame_size(&block->header)));
    result_image made = make(killed);
    made.journal.size = SMALL_SLOT;
    flipped(made.journal, JOURNAL_FILE_ID * WORD);
    keep("bad-16-journal.tb", made);
}

int main(void) {
    image sound = make(tiny).file;
    frame block = image_find_frame(sound, TB_SECTION_EVENTS, 1);
    make_good(&block);
    make_unsupported(&block);
    make_bad_frames(sound, &block);
    make_bad_accounts(sound, &block);
    image_free(&sound);
    return 0;
}
