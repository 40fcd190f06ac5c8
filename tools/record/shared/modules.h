/* What is mapped in processes and in the kernel, written as modules. */
#ifndef TOOLS_RECORD_SHARED_MODULES_H
#define TOOLS_RECORD_SHARED_MODULES_H

#include <stdio.h>
#include <tracebook.h>

typedef struct {
    uint64_t start, end, file_offset, inode;
    uint32_t protection; /* PROT_* */
    const char *path;    /* as the kernel names it */
    tb_bytes build_id;   /* if the kernel gave it */
} mapping;

/* The next line of a /proc/PID/maps; its path is valid until the next call. */
bool mapping_read(FILE *maps, mapping *next);

/* Whether the kernel's name for a mapping says that no file holds its code. */
bool holds_generated_code(const char *path);

/* Does nothing unless the mapping holds code. False if the writer has no room for it. */
bool module_write(tb_writer *writer, uint32_t process, uint64_t time, const mapping *code);

void modules_write_kernel(tb_writer *writer);

#endif
