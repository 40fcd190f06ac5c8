/* How every reading tool opens its input: the shared filters, loss on stderr, and progress. */
#ifndef TOOLS_CLI_READING_H
#define TOOLS_CLI_READING_H

#include "cli/tool.h"

typedef struct {
    inputs inputs;
    tb_reader_options options; /* as the filters set them; a tool may add to them */
    uint64_t min_duration;     /* of spans; the library does not apply it */
    uint64_t problems;         /* told so far */
    int status;                /* STATUS_LOST and STATUS_FAILED, as they arise */
    struct imports *imports;   /* while a reader is open, `inputs` names these for foreign traces */
} reading;

/* PATH..., --memory and the filters, as an argp child whose input is a zeroed `reading`. */
extern const struct argp reading_parser;

/* A trace in another format is imported first. NULL after saying why. The reader's callbacks get
 * `job` as their context. */
tb_reader *reading_open(reading *job);

/* The default on_problem; `context` is the `reading`. */
void reading_tell(void *context, const tb_problem *problem);

/* Closes the reader, and gives the exit status that reading has earned. */
int reading_close(reading *job, tb_reader *reader);

#endif
