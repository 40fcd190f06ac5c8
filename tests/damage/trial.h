/* One damaged copy of a specimen, judged by the list of what was written. */
#ifndef TESTS_DAMAGE_TRIAL_H
#define TESTS_DAMAGE_TRIAL_H

#include "damage/image.h"
#include "support/specimen.h"

typedef enum {
    CLOSED,
    INDEXED, /* closed, with an index tree and a checkpoint */
    KILLED,
    REPAIRED, /* killed, and repaired */
    STATE_COUNT
} subject_state;

typedef struct {
    subject_state state;
    specimen *written;
    bool has_rebooted; /* each trial's journal is made one of another boot */
    result_image sound;
    char label[96]; /* how to find a failed trial again */
    uint64_t random, trials;
} subject;

/* Its files lie in memory, since every trial syncs. */
void trials_enter(void);

subject subject_make(subject_state state, specimen_plan plan, const char *directory);

void subject_rename(subject *own, const char *path);

/* Logs the number of trials, unless `sweep` is NULL. */
void subject_finish(subject *own, const char *sweep);

/* Whether the environment asks for every trial, as `make sweep` does. */
bool sweeps_are_complete(void);

/* Always true in a complete sweep; else for a seeded one in `share`. */
bool is_chosen(subject *own, uint64_t share);

/* Reads, checks, repairs, reads, checks and repairs again. */
void trial(subject *own, image file, image journal, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
