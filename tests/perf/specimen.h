/* Small perf.data files of every form, made here so that each sample's bytes are known. */
#ifndef TESTS_PERF_SPECIMEN_H
#define TESTS_PERF_SPECIMEN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tracebook.h>

enum {
    BIG_ENDIAN_FORM = 1,
    PIPE_FORM = 2,
    COMPRESSED_FORM = 4,
    TWO_EVENTS = 8, /* every third sample is of a second event, which has no call chain */
    KILLED = 16,
    FORMS = 32
};

enum { SPECIMEN_PID = 700, CODE_START = 0x400000, SAMPLES_PER_ROUND = 8 };

typedef struct {
    unsigned form;
    char *bytes;
    size_t size;
    size_t data_start, data_end;
    size_t sample_count;
    size_t *starts, *ends; /* of each sample, or of the compressed record that holds it */
} specimen;

/* One specimen at a time is valid. Two threads take turns, and the times of a round are written
 * as perf does: first all of one thread, then all of the other. */
const specimen *make_specimen(unsigned form, size_t samples);

/* Adds a LOST or LOST_SAMPLES record to the end of a specimen in the pipe form. */
void append_loss(uint32_t type, unsigned misc, uint64_t time, uint64_t count);

/* Sample `number` in time order has this time, and its period is 1000 + `number`. */
static inline uint64_t specimen_time(uint64_t number) {
    return UINT64_C(5000000000) + number * 1001;
}

/* Checks a file in this process, and repairs it to `output` unless that is NULL. */
tb_report scan_perf(const char *path, const char *output);

/* Requires that each sample in the file is one of the specimen's, unchanged. Gives their count. */
size_t assert_only_true_samples(const char *path);

#endif
