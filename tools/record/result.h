/* The result directory, which a recorder may share with other ranks, and its own file there. */
#ifndef TOOLS_RECORD_RESULT_H
#define TOOLS_RECORD_RESULT_H

#include "record/options.h"
#include "record/system.h"

typedef struct {
    char *directory; /* absolute, since the command may change its working directory */
    bool created;
    run_identity identity;
    tb_writer *writer;
} result;

/* Adds a file that describes the platform and the command. False after saying why. */
bool result_open(result *out, const record_options *options);

/* The files of this recorder and its processes. */
path_list result_files(const result *out);

/* The path of the recorder's own file, for the caller to free; NULL if it is gone. */
char *result_own_file(const result *out);

/* The bytes in the trace files whose names start with `start`. */
uint64_t result_size(const char *directory, const char *start);

/* False after saying why. */
bool result_close(result *out);

/* Takes back result_open, for a run that never started. */
void result_discard(result *out);

#endif
