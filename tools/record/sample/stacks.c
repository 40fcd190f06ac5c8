#include "record/sample/stacks.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { KEPT_AREAS = 4096, FARTHEST_STEP = 64 << 20 };

/* What counts as the main stack when it has no limit. */
#define UNLIMITED_REACH (UINT64_C(1) << 36)

/* A thread's stack is mapped inaccessible, and then opened above its guard pages. */
void stacks_note_mapping(stack_areas *areas, stack_area *guard, const mapping *next) {
    stack_area area = {next->start, next->end};
    if (strcmp(next->path, "[stack]") == 0) {
        areas->main_top = next->end;
        return;
    }
    if ((next->protection & PROT_WRITE) && !next->inode && guard->low < next->start &&
        next->start <= guard->top) {
        if (areas->others.count < KEPT_AREAS) (void)ARRAY_PUSH(areas->others);
        areas->others.items[areas->seen++ % KEPT_AREAS] = area;
    }
    *guard = next->protection ? (stack_area){0} : area;
}

void stacks_read_limit(stack_areas *areas, pid_t pid) {
    struct rlimit limit;
    if (prlimit(pid, RLIMIT_STACK, NULL, &limit) == 0)
        areas->main_limit = limit.rlim_cur == RLIM_INFINITY ? 0 : limit.rlim_cur;
}

static bool holds(stack_area area, uint64_t pointer) {
    uint64_t low = area.low ? area.low : area.top - UNLIMITED_REACH;
    return area.top && low <= pointer && pointer < area.top;
}

static void find_area(stack_use *use, const stack_areas *areas, uint64_t pointer) {
    bool limited = areas->main_limit && areas->main_limit < areas->main_top;
    stack_area main = {limited ? areas->main_top - areas->main_limit : 0, areas->main_top};
    if (holds(main, pointer)) use->area = main;
    for (size_t i = areas->seen; !use->area.top && i > use->searched; i--) {
        if (areas->seen - i == KEPT_AREAS) break;
        stack_area area = areas->others.items[(i - 1) % KEPT_AREAS];
        if (holds(area, pointer)) use->area = area;
    }
    use->searched = areas->seen;
}

/* A program may raise its own limit. A stack that has grown past the old one is then no overflow,
 * even if the process is gone and cannot be asked for the new one. */
static void follow_raised_limit(const stack_use *use, stack_areas *areas, pid_t pid,
                                uint64_t pointer) {
    if (pointer >= use->area.low || use->area.low - pointer > FARTHEST_STEP) return;
    stacks_read_limit(areas, pid);
    if (areas->main_top - pointer > areas->main_limit + 2 * use->stride) areas->main_limit = 0;
}

void stack_observe(stack_use *use, stack_areas *areas, pid_t pid, uint64_t pointer,
                   const tb_stack *probe) {
    if (use->area.top == areas->main_top) follow_raised_limit(use, areas, pid, pointer);
    if (!use->area.top || use->area.top == areas->main_top) find_area(use, areas, pointer);
    if (!holds(use->area, pointer)) return;
    if (!use->deepest || pointer < use->deepest) {
        uint64_t growth = use->deepest ? use->deepest - pointer : 0;
        if (growth > use->stride / 2) use->stride = growth;
        use->deepest = pointer;
    }
    use->latest = pointer;
    if (!probe || pointer != use->deepest) return;
    use->frame_count = probe->count < PROBE_FRAMES ? probe->count : PROBE_FRAMES;
    memcpy(use->frames, probe->frames, use->frame_count * sizeof *use->frames);
}

uint64_t stack_size(const stack_use *use) {
    return use->area.low ? use->area.top - use->area.low : 0;
}

uint64_t stack_high_water(const stack_use *use) {
    return use->deepest ? use->area.top - use->deepest : 0;
}

/* Each CPU counts faults for itself, so a thread that moves can go two strides unseen. */
bool stack_was_running_out(const stack_use *use) {
    if (!use->area.low || !use->stride || use->latest != use->deepest) return false;
    uint64_t least = FAULTS_PER_PROBE * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t left = use->latest - use->area.low;
    return left <= 2 * (use->stride > least ? use->stride : least) && left < stack_size(use) / 2;
}
