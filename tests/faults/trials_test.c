/* Runs each trial in a scratch directory. */
#include "faults/trial.h"
#include "support/harness.h"

TestSuite(faults, .init = scratch_enter, .fini = scratch_leave);

static void run_trial(const char *name) {
    outcome result =
        run("POWER_CUT=${POWER_CUT:-$TOP/../shared/power-cut} \"$BUILT/tests/trials\" %s", name);
    if (result.status == SKIPPED) cr_skip_test("%s", result.err);
    cr_assert_eq(result.status, 0, "%s gave %d\n%.4000s", name, result.status, result.err);
    if (*result.out) cr_log_info("%s: %s", name, result.out);
}

#define RUN(name)                                                                                  \
    Test(faults, name) {                                                                           \
        run_trial(#name);                                                                          \
    }

RUN(kill_of_many_threads)
RUN(kill_with_a_written_journal)
RUN(kill_with_the_journal_elsewhere)
RUN(crashes_and_exits)
RUN(exec_ends_the_writer)
RUN(last_thread_leaves)

RUN(fork_among_threads)
RUN(each_process_is_told_its_own_path)
RUN(kill_of_a_child_that_starts_its_file)
RUN(child_that_cannot_start_its_file)
RUN(clone_without_fork_handlers)

RUN(power_cuts)

RUN(full_disk)
RUN(file_size_limit)
RUN(journal_that_cannot_grow)
RUN(data_limit)
RUN(stalled_disk)
RUN(stalled_sync_holds_nobody_up)
RUN(never_drop_outwaits_a_stall)
RUN(stopped_process_is_no_stall)

RUN(host_closes_all_descriptors)
RUN(host_runs_out_of_descriptors)
RUN(writes_from_a_signal_handler)
RUN(handler_interrupts_a_write_to_its_stream)
RUN(refusal_outlives_a_death_after_the_close)
RUN(finish_while_threads_write)
RUN(no_call_is_a_cancellation_point)
RUN(host_scribbles_on_the_journal)
RUN(flags_in_the_wrong_place_are_refused)
RUN(errno_and_signals_are_left_alone)

RUN(stall_anywhere_in_a_close)
RUN(stall_anywhere_in_a_write)

RUN(ten_thousand_threads)
RUN(many_busy_threads)
RUN(idle_streams_give_their_slots_back)
RUN(many_signal_safe_streams_drop_nothing)
RUN(ten_million_strings)
RUN(depth_of_100000)
RUN(streams_that_come_and_go)
RUN(busy_streams_that_come_and_go)
RUN(varied_run_in_the_default_memory)
RUN(varied_run_in_the_least_memory)

RUN(checks_of_a_live_writer)
RUN(repair_leaves_a_live_writer_alone)
RUN(live_writer_on_overlayfs)
RUN(repairs_at_once)
RUN(read_only_result)

RUN(failures_under_the_writer)
RUN(failures_under_a_written_journal)
RUN(failures_under_the_sealer)
RUN(failures_under_repair)
RUN(failures_under_repair_of_a_copy)
RUN(failures_under_amend)
RUN(short_and_interrupted_calls)
RUN(failed_sync_stays_failed)

RUN(crashes_of_the_writer)
RUN(crashes_of_repair)
RUN(crashes_of_amend)
