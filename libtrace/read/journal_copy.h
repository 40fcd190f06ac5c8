/* A copy in memory of the valid slots of a journal, and their replay (spec/recovery.md). */
#ifndef READ_JOURNAL_COPY_H
#define READ_JOURNAL_COPY_H

#include "format/journal.h"
#include "read/trace.h"

typedef struct {
    slot_header header;
    size_t records, length; /* in `words` */
} copied_slot;

typedef struct {
    bool exists;
    journal_state state;
    journal_header header;
    uint64_t flaw_position; /* TB_UNKNOWN if it has none */
    ARRAY_OF(copied_slot) slots;
    ARRAY_OF(uint64_t) words;
} journal_copy;

/* The path of a file's journal, or NULL. */
char *journal_path(budget *memory, const char *path);

void journal_copy_read(trace *source, journal_copy *copy);
void journal_copy_free(journal_copy *copy, budget *memory);

/* Makes frames of what the file lacks, counts them, and judges whether the end is proved. */
void replay(trace *source, journal_copy *copy);

#endif
