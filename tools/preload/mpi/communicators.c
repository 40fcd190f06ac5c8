/* The wrappers of the calls that create and free communicators. */
#include "preload/mpi/groups.h"

#define WRAP_CREATION(name, parameters, arguments)                                                 \
    WRAP(name, parameters, arguments, group_created(*made))

/* clang-format off */
WRAP_CREATION(Comm_dup, (MPI_Comm old, MPI_Comm *made), (old, made))
WRAP_CREATION(Comm_dup_with_info, (MPI_Comm old, MPI_Info info, MPI_Comm *made), (old, info, made))
WRAP_CREATION(Comm_create, (MPI_Comm old, MPI_Group group, MPI_Comm *made), (old, group, made))
WRAP_CREATION(Comm_create_group, (MPI_Comm old, MPI_Group group, int tag, MPI_Comm *made),
              (old, group, tag, made))
WRAP_CREATION(Comm_split, (MPI_Comm old, int color, int key, MPI_Comm *made),
              (old, color, key, made))
WRAP_CREATION(Comm_split_type, (MPI_Comm old, int type, int key, MPI_Info info, MPI_Comm *made),
              (old, type, key, info, made))
WRAP_CREATION(Intercomm_create,
              (MPI_Comm local, int leader, MPI_Comm bridge, int other, int tag, MPI_Comm *made),
              (local, leader, bridge, other, tag, made))
WRAP_CREATION(Intercomm_merge, (MPI_Comm old, int high, MPI_Comm *made), (old, high, made))
WRAP_CREATION(Cart_create,
              (MPI_Comm old, int count, const int sizes[], const int periodic[], int reorder,
               MPI_Comm *made),
              (old, count, sizes, periodic, reorder, made))
WRAP_CREATION(Cart_sub, (MPI_Comm old, const int kept[], MPI_Comm *made), (old, kept, made))
WRAP_CREATION(Graph_create,
              (MPI_Comm old, int count, const int index[], const int edges[], int reorder,
               MPI_Comm *made),
              (old, count, index, edges, reorder, made))
WRAP_CREATION(Dist_graph_create,
              (MPI_Comm old, int count, const int nodes[], const int degrees[], const int targets[],
               const int weights[], MPI_Info info, int reorder, MPI_Comm *made),
              (old, count, nodes, degrees, targets, weights, info, reorder, made))
WRAP_CREATION(Dist_graph_create_adjacent,
              (MPI_Comm old, int in_count, const int sources[], const int in_weights[],
               int out_count, const int targets[], const int out_weights[], MPI_Info info,
               int reorder, MPI_Comm *made),
              (old, in_count, sources, in_weights, out_count, targets, out_weights, info, reorder,
               made))

/* Its result cannot be used until the request completes, so it is named at its first use. */
WRAP(Comm_idup, (MPI_Comm old, MPI_Comm *made, MPI_Request *request), (old, made, request), NOTHING)
WRAP(Comm_free, (MPI_Comm *old), (old), NOTHING)
/* clang-format on */
