/* Results in odd states, and calls that are wrong. */
#include <string.h>
#include <unistd.h>

#include "damage/exercise.h"
#include "damage/forge.h"
#include "damage/trial.h"
#include "format/journal.h"
#include "support/harness.h"

static subject killed;
static tb_report sum;
static tb_error error;

static void begin(void) {
    trials_enter();
    killed = subject_make(KILLED, (specimen_plan){0}, "result");
}

static void end(void) {
    subject_finish(&killed, NULL);
    scratch_leave();
}

TestSuite(edges, .init = begin, .fini = end);

static tb_status repair_to(const char *path, const char *output) {
    return tb_repair(path, &(tb_check_options){sizeof(tb_check_options), .output = output}, &sum,
                     &error);
}

static void expect_whole(const char *path, tb_verdict verdict) {
    static specimen_reading got;
    cr_assert(specimen_compare(killed.written, path, &got) && !got.missing, "%s: %s", path,
              got.wrong);
    cr_assert(tb_check(path, NULL, &sum, NULL) == TB_OK && sum.verdict == verdict, "%s", path);
}

Test(edges, a_copy_is_repaired_whatever_its_name_and_the_input_is_left_alone) {
    result_save("plain", killed.sound.file, killed.sound.journal);
    image_save(killed.sound.file, "UPPER.TB");
    image_save(killed.sound.journal, "UPPER.TBJ");
    const char *jobs[][2] = {{"plain", "folder//"}, {"plain", "file.tb"}, {"result", "copy"}};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        cr_assert_eq(repair_to(jobs[i][0], jobs[i][1]), TB_OK, "%s", error.message);
        expect_whole(jobs[i][1], TB_CLEAN);
        expect_whole(jobs[i][0], TB_INTERRUPTED);
    }
    expect_whole("UPPER.TB", TB_INTERRUPTED);
    cr_assert_eq(repair_to("UPPER.TB", "upper"), TB_OK);
    expect_whole("upper", TB_CLEAN);
}

Test(edges, a_copy_that_cannot_be_made_leaves_nothing_behind) {
    char endless[PATH_MAX] = {0};
    memset(endless, 'x', sizeof endless - 1);
    write_file("text", "text", 4);
    tb_writer *writer = tb_writer_open("live", NULL, NULL);
    cr_assert_eq(repair_to("live", "out"), TB_LOCKED);
    tb_writer_close(writer, NULL);
    cr_assert_eq(repair_to("missing", "out"), TB_SYSTEM);
    cr_assert_eq(repair_to("text", "out"), TB_FOREIGN);
    cr_assert_eq(repair_to("result", "text/out"), TB_SYSTEM);
    cr_assert_eq(repair_to("result", endless), TB_SYSTEM);
    tb_check_options options = {sizeof options, .output = "out"};
    cr_assert_eq(tb_repair("text", &options, NULL, NULL), TB_FOREIGN);
    options.more_paths = (const char *[]){"result", NULL}; /* two files of one name */
    cr_assert_eq(tb_repair("result", &options, NULL, NULL), TB_SYSTEM);
    options.more_paths = (const char *[]){"live", NULL};
    cr_assert_eq(tb_repair(killed.sound.path,
                           &(tb_check_options){sizeof options, 1, .output = "out"}, NULL, NULL),
                 TB_MEMORY);
    cr_assert_eq(tb_repair(killed.sound.path,
                           &(tb_check_options){sizeof options, 500000, .output = "out"}, NULL,
                           NULL),
                 TB_MEMORY);
    cr_assert_str_eq(expect(0, "ls"), "live\nresult\ntext\n");
    cr_assert_eq(tb_repair(killed.sound.path, &options, &sum, NULL), TB_OK);
    cr_assert_eq(sum.files, 2);
}

Test(edges, a_journal_can_outlive_its_file) {
    unlink(killed.sound.path);
    cr_assert(repair_to("result", NULL) == TB_OK && sum.repaired && sum.events);
    uint64_t events = sum.events;
    cr_assert(tb_check("result", NULL, &sum, NULL) == TB_OK && !sum.verdict &&
              sum.events == events);
}

Test(edges, a_newer_journal_is_left_alone) {
    killed.sound.journal.bytes[JOURNAL_VERSION * WORD]++;
    journal_change_boot(killed.sound.journal);
    result_save(killed.sound.path, killed.sound.file, killed.sound.journal);
    cr_assert_null(exercise_repair(killed.sound.path, 0));
    cr_assert_eq(repair_to("result", NULL), TB_NEWER);
    cr_assert_null(tb_amend_open(killed.sound.path, NULL));
}

