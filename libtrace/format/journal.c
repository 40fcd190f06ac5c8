#include "format/journal.h"

#include "base/wide_words.h"

#define MAGIC UINT64_C(0x0a1a0a0d4a4254f7) /* F7 "TBJ" CR LF SUB LF */

uint64_t boot_hash(const char *boot_id) {
    return *boot_id ? checksum(cursor_over(boot_id, strlen(boot_id))) : 0;
}

void journal_header_encode(uint64_t *words, uint64_t file_id, uint64_t boot) {
    words[JOURNAL_MAGIC] = htole64(MAGIC);
    words[JOURNAL_VERSION] = htole64(TB_FORMAT_VERSION);
    words[JOURNAL_FILE_ID] = htole64(file_id);
    words[JOURNAL_BOOT] = htole64(boot);
    words[JOURNAL_HASH] = htole64(checksum(cursor_over(words, JOURNAL_HASH * WORD)));
    for (size_t i = JOURNAL_SIZE; i < JOURNAL_HEADER_WORDS; i++) words[i] = htole64(guard(0));
}

static uint64_t cursor_guarded(cursor *in, bool *intact) {
    uint64_t word = cursor_fixed(in, WORD);
    if (word == guard(word)) return word & UINT64_MAX >> 16;
    *intact = false;
    return 0;
}

journal_state journal_header_decode(cursor in, journal_header *header) {
    cursor fixed = cursor_child(&in, JOURNAL_HASH * WORD);
    if (cursor_fixed(&in, WORD) != checksum(fixed) || cursor_fixed(&fixed, WORD) != MAGIC)
        return JOURNAL_INVALID;
    uint64_t version = cursor_fixed(&fixed, WORD);
    header->file_id = cursor_fixed(&fixed, WORD);
    header->boot = cursor_fixed(&fixed, WORD);
    header->intact = true;
    header->size = cursor_guarded(&in, &header->intact);
    header->written = cursor_guarded(&in, &header->intact);
    header->events = cursor_guarded(&in, &header->intact);
    header->updating = cursor_guarded(&in, &header->intact);
    header->context.clock_pairs = (uint32_t)cursor_guarded(&in, &header->intact);
    header->context.modules = (uint32_t)cursor_guarded(&in, &header->intact);
    return version > TB_FORMAT_VERSION ? JOURNAL_NEWER : version ? JOURNAL_VALID : JOURNAL_INVALID;
}

void slot_start_encode(uint64_t *words, const slot_start *start) {
    words[SLOT_STREAM] = htole64(start->stream | (uint64_t)start->clock << 32);
    words[SLOT_FIRST] = htole64(start->first);
    words[SLOT_TIME] = htole64(start->time);
    words[SLOT_DEPTH] = htole64(start->depth);
}

uint64_t slot_seed(uint64_t file_id, const slot_start *start) {
    uint64_t words[SLOT_SEALED];
    words[SLOT_COMMIT] = htole64(file_id);
    slot_start_encode(words, start);
    return checksum(cursor_over(words + SLOT_COMMIT, (SLOT_SEALED - SLOT_COMMIT) * WORD));
}

#ifdef __x86_64__
/* commit_hash_add for whole vectors. Gives how many words that was. */
WITH_512 static size_t add_vectors(commit_hash *hash, const uint64_t *words, size_t count) {
    wide_words sums = {0},
               keys = hash->key + COMMIT_KEY_STEP * (wide_words){0, 1, 2, 3, 4, 5, 6, 7}, own;
    size_t done = 0;
    for (; done + WIDE_WORDS <= count; done += WIDE_WORDS, keys += COMMIT_KEY_STEP * WIDE_WORDS) {
        memcpy(&own, words + done, sizeof own);
        sums += wide_folded_product(own ^ hash->seed, keys);
    }
    for (size_t k = 0; k < WIDE_WORDS; k++) hash->sum += sums[k];
    hash->key = keys[0];
    return done;
}
#endif

uint64_t commit_extend(uint64_t commit, uint64_t seed, const uint64_t *records, size_t length) {
    size_t start = commit & COMMIT_LENGTH, i = start;
    commit_hash hash = commit_hash_from(seed, start);
#ifdef __x86_64__
    if (vectors_in_use == VECTORS_512 && i + LAP <= length)
        i += add_vectors(&hash, records + i, length - i);
#endif
#pragma GCC unroll 8
    for (; i < length; i++) commit_hash_add(&hash, le64toh(records[i]));
    return commit_with(commit, hash, i - start);
}

slot_header slot_header_decode(cursor in) {
    slot_header slot = {.intact = true};
    uint64_t tag = cursor_fixed(&in, WORD);
    if (tag == slot_tag(SMALL_SLOT) || tag == slot_tag(LARGE_SLOT)) slot.size = tag >> 32;
    slot.commit = cursor_fixed(&in, WORD);
    slot.start.stream = (uint32_t)cursor_fixed(&in, 4);
    slot.start.clock = (uint32_t)cursor_fixed(&in, 4);
    slot.start.first = cursor_fixed(&in, WORD);
    slot.start.time = cursor_fixed(&in, WORD);
    slot.start.depth = (uint32_t)cursor_fixed(&in, WORD);
    slot.sealed = cursor_guarded(&in, &slot.intact);
    slot.drop_number = cursor_guarded(&in, &slot.intact);
    slot.dropped = cursor_guarded(&in, &slot.intact);
    bool possible = slot.start.clock < TB_MAX_CLOCKS && slot.start.first < MAX_NUMBER / 2 &&
                    ((slot.commit & COMMIT_LENGTH) + SLOT_HEADER_WORDS) * WORD <= slot.size;
    if (!possible) slot.size = 0;
    return slot;
}

bool journaled_definition_next(cursor *in, journaled_definition *entry) {
    if (!cursor_left(in)) return false;
    entry->section = (uint32_t)cursor_fixed(in, 1);
    size_t size = cursor_fixed(in, 3);
    entry->id = (uint32_t)cursor_fixed(in, 4);
    cursor padded = cursor_child(in, words_for(size) * WORD);
    entry->bytes = cursor_child(&padded, size);
    cursor_require(in, is_definition_section(entry->section) && entry->id);
    return !in->failed;
}
