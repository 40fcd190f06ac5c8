/* What tbdump prints. Each gives the exit status. */
#ifndef TOOLS_DUMP_DUMP_H
#define TOOLS_DUMP_DUMP_H

#include "cli/reading.h"

/* With job->options.tail, also the spans that each stream left open. */
int dump_events(reading *job, bool json);

/* Section 0 is the physical layout. */
int dump_section(reading *job, uint32_t section, bool json);

/* The bytes of the last attachment with this name. */
int dump_attachment(reading *job, const char *name);

#endif
