/* The events of an async span or a flow belong together by their id alone, but viewers also want
 * their names and categories to be equal. So the later ones take those of the begin. */
#ifndef TOOLS_EXPORT_LINKS_H
#define TOOLS_EXPORT_LINKS_H

#include "containers/id_map.h"
#include "events/trace_event.h"

/* A zeroed one is empty, and a full one forgets all. Free the values of `begun`. */
typedef struct {
    id_map begun;
    size_t bytes;
} link_labels;

typedef struct {
    tb_bytes name, category;
} link_label;

/* Valid until this or another label is asked for. An end whose begin has not come yet, and which
 * has no name of its own, gets an empty one. */
link_label label_of_link(link_labels *links, const source_file *source, const trace_event *event);

#endif
