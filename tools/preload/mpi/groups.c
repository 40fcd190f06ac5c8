#include "preload/mpi/groups.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

#include "record/shared/keyed.h"

typedef struct {
    int count;
    int *ranks;
} rank_list;

/* Kept once for all communicators with the same members, and for good. Each member creates those
 * in the same order, so their count tells them apart. */
typedef struct {
    uint64_t hash;
    unsigned created;
    int *world_ranks;
} membership;

static keyed_set memberships;
static int attribute = MPI_KEYVAL_INVALID;
static message_group world;

static rank_list members_of(MPI_Comm communicator, int (*get)(MPI_Comm, MPI_Group *)) {
    rank_list list = {0};
    MPI_Group group, everyone;
    get(communicator, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &everyone);
    PMPI_Group_size(group, &list.count);
    list.ranks = calloc((size_t)list.count + 1, sizeof(int));
    int *own_ranks = calloc((size_t)list.count + 1, sizeof(int));
    if (!list.ranks || !own_ranks) list.count = 0;
    for (int i = 0; i < list.count; i++) own_ranks[i] = i;
    if (list.count) PMPI_Group_translate_ranks(group, list.count, own_ranks, everyone, list.ranks);
    free(own_ranks);
    PMPI_Group_free(&group);
    PMPI_Group_free(&everyone);
    return list;
}

static uint64_t hash_of(rank_list list) {
    return list.count ? XXH3_64bits(list.ranks, (size_t)list.count * sizeof(int)) : 0;
}

static void print_ranks(FILE *out, rank_list list) {
    for (int i = 0, last; i < list.count; i = last + 1) {
        for (last = i; last + 1 < list.count && list.ranks[last + 1] == list.ranks[last] + 1;)
            last++;
        if (list.ranks[i] < 0) continue;
        fprintf(out, "%s%d", ftell(out) ? "," : "", list.ranks[i]);
        if (last > i) fprintf(out, "-%d", list.ranks[last]);
    }
}

/* Both sides of an intercommunicator list the side with the lower first rank first. */
static void write_members(const char *name, rank_list local, rank_list remote) {
    char key[64], *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) return;
    bool remote_first = local.count && remote.count && remote.ranks[0] < local.ranks[0];
    print_ranks(out, remote_first ? remote : local);
    print_ranks(out, remote_first ? local : remote);
    snprintf(key, sizeof key, "group.%s", name);
    if (fclose(out) == 0) tb_set_property(session.writer, key, text);
    free(text);
}

/* Takes over `peers->ranks` if these members are new. */
static membership *membership_of(uint64_t hash, rank_list *peers) {
    membership *known = keyed_find(&memberships, hash);
    if (known || !(known = calloc(1, sizeof *known))) return known;
    *known = (membership){.hash = hash, .world_ranks = peers->ranks};
    peers->ranks = NULL;
    keyed_put(&memberships, known);
    return known;
}

static message_group describe(MPI_Comm communicator, bool just_created) {
    message_group group = {0};
    int is_inter = 0;
    char name[48];
    PMPI_Comm_test_inter(communicator, &is_inter);
    PMPI_Comm_rank(communicator, &group.rank);
    rank_list local = members_of(communicator, PMPI_Comm_group), remote = {0};
    if (is_inter) remote = members_of(communicator, PMPI_Comm_remote_group);
    rank_list peers = is_inter ? remote : local;
    uint64_t hash = hash_of(local) + hash_of(remote);

    own_work work = own_work_begin();
    pthread_mutex_lock(&session.lock);
    membership *members = membership_of(hash, &peers);
    unsigned number = members && just_created ? ++members->created : 0;
    pthread_mutex_unlock(&session.lock);
    snprintf(name, sizeof name, "comm-%08" PRIx32 "-%u", (uint32_t)hash, number);
    write_members(name, local, remote);
    group.name = tb_intern(session.writer, name);
    own_work_end(&work);

    group.size = local.count;
    group.is_inter = is_inter;
    group.peer_count = members ? peers.count : 0;
    group.world_ranks = members ? members->world_ranks : NULL;
    free(peers.ranks);
    if (is_inter) free(local.ranks);
    return group;
}

static message_group remember(MPI_Comm communicator, bool just_created) {
    message_group group = describe(communicator, just_created), *kept = malloc(sizeof *kept);
    if (!kept) return group;
    *kept = group;
    PMPI_Comm_set_attr(communicator, attribute, kept);
    return group;
}

static int forget(MPI_Comm communicator, int key, void *kept, void *unused) {
    (void)communicator, (void)key, (void)unused;
    free(kept);
    return MPI_SUCCESS;
}

void groups_start(void) {
    char members[32];
    PMPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &world.size);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &attribute, NULL);
    world.peer_count = world.size;
    snprintf(members, sizeof members, world.size > 1 ? "0-%d" : "%d", world.size - 1);
    own_work work = own_work_begin();
    world.name = tb_intern(session.writer, "world");
    tb_set_property(session.writer, "group.world", members);
    write_rank(session.writer, world.rank, world.size);
    own_work_end(&work);
}

void group_created(MPI_Comm communicator) {
    if (communicator != MPI_COMM_NULL && attribute != MPI_KEYVAL_INVALID)
        remember(communicator, true);
}

message_group group_of(MPI_Comm communicator) {
    /* MPI may have been started behind the wrappers' back, from Fortran. */
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (attribute == MPI_KEYVAL_INVALID) pthread_once(&once, groups_start);
    if (communicator == MPI_COMM_WORLD) return world;
    message_group *kept = NULL;
    int found = 0;
    PMPI_Comm_get_attr(communicator, attribute, (void *)&kept, &found);
    return found ? *kept : remember(communicator, false);
}

int world_rank_of(const message_group *group, int peer) {
    if (peer < 0 || peer >= group->peer_count) return -1;
    int rank = group->world_ranks ? group->world_ranks[peer] : peer;
    return rank < 0 ? -1 : rank;
}
