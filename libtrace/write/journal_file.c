#include "write/journal_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "base/error.h"

enum { EXTENT = LARGE_SLOT }; /* a multiple of every page size */

struct home_extent {
    struct home_extent *next;
    journal_area area;
    slot slots[EXTENT / SMALL_SLOT];
};

static bool write_words(journal_file *journal, const uint64_t *words, size_t count,
                        uint64_t offset) {
    PROTECT_HOST;
    return os_write(&journal->file, words, count * WORD, offset) == 0;
}

bool journal_mirror(journal_file *journal, journal_area area, size_t index, size_t count) {
    return !journal->mirrored ||
           write_words(journal, area.words + index, count, area.offset + index * WORD);
}

bool journal_store(journal_file *journal, journal_area area, size_t index, uint64_t value) {
    value = htole64(value);
    if (journal->mirrored && !write_words(journal, &value, 1, area.offset + index * WORD))
        return false;
    __atomic_store_n(&area.words[index], value, __ATOMIC_RELEASE);
    return true;
}

bool slot_begin(journal_file *journal, slot *taken, const slot_start *start) {
    journal_area area = taken->area;
    taken->start = *start;
    taken->seed = slot_seed(journal->file_id, start);
    /* A kill between these steps leaves an idle slot, never a wrong one. */
    if (!journal_store(journal, area, SLOT_COMMIT, 0)) return false;
    atomic_signal_fence(memory_order_seq_cst);
    slot_start_encode(area.words, start);
    area.words[SLOT_SEALED] = htole64(guard(0));
    return journal_mirror(journal, area, SLOT_STREAM, SLOT_DROP_NUMBER - SLOT_STREAM) &&
           journal_store(journal, area, SLOT_COMMIT, commit_empty(taken->seed));
}

/* The slots of an extent count only once the header gives the journal's new size. */
static void format_slots(uint64_t *words, size_t slot_size, uint64_t offset) {
    for (size_t at = offset ? 0 : SMALL_SLOT; at < EXTENT; at += slot_size) {
        uint64_t *header = words + at / WORD;
        header[SLOT_TAG] = htole64(slot_tag(slot_size));
        for (size_t i = SLOT_SEALED; i < SLOT_HEADER_WORDS; i++) header[i] = htole64(guard(0));
    }
}

static int add_mirrored_extent(journal_file *journal, size_t slot_size, uint64_t offset,
                               void **words) {
    if (!(*words = os_pages(EXTENT))) return ENOMEM;
    format_slots(*words, slot_size, offset);
    int code = os_write(&journal->file, *words, EXTENT, offset);
    if (code) os_free_pages(*words, EXTENT);
    return code;
}

/* Written out before it is mapped, so that a full disk is an error here and not SIGBUS later. */
static int add_mapped_extent(journal_file *journal, size_t slot_size, uint64_t offset,
                             void **words) {
    static uint8_t zeros[EXTENT]; /* not const, which would put them into the binary */
    int code = os_write(&journal->file, zeros, EXTENT, offset);
    if (code) return code;
    if (!(*words = os_map_shared(&journal->file, offset, EXTENT))) return ENOMEM;
    if (offset != DEFINITIONS_SLOT_OFFSET) os_prepare_pages(*words, EXTENT);
    format_slots(*words, slot_size, offset);
    return 0;
}

/* In one write, so that a kill leaves all of it or none. */
static int write_header(journal_file *journal) {
    char boot_id[OS_NAME_SIZE];
    uint64_t words[JOURNAL_HEADER_WORDS];
    os_boot_id(boot_id);
    journal_header_encode(words, journal->file_id, boot_hash(boot_id));
    return os_write(&journal->file, words, sizeof words, 0);
}

static int add_extent(journal_file *journal, size_t slot_size, journal_area *added) {
    uint64_t offset = journal->size;
    void *words;
    int code = (journal->mirrored ? add_mirrored_extent : add_mapped_extent)(journal, slot_size,
                                                                             offset, &words);
    if (code) return os_truncate(&journal->file, offset), code;
    *added = (journal_area){words, offset};
    if (!offset) {
        journal->header = *added;
        code = write_header(journal);
    }
    if (!code && !journal_store(journal, journal->header, JOURNAL_SIZE, guard(offset + EXTENT)))
        code = ENOSPC;
    if (code) return os_free_pages(words, EXTENT), code;
    journal->size += EXTENT;
    return 0;
}

static int add_large_slot(journal_file *journal, slot *added) {
    journal_area area;
    int code = add_extent(journal, LARGE_SLOT, &area);
    if (!code) *added = (slot){.area = area, .capacity = LARGE_SLOT / WORD - SLOT_HEADER_WORDS};
    return code;
}

static int add_homes(journal_file *journal) {
    struct home_extent *added = os_reallocate(NULL, sizeof *added);
    int code = added ? add_extent(journal, SMALL_SLOT, &added->area) : ENOMEM;
    if (code) return free(added), code;
    added->next = journal->home_extents;
    journal->home_extents = added;
    journal_area area = added->area;
    for (size_t i = COUNT_OF(added->slots); i-- > !area.offset;) {
        added->slots[i] =
            (slot){.area = {area.words + i * SMALL_SLOT / WORD, area.offset + i * SMALL_SLOT},
                   .capacity = SMALL_SLOT / WORD - SLOT_HEADER_WORDS,
                   .next = journal->spare_homes};
        journal->spare_homes = &added->slots[i];
    }
    return 0;
}

int journal_create(journal_file *journal, char *path, char *link, mode_t mode, uint64_t file_id) {
    *journal = (journal_file){.path = path, .link = link, .file_id = file_id};
    pthread_mutex_init(&journal->lock, NULL);
    int code = os_open(&journal->file, path, O_RDWR | O_CREAT | O_EXCL, mode);
    if (code) return code;
    journal->mirrored = !os_overwrites_in_place(&journal->file);
    if ((code = add_homes(journal)) || (code = add_large_slot(journal, &journal->definitions)))
        return code;
    return link ? os_link(path, link) : 0;
}

void journal_free_large_slot(slot *large) {
    os_free_pages(large->area.words, EXTENT);
}

void journal_free(journal_file *journal) {
    for (struct home_extent *homes = journal->home_extents, *next; homes; homes = next) {
        next = homes->next;
        os_free_pages(homes->area.words, EXTENT);
        free(homes);
    }
    journal_free_large_slot(&journal->definitions);
    os_close(&journal->file);
    free(journal->path);
    free(journal->link);
}

slot *journal_add_large_slot(journal_file *journal, slot *storage) {
    pthread_mutex_lock(&journal->lock);
    slot *added = &storage[journal->large_count];
    if (add_large_slot(journal, added) == 0)
        journal->large_count++;
    else
        added = NULL;
    pthread_mutex_unlock(&journal->lock);
    return added;
}

int journal_take_home(journal_file *journal, slot **home) {
    pthread_mutex_lock(&journal->lock);
    int code = journal->spare_homes ? 0 : add_homes(journal);
    *home = journal->spare_homes;
    if (*home) journal->spare_homes = (*home)->next;
    pthread_mutex_unlock(&journal->lock);
    return code;
}

void journal_return_home(journal_file *journal, slot *home) {
    if (!home) return;
    journal_store(journal, home->area, SLOT_DROPPED, guard(0));
    pthread_mutex_lock(&journal->lock);
    home->next = journal->spare_homes;
    journal->spare_homes = home;
    pthread_mutex_unlock(&journal->lock);
}
