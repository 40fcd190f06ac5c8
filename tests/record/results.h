/* Builds the programs that the tests record, and reads back the result in ./result. */
#ifndef TESTS_RECORD_RESULTS_H
#define TESTS_RECORD_RESULTS_H

#include <stdio.h>
#include <string.h>
#include <tracebook.h>

#include "support/harness.h"

#define PROGRAMS "\"$TOP\"/tests/record/programs"

/* Shell: waits, for at most a minute, until a condition holds. */
#define UNTIL(condition) "for i in $(seq 6000); do " condition " && break; sleep 0.01; done; "

/* ./subject, with and without -finstrument-functions. */
void use_traced_subject(void);
void use_sampled_subject(void);

/* Skips the test where the kernel allows no sampling. */
void need_sampling(void);

/* Skips the test unless a shell command succeeds. */
void need(const char *command, const char *what);

/* What `print` writes for all the events; valid until the next call. */
const char *print_events(void (*print)(FILE *out, const tb_event *event));

/* A line for each stream that has spans, like "main(a(b()b()))", sorted. */
const char *call_trees(void);

/* Events of a kind, by the name of the event or of a sample's leaf; NULL counts all. */
uint64_t count_events(tb_kind kind, const char *name);

/* The first event of this kind and name; fails the test if there is none. */
tb_event first_event(tb_kind kind, const char *name);

/* A line "OWNER: value" for the last value of each owner that has this key. The owner is a stream's
 * name, "rank N" or "file". Valid until the next call. */
const char *properties(const char *key);

/* The value for one owner, as a number. */
uint64_t number_property(const char *owner, const char *key);

/* Requires a clean result with no stray file, and gives what tbcheck says. */
const char *assert_finalized(void);

#endif
