#include "formats/chrome/chrome.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "formats/chrome/reader.h"

static const char *const quirk_texts[QUIRK_COUNT] = {
    [QUIRK_BYTE_ORDER_MARK] = "a byte order mark",
    [QUIRK_TEXT_OUTSIDE] = "a line of other text outside the trace",
    [QUIRK_NO_ARRAY] = "events with no array around them",
    [QUIRK_SEVERAL_TRACES] = "a further trace in the same file",
    [QUIRK_EXTRA_COMMA] = "a comma too many",
    [QUIRK_MISSING_COMMA] = "a missing comma",
    [QUIRK_NULL_EVENT] = "null in place of an event",
    [QUIRK_KEY_QUOTE] = "a key without its opening quote",
    [QUIRK_NOT_FINITE] = "a bare inf or NaN",
    [QUIRK_LEADING_ZERO] = "a number with a leading zero",
    [QUIRK_CONTROL_BYTE] = "a raw control byte in a string",
    [QUIRK_NOT_UTF8] = "a string that is not UTF-8",
    [QUIRK_BACKSLASH] = "single backslashes in a string",
    [QUIRK_PATH_ESCAPE] = "a Windows path with single backslashes, read as it stands,"};

static bool contains(tb_bytes text, const char *part) {
    return memmem(text.data, text.size, part, strlen(part)) != NULL;
}

/* Whether JSON is a trace may show only at its end. The name speaks for a file that is empty, or
 * whose whole head is lost. */
static bool recognise(const format_candidate *candidate) {
    tb_bytes head = candidate->head;
    if (candidate->directory) return false;
    if (!fnmatch("*.json", candidate->path, 0) || !fnmatch("*.json.gz", candidate->path, 0))
        return true;
    const char *first = json_skip_space(head.data + (memcmp(head.data, "\xef\xbb\xbf", 3) ? 0 : 3));
    const char *second = *first ? json_skip_space(first + 1) : first;
    if ((*first == '[' && strchr("{]", *second)) || (*first == '{' && strchr("\"", *second)))
        return true;
    return contains(head, "\"traceEvents\"") ||
           (contains(head, "\"ph\"") && contains(head, "\"ts\""));
}

static void tell_quirks(chrome_reader *reader) {
    for (int quirk = 0; quirk < QUIRK_COUNT; quirk++) {
        uint64_t count = reader->quirks[quirk].count, first = reader->quirks[quirk].first;
        flaw found = {quirk == QUIRK_PATH_ESCAPE ? FLAW_NOTE : FLAW_HARMLESS, .offset = first};
        if (count == 1)
            pass_flaw(reader->pass, found, "%s near byte %" PRIu64 "; no event is lost",
                      quirk_texts[quirk], first);
        else if (count)
            pass_flaw(reader->pass, found,
                      "%s near byte %" PRIu64 " and in %" PRIu64 " more places; no event is lost",
                      quirk_texts[quirk], first, count - 1);
    }
}

static void tell_compression(chrome_reader *reader) {
    format_pass *pass = reader->pass;
    gunzip_state ending = gunzip_ending(reader->in.gzip);
    if (!ending) ending = gunzip_foresee(reader->in.gzip);
    if (ending == GUNZIP_CORRUPT)
        pass_flaw(pass, (flaw){FLAW_EVENTS_LOST, .offset = TB_UNKNOWN, .lost = TB_UNKNOWN},
                  "the gzip data is corrupt, so events that were read may be altered");
    else if (ending == GUNZIP_CUT && pass->report.end_proved)
        pass_flaw(pass, (flaw){FLAW_HARMLESS, .offset = TB_UNKNOWN},
                  "the gzip stream lacks its end, but the events are all there");
}

static void conclude(chrome_reader *reader, bool blank) {
    format_pass *pass = reader->pass;
    if (blank && !reader->phase_seen && !reader->in.error)
        pass_flaw(pass, (flaw){FLAW_NO_END, .length = reader->in.offset},
                  "no trace is in it: its writer was killed before any of it reached the disk");
    bool broke_off = !pass->report.end_proved;
    if ((errno = reader->in.error))
        pass_fail(pass, TB_SYSTEM, "cannot read beyond byte %" PRIu64, reader->in.offset);
    if (!reader->phase_seen && (pass->report.events > 1 || (!broke_off && !reader->traces)))
        pass_fail(pass, TB_FOREIGN,
                  "it is no Chrome trace: it has neither \"traceEvents\" nor events with \"ph\"");
    if (pass_failed(pass)) {
        pass->report.events = 0;
        return;
    }
    tell_quirks(reader);
    if (reader->in.gzip) tell_compression(reader);
}

static void scan(format_pass *pass) {
    chrome_reader reader = {.pass = pass};
    size_t capacity = pass->memory / 6 < MOST_EVENT_SIZE ? pass->memory / 6 : MOST_EVENT_SIZE;
    if (!window_open(&reader.in, pass->path, capacity, WINDOW_GUNZIP)) {
        pass_fail(pass, TB_SYSTEM, "cannot read it");
        return;
    }
    pass->memory -= capacity;
    if (pass->output) reader.rewriter = rewriter_open(pass);
    if (pass->writer) reader.importer = importer_open(pass);
    bool blank = chrome_next(&reader) <= 0;
    chrome_walk(&reader);
    conclude(&reader, blank);
    window_close(&reader.in);
    if (reader.rewriter) rewriter_close(reader.rewriter, reader.form);
    if (reader.importer) importer_close(reader.importer);
}

const trace_format chrome_format = {
    .name = "Chrome JSON",
    .clean_means = "clean means standard JSON to its end; a changed digit or letter cannot be seen",
    .recognise = recognise,
    .scan = scan};
