/* Finds the end of damage. Quotes and brackets cannot be tracked through it, so the search looks
 * for a place that the text after it confirms. Every attempt that fails moves the search past what
 * it has read, which keeps the time linear. */
#include <inttypes.h>

#include "formats/chrome/reader.h"

enum { LOOKAHEAD = 16 << 10 };

static const char ARRAY_KEY[] = "\"traceEvents\"";

bool chrome_is_event(tb_bytes object) {
    tb_bytes phase = {"", 0};
    size_t phases = 0, times = 0, owners = 0;
    for (json_member member; json_next_member(&object, &member);) {
        if (bytes_are(member.key, "ph") && !phases++) phase = member.value;
        times += bytes_are(member.key, "ts");
        owners += bytes_are(member.key, "pid") || bytes_are(member.key, "tid");
    }
    if (phases != 1 || phase.size != 3 || *phase.data != '"') return false;
    return times == 1 || (!times && owners && phase.data[1] == 'M');
}

static bool take_value(json_scan *scan) {
    scan->at = json_skip_space(scan->at);
    return json_value(scan) == JSON_OK;
}

static bool take_byte(json_scan *scan, char wanted) {
    scan->at = json_skip_space(scan->at);
    return *scan->at == wanted && scan->at++;
}

/* Whether the text behind a closing bracket is the end of a trace, and not the rest of an event
 * that holds an array. */
static bool is_end_of_trace(json_scan *scan, chrome_form form) {
    if (form != FORM_ARRAY) {
        const char *bracket = scan->at;
        while (take_byte(scan, ',') && take_value(scan) && take_byte(scan, ':') && take_value(scan))
            if (scan->at - bracket > LOOKAHEAD) return true;
        if (!take_byte(scan, '}') && *scan->at && scan->at < scan->end) return false;
    }
    scan->at = json_skip_space(scan->at);
    return !*scan->at || !strchr(",]}", *scan->at);
}

/* After one event: more of them, up to the end of the trace, more damage, or far enough. */
static bool is_confirmed(json_scan *scan, chrome_form form) {
    const char *first = scan->at;
    for (size_t more = 0; scan->at - first < LOOKAHEAD; more++) {
        take_byte(scan, ',');
        if (take_byte(scan, ']')) return is_end_of_trace(scan, form);
        if (*scan->at != '{') return !*scan->at || (more && !strchr("\"}", *scan->at));
        if (!take_value(scan)) return true;
    }
    return true;
}

/* These try a place at the window, and give how far to move on if it will not do, else 0. */

static size_t try_event(chrome_reader *reader, char before) {
    json_scan scan;
    tb_bytes object;
    if (chrome_scan(reader, MOST_EVENT_SIZE, &scan, &object) != JSON_OK)
        return scan.last_string > object.data ? (size_t)(scan.last_string - object.data) : 1;
    if (before == ':' || !chrome_is_event(object))
        return json_member_of(object, "traceEvents").size ? 1 : object.size;
    tb_bytes text = window_peek(&reader->in, object.size + 2 * LOOKAHEAD);
    scan = json_scan_of(text, NULL);
    scan.at += object.size;
    return is_confirmed(&scan, reader->form) ? 0 : (size_t)(scan.at - text.data);
}

static size_t try_array_end(chrome_reader *reader) {
    tb_bytes text = window_peek(&reader->in, 2 * LOOKAHEAD);
    json_scan scan = json_scan_of(text, NULL);
    scan.at++;
    return is_end_of_trace(&scan, reader->form) ? 0 : (size_t)(scan.at - text.data);
}

static size_t try_array_key(chrome_reader *reader) {
    tb_bytes text = window_peek(&reader->in, LOOKAHEAD);
    json_scan scan = json_scan_of(text, NULL);
    if (memcmp(text.data, ARRAY_KEY, sizeof ARRAY_KEY - 1) != 0) return 1;
    scan.at += sizeof ARRAY_KEY - 1;
    return !(take_byte(&scan, ':') && take_byte(&scan, '['));
}

typedef enum { FOUND_NOTHING, FOUND_EVENT, FOUND_ARRAY_END, FOUND_ARRAY_KEY } finding;

