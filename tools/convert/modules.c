/* Modules and symbols are carried in their order, since the higher id wins. The new file has no
 * gap in its ids, so what a lost module made uncertain must not come along. */
#include "convert/carry.h"

static uint32_t last_gap(tb_file *file) {
    uint32_t gap = 0, previous = 0;
    for (tb_definition entry; tb_lookup_next(file, TB_SECTION_MODULES, previous, &entry);
         previous = entry.id)
        if (entry.id != previous + 1) gap = entry.id - 1;
    return gap;
}

/* A loss after the last module leaves no gap, and shows only in what the reader will vouch for. */
static bool is_certain(tb_file *file, const tb_module *module, uint64_t time) {
    return tb_resolve(file, module->process, time, module->start)->module ||
           tb_resolve(file, module->process, time, module->end - 1)->module;
}

/* 0 if it belongs to a process that was left behind. */
static uint32_t carry_module(carrier *self, tb_definition entry) {
    tb_file *file = self->source->file;
    if (entry.module.kind != TB_MODULE_KERNEL &&
        !id_map_get(&self->processes, entry.module.process))
        return 0;
    uint64_t time = carry_time(self, entry.module.time);
    bool certain = is_certain(file, &entry.module, time);
    uint32_t process = carry_process(self, entry.module.process);
    if (!tb_lookup(file, TB_SECTION_MODULES, entry.id, &entry)) return 0; /* its text has lapsed */
    entry.module.process = process;
    entry.module.time = time;
    if (!certain) entry.module.kind = TB_MODULE_UNMAPPED;
    return carry_define(self, &entry);
}

void carry_modules(carrier *self) {
    tb_file *file = self->source->file;
    if (!self->processes.count) return;
    id_map carried = {0};
    for (tb_definition entry = {.id = last_gap(file)};
         tb_lookup_next(file, TB_SECTION_MODULES, entry.id, &entry);) {
        uint32_t id = carry_module(self, entry);
        if (id) id_map_set(&carried, entry.id, id);
    }
    for (tb_definition entry = {0};
         carried.count && tb_lookup_next(file, TB_SECTION_SYMBOLS, entry.id, &entry);) {
        uint32_t module = (uint32_t)id_map_get(&carried, entry.symbol.module);
        tb_definition location;
        if (!module || !tb_lookup(file, TB_SECTION_LOCATIONS, entry.symbol.location, &location))
            continue;
        entry.symbol.module = module;
        entry.symbol.location = carry_location(self, entry.symbol.location);
        carry_define(self, &entry);
    }
    id_map_clear(&carried);
}
