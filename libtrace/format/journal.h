/* The journal's header and slots (spec/journal.md). All of it is little-endian 64-bit words. */
#ifndef FORMAT_JOURNAL_H
#define FORMAT_JOURNAL_H

#include "format/frame.h"

enum {
    WORD = 8,
    SMALL_SLOT = 4 << 10, /* bytes; also the size of the header */
    LARGE_SLOT = 64 << 10,
    DEFINITIONS_SLOT_OFFSET = LARGE_SLOT
};

enum {
    JOURNAL_MAGIC,
    JOURNAL_VERSION,
    JOURNAL_FILE_ID,
    JOURNAL_BOOT,
    JOURNAL_HASH,
    JOURNAL_SIZE, /* this and the rest are guarded */
    JOURNAL_WRITTEN,
    JOURNAL_EVENTS,
    JOURNAL_UPDATING,
    JOURNAL_CLOCK_PAIRS,
    JOURNAL_MODULES,
    JOURNAL_HEADER_WORDS
};

enum {
    SLOT_TAG,
    SLOT_COMMIT,
    SLOT_STREAM,
    SLOT_FIRST,
    SLOT_TIME,
    SLOT_DEPTH,
    SLOT_SEALED, /* this and the rest are guarded */
    SLOT_DROP_NUMBER,
    SLOT_DROPPED,
    SLOT_HEADER_WORDS
};

enum { DROP_CAUSE_BITS = 3, COMMIT_LENGTH_BITS = 16, COMMIT_LENGTH = 0xffff };

typedef struct {
    uint64_t file_id, boot;
    uint64_t size;    /* of the journal */
    uint64_t written; /* the length of the file */
    uint64_t events;  /* numbered in its frames */
    bool updating;    /* `events` and the slots' sealed counts may disagree */
    context_ids context;
    bool intact; /* the guards hold */
} journal_header;

typedef enum { JOURNAL_VALID, JOURNAL_INVALID, JOURNAL_NEWER } journal_state;

/* What the journal stores of a boot id; 0 if that is unknown. */
uint64_t boot_hash(const char *boot_id);

void journal_header_encode(uint64_t *words, uint64_t file_id, uint64_t boot);
journal_state journal_header_decode(cursor in, journal_header *header);

/* A word that changes in place carries a check of its own over its 48 bits of value. */
static inline uint64_t guard(uint64_t value) {
    value &= UINT64_MAX >> 16;
    return value | (uint64_t)spread(value + 1, 16) << 48;
}

static inline uint64_t slot_tag(size_t size) {
    return UINT64_C(0x4c5342f7) | (uint64_t)size << 32;
}

/* Stream 0 holds definitions. */
typedef struct {
    uint32_t stream, clock;
    uint64_t first; /* the number of its first event */
    uint64_t time;  /* that the first delta counts from */
    uint32_t depth;
} slot_start;

/* Fills words SLOT_STREAM to SLOT_DEPTH. */
void slot_start_encode(uint64_t *words, const slot_start *start);
uint64_t slot_seed(uint64_t file_id, const slot_start *start);

static inline uint64_t commit_empty(uint64_t seed) {
    return seed & ~(uint64_t)COMMIT_LENGTH;
}

/* What words add to a commit word. It is a sum, so its steps do not wait for one another. */
typedef struct {
    uint64_t seed, key, sum;
} commit_hash;

enum { COMMIT_KEY_STEP = 2 };

/* For the words from `index` on. */
static ALWAYS_INLINE commit_hash commit_hash_from(uint64_t seed, uint64_t index) {
    return (commit_hash){seed, UINT64_C(0x9e3779b97f4a7c15) + COMMIT_KEY_STEP * index, 0};
}

static ALWAYS_INLINE void commit_hash_add(commit_hash *hash, uint64_t word) {
    uint128 product = (uint128)(word ^ hash->seed) * hash->key;
    uint64_t sum = hash->sum + ((uint64_t)product ^ (uint64_t)(product >> 64));
    uint64_t key = hash->key + COMMIT_KEY_STEP;
    __asm__("" : "+r"(sum)); /* or gcc puts the products off, and spills them, */
    __asm__("" : "+r"(key)); /* and counts the key in 128 bits */
    *hash = (commit_hash){hash->seed, key, sum};
}

static ALWAYS_INLINE uint64_t commit_with(uint64_t commit, commit_hash hash, size_t words) {
    return commit + (hash.sum << COMMIT_LENGTH_BITS) + words;
}

/* Goes on from the length in `commit` up to `length`. */
uint64_t commit_extend(uint64_t commit, uint64_t seed, const uint64_t *records, size_t length);

typedef struct {
    size_t size; /* bytes; 0 if the tag is wrong */
    uint64_t commit;
    slot_start start;
    uint64_t sealed; /* of its events, those that are in the file */
    uint64_t drop_number, dropped;
    bool intact; /* the guards hold, and the values are within their limits */
} slot_header;

slot_header slot_header_decode(cursor in);

/* In the definitions slot each entry is this word, then its bytes, padded to words. */
static inline uint64_t definition_word(uint32_t section, size_t size, uint32_t id) {
    return section | (uint64_t)size << 8 | (uint64_t)id << 32;
}

typedef struct {
    uint32_t section, id;
    cursor bytes;
} journaled_definition;

/* False at the end, or if the cursor has failed. */
bool journaled_definition_next(cursor *in, journaled_definition *entry);

static inline size_t words_for(size_t bytes) {
    return (bytes + WORD - 1) / WORD;
}

#endif
