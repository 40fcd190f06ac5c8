/* Reads the files of a result on all cores. */
#ifndef TOOLS_REPORT_GATHER_H
#define TOOLS_REPORT_GATHER_H

#include "report/tally.h"

typedef struct {
    char *path;
    tb_report report; /* as far as opening it shows */
    uint32_t kinds;   /* from kinds_to_read */
} source;

/* The files to read, without copies, and what opening them found. */
typedef struct {
    request asked;
    tb_reader *reader; /* stays open, because it may own the files of a foreign trace */
    table *findings;
    ARRAY_OF(source) sources;
    uint64_t start, end; /* of the events; start > end if there are none */
} survey;

/* With `asked` set and the rest zero. False, after saying why, if nothing can be read. */
bool survey_open(survey *s);

/* The same in steps: start, add each file, and find the first and last time. */
void survey_open_empty(survey *s);
void survey_add(survey *s, const char *path, const tb_report *report, uint32_t kinds);
void survey_find_extent(survey *s);

/* Gives the exit status. */
int survey_close(survey *s);

time_frame survey_frame(const survey *s);

uint64_t usable_cores(void);

/* Adds all sources to the findings. */
void gather(survey *s);

#endif