Test(edges, archives_and_other_files_are_named_as_such) {
    const char *cases[][3] = {{"a.tb", "\x28\xb5\x2f\xfd...", "zstd"},
                              {"b.tb", "\3757zXZ.", "xz"},
                              {"a-long-name-without-suffix", "text", "not a Tracebook"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file(cases[i][0], cases[i][1], strlen(cases[i][1]));
        cr_assert_eq(tb_check(cases[i][0], NULL, NULL, &error), TB_FOREIGN);
        assert_contains(error.message, cases[i][2]);
        cr_assert_null(tb_reader_open(cases[i][0], NULL, NULL));
    }
    cr_assert(tb_check(".", NULL, &sum, NULL) == TB_FOREIGN && sum.files == 2);
    cr_assert_eq(tb_check("a.tb/below", NULL, NULL, NULL), TB_SYSTEM);
}

Test(edges, wrong_calls_are_refused) {
    tb_check_options strange = {sizeof strange, .flags = 1U << 30};
    struct {
        tb_check_options known;
        uint64_t more;
    } later = {{.size = sizeof later}, 1};
    cr_assert(tb_check(NULL, NULL, NULL, NULL) == TB_INVALID && !tb_amend_open(NULL, NULL));
    cr_assert_eq(tb_check("result", &later.known, NULL, NULL), TB_INVALID);
    cr_assert_eq(tb_repair("result", &strange, NULL, NULL), TB_INVALID);
    cr_assert(!tb_amend_open(killed.sound.path, &error) && error.status == TB_LOST);
    tb_definition found;
    tb_site later_kind = {.type = 30, .kind = 30, .field_count = 1},
            custom = {.type = TB_SCHEMA_TYPE(1), .kind = TB_INSTANT, .field_count = 9};
    cr_assert(!tb_amend(NULL, &found, NULL) && !*tb_file_path(NULL) && !*tb_name_text(NULL, 1));
    cr_assert(!tb_lookup_next(NULL, TB_SECTION_STRINGS, 0, &found) &&
              !tb_resolve(NULL, 1, 0, 1)->module);
    tb_reader *reader = tb_reader_open("result", NULL, NULL);
    tb_file *file = tb_reader_file(reader, 0);
    cr_assert(!tb_lookup(file, TB_SECTION_STRINGS, 1, NULL) &&
              !tb_lookup(file, TB_SECTION_EVENTS, 1, &found));
    cr_assert(!tb_lookup_next(file, TB_SECTION_STRINGS, 0, NULL) &&
              !tb_lookup_next(file, TB_SECTION_STRINGS, UINT32_MAX, &found));
    cr_assert(!tb_lookup_property(file, 0, 0, NULL) &&
              tb_inspect(file, 0, NULL, NULL) == TB_INVALID);
    struct {
        tb_reader_options known;
        uint64_t more;
    } wider = {{.size = sizeof wider}, 1};
    uint32_t open = 1;
    cr_assert_null(tb_reader_open("result", &wider.known, NULL));
    cr_assert(!tb_reader_open_spans(NULL, &open) && !open && tb_reader_extent(reader, NULL, NULL));
    cr_assert_eq(tb_inspect(NULL, 0, NULL, NULL), TB_INVALID);
    cr_assert_str_eq(tb_name_text(file, UINT32_MAX), "<lost string 4294967295>");
    cr_assert_str_eq(tb_type_name(file, &later_kind), "<kind 30>");
    cr_assert_str_eq(tb_field_name(file, &later_kind, 0), "<field 0>");
    cr_assert_str_eq(tb_field_name(file, &custom, 0), "<field 0>");
    cr_assert_str_eq(tb_field_name(file, &custom, 9), "<field 9>");
    cr_assert_eq(tb_reader_close(reader, NULL), TB_LOST, "a name was asked for, and is missing");
}

Test(edges, a_rank_that_is_no_number_is_no_rank) {
    const char *ranks[] = {"12x", "1234567890123456789", ""};
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        tb_writer *writer = tb_writer_open("ranked", NULL, NULL);
        cr_assert(tb_stream_open(writer, "main") && !tb_set_property(writer, "rank", ranks[i]));
        cr_assert_not(
            tb_define(writer, &(tb_definition){TB_SECTION_STRINGS, .string = {NULL, 1}}, NULL));
        cr_assert_eq(tb_writer_close(writer, NULL), TB_OK);
    }
    tb_reader *reader = tb_reader_open("ranked", NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(ranks); i++)
        cr_assert_eq(tb_lookup_stream(tb_reader_file(reader, i), 1)->rank, -1);
    cr_assert_eq(tb_reader_close(reader, NULL), TB_OK);
}

