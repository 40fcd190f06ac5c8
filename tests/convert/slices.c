/* Slices and merges, and how output comes to be. */
#include <stdio.h>

#include "convert/consumers.h"
#include "convert/traces.h"

TestSuite(convert_slices, .init = scratch_enter, .fini = scratch_leave);

/* Everything that a reader can tell of the events and properties, as text. */
static const char *contents(const char *result) {
    FILE *out = fopen("contents", "w");
    tb_reader *reader = tb_reader_open(result, NULL, NULL);
    for (const tb_event *event; (event = tb_reader_next(reader));) {
        const tb_stream_info *on = event->stream;
        fprintf(out, "%s %ld %s/%lu %s/%lu %lu %u ", on->host, on->rank, on->process_name, on->pid,
                on->name, on->thread, event->time, event->depth);
        fprintf(out, "%s %s", tb_type_name(on->file, &event->site), tb_event_name(event));
        for (uint32_t i = 0; i < event->site.field_count; i++) {
            tb_value value = event->values[i];
            uint8_t type = event->site.field_types[i];
            fprintf(out, " %s=", tb_field_name(on->file, &event->site, i));
            if (type == TB_NAME)
                fputs(tb_name_text(on->file, value.u), out);
            else if (type == TB_TEXT || type == TB_BYTES)
                fwrite(value.bytes.data, 1, value.bytes.size, out);
            else if (type != TB_STACK)
                fprintf(out, "%lu", value.u);
            for (uint32_t j = 0; type == TB_STACK && j < value.stack.count; j++)
                fprintf(
                    out, "%s;",
                    tb_resolve(on->file, on->process, event->time, tb_stack_frame(&value.stack, j))
                        ->name);
        }
        const char *stack_size = tb_lookup_property(on->file, 0, on->id, "stack.size");
        fprintf(out, " %s\n", stack_size ? stack_size : "");
    }
    cr_assert_eq(tb_reader_close(reader, NULL), TB_OK);
    fclose(out);
    return expect(0, "LC_ALL=C sort contents");
}

Test(convert_slices, a_rewrite_keeps_events_symbols_properties_and_attachments) {
    write_everything("result", 1);
    expect(0, "tbconvert result --to 1h -o slice.tb && tbcheck slice.tb && ! cmp -s result/*.tb "
              "slice.tb");
    assert_same_text(contents("slice.tb"), contents("result"), "the slice");
    assert_contains(contents("slice.tb"), "stack=plugin;solve;script;");
    assert_same_text(report_samples("slice.tb", "cycles", "weight"),
                     report_samples("result", "cycles", "weight"), "samples");
    tb_reader *reader = tb_reader_open("slice.tb", NULL, NULL);
    size_t size = 0;
    for (tb_definition piece = {0};
         tb_lookup_next(tb_reader_file(reader, 0), TB_SECTION_ATTACHMENTS, piece.id, &piece);) {
        cr_assert(piece.attachment.first == 1 && piece.attachment.offset == size);
        if (!size) cr_assert_str_eq(piece.attachment.data.data, "start of the blob");
        size += piece.attachment.data.size;
    }
    cr_assert_eq(size, 200000);
    tb_reader_close(reader, NULL);
}

Test(convert_slices, a_rewrite_keeps_calls_that_go_deep_step_back_or_meet_other_events) {
    enum { DEPTH = 3000 };
    tb_writer *writer = open_writer("result");
    tb_stream *stream = open_thread(writer, "main", 1);
    tb_name name = tb_intern(writer, "named");
    uint64_t time = TRACE_START;
    for (unsigned i = 0; i < 4 * DEPTH; i++) {
        time = i % 1201 == 1200 ? time - 5 : time + 7;
        if (i / DEPTH % 2)
            tb_exit(stream, time);
        else if (i % 3)
            tb_enter_frame(stream, time, 4096 + i);
        else
            tb_enter(stream, time, name);
        if (i > 2 * DEPTH && i % 97 == 0) tb_counter(stream, time, name, i);
    }
    close_writer(writer);
    expect(0, "tbconvert result --to 1h -o slice.tb && ! cmp -s result/*.tb slice.tb");
    assert_same_text(contents("slice.tb"), contents("result"), "the slice");
}

