#include "formats/perf/modules.h"

#include "record/shared/modules.h"

static const char KERNEL_NAME[] = "[kernel.kallsyms]";

/* perf names a symbol after the kernel's name, and gives its address as the file offset. Counted
 * from that symbol, addresses are the same in every boot. */
static void place_kernel(const perf_layout *layout, tb_module *module) {
    const char *anchor = module->path + sizeof KERNEL_NAME - 1;
    bool is_anchored = module->file_offset && module->file_offset >= module->start &&
                       (strcmp(anchor, "_text") == 0 || strcmp(anchor, "_stext") == 0);
    if (!module->build_id.size)
        module->build_id = build_id_of(layout, (tb_bytes){KERNEL_NAME, sizeof KERNEL_NAME - 1});
    if (is_anchored) module->start = module->file_offset;
    if (!is_anchored) module->build_id = (tb_bytes){0};
    if (!module->start) module->start = UINT64_C(1) << 63; /* the addresses were hidden */
    module->path = strcmp(anchor, "_stext") == 0 ? "[kernel]_stext" : "[kernel]";
    module->file_offset = 0;
}

bool module_of_record(const perf_layout *layout, const perf_record *record, tb_module *module) {
    enum { IDENTITY_SIZE = 24 };
    byte_cursor in = record_body(record, layout->big_endian);
    unsigned misc = record->header.misc, mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    take_u64(&in); /* pid, tid */
    *module = (tb_module){.time = record->time, .start = take_u64(&in)};
    if (__builtin_add_overflow(module->start, take_u64(&in), &module->end))
        module->end = UINT64_MAX;
    module->file_offset = take_u64(&in);
    if (record->header.type == PERF_RECORD_MMAP2) {
        byte_cursor identity = take_child(&in, IDENTITY_SIZE);
        uint8_t size = take_u8(&identity);
        take_bytes(&identity, 3);
        if (misc & MISC_MMAP_BUILD_ID) module->build_id = take_bytes(&identity, size);
        take_u64(&in); /* protection, flags */
    }
    tb_bytes path = take_string(&in);
    module->path = path.data;
    if (!module->build_id.size) module->build_id = build_id_of(layout, path);
    if (mode == PERF_RECORD_MISC_KERNEL) {
        module->kind = TB_MODULE_KERNEL;
        if (strncmp(path.data, KERNEL_NAME, sizeof KERNEL_NAME - 1) == 0)
            place_kernel(layout, module);
    } else if (holds_generated_code(path.data)) {
        module->kind = TB_MODULE_JIT;
        module->file_offset = 0;
    }
    return is_host_mode(mode) && !(misc & PERF_RECORD_MISC_MMAP_DATA) &&
           module->start < module->end;
}
