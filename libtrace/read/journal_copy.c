#include "read/journal_copy.h"

#include <errno.h>
#include <fcntl.h>

char *journal_path(budget *memory, const char *path) {
    size_t length = strlen(path);
    char *own = budget_take(memory, length + sizeof "j");
    if (!own) return NULL;
    memcpy(own, path, length + 1);
    own[length] = length && path[length - 1] == 'B' ? 'J' : 'j';
    return own;
}

static void note_flaw(journal_copy *copy, uint64_t position) {
    copy->flaw_position = lesser(copy->flaw_position, position);
}

/* Gives how far on the next slot stands. */
static size_t copy_slot(trace *source, journal_copy *copy, const uint64_t *words, size_t size,
                        uint64_t position) {
    copied_slot own = {slot_header_decode(cursor_over(words, size)), copy->words.count, 0};
    if (!own.header.size || own.header.size > size) return note_flaw(copy, position), SMALL_SLOT;
    if (!own.header.intact) note_flaw(copy, position);
    if (!own.header.commit) return own.header.size;
    own.length = own.header.commit & COMMIT_LENGTH;
    uint64_t seed = slot_seed(copy->header.file_id, &own.header.start);
    words += SLOT_HEADER_WORDS;
    if (commit_extend(commit_empty(seed), seed, words, own.length) != own.header.commit) {
        note_flaw(copy, position);
    } else if (ARRAY_RESERVE(source->memory, &copy->words, own.records + own.length) &&
               ARRAY_PUSH(source->memory, &copy->slots, own)) {
        memcpy(copy->words.items + own.records, words, own.length * WORD);
        copy->words.count += own.length;
    }
    return own.header.size;
}

static int copy_extent(trace *source, journal_copy *copy, os_file *file, uint64_t *words,
                       uint64_t start) {
    int code = os_read(file, words, LARGE_SLOT, start);
    for (size_t at = start ? 0 : SMALL_SLOT; !code && at < LARGE_SLOT;)
        at += copy_slot(source, copy, words + at / WORD, LARGE_SLOT - at, start + at);
    return code;
}

static int copy_all(trace *source, journal_copy *copy, os_file *file, uint64_t *words) {
    uint64_t size = 0;
    int code = os_read(file, words, JOURNAL_HEADER_WORDS * WORD, 0);
    if (code || (code = os_size(file, &size))) return code;
    copy->state =
        journal_header_decode(cursor_over(words, JOURNAL_HEADER_WORDS * WORD), &copy->header);
    if (copy->state != JOURNAL_VALID) return 0;
    if (!copy->header.intact)
        note_flaw(copy, 0);
    else if (size < copy->header.size)
        note_flaw(copy, size);
    else
        size = copy->header.size; /* an extent beyond it was still being written out */
    for (uint64_t start = 0; !code && start < size && trace_is_readable(source);
         start += LARGE_SLOT)
        if (start != DEFINITIONS_SLOT_OFFSET) code = copy_extent(source, copy, file, words, start);
    /* Last, so that a live writer has defined all that the events above use. */
    return code || size <= DEFINITIONS_SLOT_OFFSET
               ? code
               : copy_extent(source, copy, file, words, DEFINITIONS_SLOT_OFFSET);
}

void journal_copy_read(trace *source, journal_copy *copy) {
    *copy = (journal_copy){.state = JOURNAL_INVALID, .flaw_position = TB_UNKNOWN};
    char *path = journal_path(source->memory, source->file->path);
    os_file file = {0};
    int code = path ? os_open(&file, path, O_RDONLY, 0) : ENOMEM;
    copy->exists = !code;
    if (!code) {
        uint64_t *words = budget_take(source->memory, LARGE_SLOT);
        code = words ? copy_all(source, copy, &file, words) : ENOMEM;
        budget_give(source->memory, words);
    }
    if (code && code != ENOENT && code != ENAMETOOLONG && code != ENOTDIR) {
        source->failure_detail = "its journal";
        trace_fail_system(source, code);
    }
    os_close(&file);
    budget_give(source->memory, path);
}

void journal_copy_free(journal_copy *copy, budget *memory) {
    ARRAY_FREE(memory, &copy->slots);
    ARRAY_FREE(memory, &copy->words);
}
