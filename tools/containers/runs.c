/* In the file, a record leaves out the words that its key shares with the one before, since call
 * paths share most. Their count comes first, then its head, then its other words. */
#include "containers/runs.h"

#include <string.h>

#include "containers/numbers.h"

enum { BUFFER_WORDS = 4096 };

static void write_pending(run_writer *out) {
    spill_append(&out->file, out->pending.items, out->pending.count * sizeof(uint64_t));
    out->pending.count = 0;
}

void run_write(run_writer *out, const sort_record *record) {
    word_array *previous = &out->previous_key;
    size_t shared = 0, key_words = whole_words(record->key_size);
    while (shared < smaller(previous->count, key_words) &&
           previous->items[shared] == record->words[shared])
        shared++;
    size_t rest = record_words(record) - 1 - shared;
    uint64_t *words = ARRAY_EXTEND(out->pending, 2 + rest);
    words[0] = shared;
    memcpy(words + 1, record, sizeof *record);
    memcpy(words + 2, record->words + shared, rest * sizeof *words);
    previous->count = shared;
    memcpy(ARRAY_EXTEND(*previous, key_words - shared), words + 2,
           (key_words - shared) * sizeof *words);
    if (out->pending.count >= 4 * BUFFER_WORDS) write_pending(out);
}

uint64_t run_end(run_writer *out) {
    if (out->pending.count) write_pending(out);
    out->previous_key.count = 0;
    return out->file.size;
}

static inline bool read_words(run_reader *in, spill *file, void *into, size_t count) {
    for (size_t done = 0, part; done < count; done += part, in->taken += part) {
        if (in->taken == in->buffer.count) {
            size_t more = smaller((in->end - in->offset) / sizeof(uint64_t), BUFFER_WORDS);
            if (!more) return false;
            in->taken = in->buffer.count = 0;
            spill_read(file, in->offset, ARRAY_EXTEND(in->buffer, more), more * sizeof(uint64_t));
            in->offset += more * sizeof(uint64_t);
        }
        part = smaller(count - done, in->buffer.count - in->taken);
        memcpy((uint64_t *)into + done, in->buffer.items + in->taken, part * sizeof(uint64_t));
    }
    return true;
}

const sort_record *run_read(run_reader *in, spill *file) {
    uint64_t shared = 0;
    sort_record head = {0};
    if (!read_words(in, file, &shared, 1) || !read_words(in, file, &head, 1)) return NULL;
    ARRAY_RESERVE(in->record, record_words(&head));
    sort_record *record = memcpy(in->record.items, &head, sizeof head);
    read_words(in, file, record->words + shared, record_words(&head) - 1 - shared);
    return record;
}
