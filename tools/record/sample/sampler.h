/* Samples call stacks into a writer: a stream for each thread, a process for each image. */
#ifndef TOOLS_RECORD_SAMPLE_SAMPLER_H
#define TOOLS_RECORD_SAMPLE_SAMPLER_H

#include "record/sample/events.h"

typedef struct sampler sampler;

typedef struct {
    uint64_t samples, lost, throttled;
} sample_totals;

/* `command` has not reached its exec yet. `wakeups` is an epoll set. NULL after saying why. */
sampler *sampler_open(tb_writer *writer, const sampling *what, pid_t command, bool paused,
                      int wakeups);

void sampler_enable(sampler *self, bool enabled);

/* Moves what the kernel has gathered to the writer. */
void sampler_drain(sampler *self);

/* For a process that was attached to. */
bool sampler_target_has_ended(const sampler *self);

/* After the command died of `signal`: writes the fault, if a stack was running out. */
bool sampler_write_overflow(sampler *self, int signal);

sample_totals sampler_close(sampler *self);

#endif
