/* The walk over a file: text around the trace, the outer object and the event array. */
#include "formats/chrome/reader.h"

enum { LOOKAHEAD = 64 << 10, PROGRESS_EVENTS = 1 << 14 };

void chrome_note(chrome_reader *reader, uint32_t quirks) {
    for (; quirks; quirks &= quirks - 1) {
        int quirk = __builtin_ctz(quirks);
        if (!reader->quirks[quirk].count++) reader->quirks[quirk].first = reader->in.offset;
    }
}

json_result chrome_scan(chrome_reader *reader, size_t most, json_scan *scan, tb_bytes *value) {
    enum { MARGIN = 16 }; /* a scan may look this far beyond where it stops */
    for (size_t wanted = MARGIN;;) {
        tb_bytes text = window_peek(&reader->in, wanted);
        *scan = json_scan_of(text, NULL);
        json_result result = json_value(scan);
        *value = (tb_bytes){text.data, (size_t)(scan->at - text.data)};
        if (scan->end - scan->at >= MARGIN || text.size < wanted) return result;
        if (text.size >= most) return JSON_SHORT;
        wanted = 2 * text.size;
    }
}

chrome_place chrome_damaged(chrome_reader *reader, chrome_place place, json_result result,
                            const json_scan *scan) {
    window *in = &reader->in;
    const char *start = window_peek(in, 0).data;
    reader->damage.place = place;
    reader->damage.offset = in->offset;
    reader->damage.in_event = scan && place == IN_EVENTS;
    reader->damage.cause = result == JSON_TOO_DEEP ? "nest deeper than the limit of 1000 levels"
                           : result == JSON_SHORT  ? "hold a value above the size limit"
                           : scan && !*scan->at    ? "run into NUL bytes"
                           : !scan && !*start      ? "start with NUL bytes"
                                                   : "are not JSON";
    if (scan) window_skip(in, scan->last_string > start ? (size_t)(scan->last_string - start) : 1);
    return IN_DAMAGE;
}

static void deliver(chrome_reader *reader, tb_bytes event, uint32_t quirks) {
    format_pass *pass = reader->pass;
    if (!reader->phase_seen) reader->phase_seen = json_member_of(event, "ph").size;
    if (quirks) chrome_note(reader, quirks);
    if (reader->rewriter) rewriter_event(reader->rewriter, reader->form, event, quirks);
    if (reader->importer) importer_event(reader->importer, event, quirks);
    if (++pass->report.events % PROGRESS_EVENTS == 0)
        pass_progress(pass, window_done(&reader->in), reader->in.file_size);
    window_skip(&reader->in, event.size);
}

/* An object that stands oddly may be a piece of an event, so it must look like a whole one. */
static chrome_place read_event(chrome_reader *reader, bool expected) {
    json_scan scan;
    tb_bytes event;
    json_result result = chrome_scan(reader, MOST_EVENT_SIZE, &scan, &event);
    if (result != JSON_OK) return chrome_damaged(reader, IN_EVENTS, result, &scan);
    bool ends_well = *scan.at == ',' || *scan.at == ']' || (unsigned char)*scan.at <= ' ';
    if (!(expected && ends_well) && !chrome_is_event(event))
        return chrome_damaged(reader, IN_EVENTS, JSON_BAD, &scan);
    deliver(reader, event, scan.quirks);
    return IN_EVENTS;
}

static chrome_place close_events(chrome_reader *reader) {
    window_skip(&reader->in, 1);
    int next = chrome_next(reader);
    if (reader->form == FORM_UNKNOWN && (next == ',' || next == '}')) reader->form = FORM_OBJECT;
    reader->array_seen = true;
    return reader->form == FORM_OBJECT ? IN_OBJECT : OUTSIDE;
}

static chrome_place end_among_events(chrome_reader *reader) {
    window *in = &reader->in;
    bool cut = in->gzip && gunzip_ending(in->gzip) != GUNZIP_WHOLE;
    if (cut || reader->form == FORM_OBJECT || reader->form == FORM_UNKNOWN)
        return chrome_damaged(reader, IN_EVENTS, JSON_BAD, NULL);
    if (reader->form == FORM_ARRAY || reader->pass->live)
        pass_flaw(reader->pass, (flaw){.kind = FLAW_UNCLOSED, .offset = in->offset},
                  "the event array has no closing bracket: the format allows that, but a killed "
                  "writer leaves the same");
    reader->pass->report.end_proved = false;
    return AT_END;
}

