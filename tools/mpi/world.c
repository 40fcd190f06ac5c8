#include "mpi/world.h"

#include <unistd.h>

#include "report/gather.h"

enum { PARCEL = 1 << 20 };

int world_rank(void) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static int world_size(void) {
    int size = 1;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

void world_sum(uint64_t *values, size_t count) {
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
}

uint64_t world_largest(uint64_t value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

int world_status(int status) {
    MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_BOR, MPI_COMM_WORLD);
    return status;
}

/* A synchronous send, so that no receiver is flooded. An empty parcel is the last. */
static void send_parcel(key *parcel, int to) {
    MPI_Ssend(parcel->data, (int)parcel->size, MPI_BYTE, to, 0, MPI_COMM_WORLD);
    parcel->size = 0;
}

static void send_rows(table *rows, int to) {
    key parcel = {0};
    for (unsigned section = 0; section < SORT_SECTIONS; section++) {
        for (row *r = first_row(rows, section); r; r = next_row(r)) {
            key_number(&parcel, r->key.size);
            key_bytes(&parcel, r->key);
            key_number(&parcel, r->width);
            for (size_t i = 0; i < r->width; i++) key_number(&parcel, r->values[i]);
            if (parcel.size >= PARCEL) send_parcel(&parcel, to);
        }
    }
    if (parcel.size) send_parcel(&parcel, to);
    send_parcel(&parcel, to);
    free(parcel.data);
}

static void receive_rows(table *rows, int from) {
    ARRAY_OF(char) parcel = {0};
    for (int size = 1; size;) {
        MPI_Status status;
        MPI_Probe(from, 0, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_BYTE, &size);
        ARRAY_RESERVE(parcel, (size_t)size);
        MPI_Recv(parcel.items, size, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (tb_bytes rest = {parcel.items, (size_t)size}; rest.size;) {
            uint64_t key_size = take_number(&rest), values[ROW_VALUES];
            tb_bytes row_key = take_bytes(&rest, key_size);
            for (size_t i = 0, width = smaller(take_number(&rest), ROW_VALUES); i < width; i++)
                values[i] = take_number(&rest);
            table_add(rows, row_key, values);
        }
    }
    free(parcel.items);
}

/* Along a binomial tree, in log2(ranks) rounds. */
void world_reduce(table *rows) {
    int rank = world_rank(), size = world_size();
    for (int step = 1; step < size; step *= 2) {
        if (rank & step) {
            send_rows(rows, rank - step);
            return;
        }
        if (rank + step < size) receive_rows(rows, rank + step);
    }
}

static void put_claim(key *k, claim *c, size_t index) {
    key_start(k, 0);
    key_number(k, c->id);
    key_bytes(k, key_view(&c->order));
    key_number(k, (uint64_t)world_rank());
    key_number(k, index);
    free(c->order.data);
}

typedef struct {
    uint64_t rank, index;
} loser;

/* Rank 0 sorts all claims, and tells everyone the losers, which are few. */
void world_settle(claim *claims, size_t count) {
    static const row_shape shapes[SORT_SECTIONS] = {{2, 0}};
    table *all = table_new(shapes, 4 << 20);
    key k = {0};
    for (size_t i = 0; i < count; i++) {
        put_claim(&k, &claims[i], i);
        table_add(all, key_view(&k), (uint64_t[]){(uint64_t)world_rank(), i});
        claims[i].won = true;
    }
    world_reduce(all);
    ARRAY_OF(loser) losers = {0};
    k.size = 0;
    for (row *r = world_rank() ? NULL : first_row(all, 0); r; r = next_row(r)) {
        tb_bytes rest = row_fields(r);
        take_number(&rest);
        if (key_replace(&k, taken(r->key, rest))) continue;
        *ARRAY_PUSH(losers) = (loser){r->values[0], r->values[1]};
    }
    losers.count = world_largest(losers.count);
    ARRAY_RESERVE(losers, 0);
    MPI_Bcast(losers.items, (int)losers.count * 2, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    for (const loser *l = losers.items; l < losers.items + losers.count; l++)
        if (l->rank == (uint64_t)world_rank()) claims[l->index].won = false;
    free(losers.items);
    free(k.data);
    table_free(all);
}

uint64_t world_threads(void) {
    MPI_Comm host;
    int neighbours = 1, support = MPI_THREAD_SINGLE;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &neighbours);
    MPI_Comm_free(&host);
    MPI_Query_thread(&support);
    if (support < MPI_THREAD_FUNNELED) return 1;
    return larger(1,
                  smaller(usable_cores(), (uint64_t)(sysconf(_SC_NPROCESSORS_ONLN) / neighbours)));
}
