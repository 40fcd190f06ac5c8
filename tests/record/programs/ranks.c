/* An MPI program for four ranks. With an argument, rank 2 dies as that says. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static int rank, next, before;
static int out[64], in[64];
static volatile long sink;

__attribute__((noinline)) static void ring(void) {
    MPI_Request requests[2];
    MPI_Message match;
    int done = 0, index;
    MPI_Sendrecv(out, 1, MPI_INT, next, 1, in, 64, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);

    MPI_Irecv(in, 64, MPI_INT, before, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 2, MPI_INT, next, 2, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);

    MPI_Recv_init(in, 64, MPI_INT, before, 3, MPI_COMM_WORLD, &requests[0]);
    MPI_Send_init(out, 3, MPI_INT, next, 3, MPI_COMM_WORLD, &requests[1]);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, requests);
        for (int i = 0; i < 3; i++) MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);

    MPI_Send(out, 4, MPI_INT, next, 4, MPI_COMM_WORLD);
    MPI_Mprobe(before, 4, MPI_COMM_WORLD, &match, MPI_STATUS_IGNORE);
    MPI_Imrecv(in, 64, MPI_INT, &match, &requests[0]);
    while (!done) MPI_Test(&requests[0], &done, MPI_STATUS_IGNORE);

    /* Neither of these is a message. */
    MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 5, MPI_COMM_WORLD);
    MPI_Irecv(in, 1, MPI_INT, before, 99, MPI_COMM_WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

/* The odd ranks and the even ones, each in reverse order. */
static void halves(void) {
    MPI_Comm half, both;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    if (rank >= 2) MPI_Ssend(out, 6, MPI_INT, 1, 6, half);
    if (rank < 2) MPI_Recv(in, 64, MPI_INT, 0, 6, half, MPI_STATUS_IGNORE);
    MPI_Bcast(out, 5, MPI_INT, 0, half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank % 2 ? 2 : 3, 0, &both);
    if (rank == 3) MPI_Send(out, 7, MPI_INT, 1, 7, both);
    if (rank == 0) MPI_Recv(in, 64, MPI_INT, 0, 7, both, MPI_STATUS_IGNORE);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

static void collectives(void) {
    const int counts[] = {1, 2, 3, 4}, places[] = {0, 8, 16, 24};
    MPI_Allreduce(MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 1)
        MPI_Gatherv(MPI_IN_PLACE, -1, NULL, in, counts, places, MPI_INT, 1, MPI_COMM_WORLD);
    else
        MPI_Gatherv(out, rank + 1, MPI_INT, NULL, NULL, NULL, NULL, 1, MPI_COMM_WORLD);
    MPI_Exscan(out, in, 5, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Alltoall(out, 3, MPI_INT, in, 3, MPI_INT, MPI_COMM_WORLD);
}

__attribute__((noinline)) static long recurse(long depth) {
    return sink < 0 ? 0 : recurse(depth + 1) + sink;
}

__attribute__((noinline)) static void compute(void) {
    for (clock_t end = clock() + 30000; clock() < end;)
        for (int i = 0; i < 100000; i++) sink = sink + 1;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    next = (rank + 1) % 4;
    before = (rank + 3) % 4;
    compute();
    ring();
    halves();
    collectives();
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1 && rank == 2) sink = strcmp(argv[1], "kill") == 0 ? raise(SIGKILL) : recurse(0);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) puts("finished");
    return MPI_Finalize();
}
