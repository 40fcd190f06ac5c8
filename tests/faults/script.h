/* An endless script of write calls, for any number of threads. Call N of a pen is always the same
 * event, so the oracle needs only what each call returned. That is kept in shared memory, and is
 * true whenever a writing child dies. */
#ifndef TESTS_FAULTS_SCRIPT_H
#define TESTS_FAULTS_SCRIPT_H

#include "faults/trial.h"

typedef enum { NOT_RETURNED, ACKNOWLEDGED, DROPPED, REFUSED, NOT_MADE } fate;

typedef struct {
    _Alignas(64) _Atomic uint64_t calls; /* that have returned */
    _Atomic uint64_t synced;             /* of those, how many came before a tb_sync */
    _Atomic uint64_t dropped;
    size_t opened_as; /* the pen that opened its stream: another only after fork */
    bool signal_safe;
    tb_stream *stream;
} pen;

extern struct script {
    tb_writer *writer;
    pen *pens;
    size_t pen_count;
    uint64_t most_calls; /* of one pen */
    bool has_large_events;
} script;

/* Removes RESULT, and forgets what was written. */
void script_reset(size_t pen_count, uint64_t most_calls);

/* As script_reset, but what was written is kept in a file, for another program to pick up. */
void script_attach(const char *path, size_t pen_count, uint64_t most_calls);

/* Opens the writer on RESULT. */
void script_open(tb_writer_options options);
void script_close(void);

/* A tb_sync that moves each pen's `synced`. */
tb_status script_sync(void);

pen *pen_open(size_t index, uint32_t flags);

/* Goes on with another pen's stream, in a forked child. */
pen *pen_inherit(size_t index, const pen *parents);

fate pen_write(pen *own);

/* The fate of each of its calls. */
uint8_t *pen_fates(const pen *own);

enum { PAST_A_HOME = 400 }; /* calls that make a stream borrow a large slot */

/* So many calls, or up to `most_calls`. */
void pen_write_many(pen *own, uint64_t count);

uint64_t script_calls(void);
uint64_t script_dropped(void);

/* What call `number` of pen `index` writes. */
enum { SCRIPT_TEXT = 40 * KIB, SCRIPT_FRAMES = 24, SCRIPT_NAME = 32 };
typedef struct {
    uint64_t time, frame;
    tb_kind kind;
    uint32_t depth, field_count;
    bool is_note, has_new_name;
    uint64_t name; /* see script_name(); 0 if it has a frame */
    tb_value values[3];
    uint64_t frames[SCRIPT_FRAMES];
} scripted;
void script_event(size_t index, uint64_t number, scripted *event);
void script_name(uint64_t name, char text[SCRIPT_NAME]);
void script_locate(uint64_t time, size_t *index, uint64_t *number);

/* script_verify.c. Each reads RESULT, and requires that nothing is changed, repeated or invented,
 * and that a check agrees with the reader. */

typedef enum { NEED_ALL, NEED_SYNCED, NEED_NONE } need;

/* Gives how many acknowledged events are missing. */
uint64_t script_verify(need needed);

/* All is there and the verdict is as given; so too after a repair, and then it is clean. */
void script_require_whole(tb_verdict verdict);

#endif
