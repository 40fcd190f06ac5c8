/* Chrome JSON as producers write it, and as accidents leave it. */
#include "foreign/support.h"
#include "formats/chrome/chrome.h"

TestSuite(chrome_syntax, .init = scratch_enter, .fini = scratch_leave);

#define EVENT(name) "{\"name\":\"" name "\",\"ph\":\"i\",\"ts\":1,\"pid\":1,\"tid\":1}"
#define WITH(args) "{\"name\":\"w\",\"ph\":\"i\",\"ts\":1,\"pid\":1,\"args\":" args "}"
#define A EVENT("a")
#define B EVENT("b")
#define BYTES(text)                                                                                \
    { text, sizeof(text) - 1 }

typedef struct {
    tb_bytes text;
    tb_verdict verdict;
    bool loss;
    const char *kept; /* the names, or else the args, in the repaired copy */
} specimen;

static void judge(const specimen *specimens, size_t count) {
    for (const specimen *one = specimens; one < specimens + count; one++) {
        write_file("trace", one->text.data, one->text.size);
        cr_assert_eq(format_of("trace"), &chrome_format, "%s", one->text.data);
        tb_report report = salvage(&chrome_format, "trace", "copy");
        const char *kept = expect(0, "jq -jc '[(.traceEvents? // .)[] | .args // .name]' copy");
        cr_expect(report.verdict == one->verdict && report.unrepaired_loss == one->loss &&
                      !strcmp(kept, one->kept),
                  "%s\ngave verdict %d, loss %d, %s", one->text.data, report.verdict,
                  report.unrepaired_loss, kept);
    }
}

Test(chrome_syntax, standard_json_is_clean) {
    const specimen specimens[] = {
        {BYTES("[]"), TB_CLEAN, false, "[]"},
        {BYTES("{\"traceEvents\":[]}"), TB_CLEAN, false, "[]"},
        {BYTES("\r\n[\r\n" A ",\r\n" B "\r\n]\r\n"), TB_CLEAN, false, "[\"a\",\"b\"]"},
        {BYTES("{\"x\":{\"traceEvents\":[1]},\"traceEvents\":[{}," A "],\"y\":\"]}\"}"), TB_CLEAN,
         false, "[null,\"a\"]"},
        {BYTES("[" EVENT("},{\\\"ph\\\":\\\"X\\\"}]") "]"), TB_CLEAN, false,
         "[\"},{\\\"ph\\\":\\\"X\\\"}]\"]"},
        {BYTES("[" EVENT("C:\\\\temp\\\\") "," EVENT("Q:\\n \\u00e9\xf0\x9f\x98\x80") "]"),
         TB_CLEAN, false, "[\"C:\\\\temp\\\\\",\"Q:\\n \xc3\xa9\xf0\x9f\x98\x80\"]"},
        {BYTES("[" WITH("[-0.5e+1,true,false,null,[],{}]") "]"), TB_CLEAN, false,
         "[[-5,true,false,null,[],{}]]"}};
    judge(specimens, sizeof specimens / sizeof *specimens);
}

Test(chrome_syntax, quirks_cost_no_event) {
    const specimen specimens[] = {
        {BYTES("\xef\xbb\xbf[" A "]"), TB_DAMAGED, false, "[\"a\"]"},
        {BYTES("[INFO] tracing {all}\n{\"level\":\"info\"}\n[" A "]\ndone\n"), TB_DAMAGED, false,
         "[\"a\"]"},
        {BYTES("trace: {\"traceEvents\":[" A "]}"), TB_DAMAGED, false, "[\"a\"]"},
        {BYTES("trace: [" A "," B "]"), TB_DAMAGED, false, "[\"a\",\"b\"]"},
        {BYTES("{\"traceEvents\":[," A ",," WITH("{\"k\":[1,],}") ",],}"), TB_DAMAGED, false,
         "[\"a\",{\"k\":[1]}]"},
        {BYTES(A "\n" B "\n"), TB_DAMAGED, false, "[\"a\",\"b\"]"},
        {BYTES("[" A "\n" B ",null]"), TB_DAMAGED, false, "[\"a\",\"b\"]"},
        {BYTES("{\"traceEvents\":[" A "],\"k\":1}\n{\"traceEvents\":[" B "]}"), TB_DAMAGED, false,
         "[\"a\",\"b\"]"},
        {BYTES("[" A "]\0\0\0\0\0\0"), TB_DAMAGED, false, "[\"a\"]"},
        {BYTES("[" WITH("[inf,-inf,nan,NaN,-Infinity,007]") "]"), TB_DAMAGED, false,
         "[[\"Infinity\",\"-Infinity\",\"NaN\",\"NaN\",\"-Infinity\",7]]"},
        {BYTES("[" WITH("{k\":1}") "]"), TB_DAMAGED, false, "[{\"k\":1}]"},
        {BYTES("[" EVENT("a\tb\nc\x01\0d") "]"), TB_DAMAGED, false,
         "[\"a\\tb\\nc\\u0001\\u0000d\"]"},
        {BYTES("[" EVENT("\xe9t\xc3\xa9\xed\xa0\x80") "]"), TB_DAMAGED, false,
         "[\"\\\\xe9t\xc3\xa9\\\\xed\\\\xa0\\\\x80\"]"},
        {BYTES("[" EVENT("C:\\temp\\Users\\new") "," EVENT("D:\\bin\\") "," EVENT("E:\\") "]"),
         TB_DAMAGED, false, "[\"C:\\\\temp\\\\Users\\\\new\",\"D:\\\\bin\\\\\",\"E:\\\\\"]"},
        {BYTES("[" EVENT("C:\\temp\\new") "]"), TB_CLEAN, false, "[\"C:\\\\temp\\\\new\"]"},
        {BYTES("[" A "," B ",\n"), TB_INTERRUPTED, false, "[\"a\",\"b\"]"},
        {BYTES("{\"traceEvents\":[" A "],\"meta\":{\"k\":"), TB_DAMAGED, false, "[\"a\"]"}};
    judge(specimens, sizeof specimens / sizeof *specimens);
}

