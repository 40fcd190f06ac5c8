/* From an address to its module and, once finalize has bound it, to its function. */
#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "read/atlas.h"
#include "read/problems.h"
#include "read/tables.h"
#include "read/walker.h"

typedef struct {
    uint32_t module, id;
    uint64_t address;
    uint32_t location, flags;
} binding;

enum { REMEMBERED_BITS = 10, MOST_ANCESTORS = 1024 };

typedef struct {
    uint32_t process;
    uint64_t address;
    tb_place place;
} remembered;

struct places {
    atlas modules;
    ARRAY_OF(binding) bindings;
    uint32_t last_module, first_lost_module, last_lost_module;
    uint64_t doubt_from; /* the time from which a lost module could be in force */
    remembered *recent;
};

static void note_lost_modules(struct places *all, uint32_t last) {
    if (!all->first_lost_module) all->first_lost_module = all->last_module + 1;
    all->last_lost_module = last;
}

static void add_mapping(void *context, const tb_definition *definition) {
    trace *source = context;
    struct places *all = source->places;
    if (!definition) return;
    const tb_module *own = &definition->module;
    if (definition->id != all->last_module + 1) note_lost_modules(all, definition->id - 1);
    all->last_module = definition->id;
    mapping added = {own->kind == TB_MODULE_KERNEL ? 0 : own->process,
                     definition->id,
                     own->start,
                     own->end,
                     own->time,
                     own->file_offset,
                     own->kind == TB_MODULE_UNMAPPED};
    (void)ARRAY_PUSH(source->memory, &all->modules.mappings, added);
}

static void add_binding(void *context, const tb_definition *definition) {
    trace *source = context;
    if (!definition) return;
    const tb_symbol *own = &definition->symbol;
    binding added = {own->module, definition->id, own->address, own->location, own->flags};
    (void)ARRAY_PUSH(source->memory, &source->places->bindings, added);
}

static int by_module_and_address(const void *left, const void *right) {
    const binding *a = left, *b = right;
    int order = compare_numbers(a->module, b->module);
    if (!order) order = compare_numbers(a->address, b->address);
    return order ? order : compare_numbers(a->id, b->id);
}

/* A module is defined before its first use, so the blocks from before a lost one do not need it. */
static uint64_t time_of_doubt(trace *source, uint32_t lost_module) {
    uint64_t sure_until = 0, doubt_from = UINT64_MAX;
    trace_nanoseconds(source, 0, 0); /* loading the clocks in the midst of a walk could end it */
    walker walk = {.view.source = source};
    for (frame found; walker_next(&walk, &found);) {
        summary contents;
        tb_range times;
        if (!summary_of_frame(&contents, &found) || !summary_times(source, &contents, &times))
            continue;
        if (found.header.context.modules < lost_module)
            sure_until = greater(sure_until, saturating_add(times.last, 1));
        else
            doubt_from = lesser(doubt_from, times.first);
    }
    walker_free(&walk);
    return trace_is_readable(source) ? lesser(sure_until, doubt_from) : 0;
}

static struct places *load(trace *source) {
    if (source->places) return source->places;
    struct places *all = source->places = budget_take(source->memory, sizeof *all);
    if (!all) return NULL;
    section_each(source, TB_SECTION_MODULES, add_mapping, source);
    section_each(source, TB_SECTION_SYMBOLS, add_binding, source);
    if (all->last_module < source->account.highest[TB_SECTION_MODULES] ||
        !trace_is_readable(source))
        note_lost_modules(all, UINT32_MAX);
    if (all->last_lost_module) all->doubt_from = time_of_doubt(source, all->first_lost_module);
    ARRAY_SORT(&all->bindings, by_module_and_address);
    for (size_t i = 0; i < all->modules.mappings.count; i++) {
        mapping *own = &all->modules.mappings.items[i];
        own->time = trace_nanoseconds(source, 0, own->time);
    }
    atlas_build(&all->modules, source->memory);
    if (source->memory->used < source->memory->limit / 2)
        all->recent = budget_take(source->memory, sizeof *all->recent << REMEMBERED_BITS);
    return all;
}

static const binding *find_binding(const struct places *all, uint32_t module, uint64_t address) {
    const binding key = {module, UINT32_MAX, address, 0, 0};
    size_t low = 0;
    for (size_t high = all->bindings.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (by_module_and_address(&all->bindings.items[middle], &key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const binding *last = low ? &all->bindings.items[low - 1] : NULL;
    return last && last->module == module && last->address == address ? last : NULL;
}

static const mapping *mapping_in_force(trace *source, uint32_t process, uint64_t time,
                                       uint64_t address, tb_place *place) {
    const struct places *all = source->places;
    uint32_t lost = time < all->doubt_from ? 0 : all->last_lost_module;
    if (lost)
        place->from = all->doubt_from;
    else if (all->last_lost_module)
        place->until = all->doubt_from;
    const mapping *found =
        process ? atlas_find(&all->modules, process, time, address, place) : NULL;
    /* A lost record of the process itself would go before the kernel's and its parents'. */
    if (!found && process && lost) return NULL;
    if (!found) found = atlas_find(&all->modules, 0, time, address, place);
    tb_definition own;
    size_t ancestors = 0;
    for (tb_place unused = {0}; !found && ancestors++ < MOST_ANCESTORS &&
                                trace_lookup_used(source, TB_SECTION_PROCESSES, process, &own) &&
                                (process = own.process.parent);)
        found = atlas_find(&all->modules, process,
                           trace_nanoseconds(source, 0, own.process.fork_time), address, &unused);
    /* A lost record with a higher id might have replaced it. */
    return found && !found->unmapped && found->id > lost ? found : NULL;
}

static tb_place place_address(trace *source, uint32_t process, uint64_t time, uint64_t address) {
    const struct places *all = source->places;
    tb_place place = {.offset = address, .until = UINT64_MAX};
    const mapping *found = mapping_in_force(source, process, time, address, &place);
    if (!found) return place;
    place.module = found->id;
    place.offset = address - found->start + found->file_offset;
    const binding *bound = find_binding(all, found->id, address);
    if (bound) {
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
    if (!answer_or_tell(file, source)) return &nowhere;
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
    answer_or_tell(file, place.location);
    room->place = place;
    return &room->place;
}

void places_free(trace *source) {
    struct places *all = source->places;
    if (!all) return;
    atlas_free(&all->modules, source->memory);
    ARRAY_FREE(source->memory, &all->bindings);
    budget_give(source->memory, all->recent);
    budget_give(source->memory, all);
    source->places = NULL;
}
