/* One run, from the start of the command to the finalized result. */
#ifndef TOOLS_RECORD_RECORDING_H
#define TOOLS_RECORD_RECORDING_H

#include "record/control.h"
#include "record/finish.h"
#include "record/sample/sampler.h"

typedef struct {
    const record_options *options;
    result out;
    control channel;
    command child;
    sampler *sampler;    /* NULL if nothing is sampled */
    int wakeups;         /* an epoll set */
    tb_stream *timeline; /* for pauses; opened by the first */
    uint64_t recorded, resumed_at, next_size_check;
    uint32_t faults_taken;
    _Atomic uint32_t alignments_written;
    bool faulted, overflowed, cut_short;
    char *end; /* why it ended; NULL while it goes on */
    finishing progress;
} recording;

/* Records until the command ends, a limit is reached or somebody says stop. Sets `end`, unless it
 * was the command. */
void recording_watch(recording *run);

/* Takes in what the kernel and the traced processes have left since the last call. */
void recording_collect(recording *run);

/* Gives the recorder's exit status. */
int record(const record_options *options);

#endif
