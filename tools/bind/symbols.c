#include "bind/symbols.h"

#include <ctype.h>
#include <gelf.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "bind/locate.h"
#include "cli/tool.h"

enum { LONGEST_LINE = 4096, RANK_STEP = 1024 };

typedef struct kept_name {
    struct kept_name *next;
    char text[];
} kept_name;

static const char *keep_name(symbol_table *table, const char *name, const char *suffix) {
    kept_name *kept = tool_need(malloc(sizeof *kept + strlen(name) + strlen(suffix) + 1));
    stpcpy(stpcpy(kept->text, name), suffix);
    kept->next = table->names;
    table->names = kept;
    return kept->text;
}

void symbols_free(symbol_table *table) {
    for (kept_name *next; table->names; table->names = next) {
        next = table->names->next;
        free(table->names);
    }
    ranges_free(&table->ranges);
    *table = (symbol_table){0};
}

/* Of several names for one function, people know the exported one with the fewest underscores. */
static uint32_t familiarity(const char *name, bool is_local) {
    size_t underscores = strspn(name, "_"), length = strcspn(name, "@");
    bool is_old_version = name[length] == '@' && name[length + 1] != '@';
    return (is_local || is_old_version ? 0 : 8 * RANK_STEP) +
           (uint32_t)(underscores < 7 ? 7 - underscores : 0) * RANK_STEP +
           (uint32_t)(length < RANK_STEP ? RANK_STEP - 1 - length : 0);
}

static void note_landmark(symbol_table *table, const char *name, uint64_t address) {
    if (strcmp(name, "_text") == 0) table->text = address;
    if (strcmp(name, "_stext") == 0) table->stext = address;
    if (strcmp(name, "_etext") == 0) table->text_end = address;
}

uint64_t symbols_anchor(const symbol_table *table, const char *kernel_path) {
    return strcmp(kernel_path, "[kernel]_stext") == 0 ? table->stext : table->text;
}

static void add_symbol(symbol_table *table, Elf *elf, const GElf_Sym *symbol, const char *name,
                       bool is_complete) {
    GElf_Shdr section;
    GElf_Ehdr file;
    if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) || !gelf_getehdr(elf, &file) ||
        !(section.sh_flags & SHF_EXECINSTR))
        return;
    note_landmark(table, name, symbol->st_value);
    unsigned type = GELF_ST_TYPE(symbol->st_info);
    bool is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL;
    bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
    if (!is_function && (type != STT_NOTYPE || strchr("$.", *name))) return; /* assembler's marks */
    uint64_t start = symbol->st_value;
    if (file.e_machine == EM_ARM) start &= ~UINT64_C(1); /* the Thumb bit */
    uint32_t rank = familiarity(name, is_local);
    if (symbol->st_size)
        ranges_add(&table->ranges, start, start + symbol->st_size, name, rank);
    else if (is_complete) /* else the next symbol may not be the next function */
        ranges_add_open(&table->ranges, start, section.sh_addr + section.sh_size, name, rank);
}

/* Entry `index` of a symbol table and its name; NULL past the end. */
static const char *read_symbol(Elf *elf, Elf_Scn *section, size_t index, GElf_Sym *symbol) {
    GElf_Shdr header;
    if (index > INT_MAX || !gelf_getshdr(section, &header) ||
        !gelf_getsym(elf_getdata(section, NULL), (int)index, symbol))
        return NULL;
    const char *name = elf_strptr(elf, header.sh_link, symbol->st_name);
    return name ? name : "";
}

/* Adds the slots of the global offset table that a relocation section fills with functions. */
static void add_slots(range_table *slots, Elf *elf, const char *section_name) {
    Elf_Scn *section = elf_section_named(elf, section_name);
    GElf_Shdr header;
    GElf_Rela entry;
    GElf_Sym symbol;
    if (!gelf_getshdr(section, &header)) return;
    for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &entry); i++) {
        uint64_t type = GELF_R_TYPE(entry.r_info);
        if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) continue;
        const char *name =
            read_symbol(elf, elf_getscn(elf, header.sh_link), GELF_R_SYM(entry.r_info), &symbol);
        if (name && *name) ranges_add(slots, entry.r_offset, entry.r_offset + 1, name, 0);
    }
}

