#include "formats/perf/unwind.h"

#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bind/binary.h"
#include "bind/search_dirs.h"

enum { SESSIONS = 16, MOST_BINARIES_TOLD = 10, MOST_REGISTERS = 32, LONGEST_MAPPING_LIST = 65536 };

/* perf's number for each DWARF register, from the kernel's asm/perf_regs.h. */
typedef struct {
    GElf_Half machine;
    unsigned count, stack_pointer, program_counter;
    uint8_t numbers[MOST_REGISTERS];
} register_set;

static const register_set register_sets[] = {
    {EM_X86_64, 17, 7, 8, {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8}},
    {EM_AARCH64, 32, 31, 32, {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                              16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}}};

/* libdw's picture of one process. Modules are added as frames reach them. */
typedef struct {
    Dwfl *dwfl;
    uint64_t version, last_used;
    const register_set *registers; /* NULL until it is attached */
} session;

struct unwinder {
    const perf_layout *layout;
    locator *where;
    id_map missing; /* binaries that were looked for in vain */
    session sessions[SESSIONS];
    uint64_t samples;

    /* The sample at hand. */
    session *current;
    const process *owner;
    const perf_record *record;
    frame_list *list;
    bool skips_frame;
    uint64_t outermost; /* an address in the last frame so far */
};

unwinder *unwinder_open(const perf_layout *layout) {
    unwinder *state = tool_need(calloc(1, sizeof *state));
    state->layout = layout;
    state->where = locator_open(search_dirs());
    return state;
}

void unwinder_close(unwinder *state) {
    for (size_t i = 0; i < SESSIONS; i++) dwfl_end(state->sessions[i].dwfl);
    if (state->missing.count > MOST_BINARIES_TOLD)
        tool_say("%s: %zu more binaries are missing", state->layout->pass->path,
                 state->missing.count - MOST_BINARIES_TOLD);
    id_map_clear(&state->missing);
    locator_close(state->where);
    free(state);
}

static bool read_register(const unwinder *state, unsigned number, uint64_t *value) {
    uint64_t mask = state->record->event->user_registers, bit = UINT64_C(1) << number;
    byte_cursor in = cursor_over(state->record->sample.registers, state->layout->big_endian);
    take_array(&in, (uint64_t)__builtin_popcountll(mask & (bit - 1)), sizeof *value);
    *value = take_u64(&in);
    return (mask & bit) && !in.failed;
}

static bool set_registers(Dwfl_Thread *thread, void *context) {
    const unwinder *state = context;
    const register_set *set = state->current->registers;
    uint64_t value;
    for (unsigned i = 0; i < set->count; i++)
        if (read_register(state, set->numbers[i], &value) &&
            !dwfl_thread_state_registers(thread, (int)i, 1, &value))
            return false;
    if (!read_register(state, set->program_counter, &value)) return false;
    dwfl_thread_state_register_pc(thread, value);
    return true;
}

static bool read_stack(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *value, void *context) {
    unwinder *state = context;
    byte_cursor in = cursor_over(state->record->sample.stack, state->layout->big_endian);
    uint64_t top;
    (void)dwfl;
    if (!read_register(state, state->current->registers->stack_pointer, &top)) return false;
    take_bytes(&in, address - top);
    *value = take_u64(&in);
    return !in.failed;
}

static pid_t only_thread(Dwfl *dwfl, void *context, void **thread_context) {
    (void)dwfl;
    if (*thread_context) return 0;
    *thread_context = context;
    return 1;
}

/* libdw's own search would ask debuginfod servers. */
static int no_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                         const char *file, const char *link, GElf_Word checksum, char **found) {
    (void)module, (void)user, (void)name, (void)base, (void)file, (void)link, (void)checksum;
    (void)found;
    return -1;
}

static void tell_missing(const unwinder *state, const tb_module *module, const refusal *refused) {
    char id[BUILD_ID_TEXT];
    build_id_text(module->build_id, id);
    tool_say("%s: stacks end at %s: unwinding needs that file%s%s%s%s; import again with "
             "--search-dir DIR",
             state->layout->pass->path, module->path, *id ? " with build id " : "", id,
             *refused->path ? ", which is not that of " : "", refused->path);
}

static bool find_binary(unwinder *state, const tb_module *module, elf_file *found) {
    uint64_t key = id_of_bytes(0, module->path, strlen(module->path));
    key = id_of_bytes(key, module->build_id.data, module->build_id.size);
    refusal refused = {0};
    if (id_map_get(&state->missing, key) || (*module->path == '[' && !module->build_id.size))
        return false;
    if (locate_code(state->where, module->path, module->build_id, found, &refused)) return true;
    id_map_set(&state->missing, key, 1);
    if (state->missing.count <= MOST_BINARIES_TOLD) tell_missing(state, module, &refused);
    return false;
}

/* libdw takes only descriptors, and the vdso has none. */
static int descriptor_of(const elf_file *file) {
    if (file->descriptor >= 0) return dup(file->descriptor);
    size_t size = 0;
    const char *image = elf_rawfile(file->elf, &size);
    int copy = memfd_create("vdso", MFD_CLOEXEC);
    if (copy < 0 || write(copy, image, size) == (ssize_t)size) return copy;
    close(copy);
    return -1;
}

