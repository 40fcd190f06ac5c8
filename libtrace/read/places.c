/* From an address to its module and, once finalize has bound it, to its function. */
#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "read/tables.h"

typedef struct {
    uint32_t process; /* 0 for the kernel's */
    uint32_t id;
    uint64_t start, end, time, file_offset;
    uint64_t reach; /* the highest end of its process's mappings up to this one */
    bool unmapped;
} mapping;

typedef struct {
    uint32_t module, id;
    uint64_t address;
    uint32_t location, flags;
} binding;

enum { REMEMBERED_BITS = 10 };

typedef struct {
    uint32_t process;
    uint64_t address;
    tb_place place;
} remembered;

struct places {
    ARRAY_OF(mapping) mappings;
    ARRAY_OF(binding) bindings;
    uint32_t last_module, last_lost_module;
    remembered *recent;
};

static void add_mapping(void *context, const tb_definition *definition) {
    trace *source = context;
    struct places *all = source->places;
    if (!definition) return;
    const tb_module *own = &definition->module;
    if (definition->id != all->last_module + 1) all->last_lost_module = definition->id - 1;
    all->last_module = definition->id;
    mapping added = {own->kind == TB_MODULE_KERNEL ? 0 : own->process,
                     definition->id,
                     own->start,
                     own->end,
                     own->time,
                     own->file_offset,
                     own->end,
                     own->kind == TB_MODULE_UNMAPPED};
    (void)ARRAY_PUSH(source->memory, &all->mappings, added);
}

static void add_binding(void *context, const tb_definition *definition) {
    trace *source = context;
    if (!definition) return;
    const tb_symbol *own = &definition->symbol;
    binding added = {own->module, definition->id, own->address, own->location, own->flags};
    (void)ARRAY_PUSH(source->memory, &source->places->bindings, added);
}

static int by_process_and_start(const void *left, const void *right) {
    const mapping *a = left, *b = right;
    int order = compare_numbers(a->process, b->process);
    return order ? order : compare_numbers(a->start, b->start);
}

static int by_module_and_address(const void *left, const void *right) {
    const binding *a = left, *b = right;
    int order = compare_numbers(a->module, b->module);
    if (!order) order = compare_numbers(a->address, b->address);
    return order ? order : compare_numbers(a->id, b->id);
}

static struct places *load(trace *source) {
    if (source->places) return source->places;
    struct places *all = source->places = budget_take(source->memory, sizeof *all);
    if (!all) return NULL;
    section_each(source, TB_SECTION_MODULES, add_mapping, source);
    section_each(source, TB_SECTION_SYMBOLS, add_binding, source);
    if (all->last_module < source->account.highest[TB_SECTION_MODULES] ||
        !trace_is_readable(source))
        all->last_lost_module = UINT32_MAX;
    ARRAY_SORT(&all->mappings, by_process_and_start);
    ARRAY_SORT(&all->bindings, by_module_and_address);
    for (size_t i = 0; i < all->mappings.count; i++) {
        mapping *own = &all->mappings.items[i];
        own->time = trace_nanoseconds(source, 0, own->time);
        if (i && own[-1].process == own->process) own->reach = greater(own->reach, own[-1].reach);
    }
    if (source->memory->used < source->memory->limit / 2)
        all->recent = budget_take(source->memory, sizeof *all->recent << REMEMBERED_BITS);
    return all;
}

