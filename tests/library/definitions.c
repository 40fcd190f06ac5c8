/* Strings, types, clocks, modules, symbols and attachments, from definition to lookup. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracebook.h>
#include <unistd.h>

#include "support/harness.h"

static tb_writer *writer;
static tb_reader *reader;

static void start(void) {
    scratch_enter();
    cr_assert((writer = tb_writer_open("result", NULL, NULL)));
}

static void stop(void) {
    tb_reader_close(reader, NULL);
    scratch_leave();
}

TestSuite(definitions, .init = start, .fini = stop);

static tb_file *reopen(size_t memory) {
    if (writer) cr_assert_eq(tb_writer_close(writer, NULL), TB_OK);
    if (reader) cr_assert_eq(tb_reader_close(reader, NULL), TB_OK);
    writer = NULL;
    reader = tb_reader_open("result",
                            &(tb_reader_options){.size = sizeof(tb_reader_options), memory}, NULL);
    cr_assert(reader);
    return tb_reader_file(reader, 0);
}

#define DEFINE(section, ...)                                                                       \
    tb_define(writer, &(tb_definition){TB_SECTION_##section, __VA_ARGS__}, NULL)

Test(definitions, strings_are_shared_and_paged_in_any_order) {
    enum { COUNT = 200000 };
    char text[160];
    cr_assert_eq(tb_intern(writer, "again"), tb_intern(writer, "again"));
    for (uint32_t id = 2; id <= COUNT; id++) {
        snprintf(text, sizeof text, "%0100u", id);
        if (tb_intern(writer, text) != id) cr_assert_fail("string %u", id);
    }
    tb_file *file = reopen(16 << 20);
    uint64_t random = 1;
    const char *held = "again";
    for (uint32_t i = 0, before = 1; i < 3000; i++) {
        uint32_t id = 2 + next_random(&random) % (COUNT - 1);
        const char *found = tb_name_text(file, id);
        if (strtoul(found, NULL, 10) != id || (i && strtoul(held, NULL, 10) != before))
            cr_assert_fail("string %u is %s", id, found);
        held = found;
        before = id;
    }
    cr_assert_str_eq(tb_name_text(file, 0), "");
    cr_assert_str_eq(tb_name_text(file, COUNT + 1), "<lost string 200001>");
    cr_assert_eq(tb_reader_close(reader, NULL), TB_LOST);
    reader = NULL;
}

Test(definitions, a_type_names_its_fields) {
    const tb_field fields[] = {{"ratio", TB_FLOAT}, {"where", TB_ADDRESS}, {"raw", TB_BYTES}};
    tb_type type = tb_define_type(writer, "probe", TB_COUNTER, fields, 3);
    cr_assert_eq(tb_define_type(writer, "probe", TB_COUNTER, fields, 3), type);
    tb_value values[] = {{.i = -5}, {.f = 0.25}, {.u = 0xbeef}, {.bytes = {"\0\xff", 2}}};
    cr_assert_eq(tb_write(tb_stream_open(writer, "s"), 7, type, tb_intern(writer, "x"), values, 4),
                 TB_OK);
    reopen(0);
    assert_contains(expect(0, "tbdump result"),
                    "probe x value=-5 ratio=0.25 where=0xbeef raw=00ff\n");
    assert_contains(expect(0, "tbdump -s schemas result"),
                    "fields=\"float ratio, address where, bytes raw\"");
}

Test(definitions, wrong_calls_are_refused_counted_and_keep_spans_paired) {
    static char large[TB_MAX_TEXT + 2];
    memset(large, 'x', sizeof large - 1);
    tb_field many[TB_MAX_FIELDS + 1];
    for (size_t i = 0; i <= TB_MAX_FIELDS; i++) many[i] = (tb_field){"f", TB_TEXT};
    tb_stream *stream = tb_stream_open(writer, "s");
    tb_name outer = tb_intern(writer, "outer");
    errno = EDOM;
    cr_assert(!tb_intern(writer, large) && !tb_intern(writer, NULL) && !tb_intern(NULL, "x"));
    cr_assert(!tb_define_type(writer, "t", TB_INSTANT, many, TB_MAX_FIELDS + 1));
    cr_assert(!tb_define_type(writer, "t", 0, NULL, 0) &&
              !tb_define_type(writer, "t", TB_SPAN, NULL, 1));
    cr_assert(!DEFINE(SYMBOLS, .symbol = {.module = 9}) && !DEFINE(STREAMS, .stream = {0}));
    cr_assert(!DEFINE(CLOCKS, .clock = {TB_MAX_CLOCKS}) &&
              !DEFINE(MODULES, .module = {.start = 2, .end = 1}));
    tb_type text = tb_define_type(writer, "t", TB_INSTANT, many, 1);
    cr_assert_eq(tb_enter(stream, 1, outer), TB_OK);
    cr_assert_eq(tb_enter(stream, 2, 0), TB_INVALID);
    cr_assert_eq(tb_instant(stream, 3, 999), TB_INVALID);
    cr_assert_eq(tb_write(stream, 4, 999, outer, NULL, 0), TB_INVALID);
    cr_assert_eq(tb_write(stream, 5, TB_SPAN, outer, NULL, 0), TB_INVALID);
    cr_assert_eq(tb_write(stream, 6, text, 0, &(tb_value){.bytes = {large, TB_MAX_EVENT + 1}}, 1),
                 TB_INVALID);
    cr_assert_eq(tb_write(stream, 7, text, 0, &(tb_value){.bytes = {large, TB_MAX_EVENT}}, 1),
                 TB_OK);
    cr_assert(tb_depth(stream) == 2 && tb_unwind(stream, 8, 0) == TB_OK && tb_depth(stream) == 0);
    cr_assert(tb_exit(NULL, 1) == TB_INVALID && tb_sync(NULL, NULL) == TB_INVALID &&
              !tb_stream_open(NULL, "s"));
    cr_assert_eq(errno, EDOM);
    reopen(0);
    cr_assert_str_eq(expect(0, "tbdump -j result | jq -j '[.kind, .name, .depth, .fields.count] | "
                               "join(\",\") + \" \"'"),
                     "enter,outer,0, drop,,1,5 instant,,2, exit,,1, exit,outer,0, ");
    cr_assert_str_eq(expect(0, "tbcheck -j result | jq -c '[.verdict, .events, .dropped_events]'"),
                     "[\"clean\",4,5]\n");
}

Test(definitions, locations_and_names_that_failed_or_never_existed_are_refused) {
    tb_stream *stream = tb_stream_open(writer, "s");
    uint64_t good = TB_LOCATION_FRAME(DEFINE(LOCATIONS, .location = {"f", "f.c"}));
    const uint64_t wrong[] = {TB_LOCATION_FRAME(0), good + 1};
    for (size_t i = 0; i < 2; i++) {
        cr_assert_eq(tb_enter_frame(stream, 1, wrong[i]), TB_INVALID);
        cr_assert_eq(tb_enter_frame(stream, 2, good), TB_OK);
        cr_assert_eq(tb_sample(stream, 3, 0, (tb_stack){(uint64_t[]){good, wrong[i]}, 2, 0}, 1),
                     TB_INVALID);
        cr_assert_eq(tb_sample(stream, 4, 0, (tb_stack){&good, 1, 0}, 1), TB_OK);
    }
    cr_assert(tb_instant(stream, 5, 0) == TB_INVALID && tb_counter(stream, 5, 0, 1) == TB_INVALID);
    reopen(0);
    cr_assert_str_eq(expect(0, "tbcheck -j result | jq -c '[.verdict, .events, .dropped_events]'"),
                     "[\"clean\",4,6]\n");
}

/* Each event lies between two readings of tb_now, which its time must not leave by much. */
Test(definitions, ticks_read_as_nanoseconds_while_live_and_once_closed) {
    enum { EVENTS = 6, SLACK = 200000 };
    tb_stream *stream = tb_stream_open_with(
        writer, &(tb_stream_options){sizeof(tb_stream_options), .clock = TB_TICKS_CLOCK}, NULL);
    uint64_t before[EVENTS], after[EVENTS];
    for (size_t i = 0; i < EVENTS; i++) {
        usleep(2000);
        before[i] = tb_now();
        cr_assert_eq(tb_enter_frame(stream, tb_ticks(), 1), TB_OK);
        after[i] = tb_now();
        if (i == EVENTS / 2) tb_sync(writer, NULL);
    }
    for (int is_closed = 0; is_closed < 2; is_closed++) {
        if (is_closed)
            reopen(0);
        else
            reader = tb_reader_open("result", NULL, NULL);
        for (size_t i = 0; i < EVENTS; i++) {
            uint64_t time = tb_reader_next(reader)->time;
            cr_assert(time + SLACK > before[i] && time < after[i] + SLACK, "event %zu", i);
        }
    }
}

