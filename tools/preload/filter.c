#include "preload/filter.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "preload/session.h"

static const char *next_pattern(const char *pattern) {
    return pattern + strlen(pattern) + 1;
}

/* As the linker has it, demangled, and demangled with its parameters. */
enum { SPELLINGS = 3 };

static bool matches(char sign, const char *const names[SPELLINGS]) {
    for (const char *rule = session.board->patterns; *rule; rule = next_pattern(rule)) {
        for (int i = 0; i < SPELLINGS && *rule == sign; i++)
            if (names[i] && fnmatch(rule + 1, names[i], 0) == 0) return true;
    }
    return false;
}

static void judge(function_filter *filter, const char *name, uintptr_t address) {
    char *plain = cplus_demangle(name, DMGL_AUTO | DMGL_ANSI);
    char *full = cplus_demangle(name, DMGL_AUTO | DMGL_ANSI | DMGL_PARAMS);
    const char *names[SPELLINGS] = {name, plain, full};
    if (matches('+', names)) filter->included.addresses[filter->included.count++] = address;
    if (matches('-', names)) filter->excluded.addresses[filter->excluded.count++] = address;
    free(plain);
    free(full);
}

static int compare_addresses(const void *left, const void *right) {
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

/* The full table, or in a stripped file the exported symbols. */
static Elf_Data *symbol_table(Elf *elf, size_t *strings) {
    Elf_Data *table = NULL;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header)) continue;
        if (header.sh_type != SHT_SYMTAB && (header.sh_type != SHT_DYNSYM || table)) continue;
        table = elf_getdata(section, NULL);
        *strings = header.sh_link;
    }
    return table;
}

static void judge_all(function_filter *filter, Elf *elf, uintptr_t bias) {
    size_t strings = 0;
    Elf_Data *table = symbol_table(elf, &strings);
    size_t count = table ? table->d_size / gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT) : 0;
    if (!count) return;
    filter->included.addresses = calloc(count, sizeof(uintptr_t));
    filter->excluded.addresses = calloc(count, sizeof(uintptr_t));
    if (!filter->included.addresses || !filter->excluded.addresses) return;
    GElf_Sym symbol;
    for (size_t i = 0; i < count && gelf_getsym(table, (int)i, &symbol); i++) {
        const char *name = elf_strptr(elf, strings, symbol.st_name);
        if (name && symbol.st_value && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            judge(filter, name, bias + symbol.st_value);
    }
    qsort(filter->included.addresses, filter->included.count, sizeof(uintptr_t), compare_addresses);
    qsort(filter->excluded.addresses, filter->excluded.count, sizeof(uintptr_t), compare_addresses);
}

void filter_load(function_filter *filter, const char *path, uintptr_t bias) {
    for (const char *rule = session.board->patterns; *rule; rule = next_pattern(rule))
        filter->only_included |= *rule == '+';
    int file = *session.board->patterns ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    judge_all(filter, elf, bias);
    elf_end(elf);
    close(file);
}

static bool contains(const function_set *set, uintptr_t function) {
    return set->count &&
           bsearch(&function, set->addresses, set->count, sizeof function, compare_addresses);
}

bool filter_wants(const function_filter *filter, uintptr_t function) {
    return (!filter->only_included || contains(&filter->included, function)) &&
           !contains(&filter->excluded, function);
}

void filter_free(function_filter *filter) {
    free(filter->included.addresses);
    free(filter->excluded.addresses);
    *filter = (function_filter){0};
}
