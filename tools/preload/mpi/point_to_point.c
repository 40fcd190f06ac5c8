/* The wrappers of the calls that send, receive and probe. A send is written when it is posted, and
 * a receive when it completes, with the peer, tag and size that it turned out to have. */
#include "preload/mpi/messages.h"

static pending_message outgoing(int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
    return (pending_message){.group = group_of(comm),
                             .is_send = true,
                             .peer = peer,
                             .tag = tag,
                             .bytes = bytes_of(count, type)};
}

static void sent(const mpi_span *span, pending_message message) {
    write_send(span, &message);
}

static void received(const mpi_span *span, MPI_Comm comm, const MPI_Status *status) {
    message_group group = group_of(comm);
    write_receive(span, &group, status);
}

static void keep_send(MPI_Request request, pending_message message) {
    message.handle = (uintptr_t)request;
    message.is_persistent = true;
    pending_add(message);
}

/* Receives from MPI_PROC_NULL share one handle, and bring nothing. */
static void await(const void *handle, int peer, MPI_Comm comm, bool is_persistent) {
    if (peer == MPI_PROC_NULL) return;
    pending_add((pending_message){
        .handle = (uintptr_t)handle, .group = group_of(comm), .is_persistent = is_persistent});
}

static void started(const mpi_span *span, int count, const MPI_Request requests[]) {
    for (int i = 0; i < count; i++) {
        const pending_message *message = pending_find(requests[i]);
        if (message && message->is_send) write_send(span, message);
    }
}

#define MESSAGE int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm
#define AS_GIVEN count, type, peer, tag, comm

#define WRAP_SENDS(blocking, immediate)                                                            \
    WRAP(blocking, (const void *data, MESSAGE), (data, AS_GIVEN), sent(&span, outgoing(AS_GIVEN))) \
    WRAP(immediate, (const void *data, MESSAGE, MPI_Request *request), (data, AS_GIVEN, request),  \
         sent(&span, outgoing(AS_GIVEN)))                                                          \
    WRAP(blocking##_init, (const void *data, MESSAGE, MPI_Request *request),                       \
         (data, AS_GIVEN, request), keep_send(*request, outgoing(AS_GIVEN)))

/* The peer and size are needed also where the program ignores them. */
#define NEEDED(status) ((status) = (status) == MPI_STATUS_IGNORE ? &(MPI_Status){0} : (status))

/* clang-format off */
WRAP_SENDS(Send, Isend)
WRAP_SENDS(Bsend, Ibsend)
WRAP_SENDS(Rsend, Irsend)
WRAP_SENDS(Ssend, Issend)

WRAP(Recv, (void *data, MESSAGE, MPI_Status *status), (data, AS_GIVEN, NEEDED(status)),
     received(&span, comm, status))
WRAP(Irecv, (void *data, MESSAGE, MPI_Request *request), (data, AS_GIVEN, request),
     await(*request, peer, comm, false))
WRAP(Recv_init, (void *data, MESSAGE, MPI_Request *request), (data, AS_GIVEN, request),
     await(*request, peer, comm, true))
WRAP(Start, (MPI_Request *request), (request), started(&span, 1, request))
WRAP(Startall, (int count, MPI_Request requests[]), (count, requests),
     started(&span, count, requests))

WRAP(Sendrecv,
     (const void *out, int count, MPI_Datatype type, int peer, int tag, void *in, int in_count,
      MPI_Datatype in_type, int source, int in_tag, MPI_Comm comm, MPI_Status *status),
     (out, count, type, peer, tag, in, in_count, in_type, source, in_tag, comm, NEEDED(status)),
     (sent(&span, outgoing(AS_GIVEN)), received(&span, comm, status)))
WRAP(Sendrecv_replace,
     (void *data, int count, MPI_Datatype type, int peer, int tag, int source, int in_tag,
      MPI_Comm comm, MPI_Status *status),
     (data, count, type, peer, tag, source, in_tag, comm, NEEDED(status)),
     (sent(&span, outgoing(AS_GIVEN)), received(&span, comm, status)))

WRAP(Probe, (int peer, int tag, MPI_Comm comm, MPI_Status *status), (peer, tag, comm, status),
     NOTHING)
WRAP(Iprobe, (int peer, int tag, MPI_Comm comm, int *found, MPI_Status *status),
     (peer, tag, comm, found, status), NOTHING)
WRAP(Mprobe, (int peer, int tag, MPI_Comm comm, MPI_Message *match, MPI_Status *status),
     (peer, tag, comm, match, status), await(*match, peer, comm, false))
WRAP(Improbe,
     (int peer, int tag, MPI_Comm comm, int *found, MPI_Message *match, MPI_Status *status),
     (peer, tag, comm, found, match, status), *found ? await(*match, peer, comm, false) : NOTHING)
/* clang-format on */

int MPI_Mrecv(void *data, int count, MPI_Datatype type, MPI_Message *match, MPI_Status *status) {
    BEGIN_SPAN(MPI_Mrecv);
    pending_message *message = match ? pending_find(*match) : NULL;
    int outcome = PMPI_Mrecv(data, count, type, match, NEEDED(status));
    if (outcome == MPI_SUCCESS) pending_complete(&span, message, status);
    return span_end(&span, outcome);
}

int MPI_Imrecv(void *data, int count, MPI_Datatype type, MPI_Message *match, MPI_Request *request) {
    BEGIN_SPAN(MPI_Imrecv);
    pending_message *message = match ? pending_find(*match) : NULL;
    int outcome = PMPI_Imrecv(data, count, type, match, request);
    if (outcome == MPI_SUCCESS && message) {
        pending_message receive = {.handle = (uintptr_t)*request, .group = message->group};
        pending_remove(message);
        pending_add(receive);
    }
    return span_end(&span, outcome);
}