Test(definitions, a_refused_definition_stream_or_count_says_why) {
    tb_error error;
    tb_definition symbol = {TB_SECTION_SYMBOLS, .symbol = {.module = 9}};
    cr_assert(!tb_define(writer, &symbol, &error) && error.status == TB_INVALID);
    assert_contains(error.message, ".tb: an entry of symbols has a wrong value");
    tb_definition string = {TB_SECTION_STRINGS, .extensions = 1, .string = {"new", 3}};
    cr_assert(!tb_define(writer, &string, &error) && error.status == TB_NEWER);
    string.extensions = 0;
    cr_assert(tb_define(writer, &string, &error) && error.status == TB_OK);
    cr_assert(!tb_define(NULL, &string, &error) && error.status == TB_INVALID);
    tb_stream_options options = {sizeof options, .process = 9};
    cr_assert(!tb_stream_open_with(writer, &options, &error) && error.status == TB_INVALID);
    options.process = 0;
    tb_stream *stream = tb_stream_open_with(writer, &options, &error);
    cr_assert(stream && error.status == TB_OK);
    const tb_value values[4] = {0};
    for (size_t count = 0; count <= 4; count++)
        cr_assert_eq(tb_write(stream, 1, TB_SAMPLE, 0, values, count),
                     count == 3 ? TB_OK : TB_INVALID);
    cr_assert(tb_write(stream, 1, TB_ENTER, 1, values, 1) == TB_INVALID && tb_depth(stream) == 1);
    tb_writer *full = tb_writer_open(
        "full", &(tb_writer_options){sizeof(tb_writer_options), .data_limit = 1}, NULL);
    cr_assert(!tb_define(full, &string, &error) && error.status == TB_DROPPED);
    assert_contains(error.message, "data limit");
    tb_writer_close(full, NULL);
    reopen(0);
}

