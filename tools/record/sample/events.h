/* The kernel's side of sampling: the events of perf_event_open(2), on every CPU. */
#ifndef TOOLS_RECORD_SAMPLE_EVENTS_H
#define TOOLS_RECORD_SAMPLE_EVENTS_H

#include <linux/perf_event.h>

#include "record/sample/catalog.h"
#include "record/system.h"

typedef struct {
    sampled_event event;
    uint64_t frequency, memory;
    pid_t pid; /* to attach to */
    bool all_cpus;
} sampling;

typedef enum {
    ROLE_SAMPLES,
    ROLE_TASKS, /* forks, names and code mappings: apart, so that they go on during a pause */
    ROLE_STACKS /* data mappings and a share of page faults, which show how far stacks grow */
} event_role;

enum { FAULTS_PER_PROBE = 16, PROBE_FRAMES = 16 };

typedef struct {
    int descriptor, cpu;
    event_role role;
} open_event;

/* Samples have TID, TIME, two words (ID and PERIOD, or for stacks ADDR and ID), CALLCHAIN and
 * REGS_USER with the stack pointer. Other records end with TID, TIME and ID. */
typedef struct {
    ARRAY_OF(open_event) opened;
    int cpus;
    bool sees_kernel, has_build_ids, counts_lost;
} event_set;

/* Events for the command start at its exec; the others wait for events_enable.
 * False after saying why. */
bool events_open(event_set *events, const sampling *what, pid_t command, bool paused);
void events_enable(const event_set *events, event_role role, bool enabled);

/* Records that found no room, as far as the kernel can tell; it can since Linux 6.0. */
uint64_t events_lost(const event_set *events);

void events_close(event_set *events);

#endif
