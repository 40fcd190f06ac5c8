/* The control file of a run. The recorder and the traced processes map it; the commands of another
 * console read it and leave their requests behind it. Only its owner can open it. */
#ifndef TOOLS_RECORD_SHARED_BOARD_H
#define TOOLS_RECORD_SHARED_BOARD_H

#include <stdatomic.h>
#include <tracebook.h>

#define BOARD_VARIABLE "TRACEBOOK_CONTROL" /* holds the file's absolute path */
#define BOARD_MAGIC UINT64_C(0x3164726162627401)

typedef enum { RUN_RECORDING = 1, RUN_PAUSED, RUN_STOPPED } run_state;

enum { MAX_PATTERN_BYTES = 32 << 10, MAX_ALIGNMENTS = 2 };

typedef struct {
    char run[17]; /* shared by all ranks of a job */
    char host[65];
    char prefix[128];     /* of the files of this recorder and its processes */
    int rank, world_size; /* -1 and 0 outside a parallel job */
} run_identity;

typedef struct {
    uint64_t magic;
    _Atomic uint32_t state;
    uint32_t answered; /* the serial number of the last request that was carried out */
    uint32_t finished; /* the result is as complete as the recorder can make it for now */
    int32_t pid;
    int64_t started; /* seconds since 1970 */
    run_identity identity;

    uint32_t trace_calls;
    uint64_t data_limit;

    /* Written by traced processes. */
    _Atomic uint32_t failures, faults, alignment_count;
    tb_clock_pair alignments[MAX_ALIGNMENTS];

    /* Each is '+' (include) or '-' (exclude), a pattern and a NUL; an empty one ends them. */
    char patterns[MAX_PATTERN_BYTES];
} run_board;

enum { FAULT_FRAMES = 64 };

/* A dying thread writes this to CONTROL-FILE.THREAD.fault, followed by its /proc/self/maps. It may
 * have died inside the writer, so the recorder puts it in the result. */
typedef struct {
    uint64_t time, address, instruction;
    uint64_t stack_size, stack_used; /* 0 if unknown */
    int32_t pid, thread, signal;
    uint32_t has_address, overflow;
    uint32_t frame_count, stack_flags;
    uint64_t frames[FAULT_FRAMES]; /* as in a tb_stack */
    char process_name[16], thread_name[16];
} fault_note;

#endif
