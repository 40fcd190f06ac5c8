/* Function names without DWARF: ELF symbol tables, the kernel's list, and the maps of JITs. */
#ifndef TOOLS_BIND_SYMBOLS_H
#define TOOLS_BIND_SYMBOLS_H

#include <libelf.h>
#include <stdbool.h>
#include <stdio.h>

#include "bind/ranges.h"

typedef struct {
    range_table ranges; /* the values are names */
    struct kept_name *names;
    uint64_t text, stext, text_end; /* a kernel's _text, _stext and _etext */
} symbol_table;

/* Adds the functions of `elf`, which must outlive the table. Call ranges_sort after the last. */
void symbols_add_elf(symbol_table *table, Elf *elf);

/* From /proc/kallsyms. It stays empty if the kernel hides the addresses. */
void symbols_read_kernel(symbol_table *table, FILE *list);

/* From lines of START SIZE NAME. False if they need more than `memory`. */
bool symbols_read_jit(symbol_table *table, FILE *map, size_t memory);

/* The address of the symbol at which a kernel module of this path starts; 0 if it is absent. */
uint64_t symbols_anchor(const symbol_table *table, const char *kernel_path);

void symbols_free(symbol_table *table);

/* Demangled, without a version or a clone's suffix (.cold, .isra.0). The caller frees it. */
char *readable_name(const char *symbol);

#endif
