/* Communicators, under names that all their ranks arrive at without a message. */
#ifndef TOOLS_PRELOAD_MPI_GROUPS_H
#define TOOLS_PRELOAD_MPI_GROUPS_H

#include "preload/mpi/span.h"

/* A copy stays valid after its communicator is freed. */
typedef struct {
    tb_name name;
    int rank, size; /* in the local group */
    int peer_count; /* the size of the group that messages go to */
    bool is_inter;
    const int *world_ranks; /* of that group; NULL in the world itself */
} message_group;

/* After MPI_Init. */
void groups_start(void);

/* Names a new communicator; it may be MPI_COMM_NULL. */
void group_created(MPI_Comm communicator);

message_group group_of(MPI_Comm communicator);

/* -1 for a peer outside the world. */
int world_rank_of(const message_group *group, int peer);

#endif
