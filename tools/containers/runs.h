/* The records of a sorter, and runs of them in a temporary file. */
#ifndef TOOLS_CONTAINERS_RUNS_H
#define TOOLS_CONTAINERS_RUNS_H

#include "containers/array.h"
#include "containers/spill.h"

typedef struct {
    uint32_t key_size, data_size; /* in bytes */
    uint64_t words[];             /* the key, padded with zeros, then the data */
} sort_record;

static inline tb_bytes record_key(const sort_record *record) {
    return (tb_bytes){(const char *)record->words, record->key_size};
}

static inline uint64_t *record_data(const sort_record *record) {
    return (uint64_t *)record->words + whole_words(record->key_size);
}

/* With its head. */
static inline size_t record_words(const sort_record *record) {
    return 1 + whole_words(record->key_size) + whole_words(record->data_size);
}

/* A zeroed one is empty; free its arrays and close its file. */
typedef struct {
    spill file;
    word_array pending, previous_key;
} run_writer;

void run_write(run_writer *out, const sort_record *record);

/* Gives the offset at which one run ends, and the next begins. */
uint64_t run_end(run_writer *out);

/* Set `offset` and `end`, and zero the rest; free its arrays. */
typedef struct {
    uint64_t offset, end;
    word_array buffer, record;
    size_t taken; /* from `buffer` */
} run_reader;

/* Valid until the next call; NULL at the end. */
const sort_record *run_read(run_reader *in, spill *file);

#endif