static void attach(unwinder *state, Elf *elf) {
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = only_thread,
                                                    .memory_read = read_stack,
                                                    .set_initial_registers = set_registers};
    GElf_Ehdr header;
    if (state->current->registers || !gelf_getehdr(elf, &header)) return;
    for (size_t i = 0; i < sizeof register_sets / sizeof *register_sets; i++)
        if (register_sets[i].machine == header.e_machine &&
            dwfl_attach_state(state->current->dwfl, NULL, 1, &callbacks, state))
            state->current->registers = &register_sets[i];
}

static bool is_reported(Dwfl *dwfl, uint64_t address) {
    Dwarf_Addr start = 0, end = 0;
    dwfl_module_info(dwfl_addrmodule(dwfl, address), NULL, &start, &end, NULL, NULL, NULL, NULL);
    return address >= start && address < end;
}

/* Whether libdw has, or can be given, the binary that holds `address`. */
static bool provide_binary(unwinder *state, uint64_t address) {
    Dwfl *dwfl = state->current->dwfl;
    if (is_reported(dwfl, address)) return true;
    const mapping *each = state->owner->mappings;
    for (size_t seen = 0; each && (address < each->module.start || address >= each->module.end);)
        each = ++seen < LONGEST_MAPPING_LIST ? each->older : NULL;
    binary file = {0};
    uint64_t linked;
    if (!each || !find_binary(state, &each->module, &file.code)) return false;
    int descriptor =
        binary_address(&file, &each->module, address, &linked) ? descriptor_of(&file.code) : -1;
    bool is_added = descriptor >= 0 && dwfl_report_elf(dwfl, each->module.path, file.code.path,
                                                       descriptor, address - linked, true);
    if (is_added) attach(state, file.code.elf);
    if (!is_added && descriptor >= 0) close(descriptor);
    elf_file_close(&file.code);
    return is_added;
}

static int take_frame(Dwfl_Frame *frame, void *context) {
    unwinder *state = context;
    Dwarf_Addr address;
    bool is_exact = state->skips_frame;
    if (!dwfl_frame_pc(frame, &address, NULL)) return DWARF_CB_ABORT;
    /* To tell whether the frame was interrupted, libdw already steps to its caller. */
    bool can_go_on = provide_binary(state, address) || provide_binary(state, address - 1);
    if (can_go_on) dwfl_frame_pc(frame, &address, &is_exact);
    state->outermost = address - !is_exact;
    if (!state->skips_frame && !frames_add(state->list, address, is_exact)) return DWARF_CB_ABORT;
    state->skips_frame = false;
    return can_go_on ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static session *session_for(unwinder *state, const process *owner) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = no_debug_file};
    session *oldest = state->sessions;
    for (session *each = state->sessions; each < state->sessions + SESSIONS; each++) {
        if (each->version == owner->version) return each;
        if (each->last_used < oldest->last_used) oldest = each;
    }
    dwfl_end(oldest->dwfl);
    *oldest = (session){tool_need(dwfl_begin(&callbacks)), owner->version, 0, NULL};
    return oldest;
}

/* libdw learns the processor from a binary, and which register holds the address depends on it. */
static bool start(unwinder *state) {
    uint64_t address;
    if (state->current->registers) return true;
    for (size_t i = 0; i < sizeof register_sets / sizeof *register_sets; i++)
        if (read_register(state, register_sets[i].program_counter, &address) &&
            provide_binary(state, address))
            break;
    return state->current->registers;
}

/* libdw also stops without an error where it lacks a value. A stack is whole only if it ends where
 * the return address is declared undefined, or at a loader's entry, which has no such rules. */
static bool has_no_caller(Dwfl *dwfl, uint64_t address) {
    enum { ENTRY_SIZE = 128 };
    Dwarf_Addr bias;
    GElf_Ehdr header;
    Dwarf_Frame *rules;
    if (!is_reported(dwfl, address)) return false;
    Dwfl_Module *module = dwfl_addrmodule(dwfl, address);
    Dwarf_CFI *table = dwfl_module_eh_cfi(module, &bias);
    if (!table || dwarf_cfi_addrframe(table, address - bias, &rules) != 0)
        return gelf_getehdr(dwfl_module_getelf(module, &bias), &header) &&
               address - bias - header.e_entry < ENTRY_SIZE;
    Dwarf_Op room[3], *steps;
    size_t count;
    int column = dwarf_frame_info(rules, NULL, NULL, NULL);
    bool is_undefined =
        dwarf_frame_register(rules, column, room, &steps, &count) == 0 && !count && steps;
    free(rules);
    return is_undefined;
}

void unwind_sample(unwinder *state, const process *owner, const perf_record *record, bool has_leaf,
                   frame_list *list) {
    state->current = session_for(state, owner);
    state->current->last_used = ++state->samples;
    state->owner = owner;
    state->record = record;
    state->list = list;
    state->outermost = 0;
    state->skips_frame = has_leaf;
    if (record->sample.register_abi != PERF_SAMPLE_REGS_ABI_64 || !start(state)) {
        pass_omit(state->layout->pass, "DWARF call stacks that could not be unwound", 1);
        list->is_cut = true;
    } else {
        dwfl_getthread_frames(state->current->dwfl, 1, take_frame, state);
        list->is_cut |= !has_no_caller(state->current->dwfl, state->outermost);
    }
}
