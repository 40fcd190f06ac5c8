#include "bind/locate.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fts.h>
#include <gelf.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/tool.h"

enum { PERF_BUILD_ID = 20, MOST_INDEXED_FILES = 200000 };
static const char SYSTEM_DEBUG[] = "/usr/lib/debug";

typedef struct indexed {
    struct indexed *next;
    tb_bytes build_id;
    char path[]; /* then the build id's bytes */
} indexed;

struct locator {
    const char *const *dirs;
    indexed *index; /* the ELF files anywhere below `dirs` */
    bool is_indexed;
};

int open_regular_file(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)) return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static bool elf_file_open(elf_file *file) {
    file->elf = NULL;
    if ((file->descriptor = open_regular_file(file->path)) < 0) return false;
    file->elf = elf_begin(file->descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (elf_kind(file->elf) == ELF_K_ELF) return true;
    elf_end(file->elf);
    close(file->descriptor);
    file->elf = NULL;
    return false;
}

void elf_file_close(elf_file *file) {
    if (!file->elf) return;
    elf_end(file->elf);
    if (file->descriptor >= 0) close(file->descriptor);
    file->elf = NULL;
}

Elf_Scn *elf_section_named(Elf *elf, const char *name) {
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0) return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS) continue;
        const char *its_name = elf_strptr(elf, names, header.sh_name);
        if (its_name && strcmp(its_name, name) == 0) return section;
    }
    return NULL;
}

bool elf_has_dwarf(Elf *elf) {
    return elf_section_named(elf, ".debug_info") || elf_section_named(elf, ".zdebug_info") ||
           elf_section_named(elf, ".debug_str");
}

static bool elf_has_symbols(Elf *elf) {
    return elf_section_named(elf, ".symtab");
}

/* A separate debug file has the build id too, but its code sections hold no bytes. */
static bool elf_has_code(Elf *elf) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
            return header.sh_type != SHT_NOBITS;
    return true;
}

tb_bytes elf_build_id(Elf *elf) {
    const void *bytes = NULL;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    return (tb_bytes){bytes, size > 0 ? (size_t)size : 0};
}

bool build_id_matches(tb_bytes recorded, tb_bytes actual) {
    if (!actual.size || (recorded.size != actual.size && recorded.size != PERF_BUILD_ID))
        return false;
    for (size_t i = 0; i < recorded.size; i++)
        if (recorded.data[i] != (i < actual.size ? actual.data[i] : 0)) return false;
    return true;
}

void build_id_text(tb_bytes build_id, char text[BUILD_ID_TEXT]) {
    *text = '\0';
    for (size_t i = 0; i < build_id.size && i < LONGEST_BUILD_ID; i++)
        snprintf(text + 2 * i, 3, "%02x", (unsigned char)build_id.data[i]);
}

static void index_file(locator *where, const char *path) {
    elf_file file;
    snprintf(file.path, sizeof file.path, "%s", path);
    if (!elf_file_open(&file)) return;
    tb_bytes id = elf_build_id(file.elf);
    if (id.size && id.size <= LONGEST_BUILD_ID) {
        size_t path_size = strlen(path) + 1;
        indexed *entry = tool_need(malloc(sizeof *entry + path_size + id.size));
        entry->next = where->index;
        entry->build_id = (tb_bytes){memcpy(entry->path + path_size, id.data, id.size), id.size};
        memcpy(entry->path, path, path_size);
        where->index = entry;
    }
    elf_file_close(&file);
}

static void index_search_dirs(locator *where) {
    where->is_indexed = true;
    if (!*where->dirs) return;
    int flags = FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR;
    FTS *walk = tool_need(fts_open((char *const *)where->dirs, flags, NULL));
    size_t files = 0;
    for (FTSENT *entry; files < MOST_INDEXED_FILES && (entry = fts_read(walk)); files++)
        if (entry->fts_info == FTS_SL || entry->fts_info == FTS_F) {
            /* Files of /proc and /sys have no blocks; reading some of them has effects. */
            struct stat facts;
            if (stat(entry->fts_path, &facts) == 0 && facts.st_blocks)
                index_file(where, entry->fts_path);
        }
    if (files == MOST_INDEXED_FILES)
        tool_say("only the first %d files below --search-dir were searched; name a directory "
                 "closer to the binaries",
                 MOST_INDEXED_FILES);
    fts_close(walk);
}

locator *locator_open(const char *const *search_dirs) {
    elf_version(EV_CURRENT);
    locator *where = tool_need(calloc(1, sizeof *where));
    where->dirs = search_dirs;
    return where;
}

void locator_close(locator *where) {
    for (indexed *next; where->index; where->index = next) {
        next = where->index->next;
        free(where->index);
    }
    free(where);
}

typedef struct {
    locator *where;
    tb_bytes build_id;
    const GElf_Word *checksum; /* from .gnu_debuglink, where there is no build id */
    bool (*suits)(Elf *elf);
    elf_file *found;
    refusal *refused;
} search;

