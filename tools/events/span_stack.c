#include "events/span_stack.h"

#include "events/outer_spans.h"

static void send_enter(span_stack *stack, const stacked_span *open, uint64_t time, cut_reason cut) {
    tb_site site = {
        .frame = open->span.frame, .name = open->span.name, .type = TB_ENTER, .kind = TB_ENTER};
    trace_event enter = {&stack->track, time, site, .cut_start = cut};
    if (open->wanted) stack->sink->event(stack->sink, &enter);
}

static void send_exit(span_stack *stack, const stacked_span *open, uint64_t time, cut_reason cut) {
    trace_event exit = {&stack->track, time, {.type = TB_EXIT, .kind = TB_EXIT}, .cut_end = cut};
    if (open->wanted) stack->sink->event(stack->sink, &exit);
}

void stack_enter(span_stack *stack, const trace_event *enter, bool wanted) {
    if (stack->suspended) stack_resume(stack, enter->time);
    tb_span span = {enter->time, enter->site.frame, enter->site.name};
    *ARRAY_PUSH(stack->spans) = (stacked_span){span, 1, wanted};
    stack->depth++;
    if (wanted) stack->sink->event(stack->sink, enter);
}

void stack_exit(span_stack *stack, const trace_event *exit) {
    if (!stack->depth) return;
    if (stack->suspended) stack_resume(stack, exit->time);
    stacked_span *open = ARRAY_LAST(stack->spans);
    stack->depth--;
    if (--open->count) return;
    stack->spans.count--;
    if (open->wanted) stack->sink->event(stack->sink, exit);
}

void stack_adopt(span_stack *stack, stacked_span span, uint64_t time, cut_reason cut) {
    if (!span.count) return;
    stack_resume(stack, time);
    *ARRAY_PUSH(stack->spans) = span;
    stack->depth += span.count;
    send_enter(stack, &span, time, cut);
}

uint64_t stack_cut(span_stack *stack, uint64_t depth, uint64_t time, cut_reason cut) {
    uint64_t ended = 0;
    while (stack->depth > depth) {
        stacked_span *open = ARRAY_LAST(stack->spans);
        uint64_t count = stack->depth - depth < open->count ? stack->depth - depth : open->count;
        stack->depth -= count;
        if (open->count -= count) break;
        stack->spans.count--;
        ended += open->wanted;
        if (!stack->suspended) send_exit(stack, open, time, cut);
    }
    return ended;
}

void stack_suspend(span_stack *stack, uint64_t time) {
    if (stack->suspended || !stack->sink->splits_at_gaps) return;
    stack->suspended = true;
    for (size_t i = stack->spans.count; i--;)
        send_exit(stack, &stack->spans.items[i], time, CUT_BY_GAP);
}

void stack_resume(span_stack *stack, uint64_t time) {
    if (!stack->suspended) return;
    stack->suspended = false;
    for (size_t i = 0; i < stack->spans.count; i++)
        send_enter(stack, &stack->spans.items[i], time, CUT_BY_GAP);
}

uint64_t stack_shared_depth(const span_stack *stack, const tb_batch *batch) {
    uint64_t depth = stack->depth, unlisted = batch->depth - batch->open_count;
    for (size_t i = stack->spans.count; i-- && depth > unlisted;) {
        const stacked_span *open = &stack->spans.items[i];
        if (depth <= batch->depth && is_same_span(open->span, batch->open[depth - 1 - unlisted]))
            return depth;
        depth -= open->count;
    }
    return 0;
}
