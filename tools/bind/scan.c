#include "bind/scan.h"

#include <stdlib.h>
#include <string.h>

#include "cli/tool.h"

enum { CACHE_BITS = 15, FIRST_CAPACITY = 1 << 12 };

/* Times in [from, until). */
typedef struct {
    uint64_t from, until;
} period;

/* A frame or a stack whose addresses are in the set, for events of `owner` within `valid`. */
typedef struct {
    uint64_t key, owner;
    period valid;
} visit;

typedef struct {
    tb_file *file;
    bool has_one_process;
    code_address *slots; /* a hash set; address 0 marks a free slot */
    size_t count, capacity, most_slots;
    code_address first, limit;
    bool has_limit;
    uint32_t process;
    uint64_t block, epoch; /* the epoch changes with the block or the process */
    period sites_valid;    /* when all that this block can refer to is in the set */
    visit frames[1 << CACHE_BITS], stacks[1 << CACHE_BITS];
} scan;

static uint64_t mix(uint64_t key, uint64_t owner) {
    return (key + (owner << 40) + (key >> 29)) * UINT64_C(0x9e3779b97f4a7c15);
}

static int by_module_and_address(const void *left, const void *right) {
    const code_address *a = left, *b = right;
    if (a->module != b->module) return a->module < b->module ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

static void insert(scan *state, const code_address *item) {
    size_t at = mix(item->address, item->module) >> 32;
    code_address *slot;
    while ((slot = &state->slots[at++ & (state->capacity - 1)])->address)
        if (by_module_and_address(slot, item) == 0) return;
    *slot = *item;
    state->count++;
}

/* Takes the set apart. */
static code_address *sorted_items(scan *state) {
    code_address *items = state->slots;
    for (size_t from = 0, to = 0; from < state->capacity; from++)
        if (items[from].address) items[to++] = items[from];
    qsort(items, state->count, sizeof *items, by_module_and_address);
    return tool_need(reallocarray(items, state->count + 1, sizeof *items));
}

/* Doubles the set, or at its largest leaves the highest addresses to a later pass. */
static void make_room(scan *state) {
    size_t kept = state->count;
    code_address *items = sorted_items(state);
    if (state->capacity * 2 <= state->most_slots) {
        state->capacity *= 2;
    } else {
        kept -= kept / 4;
        state->limit = items[kept];
        state->has_limit = true;
    }
    state->slots = tool_need(calloc(state->capacity, sizeof *items));
    state->count = 0;
    for (size_t i = 0; i < kept; i++) insert(state, &items[i]);
    free(items);
}

static void add(scan *state, const code_address *item) {
    if (by_module_and_address(item, &state->first) < 0) return;
    if (state->has_limit && by_module_and_address(item, &state->limit) >= 0) return;
    insert(state, item);
    if (state->count >= state->capacity / 4 * 3) make_room(state);
}

static bool holds(period valid, uint64_t time) {
    return time >= valid.from && time < valid.until;
}

static void narrow(period *valid, period other) {
    if (other.from > valid->from) valid->from = other.from;
    if (other.until < valid->until) valid->until = other.until;
}

static visit *slot_of_frame(scan *state, uint64_t frame) {
    return &state->frames[mix(frame, state->process) >> (64 - CACHE_BITS)];
}

static bool is_known(scan *state, uint64_t frame, uint64_t time) {
    const visit *seen = slot_of_frame(state, frame);
    return seen->key == frame && seen->owner == state->process && holds(seen->valid, time);
}

static period visit_frame(scan *state, uint64_t frame, uint64_t time) {
    if (!frame || TB_IS_LOCATION(frame)) return (period){0, UINT64_MAX};
    visit *seen = slot_of_frame(state, frame);
    if (is_known(state, frame, time)) return seen->valid;
    const tb_place *place = tb_resolve(state->file, state->process, time, frame);
    *seen = (visit){frame, state->process, {place->from, place->until}};
    add(state,
        &(code_address){frame, place->offset, place->module, place->location, place->flags, 0});
    return seen->valid;
}

static void visit_stack(scan *state, const tb_stack *stack, uint64_t time) {
    uint64_t key = (uintptr_t)stack->frames;
    uint64_t owner = state->epoch << 18 | (uint64_t)stack->count << 2 | (stack->flags & 3);
    visit *seen = &state->stacks[mix(key, 0) >> (64 - CACHE_BITS)];
    if (seen->key == key && seen->owner == owner && holds(seen->valid, time)) return;
    *seen = (visit){key, owner, {0, UINT64_MAX}};
    for (uint32_t i = 0; i < stack->count; i++)
        narrow(&seen->valid, visit_frame(state, tb_stack_frame(stack, i), time));
}

static void visit_events(scan *state, const tb_batch *batch) {
    const tb_value *values = batch->values;
    for (uint32_t i = 0; i < batch->count; i++) {
        const tb_site *site = &batch->sites[batch->site_of[i]];
        if (site->frame) visit_frame(state, site->frame, batch->times[i]);
        for (uint32_t field = 0; field < site->field_count; field++, values++)
            if (site->field_types[field] == TB_STACK)
                visit_stack(state, &values->stack, batch->times[i]);
    }
}

/* A block's sites stand for its events, unless they have stacks, belong to several processes, or
 * a mapping changed meanwhile. Gives the times for which they do. */
static period visit_sites(scan *state, const tb_batch *batch) {
    period valid = {0, UINT64_MAX}, never = {0, 0};
    uint64_t time = batch->times[0];
    for (const tb_site *site = batch->sites; site < batch->sites + batch->site_count; site++) {
        if (site->field_count && memchr(site->field_types, TB_STACK, site->field_count))
            return never;
        if (!site->frame || TB_IS_LOCATION(site->frame)) continue;
        if (!state->has_one_process) return never;
        /* The site's own events may come later, when something else is mapped there. */
        if (!is_known(state, site->frame, time) &&
            tb_resolve(state->file, state->process, time, site->frame)->until != UINT64_MAX)
            return never;
        narrow(&valid, visit_frame(state, site->frame, time));
    }
    return valid.until == UINT64_MAX ? valid : never;
}

static bool holds_all(period valid, const tb_batch *batch) {
    uint64_t earliest = UINT64_MAX;
    if (!valid.until) return false;
    for (uint32_t i = 0; valid.from && i < batch->count; i++)
        earliest = batch->times[i] < earliest ? batch->times[i] : earliest;
    return earliest >= valid.from;
}

static void visit_batch(scan *state, const tb_batch *batch) {
    bool is_new_block = !state->epoch || batch->block != state->block;
    if (!batch->count) return;
    if (is_new_block || batch->stream->process != state->process) state->epoch++;
    state->block = batch->block;
    state->process = batch->stream->process;
    if (is_new_block) state->sites_valid = visit_sites(state, batch);
    for (uint32_t i = 0; i < batch->open_count; i++)
        visit_frame(state, batch->open[i].frame, batch->open[i].time);
    if (!holds_all(state->sites_valid, batch)) visit_events(state, batch);
}

static bool has_one_process(tb_file *file) {
    tb_definition entry = {0};
    uint32_t process = 0;
    while (tb_lookup_next(file, TB_SECTION_STREAMS, entry.id, &entry)) {
        if (process && entry.stream.process != process) return false;
        process = entry.stream.process;
    }
    return true;
}

void scan_addresses(tb_reader *reader, size_t memory, address_list *list) {
    scan *state = tool_need(calloc(1, sizeof *state));
    state->file = tb_reader_file(reader, 0);
    state->has_one_process = has_one_process(state->file);
    state->first = list->next;
    state->capacity = FIRST_CAPACITY;
    state->most_slots = memory / 2 / sizeof(code_address); /* make_room holds two sets */
    state->slots = tool_need(calloc(state->capacity, sizeof(code_address)));
    for (const tb_batch *batch; (batch = tb_reader_next_batch(reader));) visit_batch(state, batch);
    *list = (address_list){sorted_items(state), state->count, state->limit, state->has_limit};
    free(state);
}
