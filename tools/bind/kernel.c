#include "bind/kernel.h"

#include <string.h>

#include "bind/locate.h"
#include "bind/symbols.h"
#include "record/shared/build_id.h"
#include "record/system.h"

struct running_kernel {
    char boot_id[40], notes[MOST_NOTES];
    tb_bytes build_id;
    symbol_table symbols;
    bool has_read_symbols;
};

running_kernel *kernel_open(void) {
    running_kernel *kernel = tool_need(calloc(1, sizeof *kernel));
    snprintf(kernel->boot_id, sizeof kernel->boot_id, "%s",
             line_after("/proc/sys/kernel/random/boot_id", ""));
    kernel->build_id = build_id_of_kernel(kernel->notes);
    return kernel;
}

void kernel_close(running_kernel *kernel) {
    symbols_free(&kernel->symbols);
    free(kernel);
}

bool kernel_booted_as(const running_kernel *kernel, const char *boot_id) {
    return *boot_id && strcmp(boot_id, kernel->boot_id) == 0;
}

bool kernel_shows_symbols(running_kernel *kernel) {
    FILE *list = kernel->has_read_symbols ? NULL : fopen("/proc/kallsyms", "re");
    kernel->has_read_symbols = true;
    if (list) {
        symbols_read_kernel(&kernel->symbols, list);
        fclose(list);
    }
    return kernel->symbols.stext;
}

const char *kernel_function(running_kernel *kernel, const tb_module *module, bool same_boot,
                            uint64_t address, uint32_t *flags) {
    const symbol_table *symbols = &kernel->symbols;
    bool same_build = module->build_id.size && build_id_matches(module->build_id, kernel->build_id);
    if ((module->build_id.size && !same_build) || !kernel_shows_symbols(kernel)) return NULL;
    uint64_t anchor = symbols_anchor(symbols, module->path);
    bool same_extent = module->start == anchor && module->end == symbols->text_end;
    /* Each boot puts the kernel elsewhere, and may load other modules. */
    if (same_build && !same_boot) address += anchor - module->start;
    bool is_core = address >= symbols->stext && address < symbols->text_end;
    if (!same_boot && !(anchor && is_core && (same_build || same_extent))) return NULL;
    *flags = is_core && (same_build || same_boot) ? 0 : TB_SYMBOL_UNVERIFIED;
    const range *found = ranges_find(&symbols->ranges, address);
    return found ? found->value : NULL;
}
