/* Every way of reading, and every filter, against the list of what was written. */
#include <fnmatch.h>
#include <stdio.h>

#include "library/model.h"
#include "support/extremes.h"
#include "support/harness.h"

TestSuite(reading, .init = scratch_enter, .fini = scratch_leave);

static bool is_among(tb_ranges set, uint64_t number) {
    return !set.count || (number >= set.ranges->first && number <= set.ranges->last);
}

static bool name_matches(const char *pattern, const model_event *event) {
    char text[32] = "";
    if (event->name) snprintf(text, sizeof text, "name-%u", event->name);
    if (event->frame) snprintf(text, sizeof text, "0x%lx", event->frame);
    return fnmatch(pattern, text, 0) == 0;
}

static bool passes(const model *written, size_t stream, size_t number, const void *context) {
    const tb_reader_options *options = context;
    const model_event *event = &written->events[stream][number];
    uint64_t base = options->flags & TB_FROM_START ? MODEL_START : 0;
    char name[32];
    snprintf(name, sizeof name, "worker-%zu", stream);
    return (!options->to || event->time < base + options->to) &&
           (event->time >= base + options->from ||
            event->time + event->duration > base + options->from) &&
           (!options->kinds || options->kinds >> event->kind & 1) &&
           (!options->tail || number + options->tail >= written->counts[stream]) &&
           is_among(options->ranks, stream / 2) && is_among(options->pids, 10 + stream / 2) &&
           is_among(options->threads, 100 + stream) &&
           (!options->stream || fnmatch(options->stream, name, 0) == 0) &&
           (!options->type || fnmatch(options->type, tb_kind_name(event->kind), 0) == 0 ||
            (event->is_custom && fnmatch(options->type, "query", 0) == 0)) &&
           (!options->name || name_matches(options->name, event));
}

static size_t read_all_ways(model *written, tb_reader_options options) {
    size_t count = 0;
    for (int by_time = 0; by_time < 2; by_time++) {
        options.flags |= by_time ? TB_TIME_ORDER : 0;
        count = model_read_events(written, "result", options);
        model_expect(written, passes, &options);
        cr_assert_eq(model_read_batches(written, "result", options), count);
        model_expect(written, passes, &options);
    }
    return count;
}

Test(reading, gives_back_what_was_written_with_each_codec) {
    for (tb_codec codec = TB_ZSTD; codec <= TB_UNCOMPRESSED; codec++) {
        model *written =
            model_write((model_plan){codec + 1, 300000, codec == TB_ZLIB, codec}, "result");
        cr_assert_eq(read_all_ways(written, (tb_reader_options){0}), 300000);
        assert_contains(expect(0, "tbdump --frames result && rm -r result"),
                        (const char *[]){"\"zstd\"", "\"zlib\"", "\"none\""}[codec]);
        model_free(written);
    }
}

static bool is_extreme(const tb_event *event, const extreme_event *own) {
    if (event->time != own->time || event->site.kind != own->kind) return false;
    if (own->kind == TB_EXIT) return event->site.frame == UINT64_C(1) << 48;
    if (!own->text) return event->site.name == own->name && event->site.frame == own->frame;
    tb_bytes text = event->values[0].bytes;
    return text.size == strlen(own->text) && memcmp(text.data, own->text, text.size) == 0;
}

Test(reading, the_edges_of_each_encoding_come_back_closed_and_killed) {
    for (int killed = 0; killed < 2; killed++) {
        const char *result = killed ? "killed" : "closed";
        extremes_write(result, killed);
        tb_reader *reader = tb_reader_open(result, NULL, NULL);
        const extreme_event *own = extreme_events();
        for (const tb_event *event; (event = tb_reader_next(reader)); own++)
            cr_assert(is_extreme(event, own), "%s: event %d", result, (int)event->number);
        cr_assert(!own->kind && tb_reader_close(reader, NULL) == TB_OK);
    }
}

