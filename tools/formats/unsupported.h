/* Formats that can only be named. */
#ifndef TOOLS_FORMATS_UNSUPPORTED_H
#define TOOLS_FORMATS_UNSUPPORTED_H

#include "formats/format.h"

extern const trace_format vtune_format, stf_format, wide_json_format, empty_perf_format;

#endif
