/* The members beside the event array. `samples`, `stackFrames` and `systemTraceEvents` can be
 * larger than memory, so what is not small is copied piece by piece. If it is damaged, the copy
 * keeps the pieces before the damage and is closed properly. */
#include "formats/chrome/reader.h"

enum { SMALL_VALUE = 48 << 10, MOST_OPENED = 8, LONGEST_KEY = 32 << 10 };

typedef struct {
    chrome_reader *reader;
    output *out;    /* may be NULL */
    uint64_t items; /* in the member's own array or object */
} copier;

/* What must be written before a value, but only if the value turns out to be there. */
typedef struct {
    bool comma;
    uint32_t key_quirks;
    char key[LONGEST_KEY + WINDOW_PADDING]; /* quoted, or empty */
    size_t key_size;
} lead_in;

static bool give_up(copier *copy, json_result result, const json_scan *scan) {
    chrome_damaged(copy->reader, IN_OBJECT, result, scan);
    return false;
}

static void put_if_copying(copier *copy, const char *text) {
    if (copy->out) put(copy->out, text);
}

static void put_lead_in(copier *copy, const lead_in *lead, size_t depth) {
    chrome_reader *reader = copy->reader;
    if (!depth && reader->rewriter) copy->out = rewriter_member(reader->rewriter);
    put_if_copying(copy, lead->comma ? "," : "");
    if (copy->out && *lead->key)
        put_standard(copy->out, (tb_bytes){lead->key, lead->key_size}, lead->key_quirks);
    put_if_copying(copy, *lead->key ? ":" : "");
}

static bool read_key(copier *copy, lead_in *lead) {
    chrome_reader *reader = copy->reader;
    json_scan scan;
    tb_bytes key;
    json_result result = chrome_scan(reader, SMALL_VALUE, &scan, &key);
    if (result != JSON_OK || *key.data != '"' || key.size > LONGEST_KEY)
        return give_up(copy, key.size > LONGEST_KEY ? JSON_SHORT : result, &scan);
    memset(mempcpy(lead->key, key.data, key.size), 0, WINDOW_PADDING);
    lead->key_size = key.size;
    chrome_note(reader, lead->key_quirks = scan.quirks);
    window_skip(&reader->in, key.size);
    if (chrome_next(reader) != ':') return give_up(copy, JSON_BAD, NULL);
    window_skip(&reader->in, 1);
    return true;
}

static bool copy_long_string(copier *copy) {
    window *in = &copy->reader->in;
    json_result result = JSON_SHORT;
    window_skip(in, 1);
    for (bool more = true; more && result == JSON_SHORT;) {
        tb_bytes text = window_peek(in, SMALL_VALUE);
        json_scan scan = json_scan_of(text, copy->out);
        result = json_string_rest(&scan);
        json_flush(&scan);
        chrome_note(copy->reader, scan.quirks);
        window_skip(in, (size_t)(scan.at - text.data));
        more = text.size >= SMALL_VALUE;
    }
    if (result == JSON_OK) return true;
    put_if_copying(copy, "\"");
    return give_up(copy, JSON_BAD, NULL);
}

static bool copy_value(copier *copy, const lead_in *lead, size_t depth);

static bool copy_items(copier *copy, int closer, size_t depth) {
    chrome_reader *reader = copy->reader;
    window_skip(&reader->in, 1);
    for (lead_in lead = {0}; chrome_next(reader) != closer; lead.comma = true) {
        if (lead.comma) {
            if (chrome_next(reader) != ',') return give_up(copy, JSON_BAD, NULL);
            window_skip(&reader->in, 1);
        }
        if (chrome_next(reader) == closer) {
            chrome_note(reader, 1U << QUIRK_EXTRA_COMMA);
            break;
        }
        if ((closer == '}' && !read_key(copy, &lead)) || !copy_value(copy, &lead, depth + 1))
            return false;
        copy->items += depth == 0;
    }
    window_skip(&reader->in, 1);
    return true;
}

static bool copy_in_pieces(copier *copy, int first, size_t depth) {
    put_if_copying(copy, (char[]){(char)first, '\0'});
    if (first == '"') return copy_long_string(copy);
    bool whole = copy_items(copy, first == '{' ? '}' : ']', depth);
    put_if_copying(copy, first == '{' ? "}" : "]");
    return whole;
}

static bool copy_value(copier *copy, const lead_in *lead, size_t depth) {
    chrome_reader *reader = copy->reader;
    int first = chrome_next(reader);
    if (first == EOF) return give_up(copy, JSON_BAD, NULL);
    bool divisible = first == '"' || ((first == '{' || first == '[') && depth < MOST_OPENED);
    json_scan scan;
    tb_bytes value;
    json_result result =
        chrome_scan(reader, divisible ? SMALL_VALUE : MOST_EVENT_SIZE, &scan, &value);
    bool in_pieces = divisible && value.size > SMALL_VALUE / 2 && (result != JSON_OK || !depth);
    if (!in_pieces && result != JSON_OK) return give_up(copy, result, &scan);
    if (!in_pieces && !*scan.at && !strchr("\"]}", scan.at[-1]))
        return give_up(copy, JSON_BAD, &scan); /* a number may have had more digits */
    put_lead_in(copy, lead, depth);
    bool whole = !in_pieces || copy_in_pieces(copy, first, depth);
    if (!depth && reader->importer)
        importer_member(reader->importer, (tb_bytes){lead->key + 1, lead->key_size - 2},
                        in_pieces ? (tb_bytes){"", 0} : value, scan.quirks, copy->items);
    if (in_pieces) return whole;
    if (copy->out) put_standard(copy->out, value, scan.quirks);
    chrome_note(reader, scan.quirks);
    window_skip(&reader->in, value.size);
    return true;
}

chrome_place chrome_read_member(chrome_reader *reader) {
    copier copy = {.reader = reader};
    lead_in lead;
    lead.comma = false;
    if (!read_key(&copy, &lead)) return IN_DAMAGE;
    if (strcmp(lead.key, "\"traceEvents\"") != 0)
        return copy_value(&copy, &lead, 0) ? IN_OBJECT : IN_DAMAGE;
    if (chrome_next(reader) != '[') return chrome_damaged(reader, IN_OBJECT, JSON_BAD, NULL);
    if (reader->traces++) chrome_note(reader, 1U << QUIRK_SEVERAL_TRACES);
    window_skip(&reader->in, 1);
    reader->phase_seen = true;
    return IN_EVENTS;
}
