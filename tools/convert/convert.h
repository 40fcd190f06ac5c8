/* The conversions whose output is a result. Each gives the exit status. */
#ifndef TOOLS_CONVERT_CONVERT_H
#define TOOLS_CONVERT_CONVERT_H

#include "export/export.h"

/* Slices, merges or imports, as the inputs and the filters ask. */
int convert_to_result(const export_job *job);

/* A result of one file, as that file. */
int convert_to_file(const export_job *job);

/* Writes a new file for each file of the input. If `copy_clean`, one without fault is copied. */
int slice_result(const export_job *job, bool copy_clean);

/* Copies a file into the result if it is closed and complete; false if it is not. */
bool copy_if_clean(const export_job *job, const char *path);

/* Adds a file to the result. `origin` and `prefix` may be NULL; `flags` are the writer's. */
tb_writer *result_add_file(const export_job *job, const tb_header *origin, const char *prefix,
                           uint32_t flags);
void result_close_file(const export_job *job, tb_writer *writer);

#endif
