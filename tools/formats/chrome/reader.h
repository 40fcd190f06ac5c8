/* The state of a pass over Chrome JSON, shared by the walk (document.c), the search after damage
 * (search.c) and the two outputs (rewrite.c, import.c). */
#ifndef TOOLS_FORMATS_CHROME_READER_H
#define TOOLS_FORMATS_CHROME_READER_H

#include "formats/chrome/values.h"
#include "formats/pass.h"
#include "formats/window.h"

enum { MOST_EVENT_SIZE = 32 << 20 };

/* Where in a trace the reader stands. */
typedef enum {
    OUTSIDE,
    IN_OBJECT, /* among the members beside the event array */
    IN_EVENTS,
    IN_DAMAGE,
    AT_END
} chrome_place;

/* What holds the events. After damage at the start it is not known until the array closes. */
typedef enum { FORM_UNKNOWN, FORM_ARRAY, FORM_OBJECT, FORM_NONE } chrome_form;

typedef struct chrome_rewriter chrome_rewriter;
typedef struct chrome_importer chrome_importer;

typedef struct {
    format_pass *pass;
    window in;
    chrome_form form;
    bool array_seen; /* in the current object */
    bool phase_seen; /* some element has "ph", so this is a trace */
    uint64_t traces; /* event arrays begun */
    struct {
        chrome_place place; /* where it began */
        uint64_t offset;
        const char *cause;
        bool in_event; /* so at least that one is lost */
    } damage;
    struct {
        uint64_t count, first;
    } quirks[QUIRK_COUNT];
    chrome_rewriter *rewriter; /* NULL unless repairing */
    chrome_importer *importer; /* NULL unless importing */
} chrome_reader;

/* document.c */
void chrome_walk(chrome_reader *reader);
void chrome_note(chrome_reader *reader, uint32_t quirks);

/* The next byte that is not space, or EOF. */
static inline int chrome_next(chrome_reader *reader) {
    for (tb_bytes text; (text = window_peek(&reader->in, 1)).size;) {
        size_t space = (size_t)(json_skip_space(text.data) - text.data);
        window_skip(&reader->in, space);
        if (space < text.size) return (unsigned char)text.data[space];
    }
    return EOF;
}

/* Scans the value at the window, which stays where it is, looking at about `most` bytes at most.
 * With JSON_OK the byte after the value is in the window too, if there is one. */
json_result chrome_scan(chrome_reader *reader, size_t most, json_scan *scan, tb_bytes *value);

/* Notes that damage begins at the window, and moves to where the search for its end can start.
 * `scan` is the one that failed with `result`, or NULL. */
chrome_place chrome_damaged(chrome_reader *reader, chrome_place place, json_result result,
                            const json_scan *scan);

/* members.c: takes a member of the outer object. */
chrome_place chrome_read_member(chrome_reader *reader);

/* search.c */
bool chrome_is_event(tb_bytes object);
chrome_place chrome_search(chrome_reader *reader);

/* rewrite.c. `text` is a value that a scan accepted with these `quirks`. */
void put_standard(output *out, tb_bytes text, uint32_t quirks);
chrome_rewriter *rewriter_open(format_pass *pass);
void rewriter_event(chrome_rewriter *rewriter, chrome_form form, tb_bytes text, uint32_t quirks);
output *rewriter_member(chrome_rewriter *rewriter); /* write one whole member there */
void rewriter_close(chrome_rewriter *rewriter, chrome_form form);

/* import.c. A member's `value` is empty if it was too large to hold. */
chrome_importer *importer_open(format_pass *pass);
void importer_event(chrome_importer *importer, tb_bytes text, uint32_t quirks);
void importer_member(chrome_importer *importer, tb_bytes key, tb_bytes value, uint32_t quirks,
                     uint64_t items);
void importer_gap(chrome_importer *importer);
void importer_close(chrome_importer *importer);

#endif