Test(definitions, options_of_other_releases) {
    tb_error error;
    struct {
        tb_writer_options known;
        uint64_t newer;
    } later = {{.size = sizeof later}, 0};
    cr_assert_eq(tb_writer_close(tb_writer_open("a", &later.known, &error), NULL), TB_OK);
    later.newer = 1;
    cr_assert(!tb_writer_open("a", &later.known, &error) && error.status == TB_NEWER);
    cr_assert(!tb_writer_open("a", &(tb_writer_options){.memory = 1}, &error) &&
              error.status == TB_INVALID);
    assert_contains(error.message, "size");
    cr_assert(!tb_reader_open(
        "a", &(tb_reader_options){.size = sizeof(tb_reader_options), .part = 2, .parts = 2},
        &error));
    cr_assert(!tb_reader_open(
        "a", &(tb_reader_options){.size = sizeof(tb_reader_options), .flags = TB_QUICK}, &error));
    cr_assert(!tb_reader_open(NULL, NULL, &error) && !tb_reader_next(NULL) &&
              !tb_reader_next_batch(NULL));
    cr_assert(!tb_reader_open("missing", NULL, &error) && error.system_error == ENOENT);
    cr_assert(!tb_reader_file(NULL, 0) && !tb_reader_extent(NULL, NULL, NULL) &&
              tb_reader_close(NULL, NULL));
    reopen(0);
}

