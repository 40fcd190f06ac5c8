/* What each format makes of every kind of event. */
#include <stdlib.h>

#include "convert/consumers.h"
#include "convert/traces.h"
#include "report/traces.h"

TestSuite(convert_exports, .init = scratch_enter, .fini = scratch_leave);

static outcome export_two_ranks(const char *output) {
    write_everything("result", 0);
    write_everything("result", 1);
    outcome converted = run("tbconvert result -o %s", output);
    cr_assert_eq(converted.status, 0, "%s", converted.err);
    return converted;
}

/* One text, so that the trace is loaded once. */
static const char *viewed_in_perfetto(const char *trace) {
    return perfetto_query(
        trace,
        "select 'slice ' || name || ' ' || count(*) || ' ' || sum(dur) from slice group by name "
        "union select 'arg ' || s.name || ' ' || substr(key, instr(key, '.') + 1) || '=' || "
        "display_value"
        "  from slice s join args using (arg_set_id) "
        "union select 'counter ' || name || ' ' || count(*) || ' ' || max(value)"
        "  from counter join counter_track t on track_id = t.id group by name "
        "union select 'processes ' || count(*) from process where name glob 'rank [01] solver*' "
        "union select 'flows ' || count(*) from flow "
        "union select 'leaf ' || name || ' ' || count(*) from perf_sample join "
        "stack_profile_callsite c"
        "  on callsite_id = c.id join stack_profile_frame f on frame_id = f.id group by name");
}

static void assert_all(const char *text, const char *const *parts) {
    for (; *parts; parts++) assert_contains(text, *parts);
}

static const char *const in_both_viewer_formats[] = {"slice solve 2 18000\n",
                                                     "slice select 2 200\n",
                                                     "slice tick 2 0\n",
                                                     "slice send 1 500\n",
                                                     "slice receive 1 500\n",
                                                     "slice collective 2 200\n",
                                                     "slice MPI_Send 1 500\n",
                                                     "slice request 4 400\n",
                                                     "slice cycles 16 0\n",
                                                     "arg cycles weight=101\n",
                                                     "arg select rows=-3\n",
                                                     "arg select ratio=0.5\n",
                                                     "arg select table=users\n",
                                                     "arg select sql=a\"b\n\\xff\n",
                                                     "arg select key=01fe\n",
                                                     "arg select at=0xabc\n",
                                                     "arg select status=42\n",
                                                     "arg send peer=1\n",
                                                     "arg send bytes=4096\n",
                                                     "arg collective name=MPI_Bcast\n",
                                                     "processes 2\n",
                                                     NULL};

Test(convert_exports, perfetto_shows_every_kind) {
    cr_assert_str_empty(export_two_ranks("out.pftrace").err);
    const char *seen = viewed_in_perfetto("out.pftrace");
    assert_all(seen, in_both_viewer_formats);
    assert_all(seen, (const char *[]){"counter heap 2 -5.0\n", "counter load 2 1.5\n", "flows 4\n",
                                      "leaf dot 10\n", "leaf plugin 10\n", NULL});
}

Test(convert_exports, chrome_shows_every_kind) {
    cr_assert_str_empty(export_two_ranks("out.json.gz").err);
    expect(0, "gunzip out.json.gz && jq -e '[.traceEvents[].ph] | unique | join(\"\") == "
              "\"CIMXbefnst\"' out.json");
    const char *seen = viewed_in_perfetto("out.json");
    assert_all(seen, in_both_viewer_formats);
    assert_all(seen, (const char *[]){"counter heap value 2 -5.0\n", "counter load value 2 1.5\n",
                                      "arg cycles stack=plugin\nsolve\nscript\n", NULL});
}

Test(convert_exports, pprof_keeps_kinds_of_sample_apart) {
    const char *told = export_two_ranks("out.pb.gz").err;
    assert_all(told, (const char *[]){"counter values left out: 4\n",
                                      "messages and collectives left out: 4\n",
                                      "flow events left out: 14\n", NULL});
    assert_same_text(pprof_top("out.pb.gz", "cycles"), report_samples("result", "cycles", "weight"),
                     "cycles");
    assert_same_text(pprof_top("out.pb.gz", "faults_samples"),
                     report_samples("result", "faults", "samples"), "faults");
    assert_contains(expect(0, "go tool pprof -top -lines out.pb.gz"), "dot solver.c:20");
}

