/* The open spans of one track, and the enters and exits that keep them balanced for a sink. */
#ifndef TOOLS_EVENTS_SPAN_STACK_H
#define TOOLS_EVENTS_SPAN_STACK_H

#include "events/trace_event.h"

typedef struct {
    tb_open_span span;
    uint64_t count; /* above 1 where one unnamed span stands for many that are hidden */
    bool wanted;    /* by the filters */
} stacked_span;

typedef struct {
    track track;
    event_sink *sink;
    ARRAY_OF(stacked_span) spans;
    uint64_t depth;
    uint64_t clock; /* the latest enter, exit or end of a gap */
    bool suspended; /* in a gap: a sink that splits spans has had an exit for every open one */
} span_stack;

/* A real enter or exit. */
void stack_enter(span_stack *stack, const trace_event *enter, bool wanted);
void stack_exit(span_stack *stack, const trace_event *exit);

/* Gives the sink's `calls` as many events from `from` on as it can take, and tells where they end.
 * Each enter is wanted. */
uint32_t stack_pass_calls(span_stack *stack, const tb_batch *batch, uint32_t from);

/* Whole calls that are not wanted, up to `time`. Not in a gap. */
void stack_pass_over(span_stack *stack, uint64_t time);

/* Opens a span whose enter is not among the events. */
void stack_adopt(span_stack *stack, stacked_span span, uint64_t time, cut_reason cut);

/* Ends the spans deeper than `depth`, and tells how many of them the sink had. */
uint64_t stack_cut(span_stack *stack, uint64_t depth, uint64_t time, cut_reason cut);

/* The start and the end of a gap. */
void stack_suspend(span_stack *stack, uint64_t time);
void stack_resume(span_stack *stack, uint64_t time);

/* The depth up to which the spans are still those that are open before `batch`. */
uint64_t stack_shared_depth(const span_stack *stack, const tb_batch *batch);

#endif
