#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report/traces.h"

static void enter(void) {
    scratch_enter();
    setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 1);
    setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 1);
    setenv("OMPI_MCA_btl", "self,vader", 1);
    setenv("OMPI_MCA_pml", "ob1", 1);
    setenv("OMPI_MCA_odls_base_sigkill_timeout", "0", 1);
    /* Open MPI has leaks and races of its own. */
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    setenv("TSAN_OPTIONS", "report_bugs=0", 1);
}

TestSuite(report_mpi, .init = enter, .fini = scratch_leave);

#define MPIRUN "TMPDIR=$SCRATCH mpirun -q --oversubscribe "

/* Six ranks: one is damaged, one was killed, and one has a copy. */
static void make_troubled_result(void) {
    trace_ring("result", 5, 12000);
    pid_t child = fork();
    if (!child) {
        trace_play(trace_open("result", 5), "main@500 compute@600 @900");
        raise(SIGKILL);
    }
    cr_assert_eq(waitpid(child, NULL, 0), child);
    expect(0, "cp result/rank1-* result/backup.tb");
    trace_damage("result/rank2-*");
}

/* `ranks` is mpirun's arguments, in which $job is the program with its own. */
static void require_same(const char *ranks, const char *job, int status) {
    /* Only the tool's lines: mpirun sometimes warns of its own sockets. */
    const char *unnamed = "2>err; status=$?; sed -n 's/^tb[a-z]*: //p' err >&2; exit $status";
    outcome alone = run("tb%s result %s", job, unnamed);
    outcome together = run("job='tbmpi %s result'; " MPIRUN "%s %s", job, ranks, unnamed);
    cr_assert_eq(alone.status, status, "tb%s: %d, %s", job, alone.status, alone.err);
    cr_assert_str_eq(together.out, alone.out, "%s\n%s\n%s", job, together.out, alone.out);
    cr_assert_str_eq(together.err, alone.err, "%s\n%s\n%s", job, together.err, alone.err);
    cr_assert_eq(together.status, status, "%s: %d", job, together.status);
}

Test(report_mpi, four_ranks_print_what_one_machine_does) {
    make_troubled_result();
    expect(0, "echo no trace >result/junk.tb");
    require_same("-n 4 $job", "check", 14);
    require_same("-n 4 $job", "check --json", 14);
    require_same("-n 4 $job", "report --json", 10);
    require_same("-n 3 $job", "report --from 1us --to 2us --html /dev/stdout", 8);
}

/* Ranks in different directories stand for hosts. The third has nothing. */
Test(report_mpi, each_host_takes_its_local_files) {
    make_troubled_result();
    expect(0, "mkdir -p a/result b/result c && cp result/rank[015]* a/result"
              " && cp result/rank[0234]* result/backup.tb b/result");
    const char *hosts = "-wdir $PWD/a -n 2 $job : -wdir $PWD/b -n 1 $job : -wdir $PWD/c -n 1 $job";
    require_same(hosts, "check --json", 6);
    require_same(hosts, "report", 2);
}

static void require_same_change(const char *job) {
    make_troubled_result();
    expect(0, "mkdir other && cp -r result other");
    const char *alone = expect(3, "cd other && tb%s result", job);
    cr_assert_str_eq(expect(3, MPIRUN "-n 4 tbmpi %s result", job), alone);
    expect(0, "tbcheck result");
}

Test(report_mpi, repairs_as_tbrepair_does) {
    require_same_change("repair --truncate-bad-tail");
}

Test(report_mpi, finalizes_as_tbfinalize_does) {
    if (run("command -v tbfinalize").status) cr_skip_test("tbfinalize is not built");
    require_same_change("finalize");
}

Test(report_mpi, a_mistake_is_told_once) {
    require_same("-n 2 $job", "report --top 1", 8);
    cr_assert_str_eq(
        expect(16, MPIRUN "-n 3 tbmpi dance 2>err; s=$?; grep -c 'name a job' err; exit $s"),
        "1\n");
}
