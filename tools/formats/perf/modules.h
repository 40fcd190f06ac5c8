/* What a mapping record means as a module. */
#ifndef TOOLS_FORMATS_PERF_MODULES_H
#define TOOLS_FORMATS_PERF_MODULES_H

#include "formats/perf/record.h"

/* Fills in all but `process`; its texts point into the record or the layout. False for a mapping
 * that holds no code of the host. */
bool module_of_record(const perf_layout *layout, const perf_record *record, tb_module *module);

#endif