Test(convert_exports, otf2_has_messages_metrics_and_samples) {
    assert_contains(export_two_ranks("out.otf2").err, "async and flow events left out: 12\n");
    otf2_print("out.otf2", "-A");
    const char *seen =
        expect(0, "sed -E 's/ <[0-9]+>|\"//g; s/ +/ /g; s/^([A-Z_]+) [0-9]+ /\\1 /' printed");
    assert_contains(
        seen, "MPI_SEND 1003000 Receiver: 1 (main), Communicator: world, Tag: 7, Length: 4096");
    assert_contains(seen,
                    "MPI_RECV 1003500 Sender: 0 (main), Communicator: world, Tag: 7, Length: 4096");
    assert_contains(
        seen,
        "1004100 Operation: BCAST, Communicator: pair, Root: 1 (main), Sent: 8, Received: 16");
    assert_all(seen, (const char *[]){"(heap; INT64; -5)", "(load; DOUBLE; 1.5)",
                                      "(rows; INT64; -3)", "(status; UINT64; 42)", "Value: tick",
                                      "Name: MPI Rank 1", "Name: node1", NULL});
    cr_assert_str_eq(expect(0, "grep -c ^CALLING_CONTEXT_SAMPLE printed"), "20\n");
    expect(0, "tbconvert result --rank 0 -o half.otf2");
    assert_contains(otf2_print("half.otf2", "-A"), "Receiver: 1");
}

/* The samples come only in the second file, after spans have been written. */
Test(convert_exports, otf2_spans_are_calling_contexts_beside_samples) {
    trace_make("plain", "main@0 f@10 @30 @100");
    trace t = trace_open("sampled", -1);
    trace_play(t, "outer@0 inner@10");
    tb_sample(t.stream, 20, tb_intern(t.writer, "cycles"), (tb_stack){0}, 1);
    trace_play(t, "@30 @100");
    trace_close(t);
    expect(0, "tbconvert plain -o alone.otf2 && tbconvert plain sampled -o both.otf2");
    cr_assert_null(strstr(otf2_print("alone.otf2", ""), "CALLING_CONTEXT"));
    otf2_print("both.otf2", "");
    cr_assert_str_eq(
        expect(0, "grep -oE '^(ENTER|LEAVE|CALLING_CONTEXT_[A-Z]+) ' printed | sort | uniq -c | "
                  "xargs"),
        "4 CALLING_CONTEXT_ENTER 4 CALLING_CONTEXT_LEAVE 1 CALLING_CONTEXT_SAMPLE\n");
    assert_same_text(report_profile("both.otf2"), report_profile("plain sampled"), "the export");
    assert_contains(expect(0, "tbreport --folded --type sample both.otf2"),
                    "outer;inner;<no stack> 1\n");
}

Test(convert_exports, loss_shows_in_every_format) {
    write_calls("result", 1, 4000, 0);
    trace_damage("result/*.tb");
    const char *lost = expect(0, "tbcheck --json result | jq -j .lost_events");
    cr_assert_gt(atoi(lost), 0);
    const char *outputs[] = {"out.json", "out.pftrace", "out.pb.gz", "out.otf2", "slice"};
    for (int i = 0; i < 5; i++) expect(2, "tbconvert result -o %s", outputs[i]);
    cr_assert_str_eq(expect(0, "tbcheck --json slice | jq -j .dropped_events"), lost);
    cr_assert_str_eq(expect(0, "jq -j '[.traceEvents[] | select(.name == \"<lost events>\") | "
                               ".args.count] | add' out.json"),
                     lost);
    otf2_print("out.otf2", "");
    cr_assert_str_eq(
        expect(0,
               "grep -A1 'Mode: OFF' printed | grep -oP 'count.*?UINT64; \\K[0-9]+' | jq -sj add"),
        lost);
    pprof_top("out.pb.gz", "time");
    assert_contains(expect(0, "go tool pprof -comments out.pb.gz"), lost);
    cr_assert_eq(
        atoi(perfetto_query("out.pftrace", "select sum(extract_arg(arg_set_id, 'debug.count')) || "
                                           "'' from slice where name = '<lost events>'")),
        atoi(lost));
}

