/* Appends frames to a file, and keeps its index and checkpoints. Writer, repair and amender all
 * go through it. Calls that give an int give 0 or an errno, and can be tried again. */
#ifndef WRITE_APPENDER_H
#define WRITE_APPENDER_H

#include "base/os.h"
#include "format/footer.h"
#include "format/index.h"

typedef struct {
    /* Set by its owner; the rest starts zeroed. */
    os_file *file;
    ledger *account;
    uint64_t file_id;
    uint64_t first_sequence; /* 0 for the writer, which alone writes checkpoints */
    _Atomic uint64_t end;
    bool resumed; /* syncs each frame but second copies, so a crash leaves no hole that matters */
    void (*on_append)(void *context, uint64_t end);
    void *context;

    pthread_mutex_t lock, sync_lock;
    uint64_t appended, synced, checkpoint_at;
    bool name_synced, torn;        /* torn: part of a frame may lie past `end` */
    ARRAY_OF(index_entry) entries; /* the top of the index */
    index_entry latest;            /* frames that are not under `entries` yet */
    byte_array scratch, copy;      /* kept, or each calling thread's malloc arena would hold one */
} appender;

void appender_start(appender *to);
void appender_free(appender *to);

/* The caller of these four holds `lock` if there are other threads. */

/* Takes over a stretch of the frames that are in the file already. */
int appender_index(appender *to, const index_entry *entry);

/* The payload has room for a header before it. */
int appender_add(appender *to, frame_header kind, sink payload, uint64_t *position);

/* Appends the payload of a frame again. */
int appender_copy(appender *to, const frame *source, uint8_t flags, uint64_t *position);
int appender_add_footer(appender *to, uint32_t flags);

/* Syncs the file and, once, its name. */
int appender_sync(appender *to);

/* Reads a frame that an appender wrote. EBADMSG if it is not intact. */
int frame_read_back(os_file *file, uint64_t position, budget *memory, byte_array *buffer,
                    frame *found);

#endif
