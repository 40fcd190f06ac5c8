#include "bind/scan.h"

#include <string.h>

#include "containers/numbers.h"

enum { CACHE_BITS = 15 };

/* The words of an address in the sorter. */
enum { KEY_ORIGIN, KEY_OFFSET, KEY_MODULE, KEY_ADDRESS, KEY_WORDS };
enum { DATA_LOCATION, DATA_FLAGS, DATA_SIGHTINGS, DATA_WORDS };

/* Times in [from, until). */
typedef struct {
    uint64_t from, until;
} period;

/* A frame or a stack whose addresses are in the list, for events of `owner` within `valid`. */
typedef struct {
    uint64_t key, owner;
    period valid;
} visit;

typedef struct {
    tb_file *file;
    bool has_one_process;
    origins *origins;
    uint32_t last_module, last_origin;
    address_list list;
    uint32_t process;
    uint64_t block, epoch; /* the epoch changes with the block or the process */
    period sites_valid;    /* when all that this block can refer to is in the list */
    visit frames[1 << CACHE_BITS], stacks[1 << CACHE_BITS];
} scan;

static uint64_t position_of(uint64_t key, uint64_t owner) {
    return spread(key + (owner << 40) + (key >> 29), CACHE_BITS);
}

static void add_sightings(const void *unused, const sort_record *into, const uint64_t *data) {
    (void)unused;
    record_data(into)[DATA_SIGHTINGS] += data[DATA_SIGHTINGS];
}

static void add(scan *state, uint64_t address, tb_place place) {
    if (place.module != state->last_module)
        state->last_origin = origin_of_module(state->origins, state->file, place.module);
    state->last_module = place.module;
    const uint64_t key[KEY_WORDS] = {htobe64(state->last_origin), htobe64(place.offset),
                                     htobe64(place.module), htobe64(address)};
    const uint64_t data[DATA_WORDS] = {place.location, place.flags, 1};
    sorter_combine(state->list.all, (tb_bytes){(const char *)key, sizeof key}, data, sizeof data);
    state->list.total++;
}

static bool holds(period valid, uint64_t time) {
    return time >= valid.from && time < valid.until;
}

static void narrow(period *valid, period other) {
    if (other.from > valid->from) valid->from = other.from;
    if (other.until < valid->until) valid->until = other.until;
}

static visit *slot_of_frame(scan *state, uint64_t frame) {
    return &state->frames[position_of(frame, state->process)];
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
    add(state, frame, *place);
    return seen->valid;
}

static void visit_stack(scan *state, const tb_stack *stack, uint64_t time) {
    uint64_t key = (uintptr_t)stack->frames;
    uint64_t owner = state->epoch << 18 | (uint64_t)stack->count << 2 | (stack->flags & 3);
    visit *seen = &state->stacks[position_of(key, 0)];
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

address_list scan_addresses(tb_reader *reader, origins *set, size_t memory) {
    scan *state = tool_need(calloc(1, sizeof *state));
    state->file = tb_reader_file(reader, 0);
    state->has_one_process = has_one_process(state->file);
    state->origins = set;
    state->last_origin = NO_ORIGIN;
    state->list.all = sorter_new_combining(memory, add_sightings, NULL);
    origins_enter_file(set, state->file);
    for (const tb_batch *batch; (batch = tb_reader_next_batch(reader));) visit_batch(state, batch);
    address_list list = state->list;
    list.order = sort_scan_open(list.all, 0);
    free(state);
    return list;
}

bool addresses_next(address_list *list, code_address *next) {
    const sort_record *record = sort_scan_next(list->order);
    if (!record) return false;
    const uint64_t *data = record_data(record);
    *next = (code_address){record_number(record, KEY_ADDRESS),
                           record_number(record, KEY_OFFSET),
                           (uint32_t)record_number(record, KEY_ORIGIN),
                           (uint32_t)record_number(record, KEY_MODULE),
                           (uint32_t)data[DATA_LOCATION],
                           (uint32_t)data[DATA_FLAGS]};
    list->taken += data[DATA_SIGHTINGS];
    return true;
}

void addresses_free(address_list *list) {
    sort_scan_close(list->order);
    sorter_free(list->all);
}
