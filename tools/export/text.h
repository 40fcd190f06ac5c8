/* Values as the text that other formats can hold. What each call gives ends with a NUL, and is
 * valid until that function is called again. */
#ifndef TOOLS_EXPORT_TEXT_H
#define TOOLS_EXPORT_TEXT_H

#include "cli/output.h"
#include "events/trace_event.h"

/* UTF-8 without NUL: other bytes become \xNN. */
tb_bytes valid_text(tb_bytes text);

/* A name, address, text, bytes (in hex) or stack (a frame a line, leaf first) of an event. */
tb_bytes field_text(labels *known, const trace_event *event, uint32_t field);

/* The field `cat`, which imports have, or NO_FIELD. Viewers take it as the category. */
enum { NO_FIELD = TB_MAX_FIELDS };
uint32_t category_field(labels *known, const trace_event *event);

/* That field, or else "span", "sample", "send"... */
tb_bytes category_of(labels *known, const trace_event *event);

/* An instant that stands for an imported "M" record of Chrome JSON. */
bool is_metadata(labels *known, const trace_event *event);

/* Each number of a counter is a series; others of its fields are counted as left out. */
bool is_series(const trace_event *counter, uint32_t field);

/* "window", say. */
const char *cut_text(cut_reason cut);

/* The first field that a viewer should list beside the event; those before it shape the event. */
uint32_t first_listed_field(uint32_t kind);

static inline bool is_listed_field(const trace_event *event, uint32_t field) {
    if (event->site.kind == TB_DROP && (field == DROP_CLOSED || field == DROP_OPENED)) return false;
    if (event->site.kind == TB_SAMPLE && field == SAMPLE_THREAD) return event->values[field].u;
    return field >= first_listed_field(event->site.kind);
}

static inline bool has_annotations(const trace_event *event) {
    return event->site.field_count || event->cut_start || event->cut_end;
}

/* Whether a field is shown through field_text, and not as a number. */
bool is_text_field(const trace_event *event, uint32_t field);

#endif