Test(chrome_syntax, damage_costs_only_what_it_touches) {
    const specimen specimens[] = {
        {BYTES("[" A "," EVENT("say \"hi\"") "," B "]"), TB_DAMAGED, true, "[\"a\",\"b\"]"},
        {BYTES("[" EVENT("one \" quote") "," A "," EVENT("d={\"k\": 1}") "," B
                                                                         "," EVENT("\"}x") "]"),
         TB_DAMAGED, true, "[\"a\",\"b\"]"},
        {BYTES("[" A ",{\"name\":\"cut\n" B "," A "]"), TB_DAMAGED, true, "[\"a\",\"b\",\"a\"]"},
        {BYTES("{\"traceEvents\":[" A "," B), TB_DAMAGED, true, "[\"a\",\"b\"]"},
        {BYTES("\0\0\0\0\0\0id\":1}," A "," B "],\"k\":1}"), TB_DAMAGED, true, "[\"a\",\"b\"]"},
        /* The halves of two events are not one, and events inside an event are none. */
        {BYTES("[{\"name\":\"x\0\0\0\0\0\0y\",\"ph\":\"i\",\"ts\":1}," B "]"), TB_DAMAGED, true,
         "[\"b\"]"},
        {BYTES("[{\0\0\0\0\"args\":{\"e\":" A ",\"all\":[" A "," A "," A "],\"k\":1}}," B "]"),
         TB_DAMAGED, true, "[\"b\"]"},
        {BYTES("[" B ",{\"args\":{\"all\":[" A "," A), TB_DAMAGED, true, "[\"b\"]"}};
    judge(specimens, sizeof specimens / sizeof *specimens);
}

/* Events of many shapes, each with its index as `ts`; `ends[i]` is where the i-th ends. */
static size_t write_sample(char *text, size_t count, size_t *starts, size_t *ends) {
    const char *const args[] = {"{}", "{\"s\":\"q\\\"},{\\\\\",\"n\":-1.5e3}",
                                "{\"u\":\"\\u00e9\xc3\xa9\",\"t\":true}",
                                "{\"in\":[{\"a\":[]},null]}"};
    size_t size = (size_t)sprintf(text, "{\"first\":[1,{}],\n \"traceEvents\": [");
    for (size_t i = 0; i < count; i++) {
        starts[i] = size += (size_t)sprintf(text + size, i ? ",\n" : "\n");
        ends[i] = size += (size_t)sprintf(
            text + size, "{\"name\":\"e%zu\",\"ph\":\"i\",\"args\":%s,\"pid\":1,\"ts\":%zu}", i,
            args[i % 4], i);
    }
    return size + (size_t)sprintf(text + size, "],\"last\":12345}\n");
}

enum { SAMPLE_EVENTS = 12 };

Test(chrome_syntax, cut_at_every_byte) {
    char text[2048];
    size_t starts[SAMPLE_EVENTS], ends[SAMPLE_EVENTS],
        size = write_sample(text, SAMPLE_EVENTS, starts, ends);
    for (size_t cut = 1, whole = 0; cut <= size; cut++) {
        whole += whole < SAMPLE_EVENTS && ends[whole] <= cut;
        write_file("trace", text, cut);
        cr_assert_eq(format_of("trace"), &chrome_format, "cut at %zu", cut);
        tb_report report = salvage(&chrome_format, "trace", "copy");
        cr_assert_eq(report.events, whole, "cut at %zu", cut);
        cr_assert_eq(report.verdict, cut >= size - 1 ? TB_CLEAN : TB_DAMAGED, "cut at %zu", cut);
        const char *last = strstr(read_file("copy", NULL), "\"last\":");
        cr_assert(!last || !strcmp(last, "\"last\":12345}\n"), "cut at %zu", cut);
    }
}