Test(edges, a_quick_repair_decodes_what_it_changes) {
    forge job = {.told = {image_find_frame(killed.sound.file, TB_SECTION_EVENTS, 0).header.sequence,
                          1, 2, false}};
    frame found;
    for (size_t at = 0; image_next_frame(killed.sound.file, &at, &found);) {
        job.file_id = found.header.file_id;
        forge_frame(&job, found.header, found.payload);
    }
    image file = forge_finish(&job);
    image_save(file, "lying.tb");
    image_free(&file);
    tb_check_options quick = {sizeof quick, .flags = TB_QUICK};
    cr_assert(tb_repair("lying.tb", &quick, &sum, NULL) == TB_OK && sum.repaired &&
              sum.lost_events);
    cr_assert(tb_check("lying.tb", NULL, &sum, NULL) == TB_OK && sum.verdict == TB_CLEAN);
    cr_assert(tb_repair("lying.tb", &quick, &sum, NULL) == TB_OK && !sum.repaired);
}

Test(edges, a_bad_block_that_hides_its_sound_copy_is_told) {
    frame block = image_find_frame(killed.sound.file, TB_SECTION_EVENTS, 0);
    image truthful = forge_file(killed.sound.file, (lie){0});
    forge job = {
        .told = {image_find_frame(truthful, TB_SECTION_EVENTS, 0).header.sequence, 1, 2, false}};
    image_free(&truthful);
    forge_copy(&job, killed.sound.file);
    forge_frame(&job, block.header, block.payload);
    forge_footer(&job, FOOTER_CLOSING | FOOTER_END_PROVED);
    image file = forge_finish(&job);
    image_save(file, "twice.tb");
    image_free(&file);
    cr_assert_null(exercise_reader("twice.tb", 0));
    cr_assert_null(exercise_repair("twice.tb", 0));
}

Test(edges, a_frame_that_does_not_decode_cannot_swallow_the_next) {
    image file = killed.sound.file;
    frame table = image_find_frame(file, TB_SECTION_ATTACHMENTS, 0);
    table.header.payload_size += FRAME_HEADER_SIZE;
    frame_header_encode(&table.header, file.bytes + table.position);
    image_mend_checksums(file);
    image_save(file, "swallowing.tb");
    frame block = image_find_frame(file, TB_SECTION_EVENTS, 0);
    cr_assert(tb_check("swallowing.tb", NULL, &sum, NULL) == TB_OK && sum.verdict == TB_DAMAGED);
    cr_assert(block.header.events && !sum.lost_events, "the first block lies within the table");
}

Test(edges, a_check_finds_frames_that_a_footer_hides_though_its_totals_agree) {
    for (size_t kept = 0; kept < 3; kept++) {
        forge job = {0};
        forge_copy(&job, killed.sound.file);
        uint64_t written = job.account.sums.events - job.account.sums.drop_records;
        job.entries.count = kept;
        ledger_free(&job.account);
        forge_footer(&job, FOOTER_CLOSING | FOOTER_END_PROVED);
        image file = forge_finish(&job);
        image_save(file, "hiding.tb");
        image_free(&file);
        cr_assert(tb_check("hiding.tb", NULL, &sum, NULL) == TB_OK && sum.verdict == TB_DAMAGED);
        cr_assert_eq(sum.events, written);
        cr_assert_null(exercise_repair("hiding.tb", 0));
    }
}

Test(edges, an_index_that_hides_streams_does_not_pass_as_whole) {
    forge job = {0};
    forge_copy(&job, killed.sound.file);
    for (size_t i = 0; i < job.entries.count; i++) job.entries.items[i].contents.streams = 0;
    forge_footer(&job, FOOTER_CLOSING | FOOTER_END_PROVED);
    image file = forge_finish(&job);
    image_save(file, "hiding.tb");
    image_free(&file);
    cr_assert_null(exercise_reader("hiding.tb", 0));
}

Test(edges, an_index_that_leaves_a_block_out_loses_nothing) {
    cr_assert_eq(repair_to("result", NULL), TB_OK);
    result_image repaired = result_load("result");
    forge job = {0};
    forge_copy(&job, repaired.file);
    size_t kept = 0;
    for (size_t i = 0, left_out = 0; i < job.entries.count; i++)
        if (!job.entries.items[i].contents.kinds || left_out++)
            job.entries.items[kept++] = job.entries.items[i];
    job.entries.count = kept;
    forge_footer(&job, FOOTER_CLOSING | FOOTER_END_PROVED);
    image file = forge_finish(&job);
    image_save(file, killed.sound.path);
    cr_assert(repair_to("result", NULL) == TB_OK && sum.verdict == TB_DAMAGED && !sum.lost_events);
    expect_whole("result", TB_CLEAN);
    image_free(&file);
    result_free(&repaired);
}

