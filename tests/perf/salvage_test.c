#include <linux/perf_event.h>
#include <stdio.h>
#include <unistd.h>

#include "perf/specimen.h"
#include "support/harness.h"

TestSuite(perf_salvage, .init = scratch_enter, .fini = scratch_leave);

/* Samples that lie wholly outside [from, to). */
static size_t samples_outside(const specimen *file, size_t from, size_t to) {
    size_t count = 0;
    for (size_t i = 0; i < file->sample_count; i++)
        count += file->ends[i] <= from || file->starts[i] >= to;
    return count;
}

static void write_changed(const specimen *file, size_t offset, const void *bytes, size_t size) {
    char *copy = memcpy(malloc(file->size), file->bytes, file->size);
    memcpy(copy + offset, bytes, size < file->size - offset ? size : file->size - offset);
    unlink("in"); /* some file systems sync a file that is overwritten */
    write_file("in", copy, file->size);
    free(copy);
}

static void assert_repairs_to(uint64_t events) {
    cr_assert_eq(scan_perf("in", "out").failure, TB_OK);
    tb_report again = scan_perf("out", NULL);
    cr_assert(again.verdict == TB_CLEAN && again.events == events, "verdict %d, %d of %d events",
              again.verdict, (int)again.events, (int)events);
}

Test(perf_salvage, every_form_is_read_whole) {
    for (unsigned form = 0; form < FORMS; form++) {
        const specimen *file = make_specimen(form, 64);
        write_file("in", file->bytes, file->size);
        tb_report report = scan_perf("in", NULL);
        bool shows_kill = (form & KILLED) && !(form & PIPE_FORM);
        cr_assert_eq(report.verdict, shows_kill ? TB_DAMAGED : TB_CLEAN, "form %u", form);
        cr_assert(report.events == 64 && report.streams == 2, "form %u", form);
        cr_assert(report.start == specimen_time(0) && report.end == specimen_time(63));
        assert_repairs_to(64);
        cr_assert_eq(assert_only_true_samples("out"), 64);
    }
}

Test(perf_salvage, a_cut_at_every_byte_gives_the_samples_before_it) {
    const unsigned forms[] = {0,
                              KILLED | TWO_EVENTS,
                              PIPE_FORM | BIG_ENDIAN_FORM,
                              COMPRESSED_FORM,
                              COMPRESSED_FORM | PIPE_FORM,
                              COMPRESSED_FORM | KILLED | BIG_ENDIAN_FORM};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        const specimen *file = make_specimen(forms[i], 24);
        write_file("in", file->bytes, file->size);
        for (size_t size = file->size; size-- > 8 && truncate("in", (off_t)size) == 0;) {
            tb_report report = scan_perf("in", NULL);
            bool is_right = report.events == samples_outside(file, size, SIZE_MAX) &&
                            (report.verdict == TB_DAMAGED ||
                             (report.verdict == TB_CLEAN && (forms[i] & PIPE_FORM)));
            if (!is_right)
                cr_assert_fail("form %u cut to %zu: verdict %d, %d events", forms[i], size,
                               report.verdict, (int)report.events);
            if (size >= file->data_start && size % 13 == 0) assert_repairs_to(report.events);
        }
    }
}

Test(perf_salvage, zeros_cost_only_the_samples_that_they_touch) {
    static const char zeros[1024];
    for (unsigned form = 0; form < FORMS; form += TWO_EVENTS) {
        const specimen *file = make_specimen(form, 80);
        for (size_t at = 1024; at + 1536 < file->data_end; at += 8) {
            write_changed(file, at, zeros, sizeof zeros);
            size_t found = assert_only_true_samples("in");
            cr_assert_eq(found, samples_outside(file, at, at + sizeof zeros), "form %u at %zu: %zu",
                         form, at, found);
        }
        cr_assert(scan_perf("in", NULL).unrepaired_loss);
    }
}

