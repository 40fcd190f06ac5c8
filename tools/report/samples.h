/* Charges samples to a profile. Consecutive samples mostly share their outer frames, so the last
 * stack is kept, and a frame gets its total when it leaves. */
#ifndef TOOLS_REPORT_SAMPLES_H
#define TOOLS_REPORT_SAMPLES_H

#include "report/naming.h"
#include "report/sample_queue.h"

typedef struct {
    uint32_t function, node;
} sampled_call;

typedef struct {
    uint64_t frame, from, until; /* as in its meaning; no later than its callers' `until` */
    uint64_t samples, weight;    /* of the stack when it came */
    size_t first_call;           /* it has several if functions were inlined */
} sampled_frame;

/* A zeroed one is empty. */
typedef struct {
    scope where;
    bool is_cut;
    uint64_t samples, weight;       /* so far */
    ARRAY_OF(sampled_frame) frames; /* outermost first */
    ARRAY_OF(sampled_call) calls;   /* after the root */
    sampled_call root;
} sampled_stack;

/* False, and nothing is charged, if a frame of merged samples changed its meaning between them. */
bool samples_add(sampled_stack *last, profile *p, const tb_stream_info *stream,
                 const queued_sample *sample);

/* Before the profile is finished. Leaves the stack empty. */
void samples_settle(sampled_stack *last, profile *p);

#endif