/* A stub has no symbol. It is named after the slot that its `jmp *slot(%rip)` goes through. */
static void add_stubs(symbol_table *table, Elf_Scn *section, const range_table *slots) {
    enum { JUMP_SIZE = 6 };
    GElf_Shdr header;
    Elf_Data *code = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    if (!code || !code->d_buf) return;
    size_t size = header.sh_entsize == 8 ? 8 : 16;
    for (size_t at = 0; at + size <= code->d_size; at += size) {
        const char *stub = (const char *)code->d_buf + at;
        const char *jump = memmem(stub, size - sizeof(int32_t), "\xff\x25", 2);
        if (!jump) continue;
        uint32_t distance;
        memcpy(&distance, jump + 2, sizeof distance);
        uint64_t start = header.sh_addr + at, next = start + (uint64_t)(jump - stub) + JUMP_SIZE;
        const range *slot = ranges_find(slots, next + (uint64_t)(int32_t)le32toh(distance));
        if (slot)
            ranges_add(&table->ranges, start, start + size, keep_name(table, slot->value, "@plt"),
                       0);
    }
}

static void add_linkage_table(symbol_table *table, Elf *elf) {
    GElf_Ehdr file;
    range_table slots = {0};
    if (!gelf_getehdr(elf, &file) || file.e_machine != EM_X86_64) return;
    add_slots(&slots, elf, ".rela.plt");
    if (elf_section_named(elf, ".plt.got")) add_slots(&slots, elf, ".rela.dyn");
    ranges_sort(&slots);
    add_stubs(table, elf_section_named(elf, ".plt"), &slots);
    add_stubs(table, elf_section_named(elf, ".plt.sec"), &slots);
    add_stubs(table, elf_section_named(elf, ".plt.got"), &slots);
    ranges_free(&slots);
}

void symbols_add_elf(symbol_table *table, Elf *elf) {
    Elf_Scn *complete = elf_section_named(elf, ".symtab");
    Elf_Scn *section = complete ? complete : elf_section_named(elf, ".dynsym");
    GElf_Sym symbol;
    const char *name;
    for (size_t i = 0; (name = read_symbol(elf, section, i, &symbol)); i++)
        if (*name) add_symbol(table, elf, &symbol, name, complete);
    add_linkage_table(table, elf);
}

/* Gives the line without its end. One that is too long is cut; one that has no end is left out,
 * because its writer was killed in the middle of it. */
static bool read_line(FILE *file, char line[LONGEST_LINE]) {
    size_t length = 0;
    int c;
    while ((c = getc_unlocked(file)) != EOF && c != '\n')
        if (length < LONGEST_LINE - 1) line[length++] = (char)c;
    line[length - (length && line[length - 1] == '\r')] = '\0';
    return c != EOF;
}

void symbols_read_kernel(symbol_table *table, FILE *list) {
    enum { LARGEST_FUNCTION = 1 << 17 };
    for (char line[LONGEST_LINE], *rest; read_line(list, line);) {
        uint64_t address = strtoull(line, &rest, 16);
        if (!address || strlen(rest) < 4) continue;
        char type = rest[1], *name = rest + 3;
        name[strcspn(name, "\t")] = '\0';
        note_landmark(table, name, address);
        bool is_code = strchr("tTwW", type) && strcmp(name, "_etext") != 0;
        uint64_t limit = address + LARGEST_FUNCTION;
        /* Data has no name here, but ends the function before it. */
        ranges_add_open(&table->ranges, address, limit < address ? UINT64_MAX : limit,
                        is_code ? keep_name(table, name, "") : NULL,
                        is_code ? 1 + familiarity(name, type == 't') : 0);
    }
    ranges_sort(&table->ranges);
}

bool symbols_read_jit(symbol_table *table, FILE *map, size_t memory) {
    size_t used = 0;
    for (char line[LONGEST_LINE], *rest; read_line(map, line);) {
        uint64_t start = strtoull(line, &rest, 16), size = strtoull(rest, &rest, 16);
        if (*rest != ' ' || !rest[1]) continue;
        used += 3 * sizeof(range) + strlen(rest);
        if (used > memory) return false;
        ranges_add(&table->ranges, start, start + size, keep_name(table, rest + 1, ""), 0);
    }
    ranges_sort(&table->ranges);
    return true;
}

static void cut_clone_suffix(char *name) {
    static const char *const suffixes[] = {".cold",     ".part", ".isra",       ".constprop",
                                           ".lto_priv", ".llvm", ".localalias", ".__uniq"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        char *suffix = strstr(name, suffixes[i]);
        const char *after = suffix ? suffix + strlen(suffixes[i]) : NULL;
        if (after && (!*after || (*after == '.' && isdigit((unsigned char)after[1]))))
            *suffix = '\0';
    }
}

char *readable_name(const char *symbol) {
    size_t length = strcspn(symbol, "@");
    const char *stub = strcmp(symbol + length, "@plt") == 0 ? "@plt" : "";
    char *bare = tool_need(strndup(symbol, length));
    cut_clone_suffix(bare);
    char *demangled = cplus_demangle(bare, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
    char *name = text_of("%.*s%s", TB_MAX_TEXT / 2, demangled ? demangled : bare, stub);
    free(demangled);
    free(bare);
    return name;
}
