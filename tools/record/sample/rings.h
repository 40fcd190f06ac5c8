/* The kernel's ring buffers, read as one sequence in order of time. */
#ifndef TOOLS_RECORD_SAMPLE_RINGS_H
#define TOOLS_RECORD_SAMPLE_RINGS_H

#include "record/sample/events.h"

typedef struct {
    struct perf_event_mmap_page *page; /* NULL if nothing writes here */
    int descriptor, cpu;
    bool of_stacks;
    uint64_t head, tail;
    uint64_t time; /* of the record at `tail` */
} ring;

/* Each CPU has one for samples and tasks, and one for stack probes, whose loss costs no sample. */
typedef struct {
    ring *rings, **heap;
    size_t count, data_size;
} ring_set;

/* The data bytes of each of `count` rings, so that all fit in `memory`; 0 if they cannot. */
size_t ring_data_size(uint64_t memory, size_t count, size_t page_size);

/* A ring that is half full wakes the epoll set. False after saying why. */
bool rings_open(ring_set *set, const event_set *events, uint64_t memory, int wakeups);

typedef void record_handler(void *context, const struct perf_event_header *record,
                            const ring *from);

/* Hands over all records up to `horizon`, which must have passed. Whatever caused one of them
 * (the fork, the mapping) was in its ring by then, so it comes first. */
void rings_drain(ring_set *set, uint64_t horizon, record_handler *handle, void *context);

void rings_close(ring_set *set);

#endif