Test(definitions, clocks_interpolate_extend_and_compose) {
    const uint64_t ticks[] = {0, 400, 1000, 1300, 4000, 4500, 6000, 1300, UINT64_MAX};
    const uint64_t mapped[] = {0, 0, 100, 200, 1100, 2100, 5100, 200, UINT64_MAX};
    const tb_clock_pair pairs[] = {{3, 4000, 1100}, {3, 1000, 100},  {3, 4000, 1200},
                                   {3, 4200, 900},  {3, 5000, 3100}, {0, 10, 1000010}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        cr_assert(DEFINE(CLOCKS, .clock = pairs[i]));
    tb_stream *gpu = tb_stream_open_with(
        writer,
        &(tb_stream_options){
            .size = sizeof(tb_stream_options), "gpu", .clock = 3, .flags = TB_NOT_A_THREAD},
        NULL);
    for (size_t i = 0; i < sizeof ticks / sizeof *ticks; i++)
        cr_assert_eq(tb_write(gpu, ticks[i], TB_SPAN, 0, &(tb_value){.u = i == 2 ? 3500 : 0}, 1),
                     TB_OK);
    reopen(0);
    for (size_t i = 0; i < sizeof ticks / sizeof *ticks; i++) {
        const tb_event *event = tb_reader_next(reader);
        cr_assert_eq(event->time, mapped[i] == UINT64_MAX ? UINT64_MAX : mapped[i] + 1000000,
                     "time %zu is %lu", i, event->time);
        cr_assert_eq(tb_nanoseconds(event->stream->file, 3, ticks[i]), event->time);
        cr_assert(event->values->u == (i == 2 ? 2000 : 0) && event->stream->thread == 0);
    }
    cr_assert(tb_nanoseconds(NULL, 3, 7) == 7 &&
              tb_nanoseconds(tb_reader_file(reader, 0), TB_MAX_CLOCKS, 7) == 7);
    cr_assert_str_eq(expect(0, "tbdump -j --from 1100ns --to 2100ns result | jq -j .number"), "24");
}

static const char *place_of(tb_file *file, uint32_t process, uint64_t time, uint64_t frame) {
    return tb_resolve(file, process, time, frame)->name;
}

Test(definitions, addresses_resolve_by_the_mapping_in_force_and_amending_binds_them) {
    uint32_t parent = DEFINE(PROCESSES, .process = {1, "parent"});
    uint32_t child = DEFINE(PROCESSES, .process = {2, "child", parent, 150});
    uint32_t first = DEFINE(
        MODULES, .module = {parent, TB_MODULE_FILE, 100, 0x1000, 0x2000, 0x500, "/lib/a.so"});
    DEFINE(MODULES, .module = {parent, TB_MODULE_FILE, 200, 0x1800, 0x3000, 0, "b.so"});
    DEFINE(MODULES, .module = {parent, TB_MODULE_UNMAPPED, 300, 0x1000, 0x3000});
    DEFINE(MODULES, .module = {parent, TB_MODULE_KERNEL, 0, 0xf000, 0xffff, 0, "[kernel]"});
    uint32_t line = DEFINE(LOCATIONS, .location = {"lambda", "a.py", 3, TB_LOCATION_INTERPRETED});
    tb_file *file = reopen(0);
    cr_assert_str_eq(place_of(file, parent, 99, 0x1900), "0x1900");
    cr_assert_str_eq(place_of(file, parent, 100, 0x1900), "a.so+0xe00");
    const tb_place *place = tb_resolve(file, parent, 250, 0x1900);
    cr_assert(strcmp(place->name, "b.so+0x100") == 0 && place->from == 200 && place->until == 300);
    cr_assert_str_eq(place_of(file, parent, 300, 0x1900), "0x1900");
    cr_assert_str_eq(place_of(file, child, 400, 0x1900), "a.so+0xe00");
    cr_assert_str_eq(place_of(file, child, 400, 0xf001), "[kernel]+0x1");
    cr_assert_str_eq(place_of(file, child, 0, TB_LOCATION_FRAME(line)), "lambda");

    const char *before = expect(0, "cksum result/*");
    cr_assert_eq(tb_amend_close(tb_amend_open(tb_file_path(file), NULL), NULL), TB_OK);
    cr_assert_str_eq(expect(0, "cksum result/*"), before);
    tb_error error;
    tb_amender *amender = tb_amend_open(tb_file_path(file), NULL);
    cr_assert(!tb_amend_open(tb_file_path(file), &error) && error.status == TB_LOCKED);
    cr_assert(!tb_amend_open("result", &error) && error.status == TB_INVALID);
    uint32_t bound = tb_amend(
        amender, &(tb_definition){TB_SECTION_LOCATIONS, .location = {"parse", "a.c", 9}}, NULL);
    cr_assert_eq(bound, line + 1);
    cr_assert(tb_amend(amender,
                       &(tb_definition){TB_SECTION_SYMBOLS,
                                        .symbol = {first, 0x1900, bound, TB_SYMBOL_UNVERIFIED}},
                       NULL));
    cr_assert_eq(tb_amend_close(amender, NULL), TB_OK);
    place = tb_resolve(file = reopen(0), child, 400, 0x1900);
    cr_assert(strcmp(place->name, "parse") == 0 && place->flags == TB_SYMBOL_UNVERIFIED);
    cr_assert_str_eq(place_of(file, parent, 250, 0x1900), "b.so+0x100");
    expect(0, "tbcheck result");
}

Test(definitions, the_last_property_wins_and_renames) {
    tb_stream *stream = tb_stream_open(writer, "unnamed");
    tb_set_property(writer, "rank", "1");
    tb_set_property(writer, "rank", "7");
    tb_set_property(writer, "host", "node-3");
    DEFINE(PROPERTIES, .property = {0, tb_stream_id(stream), "name", "io"});
    tb_file *file = reopen(0);
    const tb_stream_info *info = tb_lookup_stream(file, 1);
    cr_assert(info->rank == 7 && strcmp(info->name, "io") == 0 &&
              strcmp(info->host, "node-3") == 0);
    cr_assert_null(tb_lookup_property(file, 0, 0, "name"));
}

Test(definitions, attachments_of_any_size_come_back) {
    static uint64_t blob[50000];
    uint64_t random = 1;
    for (size_t i = 0; i < sizeof blob / sizeof *blob; i++) blob[i] = next_random(&random);
    write_file("blob", blob, sizeof blob - 3);
    cr_assert(tb_attach(writer, "heap", blob, sizeof blob - 3) == TB_OK &&
              tb_attach(writer, "empty", NULL, 0) == TB_OK);
    reopen(0);
    expect(0, "tbdump --attachment heap result | cmp - blob");
    cr_assert_str_eq(expect(0, "tbdump --attachment empty result"), "");
    expect(8, "tbdump --attachment other result");
}
