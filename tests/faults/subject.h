/* What the sweeps of failures and of crashes both work on: a specimen in RESULT. */
#ifndef TESTS_FAULTS_SUBJECT_H
#define TESTS_FAULTS_SUBJECT_H

#include "faults/trial.h"
#include "support/specimen.h"

/* The last is large enough for a checkpoint, and for second copies of tables before the end. */
enum { PLAN_COUNT = 4 };
specimen_plan subject_plan(unsigned which);

typedef enum { KILLED, TORN, HOLED, HARM_COUNT } harm;

/* Leaves a result that needs repair. */
specimen *subject_in_need(harm kind);

/* Requires that nothing in it is wrong. Valid until the next call. */
const specimen_reading *subject_read(const specimen *written);

/* A repair makes it clean and keeps each event that could be read; a second changes no byte. */
void subject_require_repairable(const specimen *written);

/* Adds properties to a clean result; TB_OK only if all of them were taken. */
tb_status subject_amend(void);

/* How many of those it has, each with its right value. */
enum { AMENDMENTS = 40 };
unsigned subject_amendments(void);

typedef struct {
    char *data;
    size_t size;
} contents;

/* Its data is NULL if there is no such file. */
contents load_file(const char *path);
void store_file(const char *path, contents bytes);

#endif