Test(convert_slices, a_slice_leaves_behind_the_strings_of_other_events) {
    write_everything("result", 0);
    expect(0, "tbconvert result --name tick -o slice");
    cr_assert_str_eq(expect(0, "tbdump --json --section strings slice | wc -l"), "1\n");
}

Test(convert_slices, spans_open_at_any_depth_are_in_the_slice) {
    enum { DEPTH = 700, BUSY = 100000 };
    tb_writer *writer = open_writer("result");
    tb_stream *stream = open_thread(writer, "main", 1);
    uint64_t time = 0;
    for (int i = 0; i < DEPTH; i++) {
        char name[32];
        snprintf(name, sizeof name, "level%d", i);
        tb_enter(stream, time++, tb_intern(writer, name));
        if (i % 100 == 99) tb_sync(writer, NULL);
    }
    tb_instant(stream, BUSY, tb_intern(writer, "later"));
    tb_sync(writer, NULL);
    tb_unwind(stream, 2 * BUSY, 0);
    close_writer(writer);
    expect(0, "tbconvert result --from 10us --to 11us -o slice");
    report_profile("slice");
    expect(0,
           "jq -e '.functions | length == %d and all(.function[:5] == \"level\" and .total_ns == "
           "\"1000\")' report.json",
           DEPTH);
}

Test(convert_slices, a_stream_costs_a_slice_no_more_than_is_stated) {
    enum { STREAMS = 10000, KIB_A_STREAM = 10, KIB_BESIDES = 150000 };
    if (SANITIZED) cr_skip_test("no limit of address space suits a sanitizer");
    tb_writer *writer = open_writer("result");
    for (uint64_t thread = 1; thread <= STREAMS; thread++) {
        tb_stream *stream = open_thread(writer, "task", thread);
        tb_enter_frame(stream, thread, 4096);
        tb_exit(stream, thread + 1);
        tb_stream_close(stream);
    }
    close_writer(writer);
    expect(0, "ulimit -v %d; tbconvert result --to 1h -o slice",
           STREAMS * KIB_A_STREAM + KIB_BESIDES);
}

Test(convert_slices, a_merge_doubles_nothing) {
    write_calls("one", 1, 800, 0);
    write_calls("two", 2, 800, WITH_CRASH);
    expect(0, "cp -r one backup && tbconvert one two backup -o merged && tbcheck merged");
    assert_same_text(report_profile("merged"), report_profile("one two"), "the merge");
    assert_same_text(report_profile("merged one"), report_profile("one two"), "a second merge");
    assert_contains(run("tbconvert one two -o merged.tb").err, "2 files");
}

Test(convert_slices, clocks_of_streams_and_files_are_applied) {
    write_everything("result", 0);
    const char *file = expect(0, "printf %%s result/*.tb");
    tb_amender *amender = tb_amend_open(file, NULL);
    cr_assert(tb_amend(amender, &(tb_definition){TB_SECTION_CLOCKS, .clock = {0, 0, 70000}}, NULL));
    cr_assert(tb_amend(
        amender,
        &(tb_definition){TB_SECTION_CLOCKS, .clock = {0, TRACE_START, 2 * TRACE_START + 70000}},
        NULL));
    cr_assert_eq(tb_amend_close(amender, NULL), TB_OK);
    expect(0, "tbconvert result --to 1h -o slice");
    assert_same_text(contents("slice"), contents("result"), "the slice");
}