/* A repair that knew only part of the file has voided the rest, which then comes back. */
Test(edges, frames_that_a_repair_has_voided_stay_void) {
    frame block = image_find_frame(killed.sound.file, TB_SECTION_EVENTS, 1);
    result_save("cut.tb", (image){killed.sound.file.bytes, block.position}, (image){0});
    cr_assert_eq(repair_to("cut.tb", NULL), TB_OK);
    uint64_t events = sum.events;
    image file = image_load("cut.tb");
    image_append(&file, killed.sound.file.bytes, killed.sound.file.size);
    image_save(file, "cut.tb");
    image_free(&file);
    cr_assert(tb_check("cut.tb", NULL, &sum, NULL) == TB_OK && sum.events == events);
    cr_assert_null(exercise_repair("cut.tb", 0));
}

Test(edges, a_repair_settles_whose_file_it_is) {
    subject other = subject_make(CLOSED, (specimen_plan){.seed = 1, .rounds = 9}, "other");
    image file = image_of(other.sound.file.bytes, other.sound.file.size);
    image_append(&file, killed.sound.file.bytes, killed.sound.file.size);
    file.bytes[0]++;
    result_save("mixed.tb", file, killed.sound.journal);
    cr_assert_eq(repair_to("mixed.tb", NULL), TB_OK);
    expect_whole("mixed.tb", TB_CLEAN);
    image_free(&file);
    subject_finish(&other, NULL);
}

Test(edges, a_huge_hole_in_a_sparse_file_is_not_read) {
    cr_assert_eq(truncate(killed.sound.path, (off_t)1 << 38), 0);
    expect(1, "ulimit -t 10; tbrepair result");
    expect_whole("result", TB_CLEAN);
}

/* One block of each shape that is limited by something other than its number of events. */
Test(edges, blocks_with_many_sites_values_and_stack_frames) {
    static uint64_t frames[4000];
    tb_writer *writer = tb_writer_open("wide", NULL, NULL);
    tb_stream *stream = tb_stream_open(writer, "main");
    uint64_t events = 0;
    for (unsigned shape = 0; shape < 4; shape++) {
        for (uint64_t i = 0; i < (shape < 2 ? 20001 : 100); i++, events++) {
            for (size_t k = 0; shape == 3 && k < COUNT_OF(frames); k++)
                frames[k] = i * COUNT_OF(frames) + k;
            const tb_value values[5] = {{.u = 0}};
            if (shape < 2)
                tb_write_frame(stream, events, shape ? TB_SEND : TB_INSTANT, 1 + i, values,
                               shape ? 5 : 0);
            else
                tb_sample(stream, events, 0, (tb_stack){frames + i, COUNT_OF(frames) - 100, 0}, 1);
        }
        tb_sync(writer, NULL);
    }
    cr_assert_eq(tb_writer_close(writer, NULL), TB_OK);
    reading got = exercise_read("wide", (tb_reader_options){0}, EVENTS);
    cr_assert(!got.status && !got.broken && got.events == events);
}

/* Every conversion, before the first pair, between pairs and past the end of time. */
Test(edges, a_clock_that_overflows_saturates) {
    const uint64_t pairs[][2] = {{1000, 5000}, {2000, 9000}, {3000, 9500}, {4000, 12500}};
    const uint64_t cases[][2] = {{0, 1000},    {2500, 9250},
                                 {1500, 7000}, {UINT64_MAX / 2, UINT64_MAX},
                                 {500, 3000},  {UINT64_MAX / 3 + 3000, UINT64_MAX}};
    tb_writer *writer = tb_writer_open("clocked", NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        tb_define(writer,
                  &(tb_definition){TB_SECTION_CLOCKS, .clock = {1, pairs[i][0], pairs[i][1]}},
                  NULL);
    tb_stream *stream = tb_stream_open_with(
        writer, &(tb_stream_options){sizeof(tb_stream_options), .clock = 1}, NULL);
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        uint64_t ticks = cases[i % COUNT_OF(cases)][0];
        tb_enter_frame(stream, ticks, 1);
        tb_write(stream, ticks, TB_SPAN, 0, &(tb_value){.u = 0}, 1);
        if (i + 1 >= COUNT_OF(cases)) tb_sync(writer, NULL);
    }
    cr_assert_eq(tb_writer_close(writer, NULL), TB_OK);
    tb_reader *reader = tb_reader_open("clocked", NULL, NULL);
    size_t count = 0;
    for (const tb_event *event; (event = tb_reader_next(reader)); count++)
        cr_assert_eq(event->time, cases[count / 2 % COUNT_OF(cases)][1], "event %zu", count);
    cr_assert(tb_reader_close(reader, NULL) == TB_OK && count == 4 * COUNT_OF(cases));
}
