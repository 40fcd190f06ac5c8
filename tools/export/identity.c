#include "export/identity.h"

#include <inttypes.h>
#include <string.h>

/* Above every number that Linux gives. */
enum { FIRST_INVENTED = 1 << 22 };

/* `scope` is 0 for a pid, and the pid for a thread. */
static uint32_t claim(identities *known, uint32_t scope, uint64_t wanted) {
    uint64_t high = (uint64_t)scope << 32;
    while (!wanted || wanted > INT32_MAX || id_map_get(&known->taken, high | wanted))
        wanted = FIRST_INVENTED + ++known->invented;
    id_map_set(&known->taken, high | wanted, true);
    return (uint32_t)wanted;
}

void identify(identities *known, const track *owner, uint32_t lane_number, identity *result) {
    const tb_stream_info *info = &owner->info;
    uint64_t key =
        id_of_bytes(id_of_pair(info->pid, (uint64_t)info->rank), info->host, strlen(info->host));
    result->pid = (uint32_t)id_map_get(&known->pids, key);
    result->new_process = !result->pid;
    if (result->new_process)
        id_map_set(&known->pids, key, result->pid = claim(known, 0, info->pid));
    result->tid = claim(known, result->pid, lane_number ? 0 : info->thread);

    char rank[32] = "", real[128] = "";
    if (info->rank >= 0) snprintf(rank, sizeof rank, "rank %" PRId64 " ", info->rank);
    if (info->pid && result->pid != info->pid)
        snprintf(real, sizeof real, " (pid %" PRIu64 " on %.64s)", info->pid, info->host);
    snprintf(result->process_name, LONGEST_IDENTITY, "%s%.300s%s", rank, info->process_name, real);
    *real = '\0';
    if (lane_number)
        snprintf(real, sizeof real, " (overlap %" PRIu32 ")", lane_number);
    else if (info->thread && result->tid != info->thread)
        snprintf(real, sizeof real, " (thread %" PRIu64 ")", info->thread);
    snprintf(result->thread_name, LONGEST_IDENTITY, "%.300s%s", info->name, real);
}

void identities_free(identities *known) {
    id_map_clear(&known->pids);
    id_map_clear(&known->taken);
}
