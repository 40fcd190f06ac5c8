/* MPI_Init and MPI_Finalize, at which each host measures its clock against rank 0's. */
#include <pmix.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "preload/mpi/groups.h"

#define TRACED_KEY "tracebook.traced"

enum { ROUND_TRIPS = 20 };

/* A drift that is measured over less time than this is mostly noise. */
#define LEAST_DRIFT_TIME UINT64_C(1000000000)

static pmix_proc_t this_process;
static bool announced;
static MPI_Comm same_clock = MPI_COMM_NULL, leaders = MPI_COMM_NULL;

/* Measuring takes every rank, and would hang a job of which only some are traced. So each says
 * that it is through the launcher's key-value store, which MPI_Init then shares out. */
static void announce(void) {
    if (!session.board || session.board->identity.rank < 0 || !getenv("PMIX_RANK") ||
        PMIx_Init(&this_process, NULL, 0) != PMIX_SUCCESS)
        return;
    announced = true;
    PMIx_Put(PMIX_GLOBAL, TRACED_KEY, &(pmix_value_t){.type = PMIX_BOOL, .data.flag = true});
}

static bool all_have_announced(void) {
    pmix_info_t only_local = {.key = PMIX_OPTIONAL,
                              .value = {.type = PMIX_BOOL, .data.flag = true}};
    pmix_proc_t other = this_process;
    int size = 0;
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    for (other.rank = 0; other.rank < (pmix_rank_t)size; other.rank++) {
        pmix_value_t *value = NULL;
        if (PMIx_Get(&other, TRACED_KEY, &only_local, 1, &value) != PMIX_SUCCESS) return false;
        free(value);
    }
    return true;
}

/* Ranks share a clock if they share a host and, in containers, a time namespace. */
static void find_clocks(void) {
    MPI_Comm host;
    struct stat time_namespace = {0};
    int rank;
    stat("/proc/self/ns/time", &time_namespace);
    PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    PMPI_Comm_split(host, (int)(time_namespace.st_ino & INT32_MAX), 0, &same_clock);
    PMPI_Comm_free(&host);
    PMPI_Comm_rank(same_clock, &rank);
    PMPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? 0 : MPI_UNDEFINED, 0, &leaders);
}

static void tell_time(void) {
    int size;
    PMPI_Comm_size(leaders, &size);
    for (int asker = 1; asker < size; asker++) {
        for (int i = 0; i < ROUND_TRIPS; i++) {
            PMPI_Recv(NULL, 0, MPI_BYTE, asker, 0, leaders, MPI_STATUS_IGNORE);
            uint64_t now = tb_now();
            PMPI_Send(&now, 1, MPI_UINT64_T, asker, 0, leaders);
        }
    }
}

/* One moment here and at rank 0, from the quickest round trip; half of that bounds the error. */
static void ask_time(uint64_t moment[2]) {
    uint64_t quickest = UINT64_MAX;
    for (int i = 0; i < ROUND_TRIPS; i++) {
        uint64_t theirs, asked = tb_now();
        PMPI_Sendrecv(NULL, 0, MPI_BYTE, 0, 0, &theirs, 1, MPI_UINT64_T, 0, 0, leaders,
                      MPI_STATUS_IGNORE);
        uint64_t trip = tb_now() - asked;
        if (trip >= quickest) continue;
        quickest = trip;
        moment[0] = asked + trip / 2;
        moment[1] = theirs;
    }
}

/* The pair goes on the board, from where all of this rank's files take it. */
static void align_clock(void) {
    uint64_t now = tb_now(), moment[2] = {now, now};
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) tell_time();
    if (rank != 0 && leaders != MPI_COMM_NULL) ask_time(moment);
    PMPI_Bcast(moment, 2, MPI_UINT64_T, 0, same_clock);
    run_board *board = session.board;
    uint32_t count = board->alignment_count;
    if (count >= MAX_ALIGNMENTS ||
        (count && moment[0] < board->alignments[0].ticks + LEAST_DRIFT_TIME))
        return;
    board->alignments[count] = (tb_clock_pair){0, moment[0], moment[1]};
    board->alignment_count = count + 1;
    own_work work = own_work_begin();
    if (session.writer) session_align_clock();
    own_work_end(&work);
}

static int after_init(const mpi_span *span, int outcome) {
    if (outcome == MPI_SUCCESS && span->function) groups_start();
    if (outcome == MPI_SUCCESS && announced && all_have_announced()) {
        find_clocks();
        align_clock();
    }
    if (announced) PMIx_Finalize(NULL, 0); /* it counts its users, and MPI is one by now */
    return span_end(span, outcome);
}

int MPI_Init(int *argc, char ***argv) {
    BEGIN_SPAN(MPI_Init);
    announce();
    return after_init(&span, PMPI_Init(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    BEGIN_SPAN(MPI_Init_thread);
    announce();
    return after_init(&span, PMPI_Init_thread(argc, argv, required, provided));
}

int MPI_Finalize(void) {
    BEGIN_SPAN(MPI_Finalize);
    if (same_clock != MPI_COMM_NULL) {
        align_clock();
        PMPI_Comm_free(&same_clock);
        if (leaders != MPI_COMM_NULL) PMPI_Comm_free(&leaders);
    }
    return span_end(&span, PMPI_Finalize());
}

WRAP(Abort, (MPI_Comm comm, int code), (comm, code), NOTHING)
