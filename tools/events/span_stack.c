#include "events/span_stack.h"

#include "events/omissions.h"
#include "events/open_spans.h"

static uint64_t advance_clock(span_stack *stack, uint64_t time) {
    return stack->sink->splits_at_gaps ? stack->clock = larger(stack->clock, time) : time;
}

static inline void send_real(span_stack *stack, const trace_event *event, bool wanted) {
    if (advance_clock(stack, event->time) == event->time) {
        if (wanted) stack->sink->event(stack->sink, event);
    } else if (wanted) {
        trace_event moved = *event;
        moved.time = stack->clock;
        omit(MOVED_FORWARD, 1);
        stack->sink->event(stack->sink, &moved);
    }
}

static void send_enter(span_stack *stack, const stacked_span *open, uint64_t time, cut_reason cut) {
    tb_site site = {
        .frame = open->span.frame, .name = open->span.name, .type = TB_ENTER, .kind = TB_ENTER};
    trace_event enter = {&stack->track, advance_clock(stack, time), site, .cut_start = cut};
    if (open->wanted) stack->sink->event(stack->sink, &enter);
}

static void send_exit(span_stack *stack, const stacked_span *open, uint64_t time, cut_reason cut) {
    tb_site site = {.type = TB_EXIT, .kind = TB_EXIT};
    trace_event exit = {&stack->track, advance_clock(stack, time), site, .cut_end = cut};
    if (open->wanted) stack->sink->event(stack->sink, &exit);
}

/* Any enter or exit ends a pause. A sink that does not get that event must be told. */
static void end_pause(span_stack *stack, uint64_t time, bool wanted) {
    if (!stack->suspended) return;
    trace_event resume = {&stack->track, time, .site = {.type = TB_RESUME, .kind = TB_RESUME}};
    if (!wanted) stack->sink->event(stack->sink, &resume);
    stack_resume(stack, time);
}

void stack_enter(span_stack *stack, const trace_event *enter, bool wanted) {
    end_pause(stack, enter->time, wanted);
    tb_open_span span = {enter->time, enter->site.frame, enter->site.name};
    *ARRAY_PUSH(stack->spans) = (stacked_span){span, 1, wanted};
    stack->depth++;
    send_real(stack, enter, wanted);
}

void stack_exit(span_stack *stack, const trace_event *exit) {
    if (!stack->depth) return;
    stacked_span *open = ARRAY_LAST(stack->spans);
    end_pause(stack, exit->time, open->wanted && open->count == 1);
    stack->depth--;
    if (--open->count) return;
    stack->spans.count--;
    send_real(stack, exit, open->wanted);
}

uint32_t stack_pass_calls(span_stack *stack, const tb_batch *batch, uint32_t from) {
    if (stack->suspended) return from;
    ARRAY_RESERVE(stack->spans, 1);
    stacked_span *bottom = stack->spans.items, *above = bottom + stack->spans.count;
    uint64_t latest = stack->clock;
    uint32_t to = from;
    for (; to < batch->count && batch->times[to] >= latest; latest = batch->times[to++]) {
        const tb_site *site = &batch->sites[batch->site_of[to]];
        if (site->type == TB_ENTER && above < bottom + stack->spans.capacity)
            *above++ = (stacked_span){{batch->times[to], site->frame, site->name}, 1, true};
        else if (site->type == TB_EXIT && above > bottom && above[-1].count == 1 &&
                 above[-1].wanted)
            above--;
        else
            break;
    }
    stack->depth += (size_t)(above - bottom) - stack->spans.count;
    stack->spans.count = (size_t)(above - bottom);
    advance_clock(stack, latest);
    if (to > from) stack->sink->calls(stack->sink, &stack->track, batch, from, to);
    return to;
}

void stack_pass_over(span_stack *stack, uint64_t time) {
    advance_clock(stack, time);
}

void stack_adopt(span_stack *stack, stacked_span span, uint64_t time, cut_reason cut) {
    if (!span.count) return;
    end_pause(stack, time, span.wanted);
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
        if (!stack->suspended || !stack->sink->splits_at_gaps) send_exit(stack, open, time, cut);
    }
    return ended;
}

void stack_suspend(span_stack *stack, uint64_t time) {
    if (stack->suspended) return;
    stack->suspended = true;
    advance_clock(stack, time);
    for (size_t i = stack->spans.count; stack->sink->splits_at_gaps && i--;)
        send_exit(stack, &stack->spans.items[i], time, CUT_BY_GAP);
}

void stack_resume(span_stack *stack, uint64_t time) {
    if (!stack->suspended) return;
    stack->suspended = false;
    advance_clock(stack, time);
    for (size_t i = 0; stack->sink->splits_at_gaps && i < stack->spans.count; i++)
        send_enter(stack, &stack->spans.items[i], time, CUT_BY_GAP);
}

uint64_t stack_shared_depth(const span_stack *stack, const tb_batch *batch) {
    uint64_t depth = stack->depth;
    for (size_t i = stack->spans.count; i--; depth -= stack->spans.items[i].count) {
        const tb_open_span *told = open_span_at(batch, depth - 1);
        if (told && is_same_span(stack->spans.items[i].span, *told)) break;
    }
    return depth;
}
