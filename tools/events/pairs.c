#include "events/pairs.h"

/* A clock that stands still must not make everything wait. */
enum { MOST_WAITING_WORDS = 1 << 15 };

/* Gives where it went. */
static size_t save(span_pairs *pairs, const trace_event *event) {
    size_t words = event_words(event);
    event_save(ARRAY_EXTEND(pairs->saved, words), event);
    return pairs->saved.count - words;
}

static void hold(span_pairs *pairs, const trace_event *event) {
    *ARRAY_PUSH(pairs->held) = (held_pair){event->time, save(pairs, event), 0};
}

static bool must_wait(const span_pairs *pairs, uint64_t start) {
    if (!pairs->open.count) return false;
    const held_pair *parent = &pairs->held.items[*ARRAY_LAST(pairs->open)];
    return parent->time == start && pairs->saved.count - parent->first < MOST_WAITING_WORDS;
}

static void close_span(span_pairs *pairs, const trace_event *exit, pair_callback *take,
                       void *context) {
    size_t index = pairs->open.items[--pairs->open.count];
    held_pair *span = &pairs->held.items[index];
    if (must_wait(pairs, span->time)) {
        span->last = save(pairs, exit);
        return;
    }
    loaded_event first, last;
    event_load(pairs->saved.items + span->first, exit->track, &first);
    take(context, &first.event, exit);
    for (const held_pair *child = span + 1; child <= ARRAY_LAST(pairs->held); child++) {
        event_load(pairs->saved.items + child->first, exit->track, &first);
        if (child->last) event_load(pairs->saved.items + child->last, exit->track, &last);
        take(context, &first.event, child->last ? &last.event : NULL);
    }
    pairs->saved.count = span->first;
    pairs->held.count = index;
}

void pairs_add(span_pairs *pairs, const trace_event *event, pair_callback *take, void *context) {
    if (event->site.kind == TB_ENTER) {
        *ARRAY_PUSH(pairs->open) = pairs->held.count;
        hold(pairs, event);
    } else if (event->site.kind == TB_EXIT) {
        close_span(pairs, event, take, context);
    } else if (must_wait(pairs, event->time)) {
        hold(pairs, event);
    } else {
        take(context, event, NULL);
    }
}

void pairs_free(span_pairs *pairs) {
    free(pairs->saved.items);
    free(pairs->held.items);
    free(pairs->open.items);
}
