/* The perf.data files of Linux perf: file, pipe and directory forms. */
#ifndef TOOLS_FORMATS_PERF_PERF_H
#define TOOLS_FORMATS_PERF_PERF_H

#include "formats/format.h"

extern const trace_format perf_format;

#endif
