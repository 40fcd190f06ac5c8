#include "bind/traces.h"

#include <gelf.h>
#include <inttypes.h>

#include "bind/locate.h"

void build_subject(const char *compiler, const char *output) {
    expect(0, "%s -O2 -Wl,--build-id $TOP/tests/bind/programs/subject.cpp -o %s", compiler, output);
}

tb_module module_of(const char *binary) {
    static char paths[4][PATH_MAX];
    static unsigned used;
    size_t size;
    char *bytes = read_file(binary, &size);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(bytes, size);
    GElf_Phdr code = {0};
    for (int i = 0; code.p_type != PT_LOAD || !(code.p_flags & PF_X); i++)
        cr_assert(gelf_getphdr(elf, i, &code));
    tb_bytes id = elf_build_id(elf);
    tb_module module = {
        .start = LOAD_BIAS + (code.p_vaddr & ~UINT64_C(4095)),
        .end = LOAD_BIAS + ((code.p_vaddr + code.p_memsz + 4095) & ~UINT64_C(4095)),
        .file_offset = code.p_offset & ~UINT64_C(4095),
        .path = realpath(binary, paths[used++ % 4]),
        .build_id = {id.size ? memmem(bytes, size, id.data, id.size) : NULL, id.size}};
    elf_end(elf);
    return module;
}

uint64_t address_of(const char *binary, const char *symbol) {
    return strtoull(expect(0, "nm %s | grep ' %s$'", binary, symbol), NULL, 16);
}

trace trace_begin(const char *result, uint64_t pid, tb_module module) {
    trace out = {.writer = tb_writer_open(result, NULL, NULL), .time = 1000};
    tb_definition process = {.section = TB_SECTION_PROCESSES, .process.pid = pid};
    module.process = pid ? tb_define(out.writer, &process, NULL) : 0;
    cr_assert(tb_define(out.writer, &(tb_definition){TB_SECTION_MODULES, .module = module}, NULL));
    tb_stream_options options = {.size = sizeof options, .process = module.process};
    out.stream = tb_stream_open_with(out.writer, &options, NULL);
    return out;
}

void trace_sample(trace *out, uint64_t address) {
    tb_stack stack = {&address, 1, TB_STACK_EXACT};
    if (tb_sample(out->stream, out->time++, 0, stack, 1) != TB_OK) cr_assert_fail("not written");
}

void trace_end(trace *out) {
    cr_assert_eq(tb_writer_close(out->writer, NULL), TB_OK);
}

void trace_all_code(const char *result, const char *binary, tb_module module) {
    const char *list =
        expect(0,
               "objdump -d --no-show-raw-insn -j .text %s | awk '/>:$/ { wanted = /<(_Z|_R|main)/ }"
               " wanted && /^ *[0-9a-f]+:/ && !/nop|xchg|int3|udf/ { sub(\":\", \"\"); print $1 }'"
               " | tee addresses",
               binary);
    trace out = trace_begin(result, 0, module);
    for (char *rest = (char *)list; rest[0] && rest[1];)
        trace_sample(&out, LOAD_BIAS + strtoull(rest, &rest, 16));
    cr_assert_gt(out.time, 1050);
    trace_end(&out);
}

static void print_frame(FILE *out, const tb_event *event, uint64_t frame, unsigned what) {
    tb_file *file = event->stream->file;
    const tb_place *place = tb_resolve(file, event->stream->process, event->time, frame);
    const char *mark = place->flags & TB_SYMBOL_UNVERIFIED ? "?" : "";
    if (!place->location) fprintf(out, "%s\n", place->name);
    tb_definition entry;
    for (uint32_t id = place->location; id; id = entry.location.inlined_into) {
        if (!tb_lookup(file, TB_SECTION_LOCATIONS, id, &entry)) cr_assert_fail("no location");
        if (what & WITH_FUNCTIONS) fprintf(out, "%s%s\n", entry.location.function, mark);
        if (what & WITH_LINES)
            fprintf(out, "%s:%" PRIu32 "\n", entry.location.file, entry.location.line);
    }
}

const char *frames_of(const char *result, unsigned what) {
    FILE *out = fopen("frames", "w");
    tb_reader *reader = tb_reader_open(result, NULL, NULL);
    for (const tb_event *event; (event = tb_reader_next(reader));) {
        if (event->site.kind == TB_ENTER) print_frame(out, event, event->site.frame, what);
        for (uint32_t i = 0; event->site.kind == TB_SAMPLE && i < event->values->stack.count; i++)
            print_frame(out, event, tb_stack_frame(&event->values->stack, i), what);
    }
    cr_assert(reader && tb_reader_close(reader, NULL) == TB_OK && fclose(out) == 0);
    return read_file("frames", NULL);
}
