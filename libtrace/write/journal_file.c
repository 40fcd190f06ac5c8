#include "write/journal_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

enum { EXTENT = LARGE_SLOT }; /* a multiple of every page size */

bool journal_mirror(journal_file *journal, journal_area area, size_t index, size_t count) {
    return !journal->mirrored || os_write(&journal->file, area.words + index, count * WORD,
                                          area.offset + index * WORD) == 0;
}

bool journal_store(journal_file *journal, journal_area area, size_t index, uint64_t value) {
    value = htole64(value);
    if (journal->mirrored && os_write(&journal->file, &value, WORD, area.offset + index * WORD))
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

static void format_extent(const journal_file *journal, uint64_t *words, size_t slot_size) {
    size_t at = 0;
    if (!journal->extents.count) {
        char boot_id[OS_NAME_SIZE];
        os_boot_id(boot_id);
        journal_header_encode(words, journal->file_id, boot_hash(boot_id));
        at = SMALL_SLOT;
    }
    for (; at < EXTENT; at += slot_size) {
        uint64_t *header = words + at / WORD;
        header[SLOT_TAG] = htole64(slot_tag(slot_size));
        for (size_t i = SLOT_SEALED; i < SLOT_HEADER_WORDS; i++) header[i] = htole64(guard(0));
    }
}

/* Written out before it is mapped, so that a full disk is an error here and not SIGBUS later. */
static int write_extent(journal_file *journal, size_t slot_size, uint64_t offset, void **words) {
    if (!(*words = os_pages(EXTENT))) return ENOMEM;
    format_extent(journal, *words, slot_size);
    int code = os_write(&journal->file, *words, EXTENT, offset);
    if (!code && journal->mirrored) return 0;
    os_free_pages(*words, EXTENT);
    if (code)
        os_truncate(&journal->file, offset);
    else if (!(*words = os_map_shared(&journal->file, offset, EXTENT)))
        return ENOMEM;
    return code;
}

/* The new slots are those of the last extent. */
static int grow(journal_file *journal, size_t slot_size) {
    uint64_t offset = journal->extents.count * EXTENT;
    size_t count = EXTENT / slot_size;
    struct extent added = {.slots = budget_take(&journal->memory, count * sizeof(slot))};
    bool listed = ARRAY_RESERVE(&journal->memory, &journal->extents, journal->extents.count + 1);
    int code =
        added.slots && listed ? write_extent(journal, slot_size, offset, &added.words) : ENOMEM;
    if (code) return budget_give(&journal->memory, added.slots), code;
    journal->extents.items[journal->extents.count++] = added;
    if (!offset) journal->header.words = added.words;
    journal_store(journal, journal->header, JOURNAL_SIZE, guard(offset + EXTENT));
    for (size_t i = count; i-- > !offset;) {
        slot *fresh = &added.slots[i];
        fresh->area =
            (journal_area){(uint64_t *)added.words + i * slot_size / WORD, offset + i * slot_size};
        fresh->capacity = (uint32_t)(slot_size / WORD - SLOT_HEADER_WORDS);
        if (slot_size == LARGE_SLOT) continue;
        fresh->next = journal->spare_homes;
        journal->spare_homes = fresh;
    }
    return 0;
}

int journal_create(journal_file *journal, char *path, char *link, mode_t mode, uint64_t file_id) {
    *journal =
        (journal_file){.path = path, .link = link, .file_id = file_id, .memory.limit = SIZE_MAX};
    pthread_mutex_init(&journal->lock, NULL);
    int code = os_open(&journal->file, path, O_RDWR | O_CREAT | O_EXCL, mode);
    if (code) return code;
    journal->mirrored = !os_overwrites_in_place(&journal->file);
    if ((code = grow(journal, SMALL_SLOT)) || (code = grow(journal, LARGE_SLOT))) return code;
    journal->definitions.area = journal->extents.items[1].slots->area;
    journal->definitions.capacity = journal->extents.items[1].slots->capacity;
    return link ? os_link(path, link) : 0;
}

void journal_free(journal_file *journal) {
    for (size_t i = 0; i < journal->extents.count; i++) {
        os_free_pages(journal->extents.items[i].words, EXTENT);
        budget_give(&journal->memory, journal->extents.items[i].slots);
    }
    ARRAY_FREE(&journal->memory, &journal->extents);
    os_close(&journal->file);
    free(journal->path);
    free(journal->link);
}

slot *journal_add_large_slot(journal_file *journal) {
    pthread_mutex_lock(&journal->lock);
    slot *added =
        grow(journal, LARGE_SLOT) ? NULL : journal->extents.items[journal->extents.count - 1].slots;
    pthread_mutex_unlock(&journal->lock);
    return added;
}

slot *journal_take_home(journal_file *journal) {
    pthread_mutex_lock(&journal->lock);
    if (!journal->spare_homes) grow(journal, SMALL_SLOT);
    slot *home = journal->spare_homes;
    if (home) journal->spare_homes = home->next;
    pthread_mutex_unlock(&journal->lock);
    return home;
}

void journal_return_home(journal_file *journal, slot *home) {
    journal_store(journal, home->area, SLOT_DROPPED, guard(0));
    pthread_mutex_lock(&journal->lock);
    home->next = journal->spare_homes;
    journal->spare_homes = home;
    pthread_mutex_unlock(&journal->lock);
}
