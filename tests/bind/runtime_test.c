/* Code that has no file: a JIT's, the kernel's and the vdso. */
#include <dlfcn.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "bind/traces.h"

TestSuite(bind_runtime, .init = scratch_enter, .fini = scratch_leave);

static const tb_module ANONYMOUS = {.kind = TB_MODULE_JIT, .start = 1, .end = INT64_MAX};

Test(bind_runtime, the_map_of_node_names_its_functions) {
    uint64_t pid = strtoull(
        expect(0,
               "node --perf-basic-prof -e 'function spin(n) { let s = 0; while (n--) s += n %% 7;"
               "return s } for (let i = 0; i < 3000; i++) spin(3000); console.log(process.pid)'"),
        NULL, 10);
    const char *line = expect(0, "grep '[*^]spin' /tmp/perf-%" PRIu64 ".map | tail -1", pid);
    trace out = trace_begin("result", pid, ANONYMOUS);
    trace_sample(&out, strtoull(line, NULL, 16) + 4);
    trace_end(&out);
    expect(0, "tbfinalize result; rm /tmp/perf-%" PRIu64 ".map", pid);
    assert_contains(frames_of("result", WITH_FUNCTIONS), "spin [eval]:1");
}

Test(bind_runtime, replaced_code_and_a_torn_line_name_nothing) {
    trace out = trace_begin("result", 99999999, ANONYMOUS);
    const uint64_t addresses[] = {0x1000, 0x1090, 0x1100, 0x2000, 0x3000};
    for (size_t i = 0; i < 5; i++) trace_sample(&out, addresses[i]);
    trace_end(&out);
    expect(0, "printf '1000 100 old one\\nnonsense\\n0x1080 0x100 new\\n2000 8 twice\\n"
              "2000 8 twice\\n3000 10 tor' > result/perf-99999999.map && tbfinalize result");
    frames_of("result", WITH_FUNCTIONS);
    cr_assert_str_eq(expect(0, "sed 's/.*0x.*/-/' frames"), "old one?\n-\nnew?\ntwice?\n-\n");
}

static uint64_t kernel_symbol(const char *name) {
    uint64_t address = strtoull(run("grep -m1 ' %s$' /proc/kallsyms", name).out, NULL, 16);
    if (!address) cr_skip_test("/proc/kallsyms does not show %s", name);
    return address;
}

static const char *bind_in_kernel(tb_module module, uint64_t address, bool is_this_boot) {
    expect(0, "rm -rf result");
    module.kind = TB_MODULE_KERNEL;
    module.path = "[kernel]_stext";
    trace out = trace_begin("result", 0, module);
    if (!is_this_boot) tb_set_property(out.writer, "imported_from", "another boot");
    trace_sample(&out, address);
    trace_end(&out);
    expect(0, "tbfinalize result");
    return frames_of("result", WITH_FUNCTIONS);
}

Test(bind_runtime, kernel_symbols_serve_only_the_same_kernel) {
    const uint64_t shift = 2 << 20, read = kernel_symbol("vfs_read") + 4;
    tb_module here = {.start = kernel_symbol("_stext"), .end = kernel_symbol("_etext")};
    tb_module moved = {.start = here.start + shift, .end = here.end + shift};
    cr_assert_str_eq(bind_in_kernel(here, read, true), "vfs_read\n");
    cr_assert_str_eq(bind_in_kernel(here, read, false), "vfs_read?\n");
    assert_contains(bind_in_kernel(moved, read + shift, false), "+0x");
    here.build_id = (tb_bytes){"another kernel's id.", 20};
    assert_contains(bind_in_kernel(here, read, false), "+0x");

    expect(0, "cat /sys/kernel/notes > notes");
    size_t size;
    const char *notes = read_file("notes", &size), *note = memmem(notes, size, "\3\0\0\0GNU", 8);
    if (!note) cr_skip_test("the kernel has no build id");
    moved.build_id = (tb_bytes){note + 8, 20};
    cr_assert_str_eq(bind_in_kernel(moved, read + shift, false), "vfs_read\n");
}

Test(bind_runtime, the_vdso_is_bound_in_the_same_boot) {
    void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *function = vdso ? dlsym(vdso, "__vdso_clock_getres") : NULL;
    if (!function) cr_skip_test("no such vdso function on this processor");
    uint64_t start = getauxval(AT_SYSINFO_EHDR);
    trace out = trace_begin("result", 0,
                            (tb_module){.start = start, .end = start + 8192, .path = "[vdso]"});
    trace_sample(&out, (uintptr_t)function);
    trace_end(&out);
    expect(0, "tbfinalize result");
    assert_contains(frames_of("result", WITH_FUNCTIONS), "clock_getres\n");
}
