#include "record/results.h"

TestSuite(record_faults, .init = scratch_enter, .fini = scratch_leave, .timeout = 120);

static void assert_overflow(const char *options, const char *mode, const char *thread,
                            uint64_t stack_size) {
    outcome died = run("ulimit -s 4096; tbrecord %s ./subject %s", options, mode);
    cr_assert_eq(died.status, 139, "%s", died.err);
    assert_contains(died.err, "stack overflow");
    const char *told = assert_finalized();
    assert_contains(told, "signal SIGSEGV (stack overflow)");
    assert_contains(told, " in recurse (");
    assert_contains(properties("fault"), thread);
    cr_assert_eq(number_property(thread, "stack.size"), stack_size);
    cr_assert_gt(number_property(thread, "stack.high_water"), stack_size / 2);
}

Test(record_faults, traced_recursion_is_a_stack_overflow) {
    use_traced_subject();
    assert_overflow("--calls", "overflow", "subject", 4 << 20);
    cr_assert_gt(count_events(TB_ENTER, "recurse"), 10000);
}

Test(record_faults, traced_recursion_names_its_thread) {
    use_traced_subject();
    assert_overflow("--calls", "thread_overflow", "diver", 2 << 20);
}

Test(record_faults, sampled_recursion_is_a_stack_overflow) {
    use_sampled_subject();
    assert_overflow("", "overflow", "subject", 4 << 20);
}

Test(record_faults, sampled_recursion_names_its_thread) {
    use_sampled_subject();
    assert_overflow("", "thread_overflow", "diver", 2 << 20);
}

Test(record_faults, a_wild_pointer_in_a_deep_stack_is_no_overflow) {
    use_traced_subject();
    expect(139, "ulimit -s 4096; tbrecord --calls ./subject wild");
    assert_contains(properties("fault"), "subject: SIGSEGV at 0x10 in wild_at_depth");
    cr_assert_str_eq(properties("end"), "file: signal SIGSEGV\n");

    use_sampled_subject();
    expect(139, "rm -r result; ulimit -s 4096; tbrecord ./subject wild");
    cr_assert_str_eq(properties("fault"), "");
    cr_assert_str_eq(properties("end"), "file: signal SIGSEGV\n");
}

Test(record_faults, growing_past_a_limit_that_was_raised_is_no_overflow) {
    use_sampled_subject();
    expect(139, "ulimit -Ss 1024; tbrecord ./subject raised_limit");
    cr_assert_str_eq(properties("end"), "file: signal SIGSEGV\n");
}

Test(record_faults, the_fault_of_a_child_is_told_though_the_command_succeeds) {
    use_traced_subject();
    expect(0, "tbrecord --calls sh -c './subject aborts; true'");
    assert_contains(assert_finalized(), "SIGABRT in aborts < main");
    cr_assert_str_eq(properties("end"), "file: exit status 0\n");
}
