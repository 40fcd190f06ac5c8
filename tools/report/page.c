/* The HTML page: fixed markup, style and script around one JSON object. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/views.h"

#define DOCTYPE "<!DOCTYPE html>"

__asm__(".pushsection .rodata\n"
        "report_page_start:\n"
        ".incbin \"tools/report/page.html\"\n"
        ".ascii \"<style>\"\n"
        ".incbin \"tools/report/page.css\"\n"
        ".asciz \"</style>\\n<script id=data type=application/json>\"\n"
        "report_page_end:\n"
        ".ascii \"</script>\\n<script>\"\n"
        ".incbin \"tools/report/page.js\"\n"
        ".asciz \"</script>\\n\"\n"
        ".popsection");
extern const char report_page_start[] __attribute__((visibility("hidden")));
extern const char report_page_end[] __attribute__((visibility("hidden")));

/* A page shows the very text of the terminal, so that the two cannot differ. */
static void put_summary_text(const summary *s, output *out) {
    output *memory = memory_output();
    summary_put_text(s, memory);
    char *text = memory_text(memory, NULL);
    put_format(out, "{\"label_width\":%d,\"summary\":", SUMMARY_LABEL_WIDTH);
    put_json(out, text_bytes(text));
    free(text);
}

static bool put_page(const summary *s, FILE *file) {
    output *out = tool_need(calloc(1, sizeof *out));
    out->file = file;
    put(out, report_page_start);
    put_summary_text(s, out);
    put_functions(s, out, FORMAT_JSON);
    put_collectives(s, out, FORMAT_JSON);
    put_flame_graphs(s, out);
    put_timeline(s, out);
    put_matrix(s, out);
    put_char(out, '}');
    put(out, report_page_end);
    output_flush(out);
    free(out);
    bool written = !ferror(file);
    return (file == stdout || fclose(file) == 0) && written;
}

static bool is_special(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
}

static bool cannot_write(const char *path) {
    tool_say("%s: cannot write the page: %s; choose another place", path, strerror(errno));
    return false;
}

/* A forgotten file name after --html must not cost a trace. */
bool page_may_be_written(const char *path) {
    struct stat facts;
    if (!strcmp(path, "-")) return true;
    if (stat(path, &facts) != 0) return errno == ENOENT || cannot_write(path);
    if (S_ISDIR(facts.st_mode)) return errno = EISDIR, cannot_write(path);
    if (!S_ISREG(facts.st_mode) || !facts.st_size) return true;
    char start[sizeof DOCTYPE - 1];
    FILE *file = fopen(path, "re");
    bool is_page =
        file && fread(start, sizeof start, 1, file) && !memcmp(start, DOCTYPE, sizeof start);
    if (file) fclose(file);
    if (!is_page)
        tool_say("%s: exists and is not a web page; name another file after --html", path);
    return is_page;
}

/* It appears whole or not at all. Like the trace, it is for its owner alone. */
bool page_write(const summary *s, const char *path) {
    if (!strcmp(path, "-")) return put_page(s, stdout); /* tool_finish tells of a failure */
    if (is_special(path)) {
        FILE *file = fopen(path, "we");
        return (file && put_page(s, file)) || cannot_write(path);
    }
    char *temporary = text_of("%s.XXXXXX", path);
    int descriptor = mkstemp(temporary);
    bool written = descriptor >= 0 && put_page(s, tool_need(fdopen(descriptor, "w"))) &&
                   rename(temporary, path) == 0;
    if (!written) cannot_write(path);
    if (!written && descriptor >= 0) unlink(temporary);
    free(temporary);
    return written;
}
