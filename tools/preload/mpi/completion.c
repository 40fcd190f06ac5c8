/* The wrappers of the calls that complete requests. */
#include <stdlib.h>

#include "preload/mpi/messages.h"

enum { FEW = 16 };

/* The requests of one call, as they were before it. */
typedef struct {
    int count; /* 0 if none of them is followed */
    const MPI_Request *requests;
    pending_message **messages;
    MPI_Status *statuses; /* to pass on: the program's, or our own where it ignores them */
    void *allocated;
    pending_message *few_messages[FEW];
    MPI_Status few_statuses[FEW];
} request_batch;

static void batch_open(request_batch *batch, int count, const MPI_Request requests[],
                       MPI_Status *statuses) {
    size_t size = count > 0 && requests ? (size_t)count : 0;
    MPI_Status *spare = batch->few_statuses;
    batch->count = 0;
    batch->requests = requests;
    batch->statuses = statuses;
    batch->messages = batch->few_messages;
    batch->allocated = NULL;
    if (size > FEW) {
        batch->allocated = spare = malloc(size * (sizeof *spare + sizeof(pending_message *)));
        if (!spare) return;
        batch->messages = (pending_message **)(spare + size);
    }
    for (size_t i = 0; i < size; i++) {
        batch->messages[i] = requests[i] == MPI_REQUEST_NULL ? NULL : pending_find(requests[i]);
        if (batch->messages[i]) batch->count = count;
    }
    if (batch->count && statuses == MPI_STATUSES_IGNORE) batch->statuses = spare;
}

/* `done` requests have completed: those at `indices`, or the first if that is NULL. */
static int batch_close(request_batch *batch, const mpi_span *span, int outcome, int done,
                       const int *indices) {
    for (int i = 0; batch->count && i < done; i++) {
        int index = indices ? indices[i] : i;
        const MPI_Status *status = &batch->statuses[i];
        bool failed = outcome != MPI_SUCCESS && status->MPI_ERROR != MPI_SUCCESS;
        if (index < 0 || index >= batch->count || failed) continue;
        pending_complete(span, batch->messages[index], status);
        batch->messages[index] = NULL;
    }
    /* A request that failed is freed too, and its handle will be used again. */
    for (int i = 0; outcome != MPI_SUCCESS && i < batch->count; i++)
        if (batch->requests[i] == MPI_REQUEST_NULL) pending_remove(batch->messages[i]);
    free(batch->allocated);
    return span_end(span, outcome);
}

/* The last macro arguments are those of the call, less its statuses. */
#define WRAP_COMPLETION(name, parameters, count, done, indices, ...)                               \
    int MPI_##name parameters {                                                                    \
        BEGIN_SPAN(MPI_##name);                                                                    \
        request_batch batch;                                                                       \
        batch_open(&batch, count, requests, statuses);                                             \
        int outcome = PMPI_##name(__VA_ARGS__, batch.statuses);                                    \
        bool has_answer = outcome == MPI_SUCCESS || outcome == MPI_ERR_IN_STATUS;                  \
        return batch_close(&batch, &span, outcome, has_answer ? (done) : 0, indices);              \
    }

#define MANY int count, MPI_Request requests[]

/* clang-format off */
WRAP_COMPLETION(Wait, (MPI_Request *requests, MPI_Status *statuses), 1, 1, NULL, requests)
WRAP_COMPLETION(Test, (MPI_Request *requests, int *done, MPI_Status *statuses),
                1, *done != 0, NULL, requests, done)
WRAP_COMPLETION(Waitall, (MANY, MPI_Status *statuses), count, count, NULL, count, requests)
WRAP_COMPLETION(Testall, (MANY, int *done, MPI_Status statuses[]),
                count, *done ? count : 0, NULL, count, requests, done)
WRAP_COMPLETION(Waitany, (MANY, int *index, MPI_Status *statuses),
                count, 1, index, count, requests, index)
WRAP_COMPLETION(Testany, (MANY, int *index, int *done, MPI_Status *statuses),
                count, *done != 0, index, count, requests, index, done)
WRAP_COMPLETION(Waitsome, (MANY, int *done, int indices[], MPI_Status statuses[]),
                count, *done, indices, count, requests, done, indices)
WRAP_COMPLETION(Testsome, (MANY, int *done, int indices[], MPI_Status statuses[]),
                count, *done, indices, count, requests, done, indices)

WRAP(Cancel, (MPI_Request *request), (request), NOTHING)
/* clang-format on */

int MPI_Request_free(MPI_Request *request) {
    BEGIN_SPAN(MPI_Request_free);
    pending_message *message = request ? pending_find(*request) : NULL;
    int outcome = PMPI_Request_free(request);
    if (outcome == MPI_SUCCESS) pending_remove(message);
    return span_end(&span, outcome);
}