static void write_on_boot(const char *result, const char *boot, bool tied) {
    tb_writer_options options = {.size = sizeof options, .origin = &(tb_header){.boot_id = boot}};
    tb_writer *writer = tb_writer_open(result, &options, NULL);
    tb_instant(open_thread(writer, "main", 1), 10, tb_intern(writer, "tick"));
    if (tied) tb_define(writer, &(tb_definition){TB_SECTION_CLOCKS, .clock = {0, 10, 20}}, NULL);
    close_writer(writer);
}

Test(convert_slices, times_that_cannot_be_compared_are_told_of) {
    write_on_boot("tied", "first", false);
    write_on_boot("tied", "first", false);
    write_on_boot("tied", "second", true);
    write_on_boot("apart", "third", false);
    expect(0, "tbconvert tied --to 1s -o slice");
    const char *tools[] = {"tbreport", "tbdump --time-order", "rm -f o.json; tbconvert -o o.json"};
    for (int i = 0; i < 3; i++) {
        cr_assert_str_empty(run("%s tied", tools[i]).err);
        cr_assert_str_empty(run("%s slice", tools[i]).err);
        expect(0, "%s tied apart 2>&1 >/dev/null | grep 'cannot be compared'", tools[i]);
    }
}

Test(convert_slices, a_dash_is_a_standard_stream) {
    write_calls("result", 1, 80, 0);
    const char *profile = report_profile("result");
    expect(0, "cat result/*.tb | tbconvert - -o out.json && cat result/*.tb | tbcheck -"
              " && cat result/*.tb | tbrepair - -o copy.tb && cmp copy.tb result/*.tb");
    assert_same_text(report_profile("- <out.json"), profile, "standard input");
    assert_contains(expect(0, "tbreport --html - result"), "<!DOCTYPE html>");
    expect(8, "tbdump - </dev/null");
    expect(8, "tbrepair - <copy.tb");
    expect(16, "tbconvert result -o -");
    expect(16, "tbrepair result -o -");
}

static const char *const outputs[] = {"out",       "out.tb",   "out.json", "out.pftrace",
                                      "out.pb.gz", "out.otf2", NULL};

Test(convert_slices, output_that_cannot_be_completed_leaves_nothing) {
    write_calls("result", 1, 20000, 0);
    for (const char *const *output = outputs; *output; output++) {
        if (run("tbconvert result --to 1ns -o %s", *output).status)
            continue; /* not in this build */
        expect(0, "rm -r out*");
        outcome failed = run("ulimit -f 16; tbconvert result --from 1ns -o %s", *output);
        cr_assert_eq(failed.status, 8, "%s: %s", *output, failed.err);
        assert_contains(failed.err, "cannot be written");
        cr_assert_str_eq(expect(0, "ls -A"), "result\n");
    }
}

Test(convert_slices, nothing_is_replaced_and_nothing_is_public) {
    write_calls("result", 1, 80, 0);
    expect(0, "echo mine >out.json && echo mine >out.def");
    expect(8, "tbconvert result -o out.json");
    expect(8, "tbconvert result -o out.otf2");
    expect(8, "tbconvert result -o result");
    expect(8, "tbconvert missing -o new");
    expect(8, "tbconvert result -o missing/new");
    expect(16, "tbconvert result -o out.csv");
    expect(16, "tbconvert result");
    cr_assert_str_eq(expect(0, "ls -A; cat out.*"), "out.def\nout.json\nresult\nmine\nmine\n");
    expect(0, "mkdir new && tbconvert result -o new/a.json && tbconvert result -o new/b.csv/");
    cr_assert_str_empty(expect(0, "find new -type f -perm /077"));
}

Test(convert_slices, foreign_traces_are_imported_and_sliced) {
    write_calls("result", 1, 800, WITH_COMPLETE_SPANS);
    expect(0, "tbconvert result -o out.json && tbconvert out.json -o back && tbconvert out.json "
              "--from 180us -o part");
    assert_same_text(report_profile("back"), report_profile("result"), "the import");
    assert_same_text(report_profile("part"), report_profile("result --from 180us"), "its slice");
}
