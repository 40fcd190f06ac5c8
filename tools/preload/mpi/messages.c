#include "preload/mpi/messages.h"

#include <stdlib.h>

#include "record/shared/keyed.h"

static keyed_set pending;
static pthread_mutex_t pending_lock = PTHREAD_MUTEX_INITIALIZER;

static void write_message(const mpi_span *span, tb_kind kind, const message_group *group, int peer,
                          int tag, uint64_t bytes) {
    tb_value values[] = {
        {0}, {.i = world_rank_of(group, peer)}, {.i = tag}, {.u = bytes}, {.u = group->name}};
    span_event(span, kind, values);
}

void write_send(const mpi_span *span, const pending_message *message) {
    if (message->peer != MPI_PROC_NULL)
        write_message(span, TB_SEND, &message->group, message->peer, message->tag, message->bytes);
}

void write_receive(const mpi_span *span, const message_group *group, const MPI_Status *status) {
    int cancelled = 0;
    MPI_Count bytes = 0;
    PMPI_Test_cancelled(status, &cancelled);
    if (cancelled || status->MPI_SOURCE < 0) return; /* MPI_PROC_NULL, or an inactive request */
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    write_message(span, TB_RECEIVE, group, status->MPI_SOURCE, status->MPI_TAG,
                  bytes > 0 ? (uint64_t)bytes : 0);
}

void pending_add(pending_message message) {
    pending_message *kept = malloc(sizeof *kept);
    if (!kept) return;
    *kept = message;
    pthread_mutex_lock(&pending_lock);
    if (!keyed_put(&pending, kept)) free(kept);
    pthread_mutex_unlock(&pending_lock);
}

pending_message *pending_find(const void *handle) {
    pthread_mutex_lock(&pending_lock);
    pending_message *found = keyed_find(&pending, (uintptr_t)handle);
    pthread_mutex_unlock(&pending_lock);
    return found;
}

void pending_remove(pending_message *message) {
    if (!message) return;
    pthread_mutex_lock(&pending_lock);
    keyed_remove(&pending, message);
    pthread_mutex_unlock(&pending_lock);
    free(message);
}

void pending_complete(const mpi_span *span, pending_message *message, const MPI_Status *status) {
    if (!message) return;
    if (!message->is_send) write_receive(span, &message->group, status);
    if (!message->is_persistent) pending_remove(message);
}