/* `before` ends as the last byte before the finding that is not space. */
static finding find(chrome_reader *reader, char *before) {
    for (tb_bytes text; (text = window_peek(&reader->in, 2)).size;) {
        size_t step = 0;
        for (char c; step < text.size && (c = text.data[step]) != '{' && c != ']' &&
                     (c != '"' || (text.data[step + 1] != 't' && step + 1 < text.size));
             step++)
            if (!c || (unsigned char)c > ' ') *before = c;
        char first = *text.data;
        if (!step) {
            bool may_end = first == ']' && *before == '}' && reader->damage.place == IN_EVENTS;
            step = first == '{'   ? try_event(reader, *before)
                   : first == '"' ? try_array_key(reader)
                   : may_end      ? try_array_end(reader)
                                  : 1;
            if (!step)
                return first == '{' ? FOUND_EVENT : may_end ? FOUND_ARRAY_END : FOUND_ARRAY_KEY;
            *before = window_peek(&reader->in, step).data[step - 1];
        }
        window_skip(&reader->in, step);
    }
    return FOUND_NOTHING;
}

static void tell(chrome_reader *reader, flaw_kind kind, const char *outcome) {
    uint64_t from = reader->damage.offset, to = reader->in.offset;
    flaw found = {kind, NULL, from, to - from, kind == FLAW_EVENTS_LOST ? TB_UNKNOWN : 0};
    pass_flaw(reader->pass, found, "bytes %" PRIu64 " to %" PRIu64 " %s%s", from, to,
              reader->damage.cause, outcome);
    if (kind != FLAW_EVENTS_LOST) return;
    reader->pass->report.lost_events += reader->damage.in_event;
    if (reader->importer) importer_gap(reader->importer);
}

static chrome_place end_in_damage(chrome_reader *reader, bool events_whole) {
    uint64_t from = reader->damage.offset, size = reader->in.offset - from;
    flaw found = {.kind = FLAW_NO_END, .offset = from, .length = size};
    if (reader->damage.place == OUTSIDE) {
        if (reader->traces) tell(reader, FLAW_HARMLESS, " and stand after the end of the trace");
    } else if (events_whole && !reader->pass->live) {
        found.kind = FLAW_NAMES_LOST;
        pass_flaw(reader->pass, found,
                  "the data after the event array breaks off at byte %" PRIu64 "; no event is lost",
                  from);
    } else {
        pass_flaw(reader->pass, found,
                  "the trace breaks off at byte %" PRIu64 " of %" PRIu64
                  ": its writer was killed, or the file was cut",
                  from, from + size);
    }
    return AT_END;
}

chrome_place chrome_search(chrome_reader *reader) {
    window *in = &reader->in;
    chrome_place place = reader->damage.place;
    /* Past a fault in compressed data, text is a shuffle of earlier text that can look like events.
     */
    if (in->gzip && window_peek(in, LOOKAHEAD).size && gunzip_foresee(in->gzip) == GUNZIP_CORRUPT) {
        pass_flaw(reader->pass, (flaw){.kind = FLAW_NO_END, .offset = reader->damage.offset},
                  "nothing after byte %" PRIu64 " of the text can be trusted",
                  reader->damage.offset);
        return AT_END;
    }
    char before = '\0';
    finding found = find(reader, &before);
    if (!found) return end_in_damage(reader, place == IN_OBJECT && reader->array_seen);
    reader->phase_seen = true;
    bool starts_array = found == FOUND_ARRAY_KEY || (before == '[' && place != IN_EVENTS);
    if (!starts_array || place == IN_EVENTS)
        tell(reader, FLAW_EVENTS_LOST, "; the events there are lost");
    else
        tell(reader, place == OUTSIDE ? FLAW_HARMLESS : FLAW_NAMES_LOST,
             ", before the first event");
    if (found != FOUND_ARRAY_KEY) {
        if (!reader->traces) reader->traces = 1;
        return IN_EVENTS;
    }
    reader->form = FORM_OBJECT;
    reader->array_seen = false;
    return IN_OBJECT;
}
