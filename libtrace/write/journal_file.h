/* The journal on disk: its header, and the slots that it grows by. */
#ifndef WRITE_JOURNAL_FILE_H
#define WRITE_JOURNAL_FILE_H

#include <tracebook.h>

#include "base/memory.h"
#include "base/os.h"
#include "format/journal.h"

/* A piece of the journal as the process sees it. */
typedef struct {
    uint64_t *words;
    uint64_t offset;
} journal_area;

typedef struct slot {
    journal_area area;
    uint32_t capacity; /* words of records */

    /* Set by the stream that takes it, before `owner`. */
    slot_start start;
    uint64_t seed;
    uint64_t turn;        /* how many slots the stream had before */
    uint64_t last_commit; /* set when it is handed over */
    _Atomic(tb_stream *) owner;
    struct slot *next; /* in its lane's queue, or among the spare homes */

    /* The lane's, and zero while the slot is free. */
    struct slot_progress {
        uint64_t verified; /* a commit word */
        size_t words_added;
        uint64_t events_added;
        bool begun, spoiled, finished, held;
        struct slot *next_held;
    } sealing;
} slot;

typedef struct {
    os_file file;
    char *path, *link; /* `link` stands in the result if the journal is elsewhere */
    uint64_t file_id;
    bool mirrored; /* areas are private memory, and each change is written to the file */
    journal_area header;
    slot definitions;

    pthread_mutex_t lock; /* for growth and homes */
    uint64_t size;
    uint32_t large_count;
    struct home_extent *home_extents;
    slot *spare_homes;
} journal_file;

/* Takes over both paths; `link` may be NULL. Gives 0 or an errno. */
int journal_create(journal_file *journal, char *path, char *link, mode_t mode, uint64_t file_id);
void journal_free(journal_file *journal);

/* Sets up the next slot of `storage`, so that a write never calls malloc: it may have interrupted
 * it. NULL if the journal cannot grow. */
slot *journal_add_large_slot(journal_file *journal, slot *storage);
void journal_free_large_slot(slot *large);

/* Gives 0 or an errno. */
int journal_take_home(journal_file *journal, slot **home);
void journal_return_home(journal_file *journal, slot *home); /* `home` may be NULL */

/* All below are signal-safe, and false only if a mirrored journal cannot be written. */

/* Publishes one word, after all that was stored before it. */
bool journal_store(journal_file *journal, journal_area area, size_t index, uint64_t value);

/* Carries words that were stored directly to the file, if the journal is mirrored. */
bool journal_mirror(journal_file *journal, journal_area area, size_t index, size_t count);

/* Empties a slot, for records from `start` on. */
bool slot_begin(journal_file *journal, slot *taken, const slot_start *start);

static inline uint64_t *slot_records(const slot *of) {
    return of->area.words + SLOT_HEADER_WORDS;
}

static inline bool slot_is_large(const slot *which) {
    return which->capacity > SMALL_SLOT / WORD;
}

#endif
