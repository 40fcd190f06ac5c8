#include <stdlib.h>

#include "record/results.h"

static void enter_with_subject(void) {
    scratch_enter();
    use_traced_subject();
}

TestSuite(record_calls, .init = enter_with_subject, .fini = scratch_leave, .timeout = 120);

static void assert_traces_as(const char *command, const char *trees) {
    expect(0, "rm -rf result; tbrecord --calls %s", command);
    cr_assert(!strstr(assert_finalized(), "unknown"));
    const char *traced = call_trees();
    cr_assert_str_eq(traced, trees, "%s gave\n%s", command, traced);
}

Test(record_calls, every_call_is_named_and_nested) {
    assert_traces_as("./subject branch", "main(branch(leaf()leaf()))\n");
}

Test(record_calls, threads_have_streams_and_stack_marks) {
    assert_traces_as("./subject threads", "main(threads())\n"
                                          "worker(branch(leaf()leaf()))\n"
                                          "worker(branch(leaf()leaf()))\n");
    assert_contains(properties("stack.size"), ": 1048576\n");
    const char *mark = strchr(properties("stack.high_water"), '\n');
    uint64_t high_water = strtoull(strchr(mark, ':') + 1, NULL, 10);
    cr_assert(high_water > 100 << 10 && high_water < 120 << 10, "%s", mark);
}

Test(record_calls, a_forked_child_knows_its_callers) {
    assert_traces_as("./subject forks", "main(forks(branch(leaf()leaf())\nmain(forks(leaf()))\n");
}

Test(record_calls, exec_starts_a_new_file_and_loses_nothing) {
    assert_traces_as("./subject execs", "main(branch(leaf()leaf()))\nmain(execs(leaf()\n");
}

Test(record_calls, a_plugin_at_the_addresses_of_an_unloaded_one_has_its_own_names) {
    expect(0, "for name in first other; do cc -g -shared -fPIC -finstrument-functions "
              "-Dinner=$name -o $name.so " PROGRAMS "/plugin.c || exit; done");
    assert_traces_as("./subject plugins ./first.so ./other.so ./first.so",
                     "main(plugins(entry(first())entry(other())entry(first())))\n");
}

Test(record_calls, longjmp_closes_the_calls_it_leaves) {
    assert_traces_as("./subject jumps", "main(jumps(dive(dive(dive()))leaf()))\n");
}

Test(record_calls, exceptions_close_the_calls_they_leave) {
    const char *compilers[] = {"g++", "clang++"};
    for (int i = 0; i < 2; i++) {
        expect(0, "%s -O1 -g -finstrument-functions -o throws " PROGRAMS "/throws.cpp",
               compilers[i]);
        assert_traces_as("./throws", "main(shapes::fail(shapes::fail())shapes::recover()"
                                     "shapes::fail(shapes::fail())shapes::recover())\n");
    }
    assert_traces_as("--include 'shapes::*' --exclude 'shapes::fail(int)' ./throws",
                     "shapes::recover()shapes::recover()\n");
}

Test(record_calls, filters_pick_functions_by_name) {
    assert_traces_as("--exclude branch ./subject branch", "main(leaf()leaf())\n");
    assert_traces_as("--include 'b*' --include main ./subject branch", "main(branch())\n");
}

Test(record_calls, handlers_that_interrupt_a_hook_are_traced) {
    expect(0, "tbrecord --calls ./subject alarms");
    cr_assert_geq(count_events(TB_ENTER, "on_alarm"), 200);
    cr_assert_eq(count_events(TB_ENTER, NULL), count_events(TB_EXIT, NULL));
    cr_assert_eq(count_events(TB_DROP, NULL), 0);
}

Test(record_calls, tracing_goes_on_after_a_handler_jumps_out_of_a_hook) {
    expect(0, "tbrecord --calls ./subject timeouts");
    assert_finalized();
    cr_assert_eq(first_event(TB_ENTER, "branch").depth, 2);
    cr_assert_eq(count_events(TB_ENTER, "jump_out"), 100);
    cr_assert_eq(count_events(TB_ENTER, NULL), count_events(TB_EXIT, NULL));
}

Test(record_calls, an_allocator_of_the_programs_own_is_a_leaf) {
    expect(0, "cc -g -fno-builtin -finstrument-functions -o allocator " PROGRAMS "/allocator.c");
    expect(0, "timeout -s KILL 60 tbrecord --calls ./allocator");
    cr_assert_geq(count_events(TB_EXIT, "malloc"), 200000);
    cr_assert_eq(count_events(TB_ENTER, "take") + count_events(TB_DROP, NULL), 0);
}

Test(record_calls, times_agree_with_the_monotonic_clock) {
    char *rest;
    uint64_t before = strtoull(expect(0, "tbrecord --calls ./subject timed"), &rest, 10);
    uint64_t after = strtoull(rest, NULL, 10), slack = 20000;
    tb_event nap = first_event(TB_EXIT, "nap");
    cr_assert(nap.entered + slack >= before && nap.time <= after + slack);
    cr_assert_geq(nap.time - nap.entered + slack, 200000000);
}

Test(record_calls, killing_the_whole_group_loses_no_call) {
    expect(137, "setsid -w tbrecord --calls ./subject killed; [ $? != 0 ] && exit 137");
    expect(0, UNTIL("{ tbfinalize result; [ $? -le 1 ]; }") "tbcheck result");
    cr_assert_eq(count_events(TB_EXIT, "leaf"), 100000);
    assert_contains(expect(0, "tbcheck result"), "unknown");
}

Test(record_calls, the_program_behaves_as_it_does_untraced) {
    const char *untraced = expect(139, "echo x | ./subject inspects");
    assert_contains(untraced, "input x\nreported\n");
    cr_assert_str_eq(expect(139, "echo x | tbrecord --calls ./subject inspects"), untraced);
    assert_contains(properties("fault"), "SIGSEGV at 0x12 in wild_at_depth < inspects < main");
}

Test(record_calls, a_program_without_hooks_gets_advice) {
    outcome plain = run("tbrecord --calls true");
    cr_assert_eq(plain.status, 0);
    assert_contains(plain.err, "-finstrument-functions");
}

Test(record_calls, an_installation_can_be_moved) {
    expect(0, "mkdir -p moved/bin moved/lib && cp \"$BUILT\"/bin/tbrecord moved/bin");
    assert_contains(run("moved/bin/tbrecord --calls ./subject branch").err, "cannot find");
    expect(
        0,
        "cp -r \"$BUILT\"/lib/tracebook moved/lib && moved/bin/tbrecord --calls ./subject execs");
    assert_finalized();
    cr_assert_eq(count_events(TB_ENTER, NULL), 7);
}
