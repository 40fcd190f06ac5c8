#include "damage/packed_journal.h"

#include "base/os.h"
#include "format/journal.h"

enum { THIS_BOOT = 1, SLOT_HEADER_SIZE = SLOT_HEADER_WORDS * WORD, MOST_SLOTS = 15 };

image journal_pack(image journal) {
    image packed = image_of(journal.bytes, JOURNAL_HEADER_WORDS * WORD);
    uint64_t *header = (void *)packed.bytes;
    header[JOURNAL_BOOT] = htole64(THIS_BOOT);
    header[JOURNAL_SIZE] = 0;
    slot_header slot;
    for (size_t at = SMALL_SLOT; at < journal.size; at += slot.size) {
        slot = slot_header_decode(cursor_over(journal.bytes + at, journal.size - at));
        if (slot.commit)
            image_append(&packed, journal.bytes + at,
                         SLOT_HEADER_SIZE + (slot.commit & COMMIT_LENGTH) * WORD);
    }
    return packed;
}

/* A word whose check is all ones is left as it is. */
static void mend_guards(uint64_t *words, size_t from, size_t until) {
    for (size_t i = from; i < until; i++)
        if (le64toh(words[i]) >> 48 != UINT16_MAX) words[i] = htole64(guard(le64toh(words[i])));
}

static void take(cursor *in, void *out, size_t size) {
    size = lesser(size, cursor_left(in));
    memcpy(out, cursor_child(in, size).at, size);
}

static void unpack_slot(cursor *in, uint64_t *words, uint64_t file_id) {
    take(in, words, SLOT_HEADER_SIZE);
    words[SLOT_TAG] = htole64(slot_tag(SMALL_SLOT));
    mend_guards(words, SLOT_SEALED, SLOT_HEADER_WORDS);
    slot_header slot = slot_header_decode(cursor_over(words, SMALL_SLOT));
    if (!slot.size || !slot.commit) return;
    size_t length = slot.commit & COMMIT_LENGTH;
    take(in, words + SLOT_HEADER_WORDS, length * WORD);
    uint64_t seed = slot_seed(file_id, &slot.start);
    words[SLOT_COMMIT] =
        htole64(commit_extend(commit_empty(seed), seed, words + SLOT_HEADER_WORDS, length));
}

image journal_unpack(image packed) {
    image journal = image_of(NULL, LARGE_SLOT);
    uint64_t *words = (void *)journal.bytes;
    cursor in = cursor_over(packed.bytes, packed.size);
    take(&in, words, JOURNAL_HEADER_WORDS * WORD);
    char boot_id[OS_NAME_SIZE];
    os_boot_id(boot_id);
    if (le64toh(words[JOURNAL_BOOT]) == THIS_BOOT)
        words[JOURNAL_BOOT] = htole64(boot_hash(boot_id));
    words[JOURNAL_HASH] = htole64(checksum(cursor_over(words, JOURNAL_HASH * WORD)));
    words[JOURNAL_SIZE] ^= htole64(LARGE_SLOT);
    mend_guards(words, JOURNAL_SIZE, JOURNAL_HEADER_WORDS);
    for (size_t i = 1; i <= MOST_SLOTS; i++)
        unpack_slot(&in, words + i * SMALL_SLOT / WORD, le64toh(words[JOURNAL_FILE_ID]));
    return journal;
}

size_t packed_journal_start(image both) {
    const uint8_t *found = both.size ? memmem(both.bytes, both.size, "\xf7TBJ", 4) : NULL;
    return found ? (size_t)(found - both.bytes) : both.size;
}

void packed_result_save(const char *path, image both) {
    size_t start = packed_journal_start(both);
    image journal = {0};
    if (start < both.size) journal = journal_unpack((image){both.bytes + start, both.size - start});
    result_save(path, (image){both.bytes, start}, journal);
    image_free(&journal);
}
