/* Takes the place of unwind.c in a build without libdw. */
#include "formats/perf/unwind.h"

struct unwinder {
    format_pass *pass;
};

unwinder *unwinder_open(const perf_layout *layout) {
    unwinder *state = tool_need(malloc(sizeof *state));
    state->pass = layout->pass;
    return state;
}

void unwinder_close(unwinder *state) {
    free(state);
}

void unwind_sample(unwinder *state, const process *owner, const perf_record *record, bool has_leaf,
                   frame_list *list) {
    (void)owner, (void)record, (void)has_leaf;
    pass_omit(state->pass, "DWARF call stacks; this build has no libdw (make deps full)", 1);
    list->is_cut = true;
}
