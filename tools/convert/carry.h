/* Carries the definitions of one file into a new one, where they get new ids. Strings, types,
 * locations and processes come when first used, so a slice holds only those that it needs. */
#ifndef TOOLS_CONVERT_CARRY_H
#define TOOLS_CONVERT_CARRY_H

#include "containers/id_map.h"
#include "events/trace_event.h"
#include "export/export.h"

typedef struct {
    const export_job *job;
    source_file *source;
    tb_writer *writer;
    id_map locations, processes, streams; /* old id to new */
} carrier;

/* Definitions keep their file's clock 0, but a slice has the result's times. */
static inline uint64_t carry_time(const carrier *self, uint64_t time) {
    return tb_nanoseconds(self->source->file, 0, time);
}

/* Ends the tool, with the writer's own reason, unless `succeeded`. */
void carry_require(carrier *self, bool succeeded);
uint32_t carry_define(carrier *self, const tb_definition *definition);

tb_name carry_label(carrier *self, label *name);
tb_type carry_type(carrier *self, const tb_site *site);
uint32_t carry_location(carrier *self, uint32_t id);
uint32_t carry_process(carrier *self, uint32_t id);
tb_stream *carry_stream(carrier *self, const tb_stream_info *info);

/* After the events: the properties and modules of what was carried, and all attachments. */
void carry_rest(carrier *self);

/* In modules.c, for carry_rest. */
void carry_modules(carrier *self);

#endif
