/* Writes a result with a chosen number of events over a chosen number of addresses in libc.
 * Usage: workload RESULT calls|samples EVENTS ADDRESSES LIST
 * LIST gets the addresses as a symbolizer takes them, and the path of libc is printed. */
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracebook.h>

enum { DEPTH = 8, FIRST_FUNCTION = 4096 };

static int find_libc(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    for (int i = 0; i < library->dlpi_phnum && strstr(library->dlpi_name, "/libc.so"); i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        uint64_t start = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X)) continue;
        *(tb_module *)context = (tb_module){.start = start,
                                            .end = start + segment->p_memsz,
                                            .file_offset = segment->p_offset,
                                            .path = library->dlpi_name};
        return 1;
    }
    return 0;
}

/* Programs stay in one part of their code for a while, then move on. */
static uint64_t pick(uint64_t event, uint64_t events, uint64_t addresses) {
    static uint64_t random = 1;
    random = random * 6364136223846793005U + 1442695040888963407U;
    return (event * addresses / events + (random >> 33) % 200) % addresses;
}

/* In libc, code lies at its offset in the file. */
static bool list_addresses(const char *path, uint64_t first, uint64_t step, uint64_t count) {
    FILE *list = fopen(path, "w");
    for (uint64_t i = 0; list && i < count; i++) fprintf(list, "0x%" PRIx64 "\n", first + i * step);
    return list && fclose(list) == 0;
}

int main(int argc, char **argv) {
    tb_definition libc = {.section = TB_SECTION_MODULES};
    if (argc != 6 || !dl_iterate_phdr(find_libc, &libc.module)) return 2;
    uint64_t events = strtoull(argv[3], NULL, 10), addresses = strtoull(argv[4], NULL, 10);
    uint64_t first = libc.module.start + FIRST_FUNCTION,
             step = (libc.module.end - first) / addresses;
    if (!list_addresses(argv[5], libc.module.file_offset + FIRST_FUNCTION, step, addresses))
        return 1;
    puts(libc.module.path);
    tb_writer_options options = {.size = sizeof options, .flags = TB_NEVER_DROP};
    tb_writer *writer = tb_writer_open(argv[1], &options, NULL);
    tb_stream *stream = tb_stream_open(writer, "main");
    tb_define(writer, &libc, NULL);
    bool by_calls = strcmp(argv[2], "calls") == 0;
    for (uint64_t i = 0; i < events; i++) {
        uint64_t leaf = by_calls && i % 2 ? 0 : pick(i, events, addresses), frames[DEPTH];
        for (unsigned up = 0; up < DEPTH && !by_calls; up++)
            frames[up] = first + (leaf >> up) * step + (up > 0);
        if (!by_calls)
            tb_sample(stream, i * 1000, 0, (tb_stack){frames, DEPTH, TB_STACK_EXACT}, 1);
        else if (i % 2)
            tb_exit(stream, i * 20);
        else
            tb_enter_frame(stream, i * 20, first + leaf * step);
    }
    return tb_writer_close(writer, NULL) != TB_OK;
}
