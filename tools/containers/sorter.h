/* A stable sort of any number of records in bounded memory; the rest waits in a temporary file.
 *
 * Keys sort as bytes. The first byte is the section, and each section is read by itself. */
#ifndef TOOLS_CONTAINERS_SORTER_H
#define TOOLS_CONTAINERS_SORTER_H

#include <endian.h>

#include "containers/runs.h"

enum { SORT_SECTIONS = 12 };

typedef struct sorter sorter;
typedef struct sort_scan sort_scan;

sorter *sorter_new(size_t memory);
void sorter_free(sorter *sorting); /* takes NULL */

/* Adds a record, and gives the room for its data, to be filled before the next call. */
void *sorter_append(sorter *sorting, tb_bytes sort_by, size_t data_size);

/* The same for a key of three numbers, which record_number gives back. Its section is 0. */
static inline void *sorter_append_numbered(sorter *sorting, uint32_t group, uint64_t second,
                                           uint64_t third, size_t data_size) {
    const uint64_t numbers[] = {htobe64(group), htobe64(second), htobe64(third)};
    return sorter_append(sorting, (tb_bytes){(const char *)numbers, sizeof numbers}, data_size);
}

static inline uint64_t record_number(const sort_record *record, unsigned index) {
    return be64toh(record->words[index]);
}

/* A sorter in which records with equal keys become one; add to it with sorter_combine. */
typedef void record_combiner(const void *context, const sort_record *into, const uint64_t *data);
sorter *sorter_new_combining(size_t memory, record_combiner *combine, const void *context);
void sorter_combine(sorter *sorting, tb_bytes sort_by, const uint64_t *data, size_t data_size);

/* The records of a section in order, each valid until the next. Add none while a scan is open. */
sort_scan *sort_scan_open(sorter *sorting, unsigned section);
const sort_record *sort_scan_next(sort_scan *scan);
void sort_scan_close(sort_scan *scan);

#endif