Test(perf_salvage, garbage_never_becomes_a_sample) {
    uint64_t seed = 1, garbage[64];
    for (unsigned trial = 0; trial < 640; trial++) {
        const specimen *file = make_specimen(trial % FORMS, 160);
        for (size_t i = 0; i < 64; i++) garbage[i] = next_random(&seed) * 3;
        size_t at = file->starts[8] + next_random(&seed) % (file->starts[100] - file->starts[8]);
        write_changed(file, at, garbage, sizeof garbage);
        size_t found = assert_only_true_samples("in");
        size_t last = file->form & COMPRESSED_FORM ? SIZE_MAX : at + sizeof garbage;
        cr_assert_geq(found, samples_outside(file, at - 8, last), "form %u at %zu", file->form, at);
        if (trial % 9 == 0) assert_repairs_to(found);
    }
}

Test(perf_salvage, a_wrong_size_costs_at_most_its_sample) {
    const uint16_t sizes[] = {0, 4, 8, 48, 88, 160, 1000, 65528};
    for (unsigned form = 0; form <= COMPRESSED_FORM; form += COMPRESSED_FORM) {
        const specimen *file = make_specimen(form, 64);
        for (size_t sample = 0; sample < 64; sample++)
            for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
                size_t start = file->starts[sample];
                if (sizes[i] == file->ends[sample] - start) continue;
                write_changed(file, start + 6, &(uint16_t){htole16(sizes[i])}, 2);
                size_t found = assert_only_true_samples("in");
                cr_assert_eq(found, form ? 64 : 63, "form %u, sample %zu, size %u: %zu", form,
                             sample, sizes[i], found);
            }
    }
}

Test(perf_salvage, records_are_found_again_after_dropped_bytes) {
    const specimen *file = make_specimen(KILLED, 64);
    size_t at = file->starts[20] + 12;
    memmove(file->bytes + at, file->bytes + at + 3, file->size - at - 3);
    write_file("in", file->bytes, file->size - 3);
    cr_assert_eq(assert_only_true_samples("in"), 63);
}

Test(perf_salvage, a_wrong_header_or_feature_table_costs_no_sample) {
    const specimen *file = make_specimen(0, 64);
    const struct {
        size_t offset;
        uint64_t value;
    } edits[] = {{48, 0},
                 {48, 100},
                 {48, file->starts[9] - file->data_start},
                 {48, UINT64_MAX},
                 {40, UINT64_MAX},
                 {file->data_end, 0},
                 {file->data_end, file->data_start},
                 {file->data_end, UINT64_MAX - 8},
                 {file->data_end + 8, UINT64_MAX},
                 {file->data_end + 16, UINT64_MAX}};
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        write_changed(file, edits[i].offset, &(uint64_t){htole64(edits[i].value)}, 8);
        tb_report report = scan_perf("in", NULL);
        cr_assert(report.verdict == TB_DAMAGED && report.events == 64, "edit %zu", i);
        cr_assert(report.end_proved && !report.unrepaired_loss, "edit %zu", i);
        assert_repairs_to(64);
    }
}

Test(perf_salvage, captured_stderr_after_a_pipe_loses_nothing) {
    const specimen *file = make_specimen(PIPE_FORM, 16);
    write_file("in", file->bytes, file->ends[15]);
    expect(0, "echo '[ perf record: Woken up 1 times to write data ]' >> in");
    tb_report report = scan_perf("in", NULL);
    cr_assert(report.events == 16 && !report.unrepaired_loss);
    assert_repairs_to(16);
}

Test(perf_salvage, perf_accepts_a_tracepoint_that_has_lost_its_format) {
    const specimen *file = make_specimen(KILLED, 16);
    write_changed(file, 112, &(uint32_t){htole32(PERF_TYPE_TRACEPOINT)}, 4);
    assert_repairs_to(16);
    expect(0, "perf report --stdio -i out | grep 'Samples: 16'");
}

Test(perf_salvage, a_file_that_is_open_for_writing_is_live) {
    const specimen *file = make_specimen(KILLED, 16);
    write_file("in", file->bytes, file->ends[9] + 20);
    FILE *writer = fopen("in", "a");
    tb_report report = scan_perf("in", NULL);
    fclose(writer);
    cr_assert(report.verdict == TB_LIVE && report.events == 10 && !report.unrepaired_loss);
}