Test(convert_exports, spans_that_partly_overlap_keep_their_lengths) {
    tb_writer *writer = open_writer("result");
    tb_stream *stream = open_thread(writer, "queue", 5);
    for (uint64_t i = 20; i--;)
        tb_write(stream, 1000 + 10 * i, TB_SPAN, tb_intern(writer, "job"), &(tb_value){25}, 1);
    close_writer(writer);
    expect(0, "tbconvert result -o out.otf2 && tbconvert result -o out.pftrace");
    cr_assert_str_eq(otf2_profile("out.otf2"), "job 20 500 500\n");
    cr_assert_str_eq(perfetto_query("out.pftrace",
                                    "select count(*) || ' ' || min(dur) || ' ' || max(dur) || ' "
                                    "' || count(distinct track_id) from slice"),
                     "20 25 25 3\n");
}

/* Two processes use async id 1 at once. Each ends it on a second thread, under another name. */
static void write_links(void) {
    tb_writer *writer = open_writer("result");
    for (uint64_t i = 0; i < 2; i++) {
        tb_stream_options options = {.size = sizeof options, .thread = 10 + i};
        options.process =
            tb_define(writer, &(tb_definition){TB_SECTION_PROCESSES, .process.pid = 10 + i}, NULL);
        trace first = {writer, tb_stream_open_with(writer, &options, NULL)};
        options.thread += 10;
        trace second = {writer, tb_stream_open_with(writer, &options, NULL)};
        trace_event(first, 1000 + 1000 * i, TB_ASYNC_BEGIN, i ? "b" : "a", &(tb_value){1});
        trace_event(first, 1000, TB_COUNTER, "heap", &(tb_value){5});
        tb_sync(writer, NULL);
        trace_event(second, 5000 + 3000 * i, TB_ASYNC_END, i ? "done" : NULL, &(tb_value){1});
        trace_event(second, 2000, TB_COUNTER, "heap", &(tb_value){7});
        trace_play(first, i ? "in@9000" : "in@6000");
        trace_event(first, 7000 + 3000 * i, i ? TB_FLOW_END : TB_FLOW_BEGIN, i ? "got" : "put",
                    &(tb_value){1});
        trace_play(first, "@11000");
    }
    close_writer(writer);
}

Test(convert_exports, async_ids_and_counters_are_of_a_process_and_flows_of_the_result) {
    write_links();
    const char *outputs[] = {"out.json", "out.pftrace"};
    for (int i = 0; i < 2; i++) {
        expect(0, "tbconvert result -o %s", outputs[i]);
        cr_assert_str_eq(
            perfetto_query(
                outputs[i],
                "select name || ' ' || dur from slice where category = 'async' union all "
                "select 'series of ' || count(*) from counter group by track_id union all "
                "select 'flows ' || count(*) from flow order by 1"),
            "a 4000\nb 6000\nflows 1\nseries of 2\nseries of 2\n");
    }
}

Test(convert_exports, fields_of_one_name_get_distinct_keys) {
    trace t = trace_open("result", -1);
    const tb_field fields[] = {{"x", TB_SIGNED}, {"x", TB_SIGNED}, {"x_2", TB_SIGNED}};
    const tb_value values[] = {{1}, {2}, {3}};
    tb_write(t.stream, 0, tb_define_type(t.writer, "in", TB_ENTER, fields, 3),
             tb_intern(t.writer, "f"), values, 3);
    tb_write(t.stream, 9, tb_define_type(t.writer, "out", TB_EXIT, fields, 1), 0, values + 2, 1);
    trace_close(t);
    cr_assert_str_eq(expect(0, "tbdump --json result | jq -c .fields"),
                     "{\"x\":1,\"x_2\":2,\"x_2_2\":3}\n{\"x\":3}\n");
    expect(0, "tbconvert result -o out.json && tbconvert result -o out.otf2");
    cr_assert_str_eq(expect(0, "jq -c '.traceEvents[-1].args' out.json"),
                     "{\"x\":1,\"x_2\":2,\"x_2_2\":3,\"x_3\":3}\n");
    assert_contains(otf2_print("out.otf2", ""), "\"x_2_2\"");
}

