/* Process and thread numbers for viewers, which know one machine and one timeline a thread. A
 * number is kept unless it is taken or out of range; then the name tells the real one. */
#ifndef TOOLS_EXPORT_IDENTITY_H
#define TOOLS_EXPORT_IDENTITY_H

#include "containers/id_map.h"
#include "events/trace_event.h"

/* A zeroed one is empty. */
typedef struct {
    id_map pids, taken;
    uint32_t invented;
} identities;

enum { LONGEST_IDENTITY = 512 };

typedef struct {
    uint32_t pid, tid;
    bool new_process;
    char process_name[LONGEST_IDENTITY], thread_name[LONGEST_IDENTITY];
} identity;

/* Once for each lane of a track. */
void identify(identities *known, const track *owner, uint32_t lane_number, identity *result);
void identities_free(identities *known);

#endif
