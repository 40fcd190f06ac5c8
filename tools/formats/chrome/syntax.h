/* The syntax of JSON as trace producers write it. A scan finds where a value ends, notes how it
 * departs from the standard, and can write it out as standard JSON.
 * The text must be followed by WINDOW_PADDING readable bytes, the first of them zero. */
#ifndef TOOLS_FORMATS_CHROME_SYNTAX_H
#define TOOLS_FORMATS_CHROME_SYNTAX_H

#include <endian.h>

#include "cli/output.h"

enum { MOST_JSON_DEPTH = 1000 };

typedef enum {
    JSON_OK,
    JSON_SHORT, /* the text ends first */
    JSON_BAD,
    JSON_TOO_DEEP
} json_result;

typedef enum {
    QUIRK_BYTE_ORDER_MARK,
    QUIRK_TEXT_OUTSIDE,
    QUIRK_NO_ARRAY,
    QUIRK_SEVERAL_TRACES,
    QUIRK_EXTRA_COMMA,
    QUIRK_MISSING_COMMA,
    QUIRK_NULL_EVENT,
    QUIRK_KEY_QUOTE,
    QUIRK_NOT_FINITE,
    QUIRK_LEADING_ZERO,
    QUIRK_CONTROL_BYTE,
    QUIRK_NOT_UTF8,
    QUIRK_BACKSLASH,
    QUIRK_PATH_ESCAPE,
    QUIRK_COUNT
} json_quirk;

typedef struct {
    const char *at, *end;    /* after a failure, `at` is where the text stopped making sense */
    const char *last_string; /* damage to a string shows only after it, so search on from here */
    uint32_t quirks;         /* bits 1 << json_quirk */
    output *out;             /* may be NULL */
    const char *copied;      /* the text before this is in `out` */
} json_scan;

static inline json_scan json_scan_of(tb_bytes text, output *out) {
    return (json_scan){text.data, text.data + text.size, text.data, 0, out, text.data};
}

static inline const char *json_skip_space(const char *at) {
    while ((unsigned char)*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'))
        at++;
    return at;
}

/* One value, which starts at `at`. */
json_result json_value(json_scan *scan);

/* The rest of a string whose opening quote is behind `at`. After JSON_SHORT it can go on. */
json_result json_string_rest(json_scan *scan);

/* Notes a quirk, and writes `standard` in place of the `size` bytes at `at`. */
void json_mend(json_scan *scan, json_quirk quirk, const char *at, size_t size,
               const char *standard);

/* Writes what has been scanned and not yet written. */
void json_flush(json_scan *scan);

/* The first byte from `at` on that ends a string or needs a closer look. */
static inline const char *json_skip_plain(const char *at) {
    const uint64_t ones = UINT64_MAX / 255;
    for (uint64_t word;; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word);
        uint64_t found = ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
        found = (found | (word - ones * ' ') | word) & ones * 0x80;
        if (found) return at + __builtin_ctzll(found) / 8;
    }
}

/* A string, from `at` just behind its opening quote, that is not all plain. */
json_result json_unusual_string(json_scan *scan);

#endif
