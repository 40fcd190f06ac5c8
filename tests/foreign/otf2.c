/* Archives come from libotf2, and otf2-print judges the repairs. */
#include "formats/otf2/otf2.h"

#include "foreign/support.h"
#include "formats/otf2/encode.h"

TestSuite(otf2, .init = scratch_enter, .fini = scratch_leave);

static void write_archive(const char *arguments) {
    expect(0, "\"$BUILT\"/bench/write_otf2 trace %s", arguments);
}

static tb_report salvaged(void) {
    remove_tree("copy");
    return salvage(&otf2_format, "trace", "copy");
}

/* The events of location 0 as the reader gives them, each a hash of its time and bytes. */
typedef struct {
    uint64_t hashes[60000];
    size_t count;
} event_list;

static void add_to_list(void *context, const otf2_event *event) {
    event_list *list = context;
    list->hashes[list->count++] = id_of_bytes(event->time, event->bytes.data, event->bytes.size);
}

static void list_events(event_list *list) {
    format_pass pass = pass_begin("trace", NULL);
    otf2_archive archive = {.pass = &pass, .base = "trace/traces"};
    list->count = 0;
    otf2_read_events(&archive, &(otf2_location){0}, &(otf2_sink){list, add_to_list, NULL, NULL});
}

/* Gives how many of `whole` are gone, and requires that none is new. */
static size_t events_gone(const event_list *whole, size_t place) {
    static event_list left;
    list_events(&left);
    size_t found = 0;
    for (size_t i = 0; i < whole->count && found < left.count; i++)
        found += whole->hashes[i] == left.hashes[found];
    cr_assert_eq(found, left.count, "damage at %zu invented event %zu", place, found);
    return whole->count - left.count;
}

