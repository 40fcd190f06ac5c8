/* The kernel that runs now, as a source of names for one that was recorded. */
#ifndef TOOLS_BIND_KERNEL_H
#define TOOLS_BIND_KERNEL_H

#include <tracebook.h>

typedef struct running_kernel running_kernel;

running_kernel *kernel_open(void);
void kernel_close(running_kernel *kernel);

bool kernel_booted_as(const running_kernel *kernel, const char *boot_id);

/* False if /proc/kallsyms hides its addresses from this user. */
bool kernel_shows_symbols(running_kernel *kernel);

/* NULL unless the recorded kernel is known to be this one. Sets TB_SYMBOL_ flags. */
const char *kernel_function(running_kernel *kernel, const tb_module *module, bool same_boot,
                            uint64_t address, uint32_t *flags);

#endif