Test(reading, a_window_finds_calls_whose_times_wrap_around) {
    tb_writer *writer = tb_writer_open("result", NULL, NULL);
    tb_stream *stream = tb_stream_open(writer, "main");
    tb_name name = tb_intern(writer, "call");
    for (uint64_t time = -(uint64_t)100; time != 100; time += 10) tb_enter(stream, time, name);
    cr_assert_eq(tb_writer_close(writer, NULL), TB_OK);
    tb_reader_options window = {.size = sizeof window, .from = 20, .to = 21};
    tb_reader *reader = tb_reader_open("result", &window, NULL);
    size_t found = 0;
    for (const tb_event *event; (event = tb_reader_next(reader));) found += event->time == 20;
    cr_assert(found == 1 && tb_reader_close(reader, NULL) == TB_OK);
}

Test(reading, windows_are_half_open_and_see_durations) {
    for (int steps_back = 0; steps_back < 2; steps_back++) {
        model *written =
            model_write((model_plan){7, 200000, steps_back, TB_UNCOMPRESSED}, "result");
        uint64_t random = 1;
        for (int i = 0; i < 6; i++) {
            size_t first = next_random(&random) % (written->counts[0] - 3000);
            uint64_t from = written->events[0][first].time,
                     to = written->events[0][first + 2999].time;
            uint64_t base = i % 2 ? MODEL_START : 0;
            tb_reader_options window = {.flags = i % 2 ? TB_FROM_START : 0,
                                        .from = i == 4 ? 0 : from - base,
                                        .to = i == 5 ? 0 : to - base};
            cr_assert_gt(read_all_ways(written, window), 2000);
        }
        cr_assert_eq(read_all_ways(written, (tb_reader_options){.from = written->end + 50000}), 0);
        model_free(written);
        expect(0, "rm -r result");
    }
}

Test(reading, each_filter_picks_its_events) {
    model *written = model_write((model_plan){.seed = 3, .events = 100000}, "result");
    const tb_reader_options filters[] = {
        {.kinds = 1 << TB_SAMPLE | 1 << TB_EXIT},
        {.type = "query"},
        {.type = "e*"},
        {.name = "name-1?"},
        {.name = "0x10*", .type = "exit"},
        {.stream = "worker-[13]"},
        {.ranks = {&(tb_range){1, 2}, 1}},
        {.pids = {&(tb_range){10, 10}, 1}},
        {.threads = {&(tb_range){102, 102}, 1}},
        {.tail = 10},
        {.tail = 9000, .name = "name-[0-9]"},
        {.from = 2000000, .to = 4000000, .name = "name-*", .ranks = {&(tb_range){0, 0}, 1}}};
    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++) {
        size_t count = read_all_ways(written, filters[i]);
        cr_assert(count > 0 && count < 100000, "filter %zu gave %zu events", i, count);
    }
    cr_assert_eq(read_all_ways(written, (tb_reader_options){.ranks = {&(tb_range){9, 9}, 1}}), 0);
    cr_assert_eq(model_read_events(written, "result", (tb_reader_options){.host = "no such host"}),
                 0);
    model_free(written);
}

Test(reading, parts_share_out_every_event_once) {
    model *written = model_write((model_plan){.seed = 4, .events = 500000}, "result");
    size_t largest = 0;
    for (uint32_t part = 0; part < 3; part++) {
        size_t count =
            model_read_batches(written, "result", (tb_reader_options){.part = part, .parts = 3});
        largest = count > largest ? count : largest;
    }
    model_expect(written, NULL, NULL);
    cr_assert_lt(largest, 500000);
    model_free(written);
}

Test(reading, a_backup_copy_doubles_nothing_and_the_fullest_is_read) {
    model *written = model_write((model_plan){.seed = 5, .events = 300000}, "result");
    expect(0, "cd result && f=$(ls) && cp $f backup.tb && head -c 90000 $f >a-stale.tb");
    cr_assert_eq(model_read_events(written, "result", (tb_reader_options){0}), 300000);
    cr_assert_str_eq(
        expect(0, "tbcheck --json result | jq -c '[.events, .lost_events, (.files | length)]'"),
        "[300000,0,3]\n");
    model_free(written);
}

