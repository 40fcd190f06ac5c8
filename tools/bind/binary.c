#include "bind/binary.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "cli/tool.h"

/* libdw would take any file of the right name, so it is only left to read DWARF whose shared part
 * has been found here, by build id. */
static bool attach_shared_dwarf(binary *opened, locator *where, const elf_file *owner) {
    const char *name;
    const void *id;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(opened->dwarf, &name, &id);
    if (size <= 0) return size == 0;
    char path[2 * PATH_MAX], real[PATH_MAX];
    const char *beside = realpath(owner->path, real) ? real : owner->path;
    int directory = *name == '/' ? 0 : (int)(basename(beside) - beside);
    snprintf(path, sizeof path, "%.*s%s", directory, beside, name);
    const elf_file none = {0};
    if (!locate_debug(where, path, (tb_bytes){id, (size_t)size}, &none, &opened->shared_debug))
        return false;
    opened->shared_dwarf = dwarf_begin_elf(opened->shared_debug.elf, DWARF_C_READ, NULL);
    if (opened->shared_dwarf) dwarf_setalt(opened->dwarf, opened->shared_dwarf);
    return opened->shared_dwarf;
}

binary *binary_open(locator *where, const char *path, tb_bytes build_id, refusal *refused) {
    binary *opened = tool_need(calloc(1, sizeof *opened));
    if (locate_code(where, path, build_id, &opened->code, refused))
        build_id = elf_build_id(opened->code.elf);
    locate_debug(where, path, build_id, &opened->code, &opened->debug);
    const elf_file *fullest = opened->debug.elf ? &opened->debug : &opened->code;
    if (!fullest->elf) {
        free(opened);
        return NULL;
    }
    symbols_add_elf(&opened->symbols, opened->code.elf);
    symbols_add_elf(&opened->symbols, opened->debug.elf);
    ranges_sort(&opened->symbols.ranges);
    opened->dwarf = dwarf_begin_elf(fullest->elf, DWARF_C_READ, NULL);
    if (opened->dwarf && attach_shared_dwarf(opened, where, fullest))
        opened->lines = lines_open(opened->dwarf);
    return opened;
}

void binary_close(binary *opened) {
    if (!opened) return;
    symbols_free(&opened->symbols);
    lines_close(opened->lines);
    dwarf_end(opened->dwarf);
    dwarf_end(opened->shared_dwarf);
    elf_file_close(&opened->shared_debug);
    elf_file_close(&opened->debug);
    elf_file_close(&opened->code);
    free(opened);
}

static bool is_code_segment(const GElf_Phdr *segment) {
    return segment->p_type == PT_LOAD && (segment->p_flags & PF_X);
}

static bool address_by_offset(Elf *code, uint64_t offset, uint64_t *linked) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(code, i, &segment); i++)
        if (is_code_segment(&segment) && offset - segment.p_offset < segment.p_filesz) {
            *linked = offset - segment.p_offset + segment.p_vaddr;
            return true;
        }
    return false;
}

/* A debug file has lost the segments' file offsets. Its only code segment is still known to be the
 * mapped one if both span the same pages. */
static bool address_by_extent(Elf *debug, const tb_module *module, uint64_t address,
                              uint64_t *linked) {
    GElf_Phdr segment, code = {0};
    for (int i = 0; gelf_getphdr(debug, i, &segment); i++) {
        if (!is_code_segment(&segment)) continue;
        if (code.p_memsz) return false;
        code = segment;
    }
    for (uint64_t page = 4 << 10; page <= 64 << 10; page *= 4) {
        uint64_t first = code.p_vaddr & -page;
        uint64_t end = (code.p_vaddr + code.p_memsz + page - 1) & -page;
        *linked = address - module->start + first;
        if (module->start % page == 0 && end - first == module->end - module->start) return true;
    }
    return false;
}

bool binary_address(const binary *opened, const tb_module *module, uint64_t address,
                    uint64_t *linked) {
    if (module->kind == TB_MODULE_KERNEL) {
        uint64_t anchor = symbols_anchor(&opened->symbols, module->path);
        *linked = address - module->start + anchor;
        return anchor && *linked < opened->symbols.text_end;
    }
    if (!opened->code.elf) return address_by_extent(opened->debug.elf, module, address, linked);
    return address_by_offset(opened->code.elf, address - module->start + module->file_offset,
                             linked);
}

void binary_describe(binary *opened, uint64_t linked, source_chain *chain) {
    chain->count = 0;
    if (opened->lines) lines_find(opened->lines, linked, chain);
    const range *symbol = ranges_find(&opened->symbols.ranges, linked);
    if (!chain->count) chain->frames[chain->count++] = (source_frame){0};
    /* The symbol's name is the one that a stripped copy and other profilers give. */
    if (symbol) chain->frames[0].function = symbol->value;
    if (!chain->frames[0].function) chain->count = 0;
}