Test(chrome_syntax, zeros_at_every_byte) {
    enum { HOLE = 100 };
    char text[2048];
    size_t starts[SAMPLE_EVENTS], ends[SAMPLE_EVENTS],
        size = write_sample(text, SAMPLE_EVENTS, starts, ends);
    for (size_t hole = 0; hole + HOLE <= size; hole++) {
        write_sample(text, SAMPLE_EVENTS, starts, ends);
        memset(text + hole, 0, HOLE);
        write_file("trace", text, size);
        tb_report report = salvage(&chrome_format, "trace", "copy");
        size_t intact = 0;
        for (size_t i = 0; i < SAMPLE_EVENTS; i++) {
            if (ends[i] > hole && starts[i] < hole + HOLE) continue;
            const char *copy = read_file("copy", NULL);
            cr_assert(memmem(copy, strlen(copy), text + starts[i], ends[i] - starts[i]),
                      "hole at %zu cost event %zu", hole, i);
            intact++;
        }
        cr_assert(report.events == intact && report.unrepaired_loss, "hole at %zu", hole);
    }
}

Test(chrome_syntax, gzip_cut_at_every_byte_and_zeroed) {
    size_t size;
    expect(0, "awk -v events=40 -f \"$TOP\"/bench/foreign/write_json.awk | gzip >whole.gz");
    const char *whole = read_file("whole.gz", &size);
    for (size_t cut = size / 2, before = 0; cut <= size; cut++) {
        write_file("trace", whole, cut);
        tb_report report = salvage(&chrome_format, "trace", "copy.gz");
        cr_assert(report.events >= before && (report.verdict == TB_CLEAN) == (cut == size),
                  "cut at %zu", cut);
        before = report.events;
        cr_assert(cut < size - 8 || before == 40);
    }
    /* Zeros decode to repeats of earlier text, of which no event may come. */
    expect(0, "awk -v events=20000 -f \"$TOP\"/bench/foreign/write_json.awk >big && gzip -k big &&"
              "dd if=/dev/zero of=big.gz bs=4096 seek=20 count=1 conv=notrunc");
    expect(3, "tbrepair big.gz -o copy");
    uint64_t kept = number_from("jq '.traceEvents | length' copy");
    cr_assert_gt(kept, 3000);
    expect(0, "jq -c '.traceEvents[:%d]' big >want && jq -c .traceEvents copy | cmp - want",
           (int)kept);
}

Test(chrome_syntax, large_members_are_copied_in_pieces) {
    expect(
        0,
        "jq -nc '{stackFrames: [range(9000) | {key: \"f\\(.)\\(\"k\" * (300 - .))\", value: {name: "
        "\"\\\"\xc3\xa9\"}}] | from_entries,"
        "traceEvents: [" A "], systemTraceEvents: (\"line\\n\xc3\xa9\" * 90000), samples: "
        "[range(20000) | {ts: .}]}' >trace");
    expect(0, "tbrepair trace -o copy && jq -c . copy | cmp - trace");
    expect(1, "head -c -100000 trace >cut && tbrepair cut -o copy2");
    cr_assert_str_eq(
        expect(0, "jq -j '.samples | length > 10000 and . == [range(length) | {ts: .}]' copy2"),
        "true");
}

Test(chrome_syntax, limits_cost_one_event_and_are_named) {
    expect(0, "for n in 998 1000; do { printf '[" A
              ",{\"args\":'; head -c $n /dev/zero | tr '\\0' '[';"
              "head -c $n /dev/zero | tr '\\0' ']'; printf '}," B "]'; } >deep$n; done");
    cr_assert_str_eq(checked("deep998", "[.verdict,.events]"), "[\"clean\",3]");
    assert_contains(expect(6, "tbcheck deep1000"), "limit of 1000 levels");
    cr_assert_str_eq(checked("deep1000", ".events"), "2");
    expect(0,
           "{ printf '[" A ",{\"args\":\"'; head -c 3000000 /dev/zero | tr '\\0' x; printf '\"}," B
           "]'; } >long");
    cr_assert_str_eq(checked("long", ".events"), "3");
    assert_contains(expect(6, "tbcheck --memory 16M long"), "size limit");
    cr_assert_str_eq(checked("--memory 16M long", ".events"), "2");
}

/* Were the search quadratic, each of these would take hours. */
Test(chrome_syntax, search_is_linear, .timeout = 120) {
    const char *const pieces[] = {"{",           "{\"a\":", "{\"a\":\"", "[",    "{\"a\":[",
                                  "}],\"a\":[{", "\"t",     "{\\\"",     (A "x")};
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++) {
        FILE *file = fopen("trace", "w");
        fputs("{\"traceEvents\":[?", file);
        for (size_t size = 0; size < 1 << 20; size += strlen(pieces[i])) fputs(pieces[i], file);
        fclose(file);
        cr_assert(pass_over(&chrome_format, "trace", NULL, NULL).unrepaired_loss, "%s", pieces[i]);
    }
}

Test(chrome_syntax, a_copy_whose_events_lack_a_phase_is_still_a_trace) {
    expect(1, "echo '[{\"a\":1},{\"a\":2}] {\"traceEvents\":[]}' >two && tbrepair two -o copy");
    cr_assert_str_eq(checked("copy", "[.verdict,.events]"), "[\"clean\",2]");
}