Test(otf2, any_part_names_the_archive_and_a_repair_changes_nothing) {
    write_archive("3 2000 rich");
    const char *const paths[] = {"trace",         "trace/traces.otf2", "trace/traces",
                                 "trace/traces/", "trace/traces.def",  "trace/traces/1.evt"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        cr_assert_str_eq(checked(paths[i], "[.verdict,.events,.lost_events]"),
                         "[\"clean\",120000,0]", "%s", paths[i]);
    expect(0, "tbrepair trace -o beside.otf2 && otf2-print -G trace/traces.otf2 >want && "
              "otf2-print -G beside.otf2 | cmp - want");
    expect(0, "otf2-print trace/traces.otf2 >want && otf2-print beside.otf2 | cmp - want");
}

Test(otf2, import_applies_mappings_clocks_and_ranks) {
    write_archive("3 5 rich");
    const char *events = events_of("trace");
    /* Two nanoseconds are one tick. */
    expect(0, "otf2-print trace/traces.otf2 | awk '/^ENTER/ {gsub(/\"/, \"\"); print $3 * 2, $2, "
              "$5}' | sort >want &&"
              "test $(wc -l <want) = 60 && awk '$3 == \"enter\" {print $1, $2, $4}' events | sort "
              "| cmp - want");
    const char *const parts[] = {
        " 1 enter step iteration=4\n",
        " 2 send MPI_Send duration=0 peer=0 tag=5 bytes=4096 group=world\n",
        " 0 receive MPI_Recv duration=0 peer=2 tag=5 bytes=4096 group=world\n",
        " 0 send MPI_Isend duration=0 peer=2 tag=9 bytes=64 group=reversed#1 request=3\n",
        " root=-1 sent=8 received=8 group=world\n",
        " 0 counter cycles value=1004 watts=2.5\n",
        " 0 sample timer stack=solve;main; weight=1 thread=0\n",
        " ParameterInt parameter=iteration value=-7\n",
        " threads=4 iteration=-3 watts=0.5 Master thread=node7\n",
        " 1 pause \n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) assert_contains(events, parts[i]);
    cr_assert_eq(number_from("tbdump --host node7 --rank 2 trace | wc -l"), 100);
}

Test(otf2, each_thread_of_a_process_has_its_own_counters) {
    write_archive("2 5 rich threads");
    const char *events = events_of("trace");
    assert_contains(events, " counter cycles (thread 0) value=1004 ");
    assert_contains(events, " counter cycles (thread 1) value=1004 ");
}

Test(otf2, lost_tables_give_placeholders_and_no_wrong_names) {
    write_archive("3 5 rich");
    expect(0, "rm trace/traces/1.def");
    events_of("trace");
    cr_assert_str_eq(expect(0, "awk '$2 == 1 && $3 == \"enter\"' events | grep -vc '<region . of "
                               "location 1>' || true"),
                     "0\n");
    expect(1, "tbrepair trace -o copy");
    cr_assert_eq(printed_events("copy"), 300);
    cr_assert_eq(number_from("grep -c '^ENTER  *1 .*\"<region . of location 1>\"' printed"), 20);
    cr_assert_eq(number_from("grep -c '^ENTER  *2 .*\"solve\"' printed"), 10);
    expect(1, "grep ': INVALID' printed"); /* only the ranks of peers stay unresolved */
}

Test(otf2, a_killed_run_has_only_event_files) {
    write_archive("2 4000 rich");
    expect(0,
           "cd trace && rm traces.otf2 traces.def traces/*.def && truncate -s 512K traces/0.evt");
    tb_report report = salvaged();
    cr_assert(report.verdict == TB_DAMAGED && !report.end_proved && report.events > 110000);
    cr_assert_eq(printed_events("copy"), report.events);
    expect(1, "grep ': INVALID' printed"); /* only the ranks of peers stay unresolved */
    assert_contains(expect(6, "tbcheck trace"), "unit of time is unknown");
    expect(0, "exec 3>>trace/traces/0.evt && tbcheck --json trace | jq -e '.verdict == \"live\"'");
}

Test(otf2, an_archive_of_many_files_is_copied_whole) {
    write_archive("150 1");
    expect(0, "tbrepair trace -o copy");
    cr_assert_str_eq(checked("copy", "[.verdict,.events,.streams]"), "[\"clean\",1800,150]");
}

Test(otf2, events_that_leave_no_room_for_the_end_mark_are_not_copied_at_once) {
    static otf2_file file;
    static const char full[LEAST_CHUNK - CHUNK_HEADER];
    format_pass pass = pass_begin("trace", NULL);
    otf2_create(&file, &pass, "0.evt", LEAST_CHUNK);
    cr_assert_not(otf2_put_events(&file, cursor_over((tb_bytes){full, sizeof full}, false), 1));
    otf2_finish(&file);
    cr_assert(!pass_failed(&pass) && !file.events);
}

Test(otf2, loss_is_counted_exactly) {
    write_archive("3 4000");
    expect(0, "cd trace/traces && dd if=/dev/zero of=0.evt bs=4096 seek=63 count=2 conv=notrunc && "
              "rm 1.evt && truncate -s 300000 2.evt");
    tb_report report = salvaged();
    cr_assert(report.end_proved && report.events + report.lost_events == 3 * 48000);
    cr_assert_gt(report.events, 47000 + 20000);
    cr_assert_eq(printed_events("copy"), report.events);
}

Test(otf2, each_file_cut_at_every_byte) {
    write_archive("1 2 rich");
    static event_list whole;
    list_events(&whole);
    const char *const files[] = {"trace/traces/0.evt", "trace/traces/0.def", "trace/traces.def",
                                 "trace/traces.otf2"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        size_t size;
        const char *bytes = read_file(files[i], &size);
        for (size_t cut = 0, gone = whole.count; cut <= size; cut++) {
            write_file(files[i], bytes, cut);
            tb_report report = salvaged();
            size_t now_gone = events_gone(&whole, cut);
            cr_assert(report.events == whole.count - now_gone &&
                          (i ? !now_gone : now_gone + 1 >= gone && now_gone <= gone),
                      "%s cut at %zu", files[i], cut);
            cr_assert(cut + 2 >= size || report.verdict == TB_DAMAGED, "%s cut at %zu", files[i],
                      cut);
            if (cut % 23 == 0)
                cr_assert_eq(printed_events("copy"), report.events, "%s cut at %zu", files[i], cut);
            gone = now_gone;
        }
    }
}

/* Overwrites `length` bytes at each of the first places, with `filler` or, if that is -1, at
 * random. */
static void sweep(int filler, size_t length, size_t places, size_t most_gone) {
    static event_list whole;
    expect(0, "rm -rf trace");
    write_archive("1 8 rich");
    list_events(&whole);
    size_t size;
    const char *bytes = read_file("trace/traces/0.evt", &size);
    char *damaged = malloc(size);
    uint64_t seed = 1;
    for (size_t place = 0; place < places && place + length <= size; place++) {
        memcpy(damaged, bytes, size);
        for (size_t i = 0; i < length; i++)
            damaged[place + i] = (char)(filler < 0 ? (int)(next_random(&seed) & 0xff) : filler);
        write_file("trace/traces/0.evt", damaged, size);
        cr_assert_leq(events_gone(&whole, place), most_gone, "%d at %zu", filler, place);
    }
    free(damaged);
}

Test(otf2, zeros_at_every_byte_invent_nothing) {
    sweep(0, 40, SIZE_MAX, 8);
}

Test(otf2, garbage_invents_nothing) {
    sweep(0xff, 512, 400, 56);
    sweep(-1, 512, 400, 56);
}

Test(otf2, a_wild_timestamp_does_not_take_the_rest_with_it) {
    write_archive("1 4000");
    static event_list whole;
    list_events(&whole);
    size_t size;
    char *bytes = read_file("trace/traces/0.evt", &size);
    const size_t places[] = {100000, LEAST_CHUNK};
    for (size_t i = 0; i < 2; i++) {
        char *zeros = bytes + places[i];
        while (memcmp(--zeros, "\0\0\0\0", 4) != 0 || zeros[4] < EVENT_ATTRIBUTES ||
               zeros[-5] != EVENT_TIMESTAMP)
            continue;
        zeros[2] = 0x40;
    }
    write_file("trace/traces/0.evt", bytes, size);
    size_t gone = events_gone(&whole, 0);
    cr_assert(gone >= 2 && gone <= 8, "%zu", gone);
    cr_assert_eq(salvaged().lost_events, gone);
}

static void put_event(otf2_file *file, uint8_t type, const char *layout, bool big_endian) {
    otf2_body body = {.big_endian = big_endian};
    body_plain(&body, type, 1);
    if (!otf2_event_types[type].bare) body_plain(&body, 0, 1);
    for (const char *code = layout; *code; code++) {
        if (*code == '1' || *code == 'w') body_plain(&body, *code == 'w' ? VALUE_UINT64 : 1, 1);
        if (*code == 'T') body_plain(&body, 999, 8);
        if (!strchr("1T*;", *code))
            body_compressed(&body, code[1] == '*' ? 1 : *code == '8' ? 5000000007 : 258);
    }
    if (!otf2_event_types[type].bare) body.bytes.items[1] = (char)(body.bytes.count - 2);
    otf2_put_event(file, &(otf2_event){.time = type,
                                       .body.big_endian = big_endian,
                                       .bytes = {body.bytes.items, body.bytes.count}});
    free(body.bytes.items);
}

/* libotf2 must read each layout as we do: a field of the wrong kind would shift the others. */
Test(otf2, every_event_type_in_both_byte_orders) {
    enum { TYPES = 79 };
    static otf2_file file;
    size_t wide_fields = 0;
    expect(0, "mkdir -p trace/t");
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        format_pass pass = pass_begin("trace", NULL);
        otf2_create(&file, &pass, "trace/t/0.evt", LEAST_CHUNK);
        for (uint8_t type = EVENT_BUFFER_FLUSH; otf2_event_types[type].layout; type++) {
            put_event(&file, type, otf2_event_types[type].layout, big_endian);
            for (const char *code = otf2_event_types[type].layout; *code; code++)
                wide_fields += !big_endian && *code == '8';
        }
        otf2_finish(&file);
        cr_assert_eq(salvaged().events, TYPES);
        cr_assert_eq(printed_events("copy"), TYPES);
        cr_assert_eq(number_from("grep -o 5000000007 printed | wc -l"), wide_fields);
        expect(0, big_endian ? "cmp printed little" : "cp printed little");
        remove_tree("result");
        import_whole(&otf2_format, "trace", "result");
    }
}

/* The record before the padding ends in a zero, as one that damage had cleared would. */
Test(otf2, a_long_definition_may_end_the_first_chunk_early) {
    enum { PARAMETER = 23, AROUND_TEXT = 34 };
    static otf2_file file;
    write_archive("1 10");
    size_t chunk = number_from("od -An -j20 -N8 -tu8 trace/traces.otf2");
    format_pass pass = pass_begin("trace", NULL);
    otf2_body body = {0};
    otf2_create(&file, &pass, "trace/traces/0.def", chunk);
    body_plain(&body, 0, 3);
    otf2_put_body(&file, PARAMETER, &body);
    body_compressed(&body, 0);
    memset(ARRAY_EXTEND(body.bytes, chunk - AROUND_TEXT), 'x', chunk - AROUND_TEXT);
    body_plain(&body, 0, 1);
    otf2_put_body(&file, DEFINE_STRING, &body);
    otf2_finish(&file);
    free(body.bytes.items);
    cr_assert_eq(file.chunk_start, chunk);
    cr_assert_eq(salvaged().verdict, TB_CLEAN);
    cr_assert_gt(number_from("wc -c <copy/traces/0.def"), chunk - AROUND_TEXT);
    cr_assert_eq(number_from("od -An -j18 -N1 -tu1 copy/traces/0.def"), PARAMETER);
}

Test(otf2, records_of_a_newer_version_are_kept) {
    static otf2_file file;
    write_archive("1 0");
    format_pass pass = pass_begin("trace", NULL);
    otf2_create(&file, &pass, "trace/traces/0.evt", LEAST_CHUNK);
    put_event(&file, EVENT_SEND, "4C4888", false);
    put_event(&file, 200, "88", false);
    otf2_finish(&file);
    tb_report report = salvaged();
    cr_assert(report.verdict == TB_CLEAN && report.events == 2);
}