Test(reading, time_order_of_many_long_streams_fits_a_small_budget) {
    enum { FILES = 40, EVENTS = 60000 };
    for (int file = 0; file < FILES; file++) {
        tb_writer *writer = tb_writer_open("result", NULL, NULL);
        tb_stream *stream = tb_stream_open(writer, "rank");
        tb_name name = tb_intern(writer, "step");
        for (uint64_t i = 0; i < EVENTS; i += 3) {
            tb_enter(stream, i * FILES + file, name);
            tb_counter(stream, (i + 1) * FILES + file, name, (int64_t)(i + 1) * FILES + file);
            tb_exit(stream, (i + 2) * FILES + file);
        }
        cr_assert_eq(tb_writer_close(writer, NULL), TB_OK);
    }
    tb_reader *reader = tb_reader_open(
        "result",
        &(tb_reader_options){.size = sizeof(tb_reader_options), 16 << 20, .flags = TB_TIME_ORDER},
        NULL);
    uint64_t next = 0;
    for (const tb_event *event; (event = tb_reader_next(reader)) && event->time == next; next++) {
        if (event->number != next / FILES || *tb_event_name(event) != 's') break;
        if (event->site.kind == TB_COUNTER && event->values->u != next) break;
    }
    cr_assert_eq(next, FILES * EVENTS);
    cr_assert_eq(tb_reader_close(reader, NULL), TB_OK);
}

Test(reading, time_order_tells_the_spans_open_before_a_drop_or_a_stray_exit) {
    tb_writer *writer = tb_writer_open("result", NULL, NULL);
    tb_stream *stream = tb_stream_open(writer, "main");
    tb_name name = tb_intern(writer, "step");
    tb_instant(stream, 1, name);
    tb_exit(stream, 2);
    for (uint64_t time = 3; time < 6; time++) tb_enter(stream, time, name);
    cr_assert_eq(tb_write(stream, 6, TB_DROP, 0, (tb_value[]){{1}, {2}, {0}, {2}, {0}}, 5), TB_OK);
    tb_exit(stream, 8);
    tb_writer_close(writer, NULL);
    const uint32_t expected[] = {0, 0, 1, 2, 3, 1, 0};
    const tb_reader_options options = {.size = sizeof options, .flags = TB_TIME_ORDER};
    for (uint32_t last = 0, count; last < sizeof expected / sizeof *expected; last++) {
        tb_reader *reader = tb_reader_open("result", &options, NULL);
        for (uint32_t i = 0; i <= last; i++) cr_assert_not_null(tb_reader_next(reader));
        tb_reader_open_spans(reader, &count);
        cr_assert_eq(count, expected[last], "after event %u", last);
        cr_assert_eq(tb_reader_close(reader, NULL), TB_OK);
    }
}

Test(reading, a_window_inside_a_long_span_tells_of_it) {
    tb_writer *writer = tb_writer_open("result", NULL, NULL);
    tb_stream *blocked = tb_stream_open(writer, "blocked");
    tb_name wait = tb_intern(writer, "wait");
    tb_enter(blocked, 100, wait);
    tb_sync(writer, NULL);
    tb_exit(blocked, 900);
    tb_writer_close(writer, NULL);
    tb_reader *reader = tb_reader_open(
        "result", &(tb_reader_options){.size = sizeof(tb_reader_options), .from = 400, .to = 500},
        NULL);
    const tb_batch *batch = tb_reader_next_batch(reader);
    cr_assert(batch && batch->count == 0 && batch->begin == 400 && batch->end == 500);
    cr_assert(batch->depth == 1 && batch->open_count == 1 && batch->open->name == wait &&
              batch->open->time == 100);
    cr_assert_null(tb_reader_next_batch(reader));
    cr_assert_eq(tb_reader_close(reader, NULL), TB_OK);
}

Test(reading, a_sample_of_another_thread_passes_that_threads_filter) {
    tb_writer *writer = tb_writer_open("result", NULL, NULL);
    tb_stream *sampler = tb_stream_open_with(
        writer, &(tb_stream_options){.size = sizeof(tb_stream_options), "sampler", 1}, NULL);
    for (uint64_t thread = 0; thread < 4; thread++)
        tb_write(sampler, thread, TB_SAMPLE, 0,
                 (tb_value[]){{.stack = {0}}, {.u = 1}, {.u = thread}}, 3);
    tb_writer_close(writer, NULL);
    cr_assert_str_eq(
        expect(0, "for t in 1 3; do tbdump --json --thread $t result | jq -j .time; done"), "013");
}
