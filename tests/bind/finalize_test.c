#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bind/traces.h"

TestSuite(bind_finalize, .init = scratch_enter, .fini = scratch_leave);

/* Many distinct addresses with names: one for each byte of a JIT's functions. */
static void trace_many(const char *result, uint64_t count) {
    enum { START = 0x10000 };
    trace out =
        trace_begin(result, 1, (tb_module){.kind = TB_MODULE_JIT, .start = 1, .end = INT64_MAX});
    for (uint64_t i = 0; i < count; i++) trace_sample(&out, START + i * 7919 % count);
    trace_end(&out);
    expect(0,
           "awk 'BEGIN { for (a = %d; a < %d; a += 16) printf \"%%x 10 f%%d\\n\", a, a }' > "
           "%s/perf-1.map",
           START, START + (int)count, result);
}

Test(bind_finalize, a_second_run_changes_no_byte) {
    build_subject("g++ -g", "app");
    build_subject("g++ -DFACTOR=3", "plain");
    tb_module unverified = module_of("plain");
    unverified.build_id.size = 0;
    trace_all_code("result", "app", module_of("app"));
    trace_all_code("result", "plain", unverified);
    trace_many("result", 100);
    expect(0, "tbfinalize --search-dir . result && cp -r result once");
    assert_contains(expect(0, "tbfinalize --search-dir . result"), ", 0 by this run");
    expect(0, "tbfinalize result && diff -r result once && tbcheck result");
}

Test(bind_finalize, it_resumes_wherever_it_was_stopped) {
    trace_many("raw", 30000);
    expect(0, "cp -r raw whole && tbfinalize whole");
    const char *expected = frames_of("whole", WITH_FUNCTIONS);
    for (int step = 1; step <= 12; step++) {
        /* What it appends, cut anywhere; and real kills, whenever they land. */
        if (step % 2)
            expect(0,
                   "rm -rf result; cp -r whole result; old=$(cat raw/*.tb | wc -c);"
                   "truncate -s $((old + ($(cat whole/*.tb | wc -c) - old) * %d / 11 - 9)) "
                   "result/*.tb",
                   step);
        else
            run("rm -rf result; cp -r raw result; timeout -s KILL 0.0%02d tbfinalize result",
                step * 2);
        cr_assert_leq(run("tbfinalize result").status, 1, "step %d", step);
        cr_assert(strcmp(frames_of("result", WITH_FUNCTIONS), expected) == 0, "step %d", step);
        expect(0, "cat result/*.tb > before; tbfinalize result && cmp before result/*.tb");
    }
}

Test(bind_finalize, more_addresses_than_fit_memory_are_each_bound_once) {
    trace_many("result", 150000);
    assert_contains(expect(0, "tbfinalize --memory 16M result"), "150,000 of 150,000");
    cr_assert_str_eq(expect(0, "tbdump --json --section symbols result | wc -l"), "150000\n");
}

Test(bind_finalize, a_killed_writer_is_repaired_and_its_calls_bound) {
    build_subject("g++ -g", "app");
    tb_module module = module_of("app");
    uint64_t outer = LOAD_BIAS + address_of("app", "main");
    uint64_t inner = LOAD_BIAS + address_of("app", "_ZN6shapes5scaleEl");
    pid_t child = fork();
    if (child == 0) { /* which ThreadSanitizer lets start no thread */
        tb_writer_options options = {.size = sizeof options, .flags = TB_NO_THREAD};
        tb_writer *writer = tb_writer_open("result", &options, NULL);
        tb_stream *stream = tb_stream_open(writer, "main");
        tb_define(writer, &(tb_definition){TB_SECTION_MODULES, .module = module}, NULL);
        tb_enter_frame(stream, 1, outer);
        tb_enter_frame(stream, 2, inner);
        raise(SIGKILL);
    }
    waitpid(child, NULL, 0);
    assert_contains(expect(1, "tbfinalize result"), "1 repaired");
    cr_assert_str_eq(frames_of("result", WITH_FUNCTIONS), "main\nshapes::scale(long)\n");
}

Test(bind_finalize, an_address_is_bound_by_the_mapping_of_its_time) {
    build_subject("g++", "app");
    expect(0, "objcopy --redefine-sym main=plugin -R .note.gnu.build-id app second");
    tb_module second = module_of("second");
    uint64_t address = LOAD_BIAS + address_of("app", "main"), frames[] = {address, address + 1};
    second.time = 2000;
    for (int by_calls = 0; by_calls < 2; by_calls++) {
        expect(0, "rm -rf result");
        trace out = trace_begin("result", 0, module_of("app"));
        tb_define(out.writer, &(tb_definition){TB_SECTION_MODULES, .module = second}, NULL);
        for (uint64_t time = 1999; time <= 2000; time++) {
            if (!by_calls) tb_sample(out.stream, time, 0, (tb_stack){frames, 2, TB_STACK_EXACT}, 1);
            for (int i = 0; by_calls && i < 2; i++) tb_enter_frame(out.stream, time, address);
        }
        trace_end(&out);
        expect(0, "tbfinalize result");
        cr_assert_str_eq(frames_of("result", WITH_FUNCTIONS), "main\nmain\nplugin?\nplugin?\n");
    }
}

Test(bind_finalize, what_cannot_be_finalized_is_said_and_stops_nothing_else) {
    trace_many("good", 16);
    trace live = trace_begin("live", 0, (tb_module){.start = 1, .end = 2});
    outcome result = run("tbfinalize absent live good");
    trace_end(&live);
    cr_assert_eq(result.status, 8);
    assert_contains(result.err, "absent");
    assert_contains(result.err, "live/");
    assert_contains(result.out, "16 of 16");
    expect(16, "tbfinalize --search-dir absent good");
}
