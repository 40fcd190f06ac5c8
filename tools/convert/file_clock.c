#include "convert/file_clock.h"

static int by_ticks(const void *left, const void *right) {
    const tb_clock_pair *a = left, *b = right;
    if (a->ticks != b->ticks) return a->ticks < b->ticks ? -1 : 1;
    return (a->nanoseconds > b->nanoseconds) - (a->nanoseconds < b->nanoseconds);
}

void file_clock_load(file_clock *clock, tb_file *file) {
    clock->count = 0;
    for (tb_definition entry = {0}; tb_lookup_next(file, TB_SECTION_CLOCKS, entry.id, &entry);)
        if (!entry.clock.clock) *ARRAY_PUSH(*clock) = entry.clock;
    if (!clock->count) return;
    tb_clock_pair *pairs = clock->items;
    qsort(pairs, clock->count, sizeof *pairs, by_ticks);
    size_t last = 0; /* readers leave out pairs that would stop time or turn it back */
    for (size_t i = 1; i < clock->count; i++)
        if (pairs[i].ticks > pairs[last].ticks && pairs[i].nanoseconds > pairs[last].nanoseconds)
            pairs[++last] = pairs[i];
    clock->count = last + 1;
}

uint64_t result_time(const file_clock *clock, uint64_t time) {
    __extension__ typedef unsigned __int128 wide;
    if (!clock->count) return time;
    const tb_clock_pair *from = clock->items;
    for (size_t left = clock->count - 1; left > 1; left -= left / 2)
        if (from[left / 2].ticks <= time) from += left / 2;
    wide elapsed = time < from->ticks ? from->ticks - time : time - from->ticks;
    if (clock->count > 1)
        elapsed =
            elapsed * (from[1].nanoseconds - from->nanoseconds) / (from[1].ticks - from->ticks);
    if (time < from->ticks)
        return elapsed < from->nanoseconds ? from->nanoseconds - (uint64_t)elapsed : 0;
    return elapsed < UINT64_MAX - from->nanoseconds ? from->nanoseconds + (uint64_t)elapsed
                                                    : UINT64_MAX;
}
