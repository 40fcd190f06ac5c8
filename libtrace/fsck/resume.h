/* Takes over a file whose writer is gone, to append to it. */
#ifndef FSCK_RESUME_H
#define FSCK_RESUME_H

#include "read/trace.h"
#include "write/appender.h"

typedef struct {
    os_lock lock;
    os_file handle;
    appender out;
} resumption;

/* Locks the file, which must come before it is loaded. Each gives 0 or an errno. */
int resume_lock(resumption *job, tb_file *file);

/* Readies the appender: it goes on at `end`, with an index over all that `source` holds. */
int resume_appending(resumption *job, trace *source, uint64_t end);

/* Appends the closing footer, and syncs. */
int resume_close(resumption *job, const trace *source);
void resume_free(resumption *job);

/* Tells why the file could not be changed, and gives the status for it. */
tb_status tell_change_failed(tb_file *file, int code);

#endif
