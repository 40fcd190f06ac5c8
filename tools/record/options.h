/* The command line of a recording. */
#ifndef TOOLS_RECORD_OPTIONS_H
#define TOOLS_RECORD_OPTIONS_H

#include "record/sample/events.h"
#include "record/shared/board.h"

/* The recorder's own failures, apart from any status that a command is likely to give. */
enum { RECORDER_FAILED = 125, COMMAND_NOT_RUNNABLE = 126, COMMAND_NOT_FOUND = 127 };

typedef struct {
    const char *result;
    char **command; /* NULL if there is none */
    bool sample, calls, mpi;
    bool start_paused, no_finalize, append, kill, quiet;
    uint64_t duration, data_limit;
    sampling sampling;
    char patterns[MAX_PATTERN_BYTES]; /* as on the board */
    size_t pattern_bytes;
} record_options;

/* Exits on a usage error. */
void options_parse(record_options *options, int argc, char **argv);

#endif
