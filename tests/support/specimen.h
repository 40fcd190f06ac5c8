/* A small seeded result with every section of definitions and every kind of event, and the list of
 * what was written to it: the oracle for tests of damage and faults. It does not need Criterion. */
#ifndef TESTS_SUPPORT_SPECIMEN_H
#define TESTS_SUPPORT_SPECIMEN_H

#include <tracebook.h>

enum {
    SPECIMEN_STREAMS = 3, /* the second has a clock of its own; the third is closed early */
    SPECIMEN_EVENTS = 1 << 14,
    SPECIMEN_DEFINITIONS = 1 << 10,
    SPECIMEN_DEPTH = 8
};

/* Zero means the default. */
typedef struct {
    uint64_t seed;
    uint32_t rounds;       /* 4; each but the last ends with tb_sync */
    uint32_t round_events; /* 24, which is enough for every kind */
    size_t padding;        /* bytes of noise attached in each round */
    bool killed;           /* its process ends without closing the writer */
    tb_writer_options options;
    void (*after_round)(uint32_t round); /* before its tb_sync */
    bool coarse_clock; /* one stream, whose times mostly move by one of three steps */
} specimen_plan;

typedef struct {
    uint32_t stream, depth;
    uint64_t number, time, entered;
    tb_site site;
    uint64_t digest; /* of its values */
    bool is_refusal; /* the drop record that the writer makes for a wrong call */
} specimen_event;

typedef struct {
    uint32_t section, id;
    uint64_t digest;
} specimen_definition;

/* In memory that is shared across fork, so it is true whenever a writing child is killed. */
typedef struct {
    specimen_plan plan;
    size_t count, synced; /* events accepted, and those before the last tb_sync that succeeded */
    size_t definition_count;
    uint64_t refused;   /* writes that should have been accepted, and were not */
    bool writing;       /* events[count] is on its way, and may or may not be in the result */
    bool hides_enters;  /* a drop has opened spans, so exits may lack their labels */
    tb_status closed;   /* what opening the writer gave if it failed, else closing it */
    tb_status unsynced; /* the last failure of tb_sync */
    specimen_event events[SPECIMEN_EVENTS];
    specimen_definition definitions[SPECIMEN_DEFINITIONS];
} specimen;

specimen *specimen_new(specimen_plan plan);
void specimen_free(specimen *written);

/* Forks. In the parent it returns once the child has ended well, and aborts otherwise. */
bool specimen_is_child(void);

/* Adds a file to `result` from this process, whatever fails. If the plan says killed, the writer
 * is left open, and the caller ends the process. */
void specimen_write(specimen *written, const char *result);

/* Both of the above; a killed one is written by a child. Its writer has no thread, so the same
 * plan gives the same frames. */
specimen *specimen_make(specimen_plan plan, const char *result);

/* What a reader gave, held against what was written. */
typedef struct {
    char wrong[400];  /* the first thing that was changed, repeated, invented or falsely told */
    tb_status status; /* of tb_reader_open if it failed, else of tb_reader_close */
    uint64_t events;  /* delivered, drop records apart: what tb_check should count */
    uint64_t dropped; /* the sum of the drop records */
    size_t missing, missing_synced, missing_definitions;
    bool seen[SPECIMEN_EVENTS];
} specimen_reading;

/* False if something is wrong. Missing things are only counted. */
bool specimen_compare(const specimen *written, const char *path, specimen_reading *reading);

/* Why a told gap is not the truth about the events that are missing; NULL if it is. */
const char *specimen_judge_loss(const specimen *written, const specimen_reading *reading,
                                const tb_problem *gap);

/* For the two halves of the implementation. */
uint64_t specimen_digest_values(const tb_site *site, const tb_value *values);
uint64_t specimen_digest_definition(const tb_definition *definition);
enum { SPECIMEN_TICK = 2, SPECIMEN_CLOCKED_STREAM = 2 };

#endif
