/* What other programs make of a trace. A profile is sorted lines of "NAME CALLS SELF TOTAL". */
#ifndef TESTS_CONVERT_CONSUMERS_H
#define TESTS_CONVERT_CONSUMERS_H

#include "support/harness.h"

/* `arguments` are paths and filters. */
const char *report_profile(const char *arguments);

/* "NAME SELF TOTAL" for one kind of sample, by "samples" or by "weight". */
const char *report_samples(const char *arguments, const char *event, const char *measure);

/* These skip the test if the consumer is not installed, and fail it if the consumer complains. */
const char *perfetto_query(const char *trace, const char *sql);
const char *perfetto_profile(const char *trace);
const char *pprof_top(const char *profile, const char *column);
const char *pprof_profile(const char *profile);
const char *otf2_print(const char *anchor, const char *options);
const char *otf2_profile(const char *anchor);

void assert_same_text(const char *got, const char *wanted, const char *what);

#endif
