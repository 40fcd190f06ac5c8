/* The calls in a batch that --min-duration leaves out whole: an enter, its exit too soon after, and
 * between them only plain enters and exits in time order. Most events lie in such calls, and need
 * no look of their own. */
#ifndef TOOLS_EVENTS_SHORT_CALLS_H
#define TOOLS_EVENTS_SHORT_CALLS_H

#include "containers/array.h"

/* A zeroed one is ready; free its `items`. */
typedef ARRAY_OF(uint32_t) short_calls;

void short_calls_find(short_calls *found, const tb_batch *batch, uint64_t minimum);

/* The first event from `index` on that starts no short call, or else the batch's count. */
static inline uint32_t short_calls_skip(const short_calls *found, uint32_t index) {
    while (found->items[index]) index = found->items[index];
    return index;
}

#endif
