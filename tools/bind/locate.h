/* Finding the ELF files of a module on this machine. Nothing here can reach a network: libdw's own
 * search, which asks debuginfod servers, is never called. */
#ifndef TOOLS_BIND_LOCATE_H
#define TOOLS_BIND_LOCATE_H

#include <libelf.h>
#include <limits.h>
#include <tracebook.h>

enum { LONGEST_BUILD_ID = 64, BUILD_ID_TEXT = 2 * LONGEST_BUILD_ID + 1 };

typedef struct {
    Elf *elf; /* NULL if there is none */
    int descriptor;
    bool searched; /* it came from a search directory */
    char path[PATH_MAX];
} elf_file;

/* The first file that had the right name and another build id. */
typedef struct {
    char path[PATH_MAX], build_id[BUILD_ID_TEXT];
} refusal;

typedef struct locator locator;

/* `search_dirs` ends with NULL, and must outlive the locator. */
locator *locator_open(const char *const *search_dirs);
void locator_close(locator *where);

/* The program or library that was mapped from `path`. An empty `build_id` accepts any. */
bool locate_code(locator *where, const char *path, tb_bytes build_id, elf_file *found,
                 refusal *refused);

/* A file with DWARF, or else with a full symbol table, for that module. `code` may be empty. */
bool locate_debug(locator *where, const char *path, tb_bytes build_id, const elf_file *code,
                  elf_file *found);

void elf_file_close(elf_file *file);

/* A descriptor for reading, or -1. Paths come from traces: devices and FIFOs are never opened. */
int open_regular_file(const char *path);

Elf_Scn *elf_section_named(Elf *elf, const char *name);
bool elf_has_dwarf(Elf *elf);
tb_bytes elf_build_id(Elf *elf);

/* Old versions of perf pad or cut every build id to 20 bytes. */
bool build_id_matches(tb_bytes recorded, tb_bytes actual);
void build_id_text(tb_bytes build_id, char text[BUILD_ID_TEXT]);

#endif
