/* An import has two halves: import.c carries over locations, ranks and names, and translate.c turns
 * each event record into one event. */
#ifndef TOOLS_FORMATS_OTF2_IMPORTER_H
#define TOOLS_FORMATS_OTF2_IMPORTER_H

#include "formats/draft.h"
#include "formats/otf2/jobs.h"

enum { MOST_FRAMES = 1024 };

struct otf2_import {
    otf2_scope *scope;
    format_pass *pass;
    store groups;  /* by communicator and side */
    store members; /* by OTF2 group, of which many communicators may share one */
    tb_stream *stream;
    uint64_t rank;             /* of the location's process, or OTF2_UNDEFINED */
    uint64_t time;             /* of the last event */
    uint64_t collective_start; /* OTF2_UNDEFINED outside one */
    bool in_gap, stream_begun;
    bool shares_process; /* with other locations */
    uint64_t gap_events;
    id_map ranks; /* of location groups, plus 1 */
    id_map sizes; /* of location groups */
    tb_name record_names[UINT8_MAX + 1], operation_names[UINT8_MAX + 1];
    event_draft draft;
    uint64_t frames[MOST_FRAMES];
};

typedef struct {
    tb_name name;
    bool self;    /* its only rank is the caller's */
    bool global;  /* events give world ranks already */
    size_t count; /* 0 if its members are unknown */
    const uint32_t *world_ranks;
} message_group;

uint64_t otf2_nanoseconds(const otf2_import *import, uint64_t ticks);

/* The name of what an id of this location refers to, or its placeholder. */
tb_bytes otf2_text_of(otf2_import *import, const otf2_reference *reference,
                      char room[LONGEST_PLACEHOLDER]);
tb_name otf2_import_name(otf2_import *import, otf2_kind kind, uint64_t id);

/* A metric is its location's, but counters of one name and process form one series. */
tb_name otf2_counter_name(otf2_import *import, tb_bytes metric);

/* For an inter-communicator, the other side. NULL after a failure. */
const message_group *otf2_message_group(otf2_import *import, uint64_t communicator);

/* Leaf first, into `frames`. */
tb_stack otf2_stack_of(otf2_import *import, uint64_t context);

void otf2_translate(void *import, const otf2_event *event);

#endif