Test(convert_exports, a_parent_comes_before_children_that_start_with_it) {
    tb_writer *writer = open_writer("result");
    tb_stream *stream = open_thread(writer, "main", 5);
    const uint64_t epoch = 1700000000123456789; /* too fine for a double */
    for (char name[] = "a"; *name <= 'c'; ++*name) tb_enter(stream, epoch, tb_intern(writer, name));
    tb_unwind(stream, epoch + 1001, 0);
    close_writer(writer);
    expect(0, "tbconvert result -o out.json");
    cr_assert_str_eq(expect(0, "jq -j '.traceEvents[] | select(.ph == \"X\") | .name' out.json"),
                     "abc");
    assert_contains(read_file("out.json", NULL), "\"ts\":1700000000123456.789,\"dur\":1.001,");
}

Test(convert_exports, many_threads_fit_little_memory_and_few_descriptors) {
    tb_writer *writer = open_writer("result");
    for (uint64_t thread = 1; thread <= 100; thread++) {
        tb_stream *stream = open_thread(writer, "worker", thread);
        for (uint64_t i = 0; i < 400; i++) {
            tb_enter(stream, 10 * i, tb_intern(writer, "work"));
            tb_exit(stream, 10 * i + 3);
        }
    }
    close_writer(writer);
    expect(0, "ulimit -n 40; tbconvert --memory 16M result -o out.otf2");
    cr_assert_str_eq(otf2_profile("out.otf2"), "work 40000 120000 120000\n");
}

Test(convert_exports, pprof_sums_more_paths_than_memory_holds) {
    write_calls("result", 3, 40000, 0);
    expect(0, "tbconvert --memory 16M result -o out.pb.gz");
    assert_same_text(pprof_profile("out.pb.gz"), report_profile("result"), "pprof");
}

Test(convert_exports, an_empty_selection_is_valid) {
    write_calls("result", 1, 80, 0);
    expect(0, "for out in out.json out.pb.gz out.otf2 out.pftrace slice; do tbconvert result "
              "--thread 9 -o $out || exit; done");
    expect(0, "jq -e '.traceEvents == []' out.json && tbcheck --json slice | jq -e '.events == 0'");
    otf2_print("out.otf2", "-A");
    cr_assert_str_eq(perfetto_query("out.pftrace", "select count(*) || '' from slice"), "0\n");
}

Test(convert_exports, imported_categories_series_and_metadata_come_back) {
    expect(0, "jq -n '[{ph: \"M\", name: \"thread_name\", args: {name: \"io\"}},"
              " {ph: \"M\", name: \"thread_sort_index\", args: {sort_index: 4}},"
              " {ph: \"X\", name: \"read\", cat: \"disk\", dur: 2}, {ph: \"C\", name: \"queue\", "
              "args: {x: 1, y: 2.5}}]"
              " | map(. + {pid: 1, tid: 2, ts: 5})' >in.json");
    expect(0, "tbconvert in.json -o out.json && tbconvert in.json -o out.pftrace");
    cr_assert_str_eq(
        expect(0, "jq -c '.traceEvents | sort_by(.name)[] | [.ph, .cat, .args[]?]' out.json"),
        "[\"C\",\"counter\",1,2.5]\n[\"X\",\"disk\"]\n[\"M\",\"__metadata\",\"io\"]\n[\"M\","
        "\"instant\",4]\n");
    cr_assert_str_eq(
        perfetto_query(
            "out.pftrace",
            "select category || ' ' || name from slice union "
            "select name || ' ' || value from counter join counter_track t on track_id = t.id"),
        "disk read\nqueue x 1.0\nqueue x y 2.5\n");
}
