#include "formats/chrome/syntax.h"

#include <ctype.h>
#include <strings.h>

enum { LONGEST_WORD = sizeof "-Infinity" - 1 };

void json_flush(json_scan *scan) {
    if (scan->out) put_bytes(scan->out, scan->copied, (size_t)(scan->at - scan->copied));
    scan->copied = scan->at;
}

void json_mend(json_scan *scan, json_quirk quirk, const char *at, size_t size,
               const char *standard) {
    scan->quirks |= 1U << quirk;
    if (!scan->out) return;
    put_bytes(scan->out, scan->copied, (size_t)(at - scan->copied));
    put(scan->out, standard);
    scan->copied = at + size;
}

/* The helpers below give where their token ends, or NULL with `at` set to where it went wrong. */
static const char *stop(json_scan *scan, const char *at) {
    scan->at = at;
    return NULL;
}

static inline bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

static inline const char *skip_digits(json_scan *scan, const char *at) {
    if (!is_digit(*at)) return stop(scan, at);
    while (is_digit(*++at)) continue;
    return at;
}

static const char *scan_word(json_scan *scan, const char *start) {
    const char *word = start + (*start == '-' || *start == '+'), *at = word;
    while (at - start < LONGEST_WORD && isalpha((unsigned char)*at)) at++;
    size_t size = (size_t)(at - start), letters = (size_t)(at - word);
    if (size == 4 && (!memcmp(start, "true", 4) || !memcmp(start, "null", 4))) return at;
    if (size == 5 && !memcmp(start, "false", 5)) return at;
    bool infinite = (letters == 3 || letters == 8) && !strncasecmp(word, "infinity", letters);
    if (!infinite && (letters != 3 || strncasecmp(word, "nan", 3) != 0)) return stop(scan, at);
    json_mend(scan, QUIRK_NOT_FINITE, start, size,
              !infinite       ? "\"NaN\""
              : *start == '-' ? "\"-Infinity\""
                              : "\"Infinity\"");
    return at;
}

static inline const char *scan_number_or_word(json_scan *scan, const char *start) {
    const char *at = start + (*start == '-');
    if (!is_digit(*at)) return scan_word(scan, start);
    while (*at == '0' && is_digit(at[1])) json_mend(scan, QUIRK_LEADING_ZERO, at++, 1, "");
    at = skip_digits(scan, at);
    if (*at == '.' && !(at = skip_digits(scan, at + 1))) return NULL;
    if ((*at | 0x20) == 'e') at = skip_digits(scan, at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

static inline const char *scan_string(json_scan *scan, const char *quote) {
    const char *at = json_skip_plain(quote + 1);
    scan->last_string = quote;
    if (*at == '"') return at + 1;
    scan->at = quote + 1;
    json_result result = json_unusual_string(scan);
    return result == JSON_OK ? scan->at : stop(scan, result == JSON_SHORT ? scan->end : scan->at);
}

static const char *scan_key_without_quote(json_scan *scan, const char *start) {
    const char *at = start;
    while (isalnum((unsigned char)*at) || *at == '_') at++;
    if (at == start || *at != '"') return stop(scan, at);
    scan->last_string = start;
    json_mend(scan, QUIRK_KEY_QUOTE, start, 0, "\"");
    return at + 1;
}

static inline const char *scan_key(json_scan *scan, const char *at) {
    at = *at == '"' ? scan_string(scan, at) : scan_key_without_quote(scan, at);
    if (!at) return NULL;
    at = json_skip_space(at);
    return *at == ':' ? json_skip_space(at + 1) : stop(scan, at);
}

/* Passes what follows a value: closing brackets, then a comma unless none is left open. */
static inline const char *scan_after_value(json_scan *scan, const char *at, const char *closers,
                                           size_t *depth) {
    for (; *depth; --*depth, at++) {
        at = json_skip_space(at);
        if (*at == ',') {
            const char *comma = at;
            at = json_skip_space(at + 1);
            if (*at != closers[*depth]) return at;
            json_mend(scan, QUIRK_EXTRA_COMMA, comma, 1, "");
        }
        if (*at != closers[*depth]) return stop(scan, at);
    }
    return at;
}

json_result json_value(json_scan *scan) {
    char closers[MOST_JSON_DEPTH + 1];
    size_t depth = 0;
    for (const char *at = scan->at; at;) {
        bool complete = true;
        if (*at == '"') {
            at = scan_string(scan, at);
        } else if (*at != '{' && *at != '[') {
            at = scan_number_or_word(scan, at);
        } else if (depth < MOST_JSON_DEPTH) {
            closers[++depth] = *at == '{' ? '}' : ']';
            at = json_skip_space(at + 1);
            complete = *at == closers[depth];
        } else {
            scan->at = at;
            return JSON_TOO_DEEP;
        }
        if (at && complete) at = scan_after_value(scan, at, closers, &depth);
        if (at && !depth) {
            scan->at = at;
            return JSON_OK;
        }
        if (at && closers[depth] == '}') at = scan_key(scan, at);
    }
    return scan->at >= scan->end ? JSON_SHORT : JSON_BAD;
}
