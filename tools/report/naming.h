/* From the names and frames in events to the functions of a profile. */
#ifndef TOOLS_REPORT_NAMING_H
#define TOOLS_REPORT_NAMING_H

#include "report/profile.h"

/* Events of one scope have the same process, owner and sampled event, so their frames mean the
 * same. It is valid until the profile is finished. */
typedef struct {
    const tb_stream_info *stream;
    uint64_t thread;
    tb_name event;
    bool sampled;
    uint32_t id;
} scope;

scope scope_of_spans(profile *p, const tb_stream_info *stream);
scope scope_of_sample(profile *p, const tb_stream_info *stream, tb_name event, uint64_t thread);

/* A function that the trace does not name. */
uint32_t function_called(profile *p, const scope *where, const char *name);

/* What a name means, or if that is 0 a frame. Valid until the next call. */
const meaning *meaning_of(profile *p, const scope *where, uint64_t time, tb_name name,
                          uint64_t frame);

#endif
