/* Events are read in the result's time, but definitions keep their file's clock 0. A slice has no
 * clock pairs, so it needs both in the result's time. */
#ifndef TOOLS_CONVERT_FILE_CLOCK_H
#define TOOLS_CONVERT_FILE_CLOCK_H

#include "containers/array.h"

/* The pairs for clock 0, ascending. Free its `items`. */
typedef ARRAY_OF(tb_clock_pair) file_clock;

void file_clock_load(file_clock *clock, tb_file *file);
uint64_t result_time(const file_clock *clock, uint64_t time);

#endif
