/* What the command line of a report asks for. */
#ifndef TOOLS_REPORT_REQUEST_H
#define TOOLS_REPORT_REQUEST_H

#include "cli/reading.h"

typedef enum {
    VIEW_SUMMARY,
    VIEW_FUNCTIONS,
    VIEW_CALLERS,
    VIEW_CALLEES,
    VIEW_LINES,
    VIEW_MESSAGES,
    VIEW_COLLECTIVES,
    VIEW_FOLDED,
    VIEW_PAGE
} report_view;

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV } report_format;
typedef enum { BY_NOTHING, BY_THREAD, BY_PROCESS, BY_RANK, BY_HOST } grouping;

typedef struct {
    reading reading;
    report_view view;
    report_format format;
    grouping by;
    const char *function; /* whose callers or callees */
    const char *page;     /* the file to write */
    uint64_t top;         /* rows of each list; 0 for all */
    uint64_t jobs;        /* threads; 0 for one a core */
    bool by_weight, no_inline;
} request;

/* All options and PATH..., as an argp child whose input is a zeroed `request`. */
extern const struct argp request_parser;

/* Whether the filters can leave out whole streams. */
bool request_is_narrowed(const request *asked);

#endif
