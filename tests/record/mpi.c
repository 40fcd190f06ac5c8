#include <inttypes.h>
#include <stdlib.h>

#include "record/results.h"

#define MPIRUN                                                                                     \
    "mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader "               \
    "--mca mpi_yield_when_idle 1 --mca orte_tmpdir_base \"$SCRATCH\" "

static void enter_with_ranks(void) {
    scratch_enter();
    need("cp \"$BUILT\"/tests/record/ranks .", "Open MPI");
}

TestSuite(record_mpi, .init = enter_with_ranks, .fini = scratch_leave, .timeout = 120);

static void print_message(FILE *out, const tb_event *event) {
    const tb_value *values = event->values;
    uint32_t kind = event->site.kind;
    if (kind != TB_SEND && kind != TB_RECEIVE && kind != TB_COLLECTIVE) return;
    char key[64];
    snprintf(key, sizeof key, "group.%s", tb_name_text(event->stream->file, (tb_name)values[4].u));
    fprintf(out, "%" PRId64 " %s %s %" PRId64 " %" PRId64 " %" PRIu64 " [%s] %s\n",
            event->stream->rank, tb_event_name(event), tb_kind_name(kind), values[1].i, values[2].i,
            values[3].u, tb_lookup_property(event->stream->file, 0, 0, key), key);
}

Test(record_mpi, messages_have_their_peers_tags_and_bytes) {
    cr_assert_str_eq(expect(0, MPIRUN "-n 4 tbrecord --mpi ./ranks"), "finished\n");
    assert_finalized();
    const char *all = print_events(print_message);
    write_file("messages", all, strlen(all));
    const char *first = expect(0, "sed -n 's/^0 \\(.*\\) group.*/\\1/p' messages");
    cr_assert_str_eq(first,
                     "MPI_Sendrecv send 1 1 4 [0-3]\nMPI_Sendrecv receive 3 1 4 [0-3]\n"
                     "MPI_Isend send 1 2 8 [0-3]\nMPI_Waitall receive 3 2 8 [0-3]\n"
                     "MPI_Startall send 1 3 12 [0-3]\nMPI_Waitany receive 3 3 12 [0-3]\n"
                     "MPI_Startall send 1 3 12 [0-3]\nMPI_Waitany receive 3 3 12 [0-3]\n"
                     "MPI_Send send 1 4 16 [0-3]\nMPI_Test receive 3 4 16 [0-3]\n"
                     "MPI_Recv receive 2 6 24 [2,0]\nMPI_Bcast collective 2 0 20 [2,0]\n"
                     "MPI_Recv receive 3 7 28 [2,0,3,1]\n"
                     "MPI_Allreduce collective -1 8 8 [0-3]\nMPI_Gatherv collective 1 4 0 [0-3]\n"
                     "MPI_Exscan collective -1 20 0 [0-3]\nMPI_Alltoall collective -1 48 48 [0-3]\n"
                     "MPI_Barrier collective -1 0 0 [0-3]\nMPI_Barrier collective -1 0 0 [0-3]\n",
                     "%s", first);
    assert_contains(all, "1 MPI_Gatherv collective 1 8 40 ");
    assert_contains(all, "1 MPI_Exscan collective -1 20 20 ");
    assert_contains(all, "3 MPI_Bcast collective 3 20 0 [3,1]");
    cr_assert_str_eq(
        expect(0, "awk '$3 == \"send\" { print $1, $4, $5, $6, $8 }' messages | sort"),
        expect(0, "awk '$3 == \"receive\" { print $4, $1, $5, $6, $8 }' messages | sort"));
}

Test(record_mpi, combines_with_calls_and_sampling) {
    need_sampling();
    expect(0, MPIRUN "-n 4 tbrecord --mpi --calls --sample ./ranks");
    assert_finalized();
    cr_assert_eq(count_events(TB_ENTER, "ring"), 4);
    cr_assert_eq(first_event(TB_ENTER, "MPI_Sendrecv").depth, 2);
    cr_assert_gt(count_events(TB_SAMPLE, "compute"), 0);
}

Test(record_mpi, one_killed_rank_is_named_and_all_four_are_readable) {
    cr_assert_neq(run(MPIRUN "-n 4 tbrecord --mpi ./ranks kill").status, 0);
    expect(0, UNTIL("{ tbfinalize result; [ $? -le 1 ]; }") "tbcheck result >told");
    cr_assert_eq(count_events(TB_EXIT, "MPI_Alltoall"), 4);
    const char *ends = properties("end"), *killed = strstr(ends, "rank 2: signal SIGKILL\n");
    cr_assert(killed && strstr(ends, "SIGKILL") > killed && !strstr(killed + 22, "SIGKILL"), "%s",
              ends);
    assert_contains(expect(0, "grep SIGKILL told"), "Rank 2");

    expect(0, "rm result/*rank00001*");
    assert_contains(run("tbcheck result | grep -i missing").out, "1");
}

Test(record_mpi, an_overflow_is_seen_past_the_crash_reporter_of_open_mpi) {
    run("ulimit -s 4096; " MPIRUN "-n 4 tbrecord --mpi ./ranks overflow");
    assert_contains(properties("end"), "rank 2: signal SIGSEGV (stack overflow)\n");
}

static void print_barrier(FILE *out, const tb_event *event) {
    if (event->site.kind == TB_EXIT && strcmp(tb_event_name(event), "MPI_Allreduce") == 0)
        fprintf(out, "%" PRIu64 " %" PRIu64 "\n", event->entered, event->time);
}

/* Each rank's clock is a day ahead of the last's, as it could be on a host of its own. */
Test(record_mpi, clocks_are_aligned) {
    need("unshare --time --fork true", "time namespaces");
    expect(0, MPIRUN "-n 4 sh -c 'exec unshare --time --fork "
                     "--monotonic $((OMPI_COMM_WORLD_RANK * 86400)) tbrecord --mpi ./ranks'");
    uint64_t last_in = 0, first_out = UINT64_MAX;
    char *at = (char *)print_events(print_barrier);
    for (int rank = 0; rank < 4; rank++) {
        uint64_t in = strtoull(at, &at, 10), out = strtoull(at, &at, 10);
        cr_assert(in && out);
        last_in = in > last_in ? in : last_in;
        first_out = out < first_out ? out : first_out;
    }
    cr_assert_lt(last_in, first_out + 100000000, "a rank left before another had entered");
}

Test(record_mpi, a_job_with_untraced_ranks_still_runs) {
    cr_assert_str_eq(expect(0, MPIRUN "--timeout 100 -n 1 tbrecord --mpi ./ranks : -n 3 ./ranks"),
                     "finished\n");
    cr_assert_eq(count_events(TB_EXIT, "MPI_Finalize"), 1);
}
