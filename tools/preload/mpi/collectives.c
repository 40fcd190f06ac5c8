/* The wrappers of collective calls; one that does not block is written when it is posted.
 * `sent` and `received` are the bytes that leave and fill this rank's buffers, its own share
 * included, whatever the algorithm. Arguments that a rank's role leaves unused may be invalid. */
#include "preload/mpi/groups.h"

enum { NO_ROOT = -1 };

/* One side of a call: a count or counts, and a type or types, for the peers' blocks. */
typedef struct {
    const void *buffer;
    int count;
    const int *counts;
    MPI_Datatype type;
    const MPI_Datatype *types;
} blocks;

static uint64_t one_block(blocks side, int peer) {
    return bytes_of(side.counts ? side.counts[peer] : side.count,
                    side.types ? side.types[peer] : side.type);
}

static uint64_t all_blocks(blocks side, int peers) {
    if (!side.counts) return one_block(side, 0) * (uint64_t)peers;
    uint64_t sum = 0;
    for (int i = 0; i < peers; i++) sum += one_block(side, i);
    return sum;
}

static void write_collective(const mpi_span *span, const message_group *group, int root,
                             uint64_t sent, uint64_t received) {
    tb_value values[] = {{0}, {.i = root}, {.u = sent}, {.u = received}, {.u = group->name}};
    span_event(span, TB_COLLECTIVE, values);
}

typedef enum { BROADCAST, SCATTER, GATHER, REDUCE } rooted_kind;

/* `many` is the root's side, and `one` every member's. */
static void rooted(const mpi_span *span, MPI_Comm comm, rooted_kind kind, int root, blocks many,
                   blocks one) {
    message_group group = group_of(comm);
    bool is_root = group.is_inter ? root == MPI_ROOT : root == group.rank;
    bool is_member = group.is_inter ? root >= 0 : !(is_root && kind == BROADCAST);
    int shares = kind == SCATTER || kind == GATHER ? group.peer_count : 1;
    uint64_t at_root = is_root ? all_blocks(many, shares) : 0;
    uint64_t at_member =
        is_member ? one_block(one.buffer == MPI_IN_PLACE ? many : one, group.rank) : 0;
    bool outward = kind == BROADCAST || kind == SCATTER;
    write_collective(span, &group,
                     is_root ? group_of(MPI_COMM_WORLD).rank : world_rank_of(&group, root),
                     outward ? at_root : at_member, outward ? at_member : at_root);
}

static void uniform(const mpi_span *span, MPI_Comm comm, uint64_t bytes) {
    message_group group = group_of(comm);
    write_collective(span, &group, NO_ROOT, bytes, bytes);
}

/* The first rank has no result, and its buffer is not significant. */
static void exclusive_scan(const mpi_span *span, MPI_Comm comm, uint64_t bytes) {
    message_group group = group_of(comm);
    write_collective(span, &group, NO_ROOT, bytes, group.rank ? bytes : 0);
}

static void exchange(const mpi_span *span, MPI_Comm comm, bool block_for_each, blocks out,
                     blocks in) {
    message_group group = group_of(comm);
    if (out.buffer == MPI_IN_PLACE) out = in;
    uint64_t sent = block_for_each ? all_blocks(out, group.peer_count) : one_block(out, group.rank);
    write_collective(span, &group, NO_ROOT, sent, all_blocks(in, group.peer_count));
}

static void reduce_scatter(const mpi_span *span, MPI_Comm comm, blocks in) {
    message_group group = group_of(comm);
    write_collective(span, &group, NO_ROOT, all_blocks(in, group.size), one_block(in, group.rank));
}

#define SPREAD(...) __VA_ARGS__
#define WRAP_BOTH(blocking, immediate, parameters, arguments, after)                               \
    WRAP(blocking, (SPREAD parameters MPI_Comm comm), (SPREAD arguments comm), after)              \
    WRAP(immediate, (SPREAD parameters MPI_Comm comm, MPI_Request * request),                      \
         (SPREAD arguments comm, request), after)

