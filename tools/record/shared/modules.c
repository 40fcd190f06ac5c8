#include "record/shared/modules.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/shared/build_id.h"

#define KERNEL_HALF UINT64_C(0xff00000000000000)

static char *skip_word(char *text) {
    text += strspn(text, " ");
    return text + strcspn(text, " ");
}

/* START-END rwxp OFFSET DEVICE INODE PATH */
bool mapping_read(FILE *maps, mapping *next) {
    static char line[PATH_MAX + 256];
    char *at = fgets(line, sizeof line, maps);
    if (!at) return false;
    line[strcspn(line, "\n")] = '\0';
    *next = (mapping){.start = strtoull(at, &at, 16)};
    if (*at != '-') return false;
    next->end = strtoull(at + 1, &at, 16);
    if (strlen(at) < 5) return false;
    next->protection = (at[1] == 'r' ? PROT_READ : 0U) | (at[2] == 'w' ? PROT_WRITE : 0U) |
                       (at[3] == 'x' ? PROT_EXEC : 0U);
    next->file_offset = strtoull(at + 5, &at, 16);
    next->inode = strtoull(skip_word(at), &at, 10);
    next->path = at + strspn(at, " ");
    return true;
}

/* Only if the path still leads to the file that was mapped. */
static tb_bytes build_id_on_disk(const mapping *code) {
    struct stat facts;
    if (stat(code->path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_ino != code->inode)
        return (tb_bytes){0};
    int file = open(code->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return (tb_bytes){0};
    tb_bytes id = build_id_in_file(file);
    close(file);
    return id;
}

/* All 64-bit processes share one; a 32-bit process has another. */
static tb_bytes build_id_of_vdso(const mapping *code) {
    uintptr_t image = getauxval(AT_SYSINFO_EHDR);
    if (!image || code->start <= UINT32_MAX) return (tb_bytes){0};
    const ElfW(Ehdr) *header = (const void *)image;
    return build_id_in_memory(image, (const void *)(image + header->e_phoff), header->e_phnum);
}

bool holds_generated_code(const char *path) {
    static const char *const starts[] = {"//anon", "/memfd:", "/dev/zero", "/anon_hugepage",
                                         "/SYSV",  "[heap]",  "[stack",    "[anon"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(path, starts[i], strlen(starts[i])) == 0) return true;
    return !*path;
}

static bool define_module(tb_writer *writer, tb_module module) {
    return tb_define(writer, &(tb_definition){.section = TB_SECTION_MODULES, .module = module},
                     NULL);
}

bool module_write(tb_writer *writer, uint32_t process, uint64_t time, const mapping *code) {
    if (!(code->protection & PROT_EXEC) || code->start >= KERNEL_HALF) return true;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", code->path);
    tb_module module = {process,   TB_MODULE_FILE,    time, code->start,
                        code->end, code->file_offset, path, code->build_id};
    if (holds_generated_code(path)) {
        module.kind = TB_MODULE_JIT;
        module.path = "[jit]";
        module.file_offset = code->start;
    } else if (strcmp(path, "[vdso]") == 0) {
        module.build_id = build_id_of_vdso(code);
    } else if (!module.build_id.size) {
        module.build_id = build_id_on_disk(code);
    }
    /* With a build id, a copy found elsewhere under the same name can be trusted. */
    char *mark = strstr(path, " (deleted)");
    if (mark && module.build_id.size && !mark[strlen(" (deleted)")]) *mark = '\0';
    return define_module(writer, module);
}

/* 0 where the kernel hides its addresses. */
static uint64_t kernel_text_start(const char **module_name) {
    char line[256];
    uint64_t start = 0;
    FILE *symbols = fopen("/proc/kallsyms", "re");
    if (!symbols) return 0;
    for (int after = 0; after < 64 && fgets(line, sizeof line, symbols); after += start != 0) {
        bool is_text = strstr(line, " _text\n");
        if (!is_text && !strstr(line, " _stext\n")) continue;
        start = strtoull(line, NULL, 16);
        *module_name = is_text ? "[kernel]" : "[kernel]_stext";
        if (is_text || !start) break;
    }
    fclose(symbols);
    return start;
}

/* The image can be bound after a reboot too; loadable modules and BPF only during this boot. */
void modules_write_kernel(tb_writer *writer) {
    tb_module module = {
        .kind = TB_MODULE_KERNEL, .start = KERNEL_HALF, .end = UINT64_MAX, .path = "[kernel]"};
    define_module(writer, module);
    module.start = kernel_text_start(&module.path);
    if (!module.start) return;
#ifdef __x86_64__
    module.end = UINT64_C(0xffffffffa0000000); /* where loadable modules start, */
    if (module.start >= module.end - (64 << 20)) module.end += 512 << 20; /* or with KASLR */
#endif
    char notes[MOST_NOTES];
    module.build_id = build_id_of_kernel(notes);
    define_module(writer, module);
}
