/* A sample record, written as a sample event. */
#ifndef TOOLS_FORMATS_PERF_SAMPLES_H
#define TOOLS_FORMATS_PERF_SAMPLES_H

#include "formats/perf/record.h"
#include "formats/perf/tasks.h"

typedef struct sample_writer sample_writer;

sample_writer *samples_open(const perf_layout *layout, task_table *tasks);
void samples_write(sample_writer *out, const perf_record *record);
void samples_close(sample_writer *out);

#endif
