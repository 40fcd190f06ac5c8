#include "record/sample/rings.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_RING = 2 << 20 };

static size_t page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t ring_data_size(uint64_t memory, size_t count, size_t page_size) {
    for (size_t size = LARGEST_RING; size >= page_size; size /= 2)
        if ((uint64_t)(size + page_size) * count <= memory) return size;
    return 0;
}

static ring *ring_of(const ring_set *set, const open_event *event) {
    return &set->rings[2 * event->cpu + (event->role == ROLE_STACKS)];
}

static void unmap_all(ring_set *set) {
    for (ring *at = set->rings; at < set->rings + set->count; at++) {
        if (at->page) munmap(at->page, page_bytes() + set->data_size);
        at->page = NULL;
    }
}

static bool map_all(ring_set *set) {
    for (ring *at = set->rings; at < set->rings + set->count; at++) {
        if (!at->descriptor) continue;
        void *pages = mmap(NULL, page_bytes() + set->data_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                           at->descriptor, 0);
        if (pages == MAP_FAILED) {
            unmap_all(set);
            return false;
        }
        at->page = pages;
    }
    return true;
}

/* The first event of each ring owns it. Gives how many are in use. */
static size_t choose_owners(ring_set *set, const event_set *events) {
    size_t used = 0;
    for (size_t i = 0; i < events->opened.count; i++) {
        const open_event *event = &events->opened.items[i];
        ring *target = ring_of(set, event);
        if (target->descriptor) continue;
        *target = (ring){.descriptor = event->descriptor,
                         .cpu = event->cpu,
                         .of_stacks = event->role == ROLE_STACKS};
        used++;
    }
    return used;
}

/* Every event is watched, because an owner falls silent when its thread ends. */
static bool connect_events(const ring_set *set, const event_set *events, int wakeups) {
    for (size_t i = 0; i < events->opened.count; i++) {
        const open_event *event = &events->opened.items[i];
        int owner = ring_of(set, event)->descriptor;
        if (event->descriptor != owner &&
            ioctl(event->descriptor, PERF_EVENT_IOC_SET_OUTPUT, owner) != 0) {
            tool_say("cannot share a sample buffer between events: %s", strerror(errno));
            return false;
        }
        epoll_ctl(wakeups, EPOLL_CTL_ADD, event->descriptor,
                  &(struct epoll_event){.events = EPOLLIN | EPOLLET});
    }
    return true;
}

bool rings_open(ring_set *set, const event_set *events, uint64_t memory, int wakeups) {
    set->count = 2 * (size_t)events->cpus;
    set->rings = tool_need(calloc(set->count, sizeof *set->rings));
    set->heap = tool_need(calloc(set->count, sizeof(ring *)));
    size_t used = choose_owners(set, events);
    set->data_size = ring_data_size(memory, used, page_bytes());
    if (!set->data_size) {
        tool_say("--memory is too small for %d CPUs; give at least %zuK", events->cpus,
                 used * 2 * page_bytes() >> 10);
        return false;
    }
    while (!map_all(set)) { /* the limit on locked memory may be lower than ours */
        if ((set->data_size /= 2) >= page_bytes()) continue;
        tool_say("the kernel refuses memory for sample buffers; raise ulimit -l, or the sysctl "
                 "kernel.perf_event_mlock_kb (now %ld)",
                 kernel_setting("perf_event_mlock_kb"));
        return false;
    }
    return connect_events(set, events, wakeups);
}

/* Records are aligned to 8 bytes, so no header or word wraps around. */
static const void *data_at(const ring *from, uint64_t position) {
    return (const char *)from->page + from->page->data_offset +
           (position & (from->page->data_size - 1));
}

/* Whether the ring's next record is due. */
static bool peek(ring *from, uint64_t horizon) {
    if (from->tail == from->head) return false;
    const struct perf_event_header *record = data_at(from, from->tail);
    uint64_t place = record->type == PERF_RECORD_SAMPLE ? 16 : record->size - 16U;
    from->time = *(const uint64_t *)data_at(from, from->tail + place);
    return from->time <= horizon;
}

static const struct perf_event_header *whole_record(const ring *from) {
    static uint64_t joined[(UINT16_MAX + 1) / sizeof(uint64_t)];
    const struct perf_event_header *record = data_at(from, from->tail);
    size_t room = from->page->data_size - (from->tail & (from->page->data_size - 1));
    if (record->size <= room) return record;
    memcpy(joined, record, room);
    memcpy((char *)joined + room, data_at(from, 0), record->size - room);
    return (const void *)joined;
}

static void sift_down(ring **heap, size_t count, size_t at) {
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1]->time < heap[child]->time;
        if (heap[at]->time <= heap[child]->time) return;
        ring *later = heap[at];
        heap[at] = heap[child];
        heap[child] = later;
    }
}

void rings_drain(ring_set *set, uint64_t horizon, record_handler *handle, void *context) {
    size_t due = 0;
    for (ring *at = set->rings; at < set->rings + set->count; at++) {
        if (at->page) at->head = __atomic_load_n(&at->page->data_head, __ATOMIC_ACQUIRE);
        if (at->page && peek(at, horizon)) set->heap[due++] = at;
    }
    for (size_t i = due / 2; i--;) sift_down(set->heap, due, i);
    while (due) {
        ring *first = set->heap[0];
        const struct perf_event_header *record = whole_record(first);
        handle(context, record, first);
        first->tail += record->size;
        __atomic_store_n(&first->page->data_tail, first->tail, __ATOMIC_RELEASE);
        if (!peek(first, horizon)) set->heap[0] = set->heap[--due];
        sift_down(set->heap, due, 0);
    }
}

void rings_close(ring_set *set) {
    unmap_all(set);
    free(set->rings);
    free(set->heap);
}
