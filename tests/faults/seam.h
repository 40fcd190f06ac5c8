/* Stands between the library and libc, by ld --wrap. All that it does is off at first. */
#ifndef TESTS_FAULTS_SEAM_H
#define TESTS_FAULTS_SEAM_H

#include "faults/trial.h"

typedef enum {
    STEP_ALLOCATE, /* memory, a mapping, a codec or a thread */
    STEP_OPEN,
    STEP_READ,
    STEP_WRITE,
    STEP_TRUNCATE,
    STEP_SYNC,
    STEP_SYNC_DIRECTORY,
    STEP_NAME, /* make, move or remove one */
    STEP_KINDS
} step;

/* Set while no other thread is in the library. `descriptor` is -1 if the step has none. */
extern struct seam {
    int (*refuse)(step kind, int descriptor); /* before a step: 0, or the errno that it gives */
    void (*watch)(step kind, int descriptor); /* after one that succeeded */
    bool splits;                              /* reads and writes do only half of what is asked */
    bool skips_syncs;                         /* for speed, where no real power is cut */
    bool copy_on_write; /* files seem to be on btrfs, so the journal is written and not mapped */
    bool rebooted;      /* the boot id is another */
} seam;

bool is_journal(int descriptor);

#endif
