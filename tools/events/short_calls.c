#include "events/short_calls.h"

/* Item i is the event after the short call that starts at i, or 0. The items after those of the
 * events and of the end are a stack of open enters. */
void short_calls_find(short_calls *found, const tb_batch *batch, uint64_t minimum) {
    const uint32_t count = batch->count;
    ARRAY_RESERVE(*found, 2 * (size_t)count + 2);
    uint32_t *after = found->items, *const bottom = after + count + 1, *above = bottom;
    const uint64_t *times = batch->times;
    const uint16_t *site_of = batch->site_of;
    const tb_site *sites = batch->sites;
    uint64_t before = 0;
    for (uint32_t i = 0; i < count; before = times[i++]) {
        tb_type type = sites[site_of[i]].type;
        after[i] = 0;
        if (times[i] < before) above = bottom;
        if (type == TB_ENTER) {
            *above++ = i;
        } else if (type == TB_EXIT && above > bottom) {
            uint32_t enter = *--above;
            after[enter] = times[i] - times[enter] < minimum ? i + 1 : 0;
        } else {
            above = bottom;
        }
    }
    after[count] = 0;
}
