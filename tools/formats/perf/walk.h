/* The walk over one file's records: it counts, tells of damage, and hands on what is intact. */
#ifndef TOOLS_FORMATS_PERF_WALK_H
#define TOOLS_FORMATS_PERF_WALK_H

#include "formats/perf/record.h"

typedef struct {
    const char *path;
    int file;
    uint64_t offset; /* of the record, or of the compressed one that held it */
    bool was_compressed;
} record_source;

typedef struct {
    void *context;
    void (*on_record)(void *context, const perf_record *record, const record_source *source);
    void (*on_loss)(void *context); /* samples may be missing here; may be NULL */
} record_sink;

/* What the kernel could not record. It tells of a full buffer only with the next record in that
 * buffer, so the sums that perf adds at the end count the same loss, and may count more. */
typedef struct {
    uint64_t overflowed; /* LOST */
    uint64_t summed_up;  /* LOST_SAMPLES without a time: perf's, from PERF_FORMAT_LOST */
    uint64_t discarded;  /* LOST_SAMPLES with a time: the hardware's, which never met a buffer */
} kernel_losses;

/* Adds a record's loss, and gives by how much the total has grown. */
uint64_t count_kernel_loss(kernel_losses *losses, const perf_record *record, bool big_endian);

typedef struct {
    perf_layout *layout;
    const record_sink *sink; /* may be NULL */
    kernel_losses losses;
    id_map threads;
    uint32_t last_thread;
    uint64_t bytes_before; /* of the files that were walked earlier, for progress */
} perf_walk;

/* The file with the header, and a bare stream of the directory form. */
void walk_main_file(perf_walk *walk, const char *path);
void walk_part(perf_walk *walk, const char *path);

#endif
