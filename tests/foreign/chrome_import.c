#include "foreign/support.h"
#include "formats/chrome/values.h"

TestSuite(chrome_import, .init = scratch_enter, .fini = scratch_leave);

/* Single quotes stand for double ones. */
static const char *imported(const char *json) {
    write_file("quoted", json, strlen(json));
    expect(0, "tr \"'\" '\"' <quoted >trace");
    return events_of("trace");
}

Test(chrome_import, numbers_keep_every_nanosecond) {
    const struct {
        const char *text;
        int64_t nanoseconds;
    } cases[] = {{"1695835585940062.123", 1695835585940062123},
                 {"1.695835585940062123e15", 1695835585940062123},
                 {"7", 7000},
                 {"0.0005", 1},
                 {"0.00049", 0},
                 {"-2.5", -2500},
                 {"15E-4", 2},
                 {"1e-400", 0},
                 {"0e999", 0}};
    int64_t value;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect(json_scaled(text_bytes(cases[i].text), 3, &value) &&
                      value == cases[i].nanoseconds,
                  "%s", cases[i].text);
    const char *const unusable[] = {"", "-", "NaN", "1x", "1e", "9223372036854776", "1e99"};
    for (size_t i = 0; i < sizeof unusable / sizeof *unusable; i++)
        cr_expect_not(json_scaled(text_bytes(unusable[i]), 3, &value), "%s", unusable[i]);
}

Test(chrome_import, each_element_is_one_event) {
    cr_assert_str_eq(
        imported("[{'ph':'B','name':'a\\u00e9\\ud83d\\ude00','cat':'c','ts':1,'pid':1,'tid':2,'"
                 "args':{'n':-3,'f':0.5,'s':'x\\ty','o':{'k':[1]}}},"
                 "{'ph':'E','ts':'2','pid':'1','tid':'2'},{'ph':'E','ts':3,'pid':1.0,'tid':2.00,'"
                 "args':null},"
                 "{'ph':'X','name':'x','ts':4,'dur':'1.5','pid':1,'tid':2},"
                 "{'ph':'I','name':'i','s':'g','ts':5,'pid':1,'tid':2},"
                 "{'ph':'C','name':'heap','ts':6,'pid':1,'tid':2,'args':{'used':7,'free':8}},"
                 "{'ph':'C','name':'load','ts':7,'pid':1,'tid':2,'args':{'value':inf}},"
                 "{'ph':'b','name':'job','id':'0x1f','ts':8,'pid':1,'tid':2},"
                 "{'ph':'f','name':'hop','id':9,'bp':'e','ts':9,'pid':1,'tid':2},"
                 "{'ph':'N','name':'object','ts':10,'pid':1,'tid':2},"
                 "{'ph':'M','name':'thread_name','pid':1,'tid':2,'args':{'name':'worker'}}]"),
        "1000 2 metadata thread_name name=worker\n"
        "1000 2 enter a\xc3\xa9\xf0\x9f\x98\x80 cat=c n=-3 f=0.5 s=x\ty o={\"k\":[1]}\n"
        "2000 2 exit a\xc3\xa9\xf0\x9f\x98\x80\n"
        "3000 2 exit \n"
        "4000 2 span x duration=1500\n"
        "5000 2 instant i s=g\n"
        "6000 2 counter heap used value=7 free=8\n"
        "7000 2 gauge load value=inf\n"
        "8000 2 async_begin job id=31\n"
        "9000 2 flow_end hop id=9 bp=e\n"
        "10000 2 phase N object\n");
    cr_assert_eq(number_from("tbdump --stream worker --process 1 trace | wc -l"), 11);
}

Test(chrome_import, events_are_sorted_and_the_longer_span_comes_first) {
    cr_assert_str_eq(
        imported(
            "[{'ph':'E','ts':9,'tid':1},{'ph':'X','name':'in','ts':2,'dur':1,'tid':1},"
            "{'ph':'X','name':'out','ts':2,'dur':5,'tid':1},{'ph':'B','name':'a','ts':-1,'tid':1},"
            "{'ph':'B','name':'b','ts':9,'tid':1}]"),
        "0 1 enter a\n3000 1 span out duration=5000\n3000 1 span in duration=1000\n"
        "10000 1 exit a\n10000 1 enter b\n");
}

Test(chrome_import, ids_of_other_categories_and_processes_stay_apart) {
    imported("[{'ph':'b','cat':'p','id':1,'ts':1},{'ph':'b','cat':'q','id':1,'ts':2},{'ph':'e','"
             "cat':'q','id':'0x1','ts':3},"
             "{'ph':'b','cat':'p','id2':{'local':1},'pid':1,'ts':4},{'ph':'b','cat':'p','id2':{'"
             "local':1},'pid':2,'ts':5},"
             "{'ph':'e','cat':'p','id2':{'global':1},'pid':2,'ts':6}]");
    cr_assert_str_eq(expect(0, "sort -n events | grep -o ' id=[0-9]*' | awk '!($0 in n) {n[$0] = "
                               "++k} {printf n[$0]}'"),
                     "122341");
}

Test(chrome_import, an_exit_after_a_hole_closes_no_span_from_before_it) {
    const char *events = imported("[{'ph':'B','name':'a','ts':1,'tid':1},{'ph':'B','name':'b'c','"
                                  "ts':2,'tid':1},{'ph':'E','ts':3,'tid':1}]");
    assert_contains(events, "\n1000 1 drop  duration=2000 count=0");
    assert_contains(events, "\n3000 1 exit \n");
}

Test(chrome_import, args_with_endless_keys_stay_whole) {
    expect(0, "jq -nc '[range(5000) | {ph: \"i\", ts: ., args: {\"k\\(.)\": .}}] +"
              "[{ph: \"i\", ts: 1e4, args: [range(40) | {key: \"w\\(.)\", value: .}] | "
              "from_entries}]' >trace");
    const char *events = events_of("trace");
    assert_contains(events, " k5=5\n");
    assert_contains(events, " args={\"k4999\":4999}\n");
    assert_contains(events, "\"w39\":39}\n");
}

Test(chrome_import, what_is_left_behind_is_counted) {
    expect(0, "jq -nc '{traceEvents: [{ph: \"X\", ts: 1, dur: -1, args: {big: (\"x\" * 70000), "
              "small: 1}}, {ph: \"B\"}],"
              "samples: [range(9000) | {ts: .}]}' >trace");
    outcome dump = run("tbdump trace");
    assert_contains(dump.out, "small");
    assert_contains(dump.err, "not carried over: 9000 samples");
    assert_contains(dump.err, "not carried over: 1 values that do not fit");
    assert_contains(dump.err, "not carried over: 1 durations");
    assert_contains(dump.err, "not carried over: 1 times");
}

Test(chrome_import, texts_at_the_limit_and_empty_names_fail_no_import) {
    for (int size = TB_MAX_TEXT - 12; size <= TB_MAX_TEXT + 4; size += 4) {
        expect(0,
               "t=$(printf %%%dd 1); rm -rf result; echo '{\"a\":\"'\"$t\"'\",\"traceEvents\":["
               "{\"ph\":\"B\",\"ts\":1,\"cat\":\"\"},{\"ph\":\"B\",\"ts\":2,\"name\":\"'\"$t\"'\"}]"
               "}' >in.json &&"
               "tbconvert in.json -o result",
               size);
        cr_assert_str_eq(expect(0, "tbcheck --json result | jq .events"), "2\n");
    }
}
