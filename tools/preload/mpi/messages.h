/* Point-to-point messages, and the requests that stand for them until they start or arrive. */
#ifndef TOOLS_PRELOAD_MPI_MESSAGES_H
#define TOOLS_PRELOAD_MPI_MESSAGES_H

#include "preload/mpi/groups.h"

typedef struct {
    uint64_t handle; /* an MPI_Request, or the MPI_Message of a matched probe */
    message_group group;
    bool is_send, is_persistent;
    int peer, tag; /* of a send, as are `bytes` */
    uint64_t bytes;
} pending_message;

void write_send(const mpi_span *span, const pending_message *message);
void write_receive(const mpi_span *span, const message_group *group, const MPI_Status *status);

void pending_add(pending_message message);

/* Look a handle up before the call that frees it: afterwards another thread may be given it. */
pending_message *pending_find(const void *handle);

/* Both take NULL. A persistent request outlives its completion. */
void pending_complete(const mpi_span *span, pending_message *message, const MPI_Status *status);
void pending_remove(pending_message *message);

#endif
