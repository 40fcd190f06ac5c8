/* A program or library with its debug information, opened to name addresses. */
#ifndef TOOLS_BIND_BINARY_H
#define TOOLS_BIND_BINARY_H

#include "bind/lines.h"
#include "bind/locate.h"
#include "bind/symbols.h"

typedef struct {
    elf_file code, debug;
    elf_file shared_debug; /* what dwz moved out of `debug` */
    Dwarf *dwarf, *shared_dwarf;
    line_index *lines;
    symbol_table symbols;
} binary;

/* NULL if neither the file nor its debug file is found. */
binary *binary_open(locator *where, const char *path, tb_bytes build_id, refusal *refused);
void binary_close(binary *opened);

/* The link-time address of what `module` maps at `address`. False if the binary has nothing there,
 * or cannot be the file that was mapped. */
bool binary_address(const binary *opened, const tb_module *module, uint64_t address,
                    uint64_t *linked);

/* Leaves `chain` empty if no function is known at the link-time address. */
void binary_describe(binary *opened, uint64_t linked, source_chain *chain);

#endif
