#include <stdio.h>
#include <unistd.h>

#include "report/traces.h"

TestSuite(report_page, .init = scratch_enter, .fini = scratch_leave);

/* Opens page.html in Chromium, runs `script` in it, and gives the JSON of what that passes to
 * `tell`, with any error of the page. */
static const char *in_browser(const char *script) {
    if (run("command -v chromium").status) cr_skip_test("chromium is not installed");
    FILE *probe = fopen("probe.html", "w");
    fprintf(probe,
            "<!DOCTYPE html><script>const told = []; onerror = m => told.push(m);</script>%s"
            "<script>const tell = v => told.push(v), all = s => [...document.querySelectorAll(s)],"
            " texts = s => all(s).map(e => e.textContent); %s</script>"
            "<script>document.documentElement.textContent ="
            " encodeURIComponent(JSON.stringify(told))</script>",
            read_file("page.html", NULL), script);
    fclose(probe);
    return expect(0,
                  "chromium --headless --disable-gpu --disable-quic --no-first-run"
                  " --disable-background-networking --disable-component-update --disable-sync"
                  " --user-data-dir=\"$PWD/browser\" %s --dump-dom \"file://$PWD/probe.html\" >dom"
                  " && env printf \"$(sed -n 's/<[^>]*>//g; s/%%/\\\\x/gp' dom)\"",
                  geteuid() ? "" : "--no-sandbox");
}

Test(report_page, zooms_searches_and_shows_all_its_parts) {
    trace_ring("result", 3, 10);
    trace_make("result", "main@1000 parse@1000 lex@1000 @2000 @4000 emit@4000 x@5000 @5000");
    expect(0, "tbreport --html page.html result");
    cr_assert_str_eq(
        in_browser(
            "const box = n => all('.box').find(e => e.textContent == n);"
            "tell(texts('.box').sort()); tell(texts('.box.cut').sort());"
            "box('parse').click();"
            "tell([box('parse').style.width, box('lex').style.width, !box('emit')]);"
            "all('#reset')[0].click(); tell(box('parse').style.width);"
            "all('#search')[0].value = 'EX'; all('#search')[0].dispatchEvent(new Event('input'));"
            "tell([texts('.box.match'), texts('#matched')]);"
            "tell([all('.lane').length, all('.lane .end.cut').length]);"
            "tell(all('#matrix td[title]')[0].title); tell(texts('#functions td').slice(0, 3));"
            "tell(texts('dt').includes('Lost'));"),
        "[[\"all\",\"compute\",\"emit\",\"lex\",\"main\",\"parse\"],[\"emit\",\"main\"],"
        "[\"100%\",\"33.3333%\",true],\"30%\",[[\"lex\"],[\"10.0% matched\"]],[4,1],"
        "\"0 to 1: 10 messages, 100 B, 120 ns sending and receiving\","
        "[\"6.00 us\",\"6.00 us\",\"30\"],true]");
}

Test(report_page, hostile_names_stay_text) {
    const char *hostile = "</script><img src=x onerror=tell(1)><!--<script>&amp;'";
    trace t = trace_open("result", -1);
    tb_set_property(t.writer, "command", hostile);
    t.stream = tb_stream_open(t.writer, hostile);
    trace_event(t, 0, TB_ENTER, hostile, NULL);
    trace_play(t, "__proto__@1 \xff\xe2\x80\xa8@2 @50 @99 @100");
    trace_event(t, 100, TB_SAMPLE, hostile, (tb_value[]){{.stack = {0}}, {.u = 1}, {.u = 0}});
    trace_close(t);
    expect(0, "tbreport --html page.html result");
    char expected[256];
    snprintf(expected, sizeof expected, "[0,\"%s\",true,true,true,4]", hostile);
    cr_assert_str_eq(in_browser("const name = texts('dd')[0]; tell(all('img').length); tell(name);"
                                "tell(texts('.box').includes(name));"
                                "tell(texts('option').includes(name));"
                                "tell(texts('.lane-name')[0].startsWith(name));"
                                "tell(all('.box').length);"),
                     expected);
}

static size_t page_size(const char *result, uint64_t calls) {
    trace t = trace_open(result, -1);
    uint64_t seed = 1;
    for (uint64_t time = 0; time < 2 * calls;) {
        for (int depth = 0; depth < 10; depth++)
            trace_event(t, time++, TB_ENTER, (char[]){(char)('a' + next_random(&seed) % 4), 0},
                        NULL);
        while (tb_depth(t.stream)) tb_exit(t.stream, time++);
    }
    trace_close(t);
    expect(0, "tbreport --html page.html %s", result);
    size_t size;
    read_file("page.html", &size);
    return size;
}

Test(report_page, its_size_does_not_grow_with_the_events) {
    size_t small = page_size("small", 30000), large = page_size("large", 300000);
    cr_assert(large < 100000 && large < small * 3 / 2, "%zu, then %zu", small, large);
    expect(0, "! grep -E 'https?:|src=|href=' page.html");
}

Test(report_page, never_replaces_a_file_that_is_no_page) {
    trace_ring("result", 2, 1);
    expect(0, "cp -r result copy");
    expect(8, "tbreport --html result/*.tb");
    expect(8, "tbreport --html result result");
    expect(8, "tbreport --html nowhere/page.html result");
    expect(0, "diff -r result copy");
}
