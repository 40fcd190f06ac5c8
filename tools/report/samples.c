#include "report/samples.h"

#include "events/fields.h"

/* Recursion counts once in the total. */
static void sample_leaves(costs *c, uint64_t samples, uint64_t weight) {
    if (--c->active) return;
    c->values[COST_TOTAL] += samples;
    c->values[COST_TOTAL_WEIGHT] += weight;
}

static void sample_ends(costs *c, const queued_sample *sample) {
    c->values[COST_SELF] += sample->count;
    c->values[COST_SELF_WEIGHT] += sample->weight;
}

static void keep_frames(sampled_stack *last, profile *p, size_t count) {
    while (last->frames.count > count) {
        const sampled_frame *frame = &last->frames.items[--last->frames.count];
        uint64_t samples = last->samples - frame->samples, weight = last->weight - frame->weight;
        while (last->calls.count > frame->first_call) {
            sampled_call call = last->calls.items[--last->calls.count];
            sample_leaves(&p->functions.items[call.function].costs, samples, weight);
            if (p->links) sample_leaves(&p->nodes.items[call.node].costs, samples, weight);
        }
    }
}

static sampled_call innermost(const sampled_stack *last) {
    return last->calls.count ? *ARRAY_LAST(last->calls) : last->root;
}

static inline void push_frame(sampled_stack *last, uint64_t frame, uint64_t from, uint64_t until) {
    if (last->frames.count) until = smaller(until, ARRAY_LAST(last->frames)->until);
    *ARRAY_PUSH(last->frames) =
        (sampled_frame){frame, from, until, last->samples, last->weight, last->calls.count};
}

static inline void push_call(sampled_stack *last, profile *p, uint32_t callee) {
    sampled_call caller = innermost(last);
    uint32_t node_id = profile_node(p, caller.function, caller.node, callee);
    *ARRAY_PUSH(last->calls) = (sampled_call){callee, node_id};
    p->functions.items[callee].costs.active++;
    if (p->links) p->nodes.items[node_id].costs.active++;
}

/* Empties the stack unless the sample has its scope and root. */
static void choose_root(sampled_stack *last, profile *p, const tb_stream_info *stream,
                        const queued_sample *sample) {
    uint64_t thread = sample->values[SAMPLE_THREAD].u;
    bool is_cut = p->links && sample->values[SAMPLE_STACK].stack.flags & TB_STACK_CUT;
    if (last->where.stream == stream && last->where.thread == thread &&
        last->where.event == sample->event && last->is_cut == is_cut)
        return;
    keep_frames(last, p, 0);
    last->where = scope_of_sample(p, stream, sample->event, thread);
    last->is_cut = is_cut;
    last->root.function = is_cut ? function_called(p, &last->where, "<cut stack>") : 0;
    last->root.node = is_cut ? profile_node(p, 0, 0, last->root.function) : 0;
}

static uint32_t count_shared(const sampled_stack *last, const tb_stack *stack, uint64_t time) {
    uint32_t shared = 0;
    for (size_t most = smaller(last->frames.count, stack->count); shared < most; shared++) {
        const sampled_frame *known = &last->frames.items[shared];
        if (known->frame != tb_stack_frame(stack, stack->count - 1 - shared) ||
            time < known->from || time >= known->until)
            break;
    }
    return shared;
}

bool samples_add(sampled_stack *last, profile *p, const tb_stream_info *stream,
                 const queued_sample *sample) {
    const tb_stack *stack = &sample->values[SAMPLE_STACK].stack;
    choose_root(last, p, stream, sample);
    uint32_t shared = count_shared(last, stack, sample->time);
    keep_frames(last, p, shared);
    if (!stack->count) {
        push_frame(last, 0, UINT64_MAX, UINT64_MAX); /* at no time does a real frame match it */
        push_call(last, p, function_called(p, &last->where, "<no stack>"));
    }
    for (uint32_t i = stack->count - shared; i--;) {
        uint64_t frame = tb_stack_frame(stack, i);
        const meaning *m = meaning_of(p, &last->where, sample->time, 0, frame);
        push_frame(last, frame, m->from, m->until);
        for (uint32_t j = m->count; j--;) push_call(last, p, p->chains.items[m->first + j]);
    }
    if (sample->count > 1 && sample->latest >= ARRAY_LAST(last->frames)->until) return false;
    last->samples += sample->count;
    last->weight += sample->weight;
    sample_ends(&p->functions.items[innermost(last).function].costs, sample);
    if (p->links) sample_ends(&p->nodes.items[innermost(last).node].costs, sample);
    return true;
}

void samples_settle(sampled_stack *last, profile *p) {
    keep_frames(last, p, 0);
    free(last->frames.items);
    free(last->calls.items);
    *last = (sampled_stack){0};
}
