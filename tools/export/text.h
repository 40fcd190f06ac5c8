/* Fields as the numbers and text that other formats can hold. Text is valid until the next call. */
#ifndef TOOLS_EXPORT_TEXT_H
#define TOOLS_EXPORT_TEXT_H

#include "cli/output.h"
#include "events/trace_event.h"

/* UTF-8 with a NUL only after it: other bytes become \xNN. */
tb_bytes valid_text(tb_bytes text);

/* The field `cat`, which imports have, or else "span", "sample", "send"... */
tb_bytes category_of(labels *known, const trace_event *event);

/* An instant that stands for an imported "M" record of Chrome JSON. */
bool is_metadata(labels *known, const trace_event *event);

/* Sets of an event's fields, with bit N for field N. The category has one or none. */
uint32_t category_field(labels *known, const trace_event *event);
uint32_t listed_fields(const trace_event *event); /* all but those that shape the event */
uint32_t series_fields(labels *known, const trace_event *counter); /* counts the rest as left out */

static inline bool has_arguments(const trace_event *event) {
    return event->site.field_count || event->cut_start || event->cut_end;
}

/* Gives some fields, and the marks of a cut, each as a number or as TB_TEXT: bytes in hex, and a
 * stack with a frame a line, leaf first. */
typedef void argument_callback(void *context, tb_field field, tb_value value);
void list_arguments(labels *known, const trace_event *event, uint32_t fields,
                    argument_callback *take, void *context);

#endif
