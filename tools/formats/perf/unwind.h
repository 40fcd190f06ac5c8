/* User frames from the registers and stack bytes of `perf record --call-graph dwarf`. */
#ifndef TOOLS_FORMATS_PERF_UNWIND_H
#define TOOLS_FORMATS_PERF_UNWIND_H

#include "formats/perf/record.h"
#include "formats/perf/tasks.h"

/* Within TB_MAX_EVENT, with room for the other fields. */
enum { MOST_FRAMES = 7600 };

typedef struct {
    uint64_t frames[MOST_FRAMES];
    uint32_t count;
    bool is_cut;
} frame_list;

/* Readers step back from each frame but the leaf, to get from a return address into its call. So
 * the address of an interrupted instruction is stored one higher. False if no more can follow. */
static inline bool frames_add(frame_list *list, uint64_t address, bool is_exact) {
    uint64_t frame = address + (is_exact && list->count);
    list->is_cut |= list->count == MOST_FRAMES || TB_IS_LOCATION(frame);
    if (!list->is_cut) list->frames[list->count++] = frame;
    return !list->is_cut;
}

typedef struct unwinder unwinder;

unwinder *unwinder_open(const perf_layout *layout);

/* Says which binaries were missed. */
void unwinder_close(unwinder *state);

/* Appends the frames; if `has_leaf`, the list already ends with the first of them. */
void unwind_sample(unwinder *state, const process *owner, const perf_record *record, bool has_leaf,
                   frame_list *list);

#endif