static chrome_place read_events(chrome_reader *reader) {
    enum { FIRST, AFTER_COMMA, AFTER_EVENT } state = FIRST;
    chrome_place place = IN_EVENTS;
    while (place == IN_EVENTS && !pass_failed(reader->pass)) {
        int next = chrome_next(reader);
        bool in_array = reader->form != FORM_NONE;
        if (next == '{') {
            if (state == AFTER_EVENT && in_array) chrome_note(reader, 1U << QUIRK_MISSING_COMMA);
            place = read_event(reader, state != AFTER_EVENT && in_array);
            state = AFTER_EVENT;
        } else if (next == ',') {
            if (state != AFTER_EVENT) chrome_note(reader, 1U << QUIRK_EXTRA_COMMA);
            window_skip(&reader->in, 1);
            state = AFTER_COMMA;
        } else if (next == ']') {
            if (state == AFTER_COMMA) chrome_note(reader, 1U << QUIRK_EXTRA_COMMA);
            place = close_events(reader);
        } else if (next == EOF) {
            place = end_among_events(reader);
        } else if (memcmp(window_peek(&reader->in, 4).data, "null", 4) == 0) {
            chrome_note(reader, 1U << QUIRK_NULL_EVENT);
            window_skip(&reader->in, 4);
            state = AFTER_EVENT;
        } else {
            place = chrome_damaged(reader, IN_EVENTS, JSON_BAD, NULL);
        }
    }
    return place;
}

static chrome_place read_object(chrome_reader *reader) {
    int next = chrome_next(reader);
    bool comma = next == ',';
    if (comma) {
        window_skip(&reader->in, 1);
        next = chrome_next(reader);
    }
    if (next == '"' && reader->array_seen && !comma) chrome_note(reader, 1U << QUIRK_MISSING_COMMA);
    if (next == '"') return chrome_read_member(reader);
    if (next != '}') return chrome_damaged(reader, IN_OBJECT, JSON_BAD, NULL);
    if (comma) chrome_note(reader, 1U << QUIRK_EXTRA_COMMA);
    window_skip(&reader->in, 1);
    return OUTSIDE;
}

static chrome_place begin(chrome_reader *reader, chrome_form form) {
    reader->form = form;
    reader->array_seen = false;
    if (form != FORM_OBJECT && reader->traces++) chrome_note(reader, 1U << QUIRK_SEVERAL_TRACES);
    if (form == FORM_NONE)
        chrome_note(reader, 1U << QUIRK_NO_ARRAY);
    else
        window_skip(&reader->in, 1);
    return form == FORM_OBJECT ? IN_OBJECT : IN_EVENTS;
}

static chrome_place skip_text(chrome_reader *reader, size_t size) {
    chrome_note(reader, 1U << QUIRK_TEXT_OUTSIDE);
    window_skip(&reader->in, size);
    return OUTSIDE;
}

/* An object outside any trace is a trace, an event, or a line of a JSON log. */
static chrome_place read_outer_object(chrome_reader *reader) {
    json_scan scan;
    tb_bytes object;
    if (chrome_scan(reader, LOOKAHEAD, &scan, &object) != JSON_OK ||
        json_member_of(object, "traceEvents").size)
        return begin(reader, FORM_OBJECT);
    return chrome_is_event(object) ? begin(reader, FORM_NONE) : skip_text(reader, object.size);
}

static chrome_place read_line(chrome_reader *reader, tb_bytes line) {
    const char *newline = memchr(line.data, '\n', line.size);
    if (newline) line.size = (size_t)(newline - line.data);
    if (!memchr(line.data, '\0', line.size) && !memmem(line.data, line.size, "\"ph\"", 4) &&
        !memmem(line.data, line.size, "\"traceEvents\"", 13))
        return skip_text(reader, line.size);
    reader->form = FORM_UNKNOWN;
    return chrome_damaged(reader, OUTSIDE, JSON_BAD, NULL);
}

static chrome_place read_outside(chrome_reader *reader) {
    if (chrome_next(reader) == EOF) return AT_END;
    tb_bytes text = window_peek(&reader->in, LOOKAHEAD);
    if (memcmp(text.data, "\xef\xbb\xbf", 3) == 0) {
        chrome_note(reader, 1U << QUIRK_BYTE_ORDER_MARK);
        window_skip(&reader->in, 3);
        return OUTSIDE;
    }
    const char *second = json_skip_space(text.data + 1);
    if (*text.data == '[' &&
        strchr(*second == '{' ? "\"}" : "],", *json_skip_space(second + (*second == '{'))))
        return begin(reader, FORM_ARRAY);
    if (*text.data == '{' && (*second == '"' || !*second)) return read_outer_object(reader);
    return read_line(reader, text);
}

void chrome_walk(chrome_reader *reader) {
    static chrome_place (*const steps[])(chrome_reader *) = {[OUTSIDE] = read_outside,
                                                             [IN_OBJECT] = read_object,
                                                             [IN_EVENTS] = read_events,
                                                             [IN_DAMAGE] = chrome_search};
    for (chrome_place place = OUTSIDE; place != AT_END && !pass_failed(reader->pass);)
        place = steps[place](reader);
}
