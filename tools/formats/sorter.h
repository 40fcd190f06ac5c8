/* A stable sort of any number of records in fixed memory; sorted runs wait in a nameless file. */
#ifndef TOOLS_FORMATS_SORTER_H
#define TOOLS_FORMATS_SORTER_H

#include <tracebook.h>

enum { MOST_SORTED_RECORD = 64 << 10 };

/* Records are ordered by group, then time, then rank. */
typedef struct {
    int64_t time;
    uint64_t rank;
    uint32_t group;
    uint32_t size; /* of the record */
} sort_key;

typedef struct sorter sorter;

/* `memory` is at least 1 MiB. It sorts up to memory * memory / 1 KiB bytes within that. */
sorter *sorter_open(size_t memory);
void sorter_close(sorter *records);

/* Room for the record, to be filled before the next call. */
char *sorter_add(sorter *records, sort_key key);

/* The next record in order, valid until the next call; NULL at the end. No more can be added. */
const char *sorter_next(sorter *records, sort_key *key);

#endif
