/* The ways to show the findings. */
#ifndef TOOLS_REPORT_VIEWS_H
#define TOOLS_REPORT_VIEWS_H

#include "report/summary.h"

/* Tells the problems and shows what was asked for. The exit status grows in the survey's job. */
void present(survey *found);

/* A whole report, for a survey with only `asked` set. Gives the exit status. */
int report_alone(survey *found);

/* These give how many rows they printed. In JSON each is a member, after a comma. */
uint64_t put_functions(const summary *s, output *out, report_format format);
uint64_t put_collectives(const summary *s, output *out, report_format format);
uint64_t put_messages(const summary *s, output *out, report_format format);
uint64_t put_folded(const summary *s, output *out);

/* JSON members for the page, each of bounded size. */
void put_flame_graphs(const summary *s, output *out);
void put_timeline(const summary *s, output *out);
void put_matrix(const summary *s, output *out);

/* Both are false after saying why. */
bool page_may_be_written(const char *path);
bool page_write(const summary *s, const char *path);

#endif
