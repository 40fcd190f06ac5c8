/* Strings with escapes, controls or bytes above ASCII. */
#include <ctype.h>

#include "formats/chrome/syntax.h"

/* So many equal raw bytes are a zeroed or erased stretch, which could join two events into one. */
enum { NUL_RUN = 4, FILLER_RUN = 64, LONGEST_ESCAPE = sizeof "\\uABCD" - 1 };

static size_t escape_size(const char *at) {
    if (at[1] && strchr("\"\\/bfnrt", at[1])) return 2;
    if (at[1] != 'u') return 0;
    for (size_t i = 2; i < LONGEST_ESCAPE; i++)
        if (!isxdigit((unsigned char)at[i])) return 0;
    return LONGEST_ESCAPE;
}

/* The ranges of RFC 3629, section 4. */
static size_t character_size(const unsigned char *at) {
    size_t size = *at < 0xc2 || *at > 0xf4 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    if ((*at == 0xe0 && at[1] < 0xa0) || (*at == 0xed && at[1] > 0x9f) ||
        (*at == 0xf0 && at[1] < 0x90) || (*at == 0xf4 && at[1] > 0x8f))
        return 0;
    for (size_t i = 1; i < size; i++)
        if ((at[i] & 0xc0) != 0x80) return 0;
    return size;
}

static bool is_filler(const char *at, const char *end) {
    ptrdiff_t run = *at ? FILLER_RUN : NUL_RUN;
    return end - at >= run && memcmp(at, at + 1, (size_t)run - 1) == 0;
}

/* Whether a quote before `at` would be the last of its string. */
static bool ends_value(const char *at) {
    at = json_skip_space(at);
    if (*at == '}' || *at == ']') return strchr(",}]", *json_skip_space(at + 1)) != NULL;
    return *at == ',' && *json_skip_space(at + 1) == '"';
}

typedef enum { ESCAPES, PATH_BY_DRIVE, PATH_BY_BAD_ESCAPE } backslash_meaning;

/* In a Windows path that nobody escaped, all backslashes are meant as they stand, also that of
 * "\temp". An impossible escape gives such a path away, and so does a drive letter. */
static backslash_meaning meaning_of_backslashes(const char *start, const char *end) {
    bool drive =
        isalpha((unsigned char)start[0]) && start[1] == ':' && start[2] == '\\' &&
        (start[3] == '"' || (isalpha((unsigned char)start[3]) && isalpha((unsigned char)start[4])));
    for (const char *at = start; (at = json_skip_plain(at)) < end && *at != '"';) {
        size_t size = *at == '\\' ? escape_size(at) : 1;
        if (!size) return PATH_BY_BAD_ESCAPE;
        if (size == 1 && is_filler(at, end)) break;
        if (size == 2 && at[1] == '"' && drive && ends_value(at + 2)) return PATH_BY_BAD_ESCAPE;
        if (size > 1 && !strchr("bfnrt", at[1])) drive = false;
        at += size;
    }
    return drive ? PATH_BY_DRIVE : ESCAPES;
}

static void mend_byte(json_scan *scan, const char *at) {
    unsigned char byte = (unsigned char)*at;
    char standard[LONGEST_ESCAPE + 1] = "";
    if (scan->out) snprintf(standard, sizeof standard, byte < ' ' ? "\\u%04x" : "\\\\x%02x", byte);
    json_mend(scan, byte < ' ' ? QUIRK_CONTROL_BYTE : QUIRK_NOT_UTF8, at, 1, standard);
}

static size_t scan_backslash(json_scan *scan, const char *at, backslash_meaning meaning) {
    if (meaning == ESCAPES && escape_size(at)) return escape_size(at);
    if (at[1] == '"' && !ends_value(at + 2)) return 2;
    json_mend(scan, meaning == PATH_BY_DRIVE ? QUIRK_PATH_ESCAPE : QUIRK_BACKSLASH, at, 1, "\\\\");
    return 1;
}

/* Whether more text could change what the byte at `at` means. */
static bool needs_more(const char *at, const char *end) {
    return end - at < LONGEST_ESCAPE && !memchr(at, '"', (size_t)(end - at));
}

static json_result scan_rest(json_scan *scan, backslash_meaning meaning) {
    for (;;) {
        const char *at = scan->at = json_skip_plain(scan->at);
        size_t size;
        if (*at == '"') {
            scan->at++;
            return JSON_OK;
        }
        if (needs_more(at, scan->end)) return JSON_SHORT;
        if (*at == '\\') {
            size = scan_backslash(scan, at, meaning);
        } else if (!(size = character_size((const unsigned char *)at))) {
            if (is_filler(at, scan->end)) return JSON_BAD;
            mend_byte(scan, at);
            size = 1;
        }
        scan->at += size;
    }
}

json_result json_unusual_string(json_scan *scan) {
    return scan_rest(scan, meaning_of_backslashes(scan->at, scan->end));
}

json_result json_string_rest(json_scan *scan) {
    return scan_rest(scan, ESCAPES);
}