static bool accepts(const search *wanted) {
    Elf *elf = wanted->found->elf;
    if (!wanted->suits(elf)) return false;
    if (wanted->checksum) {
        size_t size = 0;
        const char *bytes = elf_rawfile(elf, &size);
        return bytes && crc32_z(0, (const Bytef *)bytes, size) == *wanted->checksum;
    }
    if (!wanted->build_id.size || build_id_matches(wanted->build_id, elf_build_id(elf)))
        return true;
    if (wanted->refused && !*wanted->refused->path) {
        memcpy(wanted->refused->path, wanted->found->path, PATH_MAX);
        build_id_text(elf_build_id(elf), wanted->refused->build_id);
    }
    return false;
}

__attribute__((format(printf, 2, 3))) static bool try_path(const search *wanted, const char *format,
                                                           ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(wanted->found->path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= PATH_MAX || !elf_file_open(wanted->found)) return false;
    if (accepts(wanted)) return true;
    elf_file_close(wanted->found);
    return false;
}

/* For /a/b/c: DIR/a/b/c, DIR/b/c and DIR/c. */
static bool try_search_dirs(const search *wanted, const char *path) {
    for (const char *const *dir = wanted->where->dirs; *dir; dir++)
        for (const char *rest = path; rest; rest = strchr(rest, '/')) {
            rest += strspn(rest, "/");
            if (try_path(wanted, "%s/%s", *dir, rest)) return true;
        }
    return false;
}

static bool try_build_id(const search *wanted) {
    char id[BUILD_ID_TEXT];
    if (!wanted->build_id.size) return false;
    build_id_text(wanted->build_id, id);
    if (try_path(wanted, "%s/.build-id/%.2s/%s.debug", SYSTEM_DEBUG, id, id + 2)) return true;
    for (const char *const *dir = wanted->where->dirs; *dir; dir++)
        if (try_path(wanted, "%s/.build-id/%.2s/%s.debug", *dir, id, id + 2) ||
            try_path(wanted, "%s/.build-id/%.2s/%s", *dir, id, id + 2) ||
            try_path(wanted, "%s%s/.build-id/%.2s/%s.debug", *dir, SYSTEM_DEBUG, id, id + 2))
            return true;
    if (!wanted->where->is_indexed) index_search_dirs(wanted->where);
    for (const indexed *entry = wanted->where->index; entry; entry = entry->next)
        if (build_id_matches(wanted->build_id, entry->build_id) &&
            try_path(wanted, "%s", entry->path))
            return true;
    return false;
}

/* The kernel maps the same image into this process. Its section headers come last. */
static bool try_own_vdso(const search *wanted) {
    GElf_Ehdr *image = (GElf_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!image || image->e_ident[EI_CLASS] != ELFCLASS64) return false;
    size_t size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
    *wanted->found = (elf_file){elf_memory((char *)image, size), -1, false, "[vdso]"};
    if (wanted->found->elf && accepts(wanted)) return true;
    elf_file_close(wanted->found);
    return false;
}

bool locate_code(locator *where, const char *path, tb_bytes build_id, elf_file *found,
                 refusal *refused) {
    search wanted = {where, build_id, NULL, elf_has_code, found, refused};
    found->elf = NULL;
    if ((found->searched = try_search_dirs(&wanted, path))) return true;
    if (strcmp(path, "[vdso]") == 0 && try_own_vdso(&wanted)) return true;
    return (*path != '[' && try_path(&wanted, "%s", path)) || try_build_id(&wanted);
}

static bool try_debug_link(search wanted, const char *path, const elf_file *code) {
    GElf_Word checksum;
    const char *link = code->elf ? dwelf_elf_gnu_debuglink(code->elf, &checksum) : NULL;
    if (!link) return false;
    if (!wanted.build_id.size) wanted.checksum = &checksum;
    int here = (int)(basename(code->path) - code->path), there = (int)(basename(path) - path);
    return try_path(&wanted, "%.*s%s", here, code->path, link) ||
           try_path(&wanted, "%.*s.debug/%s", here, code->path, link) ||
           try_path(&wanted, "%s/%.*s%s", SYSTEM_DEBUG, there, path, link) ||
           try_search_dirs(&wanted, link);
}

bool locate_debug(locator *where, const char *path, tb_bytes build_id, const elf_file *code,
                  elf_file *found) {
    bool (*const choices[])(Elf *) = {elf_has_dwarf, elf_has_symbols};
    found->elf = NULL;
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        if (choices[i](code->elf)) return false;
        search wanted = {where, build_id, NULL, choices[i], found, NULL};
        if (try_debug_link(wanted, path, code)) return true;
        if (build_id.size && (try_path(&wanted, "%s", path) || try_build_id(&wanted))) return true;
    }
    return false;
}
