#include <stdio.h>

#include "formats/perf/perf.h"
#include "formats/perf/record.h"
#include "perf/specimen.h"
#include "support/harness.h"

TestSuite(perf_import, .init = scratch_enter, .fini = scratch_leave);

static tb_reader *import(const char *path) {
    expect(0, "rm -rf result");
    tb_writer_options options = {.size = sizeof options, .flags = TB_NEVER_DROP};
    tb_writer *writer = tb_writer_open("result", &options, NULL);
    tb_report report;
    cr_assert_eq(format_import(&perf_format, path, NULL, writer, &report, NULL), TB_OK);
    cr_assert_eq(tb_writer_close(writer, NULL), TB_OK);
    tb_reader_options in_order = {.size = sizeof in_order, .flags = TB_TIME_ORDER};
    return tb_reader_open("result", &in_order, NULL);
}

static void assert_is_sample(const tb_event *event, unsigned form, uint64_t number) {
    bool is_second = (form & TWO_EVENTS) && number % 3 == 0;
    const tb_stream_info *stream = event->stream;
    const tb_stack *stack = &event->values[0].stack;
    cr_assert(event->time == specimen_time(number) && event->values[1].u == 1000 + number);
    cr_assert(stream->pid == SPECIMEN_PID && stream->thread == SPECIMEN_PID + number % 2);
    cr_assert_str_eq(stream->process_name, "demo");
    cr_assert_str_eq(tb_event_name(event), is_second ? "page-faults:u" : "cpu-clock:u");
    cr_assert(stack->count == (is_second ? 1 : 2) && stack->flags == TB_STACK_EXACT);
    const tb_place *leaf = tb_resolve(stream->file, stream->process, event->time, *stack->frames);
    cr_assert(leaf->module && leaf->offset == 0x1101 + number % 7 * 16);
}

Test(perf_import, every_form_gives_the_same_events) {
    for (unsigned form = 0; form < KILLED; form++) {
        const specimen *file = make_specimen(form, 24);
        write_file("in", file->bytes, file->size);
        tb_reader *reader = import("in");
        uint64_t count = 0;
        for (const tb_event *event; (event = tb_reader_next(reader)); count++) {
            assert_is_sample(event, form, count);
            if (!(form & PIPE_FORM)) cr_assert_str_eq(event->stream->host, "elsewhere");
        }
        cr_assert(count == 24 && tb_reader_close(reader, NULL) == TB_OK, "form %u", form);
    }
}

Test(perf_import, damage_leaves_a_mark_at_its_time) {
    const specimen *file = make_specimen(0, 64);
    memset(file->bytes + file->starts[32], 0, file->starts[40] - file->starts[32]);
    write_file("in", file->bytes, file->size);
    tb_reader *reader = import("in");
    uint64_t samples = 0, marks = 0;
    for (const tb_event *event; (event = tb_reader_next(reader));) {
        samples += event->site.kind == TB_SAMPLE;
        if (event->site.kind != TB_DROP) continue;
        cr_assert(event->values[2].u == TB_DROP_DAMAGE && event->time == specimen_time(31));
        marks++;
    }
    tb_reader_close(reader, NULL);
    cr_assert(samples == 56 && marks == 1);
}

static void assert_dropped(const specimen *file, uint64_t expected) {
    write_file("in", file->bytes, file->size);
    tb_report checked = scan_perf("in", NULL);
    cr_assert(checked.verdict == TB_CLEAN && checked.dropped_events == expected);
    tb_reader *reader = import("in");
    uint64_t imported = 0;
    for (const tb_event *event; (event = tb_reader_next(reader));)
        if (event->site.kind == TB_DROP) imported += event->values[1].u;
    tb_reader_close(reader, NULL);
    cr_assert_eq(imported, expected);
}

Test(perf_import, each_lost_sample_is_counted_once) {
    const specimen *file = make_specimen(PIPE_FORM, 8);
    append_loss(PERF_RECORD_LOST, 0, specimen_time(8), 246);
    assert_dropped(file, 246);
    append_loss(PERF_RECORD_LOST_SAMPLES, 0, specimen_time(9), 5); /* by the hardware */
    assert_dropped(file, 251);
    append_loss(PERF_RECORD_LOST_SAMPLES, 0, 0, 246); /* perf's sum for that buffer */
    assert_dropped(file, 251);
    append_loss(PERF_RECORD_LOST_SAMPLES, 0, 0, 200); /* and for one that got no further record */
    assert_dropped(file, 451);
    append_loss(PERF_RECORD_LOST_SAMPLES, MISC_FILTERED_OUT, 0, 1000);
    assert_dropped(file, 451);
}

Test(perf_import, samples_before_a_pipe_defines_its_event_are_not_guessed_at) {
    const specimen *file = make_specimen(PIPE_FORM, 16);
    FILE *out = fopen("in", "wb");
    fwrite(file->bytes, 1, PIPE_HEADER_SIZE, out);
    fwrite(file->bytes + file->starts[0], 1, file->ends[7] - file->starts[0], out);
    fwrite(file->bytes + PIPE_HEADER_SIZE, 1, file->size - PIPE_HEADER_SIZE, out);
    cr_assert_eq(fclose(out), 0);
    tb_reader *reader = import("in");
    uint64_t samples = 0;
    for (const tb_event *event; (event = tb_reader_next(reader));)
        samples += event->site.kind == TB_SAMPLE;
    tb_reader_close(reader, NULL);
    cr_assert(samples == 16 && scan_perf("in", NULL).events == 16, "%d samples", (int)samples);
}
