/* What sampling can see of stacks: where they lie, from mappings, and how deep they got. */
#ifndef TOOLS_RECORD_SAMPLE_STACKS_H
#define TOOLS_RECORD_SAMPLE_STACKS_H

#include "record/sample/events.h"
#include "record/shared/modules.h"

typedef struct {
    uint64_t low, top;
} stack_area;

/* The stacks of a process. */
typedef struct {
    uint64_t main_top, main_limit; /* the limit is 0 if there is none */
    ARRAY_OF(stack_area) others;
    size_t seen;
} stack_areas;

/* The stack of a thread. */
typedef struct {
    stack_area area; /* `top` is 0 until it is known, and `low` if there is no limit */
    uint64_t deepest, latest, stride;
    uint64_t searched; /* how many areas there were when it was last looked for */
    stack_area guard;  /* the thread's last mapping, if that was inaccessible */
    uint64_t frames[PROBE_FRAMES];
    uint32_t frame_count;
} stack_use;

/* `guard` carries over from one mapping to the next. */
void stacks_note_mapping(stack_areas *areas, stack_area *guard, const mapping *next);

/* Reads the main thread's limit, if the process is still there to ask. */
void stacks_read_limit(stack_areas *areas, pid_t pid);

/* `probe` is the call stack at a page fault, or NULL for a sample. */
void stack_observe(stack_use *use, stack_areas *areas, pid_t pid, uint64_t pointer,
                   const tb_stack *probe);

/* Both are 0 if unknown. */
uint64_t stack_size(const stack_use *use);
uint64_t stack_high_water(const stack_use *use);

/* Whether, when last seen, it was growing and too near its end for another probe to be sure. */
bool stack_was_running_out(const stack_use *use);

#endif
