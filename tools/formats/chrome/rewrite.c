/* Writes the repaired trace: one event a line, each byte for byte unless it had a quirk. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/tool.h"
#include "containers/spill.h"
#include "formats/chrome/reader.h"

struct chrome_rewriter {
    format_pass *pass;
    bool in_object, in_events;
    output out;
    output later; /* members met after an event wait here, since more events may follow */
    spill later_file;
};

void put_standard(output *out, tb_bytes text, uint32_t quirks) {
    json_scan scan = json_scan_of(text, out);
    if (quirks) json_value(&scan);
    scan.at = scan.end;
    json_flush(&scan);
}

static ssize_t write_compressed(void *file, const char *data, size_t size) {
    return (ssize_t)gzfwrite(data, 1, size, file);
}

static int close_compressed(void *file) {
    return gzclose(file) == Z_OK ? 0 : EOF;
}

static FILE *create(const char *path) {
    const char *suffix = strrchr(path, '.');
    if (!suffix || strcmp(suffix, ".gz") != 0) return fopen(path, "we");
    gzFile file = gzopen(path, "wbe");
    cookie_io_functions_t functions = {.write = write_compressed, .close = close_compressed};
    return file ? tool_need(fopencookie(file, "w", functions)) : NULL;
}

static ssize_t write_later(void *file, const char *data, size_t size) {
    spill_append(file, data, size);
    return (ssize_t)size;
}

chrome_rewriter *rewriter_open(format_pass *pass) {
    FILE *file = create(pass->output);
    if (!file) {
        pass_fail(pass, TB_SYSTEM, "cannot create the copy");
        return NULL;
    }
    chrome_rewriter *rewriter = tool_need(calloc(1, sizeof *rewriter));
    rewriter->pass = pass;
    rewriter->out.file = file;
    rewriter->later.file = tool_need(
        fopencookie(&rewriter->later_file, "w", (cookie_io_functions_t){.write = write_later}));
    return rewriter;
}

static void begin_events(chrome_rewriter *rewriter, chrome_form form) {
    bool object = rewriter->in_object || form == FORM_OBJECT || form == FORM_UNKNOWN;
    if (object)
        put(&rewriter->out, rewriter->in_object ? ",\n\"traceEvents\":" : "{\"traceEvents\":");
    put(&rewriter->out, "[\n");
    rewriter->in_object = object;
    rewriter->in_events = true;
}

void rewriter_event(chrome_rewriter *rewriter, chrome_form form, tb_bytes text, uint32_t quirks) {
    if (rewriter->in_events)
        put(&rewriter->out, ",\n");
    else /* without "ph", only the key "traceEvents" shows that the copy is a trace */
        begin_events(rewriter, json_member_of(text, "ph").size ? form : FORM_OBJECT);
    put_standard(&rewriter->out, text, quirks);
    if (ferror_unlocked(rewriter->out.file))
        pass_fail(rewriter->pass, TB_SYSTEM, "cannot write the copy");
}

output *rewriter_member(chrome_rewriter *rewriter) {
    if (rewriter->in_events && !rewriter->in_object) {
        pass_omit(rewriter->pass, "members beside the events of a further trace", 1);
        return NULL;
    }
    output *out = rewriter->in_events ? &rewriter->later : &rewriter->out;
    put(out, rewriter->in_object ? ",\n" : "{");
    rewriter->in_object = true;
    return out;
}

static void append_later(chrome_rewriter *rewriter) {
    output *out = &rewriter->out;
    spill *file = &rewriter->later_file;
    fclose(rewriter->later.file);
    for (uint64_t done = 0; done < file->size; done += OUTPUT_CAPACITY) {
        size_t size = file->size - done < OUTPUT_CAPACITY ? file->size - done : OUTPUT_CAPACITY;
        spill_read(file, done, output_room(out, size), size);
        out->used += size;
    }
    put_bytes(out, rewriter->later.buffer, rewriter->later.used);
    spill_close(file);
}

void rewriter_close(chrome_rewriter *rewriter, chrome_form form) {
    output *out = &rewriter->out;
    if (!rewriter->in_events) begin_events(rewriter, form);
    put(out, "\n]");
    append_later(rewriter);
    put(out, rewriter->in_object ? "}\n" : "\n");
    output_flush(out);
    bool failed = ferror(out->file);
    if (fclose(out->file) != 0 || failed)
        pass_fail(rewriter->pass, TB_SYSTEM, "cannot write the copy");
    free(rewriter);
}