/* The three ways to describe a side: as parameters, as arguments, and as `blocks`. */
#define SAME(s) void *(s), int s##_count, MPI_Datatype s##_type
#define SAME_GIVEN(s) s, s##_count, s##_type
#define SAME_BLOCKS(s) ((blocks){s, .count = s##_count, .type = s##_type})
#define VARIED(s) void *(s), const int s##_counts[], const int s##_places[], MPI_Datatype s##_type
#define VARIED_GIVEN(s) s, s##_counts, s##_places, s##_type
#define VARIED_BLOCKS(s) ((blocks){s, .counts = s##_counts, .type = s##_type})
#define TYPED(s)                                                                                   \
    void *(s), const int s##_counts[], const int s##_places[], const MPI_Datatype s##_types[]
#define TYPED_GIVEN(s) s, s##_counts, s##_places, s##_types
#define TYPED_BLOCKS(s) ((blocks){s, .counts = s##_counts, .types = s##_types})

#define WRAP_ROOTED(blocking, immediate, kind, OUT, IN, many, one)                                 \
    WRAP_BOTH(blocking, immediate, (const OUT(out), IN(in), int root, ),                           \
              (OUT##_GIVEN(out), IN##_GIVEN(in), root, ),                                          \
              rooted(&span, comm, kind, root, many, one))

#define WRAP_EXCHANGE(blocking, immediate, block_for_each, OUT, IN)                                \
    WRAP_BOTH(blocking, immediate, (const OUT(out), IN(in), ),                                     \
              (OUT##_GIVEN(out), IN##_GIVEN(in), ),                                                \
              exchange(&span, comm, block_for_each, OUT##_BLOCKS(out), IN##_BLOCKS(in)))

#define REDUCTION const void *out, void *in, int in_count, MPI_Datatype in_type, MPI_Op op
#define REDUCTION_GIVEN out, SAME_GIVEN(in), op
#define WRAP_REDUCTION(blocking, immediate, write)                                                 \
    WRAP_BOTH(blocking, immediate, (REDUCTION, ), (REDUCTION_GIVEN, ),                             \
              write(&span, comm, bytes_of(in_count, in_type)))

/* clang-format off */
WRAP_BOTH(Barrier, Ibarrier, (), (), uniform(&span, comm, 0))
WRAP_BOTH(Bcast, Ibcast, (SAME(data), int root, ), (SAME_GIVEN(data), root, ),
          rooted(&span, comm, BROADCAST, root, SAME_BLOCKS(data), SAME_BLOCKS(data)))

WRAP_ROOTED(Gather, Igather, GATHER, SAME, SAME, SAME_BLOCKS(in), SAME_BLOCKS(out))
WRAP_ROOTED(Gatherv, Igatherv, GATHER, SAME, VARIED, VARIED_BLOCKS(in), SAME_BLOCKS(out))
WRAP_ROOTED(Scatter, Iscatter, SCATTER, SAME, SAME, SAME_BLOCKS(out), SAME_BLOCKS(in))
WRAP_ROOTED(Scatterv, Iscatterv, SCATTER, VARIED, SAME, VARIED_BLOCKS(out), SAME_BLOCKS(in))

WRAP_EXCHANGE(Allgather, Iallgather, false, SAME, SAME)
WRAP_EXCHANGE(Allgatherv, Iallgatherv, false, SAME, VARIED)
WRAP_EXCHANGE(Alltoall, Ialltoall, true, SAME, SAME)
WRAP_EXCHANGE(Alltoallv, Ialltoallv, true, VARIED, VARIED)
WRAP_EXCHANGE(Alltoallw, Ialltoallw, true, TYPED, TYPED)

WRAP_REDUCTION(Allreduce, Iallreduce, uniform)
WRAP_REDUCTION(Scan, Iscan, uniform)
WRAP_REDUCTION(Exscan, Iexscan, exclusive_scan)
WRAP_BOTH(Reduce, Ireduce, (REDUCTION, int root, ), (REDUCTION_GIVEN, root, ),
          rooted(&span, comm, REDUCE, root, SAME_BLOCKS(in), SAME_BLOCKS(in)))
WRAP_BOTH(Reduce_scatter_block, Ireduce_scatter_block, (REDUCTION, ), (REDUCTION_GIVEN, ),
          reduce_scatter(&span, comm, SAME_BLOCKS(in)))
WRAP_BOTH(Reduce_scatter, Ireduce_scatter,
          (const void *out, void *in, const int in_counts[], MPI_Datatype in_type, MPI_Op op, ),
          (out, in, in_counts, in_type, op, ), reduce_scatter(&span, comm, VARIED_BLOCKS(in)))
/* clang-format on */
