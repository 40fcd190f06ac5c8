/* libdw's own lookups need .debug_aranges, which clang leaves out, and walk a whole unit for each
 * address. So units, and the functions of each unit that is asked about, are indexed here. */
#include "bind/lines.h"

#include <dwarf.h>
#include <stdlib.h>

#include "bind/ranges.h"
#include "cli/tool.h"

enum { DEEPEST_NESTING = 1024 };

typedef struct unit {
    struct unit *next;
    Dwarf_Die head; /* has the line table */
    Dwarf_Die body; /* has the functions: the same entry, or the one in a .dwo file */
    range_table functions;
    bool is_indexed;
} unit;

/* A function or an inlined call, and the calls inlined directly in it or in its blocks. */
typedef struct {
    const void *entry;
    range_table calls;
} inlining_scope;

struct line_index {
    Dwarf *dwarf;
    unit *units;
    range_table by_address;
    inlining_scope scopes[DEEPEST_INLINING]; /* the last at each depth: addresses come in order */
};

static void add_ranges(range_table *table, Dwarf_Die *entry, const void *value) {
    Dwarf_Addr base, start, end;
    /* Linkers move the code that they discard to address 0 or 1. */
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (start > 1) ranges_add(table, start, end, value, 0);
}

line_index *lines_open(Dwarf *dwarf) {
    line_index *index = tool_need(calloc(1, sizeof *index));
    index->dwarf = dwarf;
    Dwarf_Die head;
    uint8_t type;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, &type, &head, NULL) == 0;) {
        if (type != DW_UT_compile && type != DW_UT_skeleton) continue;
        unit *added = tool_need(malloc(sizeof *added));
        *added = (unit){.next = index->units, .head = head, .body = head};
        index->units = added;
        add_ranges(&index->by_address, &head, added);
    }
    ranges_sort(&index->by_address);
    return index;
}

void lines_close(line_index *index) {
    if (!index) return;
    for (unit *next; index->units; index->units = next) {
        next = index->units->next;
        ranges_free(&index->units->functions);
        free(index->units);
    }
    for (size_t i = 0; i < DEEPEST_INLINING; i++) ranges_free(&index->scopes[i].calls);
    ranges_free(&index->by_address);
    free(index);
}

static bool can_hold_functions(int tag) {
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
           tag == DW_TAG_lexical_block || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static void add_functions(range_table *table, Dwarf_Die *parent, unsigned depth) {
    Dwarf_Die child;
    if (depth == DEEPEST_NESTING || dwarf_child(parent, &child) != 0) return;
    do {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram) add_ranges(table, &child, child.addr);
        if (can_hold_functions(tag) && !dwarf_hasattr(&child, DW_AT_declaration))
            add_functions(table, &child, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

static void index_unit(unit *owner) {
    Dwarf_Die split;
    uint8_t type;
    if (dwarf_cu_info(owner->head.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && split.addr)
        owner->body = split;
    add_functions(&owner->functions, &owner->body, 0);
    ranges_sort(&owner->functions);
    owner->is_indexed = true;
}

static const char *text_attribute(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

/* A linkage name that is not mangled is an assembler alias, such as glibc's __GI_read. */
static const char *function_name(Dwarf_Die *entry) {
    const char *name = text_attribute(entry, DW_AT_linkage_name);
    if (!name) name = text_attribute(entry, DW_AT_MIPS_linkage_name);
    bool is_mangled = name && name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
    return is_mangled ? name : text_attribute(entry, DW_AT_name);
}

static void set_call_site(unit *owner, Dwarf_Die *call, source_frame *caller) {
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &number) == 0)
        caller->line = (uint32_t)number;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &number) == 0 &&
        dwarf_getsrcfiles(&owner->head, &files, NULL) == 0)
        caller->file = dwarf_filesrc(files, number, NULL, NULL);
}

static void add_inlined(range_table *table, Dwarf_Die *scope, unsigned depth) {
    Dwarf_Die child;
    if (depth == DEEPEST_NESTING || dwarf_child(scope, &child) != 0) return;
    do {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine) add_ranges(table, &child, child.addr);
        if (tag == DW_TAG_lexical_block) add_inlined(table, &child, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

/* Moves `scope` to the call inlined in it whose code holds `address`, if there is one. */
static bool enter_inlined(line_index *index, size_t depth, uint64_t address, Dwarf_Die *scope) {
    inlining_scope *known = &index->scopes[depth];
    if (known->entry != scope->addr) {
        known->entry = scope->addr;
        known->calls.count = 0;
        add_inlined(&known->calls, scope, 0);
        ranges_sort(&known->calls);
    }
    const range *call = ranges_find(&known->calls, address);
    /* Of calls that overlap, the first in the DWARF stands. */
    for (const range *other = call; other; other = ranges_find_next(&known->calls, other, address))
        if ((const char *)other->value < (const char *)call->value) call = other;
    return call && dwarf_die_addr_die(index->dwarf, (void *)call->value, scope);
}

static void find_functions(line_index *index, unit *owner, uint64_t address, source_chain *chain) {
    Dwarf_Die scope;
    if (!owner->is_indexed) index_unit(owner);
    const range *function = ranges_find(&owner->functions, address);
    if (!function || !dwarf_die_addr_die(index->dwarf, (void *)function->value, &scope)) return;
    chain->frames[0].function = function_name(&scope);
    while (chain->count < DEEPEST_INLINING && enter_inlined(index, chain->count, address, &scope)) {
        set_call_site(owner, &scope, &chain->frames[chain->count - 1]);
        chain->frames[chain->count++] = (source_frame){.function = function_name(&scope)};
    }
}

void lines_find(line_index *index, uint64_t address, source_chain *chain) {
    const range *found = ranges_find(&index->by_address, address);
    chain->count = 0;
    if (!found) return;
    unit *owner = (unit *)found->value;
    chain->directory = text_attribute(&owner->head, DW_AT_comp_dir);
    chain->frames[chain->count++] = (source_frame){0};
    find_functions(index, owner, address, chain);
    Dwarf_Line *row = dwarf_getsrc_die(&owner->head, address);
    int line;
    if (!row || chain->count == DEEPEST_INLINING || dwarf_lineno(row, &line) != 0) return;
    chain->frames[chain->count - 1].file = dwarf_linesrc(row, NULL, NULL);
    chain->frames[chain->count - 1].line = (uint32_t)line;
}