/* How many of the sorted items are not above `key`. */
static size_t count_up_to(const void *items, size_t count, size_t size, const void *key,
                          int (*compare)(const void *, const void *)) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (compare((const char *)items + middle * size, key) <= 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Narrows the place's validity by every mapping that covers the address. */
static const mapping *find_mapping(const struct places *all, uint32_t process, uint64_t time,
                                   uint64_t address, tb_place *place) {
    const mapping key = {.process = process, .start = address}, *best = NULL;
    for (size_t i = count_up_to(all->mappings.items, all->mappings.count, sizeof key, &key,
                                by_process_and_start);
         i--;) {
        const mapping *own = &all->mappings.items[i];
        if (own->process != process || own->reach <= address) break;
        if (own->end <= address) continue;
        if (own->time > time)
            place->until = lesser(place->until, own->time);
        else
            place->from = greater(place->from, own->time);
        if (own->time <= time && (!best || own->id > best->id)) best = own;
    }
    return best;
}

static const mapping *mapping_in_force(trace *source, uint32_t process, uint64_t time,
                                       uint64_t address, tb_place *place) {
    const struct places *all = source->places;
    const mapping *found = process ? find_mapping(all, process, time, address, place) : NULL;
    if (!found) found = find_mapping(all, 0, time, address, place);
    tb_definition own;
    for (tb_place unused = {0}; !found &&
                                trace_lookup_used(source, TB_SECTION_PROCESSES, process, &own) &&
                                (process = own.process.parent);)
        found = find_mapping(all, process, trace_nanoseconds(source, 0, own.process.fork_time),
                             address, &unused);
    /* A lost record with a higher id might have replaced it. */
    return found && !found->unmapped && found->id > all->last_lost_module ? found : NULL;
}

static tb_place place_address(trace *source, uint32_t process, uint64_t time, uint64_t address) {
    const struct places *all = source->places;
    tb_place place = {.offset = address, .until = UINT64_MAX};
    const mapping *found = mapping_in_force(source, process, time, address, &place);
    if (!found) return place;
    place.module = found->id;
    place.offset = address - found->start + found->file_offset;
    const binding key = {found->id, UINT32_MAX, address, 0, 0};
    size_t end = count_up_to(all->bindings.items, all->bindings.count, sizeof key, &key,
                             by_module_and_address);
    const binding *bound = end ? &all->bindings.items[end - 1] : NULL;
    if (bound && bound->module == found->id && bound->address == address) {
        place.location = bound->location;
        place.flags = bound->flags;
    }
    return place;
}

static tb_place find_place(trace *source, uint32_t process, uint64_t time, uint64_t code) {
    if (TB_IS_LOCATION(code)) return (tb_place){.location = (uint32_t)code, .until = UINT64_MAX};
    const struct places *all = load(source);
    if (!all) return (tb_place){.offset = code};
    remembered unused = {0};
    remembered *known =
        all->recent ? &all->recent[spread(code + process, REMEMBERED_BITS)] : &unused;
    if (known->address != code || known->process != process || time < known->place.from ||
        time >= known->place.until)
        *known = (remembered){process, code, place_address(source, process, time, code)};
    return known->place;
}

const tb_place *tb_resolve(tb_file *file, uint32_t process, uint64_t time, uint64_t code) {
    PROTECT_ERRNO;
    static const tb_place nowhere = {.name = "?"};
    trace *source = trace_of(file);
    if (!source) return &nowhere;
    tb_place place = find_place(source, process, time, code);
    union scratch *room = shelf_scratch(source->owner);
    tb_definition found;
    place.name = room->text;
    if (!trace_lookup_used(source, TB_SECTION_LOCATIONS, place.location, &found))
        place.location = 0;
    if (place.location && (*found.location.function || TB_IS_LOCATION(code))) {
        place.name = found.location.function;
    } else if (TB_IS_LOCATION(code)) {
        snprintf(room->text, sizeof room->text, "<lost location %" PRIu32 ">", (uint32_t)code);
    } else if (trace_lookup(source, TB_SECTION_MODULES, place.module, &found)) {
        const char *slash = strrchr(found.module.path, '/');
        snprintf(room->text, sizeof room->text, "%.256s+0x%" PRIx64,
                 slash ? slash + 1 : found.module.path, place.offset);
    } else {
        snprintf(room->text, sizeof room->text, "0x%" PRIx64, code);
    }
    room->place = place;
    return &room->place;
}

void places_free(trace *source) {
    struct places *all = source->places;
    if (!all) return;
    ARRAY_FREE(source->memory, &all->mappings);
    ARRAY_FREE(source->memory, &all->bindings);
    budget_give(source->memory, all->recent);
    budget_give(source->memory, all);
    source->places = NULL;
}
