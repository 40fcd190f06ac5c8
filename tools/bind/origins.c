#include "bind/origins.h"

#include <inttypes.h>
#include <malloc.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "bind/kernel.h"
#include "record/system.h"

enum { MOST_OPEN = 64, QUESTIONS_PER_MEMORY_CHECK = 64 };

void origins_open(origins *set, const char *const *search_dirs, size_t memory) {
    *set = (origins){.search_dirs = search_dirs,
                     .where = locator_open(search_dirs),
                     .memory = memory,
                     .kernel = kernel_open()};
}

static void release_all(origins *set) {
    for (origin *each = set->all.items; each && each < set->all.items + set->all.count; each++) {
        if (each->state != ORIGIN_OPEN) continue;
        binary_close(each->binary);
        symbols_free(&each->jit);
        each->binary = NULL;
        each->state = ORIGIN_CLOSED;
    }
    set->open_count = 0;
    malloc_trim(0);
}

void origins_close(origins *set) {
    release_all(set);
    for (size_t i = 0; i < set->all.count; i++) {
        origin *each = &set->all.items[i];
        free(each->path);
        free(each->trace);
        free((void *)each->build_id.data);
        free(each->found);
        free(each->trouble);
    }
    free(set->all.items);
    id_map_clear(&set->by_key);
    locator_close(set->where);
    kernel_close(set->kernel);
}

void origins_enter_file(origins *set, tb_file *file) {
    struct utsname machine;
    tb_definition entry;
    set->same_host = set->same_boot = false;
    /* The header of an import describes the conversion, not the run. */
    bool is_import = tb_lookup_property(file, 0, 0, "imported_from");
    if (uname(&machine) != 0 || !tb_lookup(file, TB_SECTION_HEADER, 1, &entry)) return;
    set->same_boot = !is_import && kernel_booted_as(set->kernel, entry.header.boot_id);
    const char *host = tb_lookup_property(file, 0, 0, "host");
    set->same_host = strcmp(host ? host : entry.header.host, machine.nodename) == 0;
}

uint32_t origin_of_module(origins *set, tb_file *file, uint32_t module) {
    tb_definition entry, owner;
    if (!tb_lookup(file, TB_SECTION_MODULES, module, &entry)) return NO_ORIGIN;
    const tb_module *mapped = &entry.module;
    bool is_jit = mapped->kind == TB_MODULE_JIT;
    if (is_jit && !tb_lookup(file, TB_SECTION_PROCESSES, mapped->process, &owner)) return NO_ORIGIN;
    const char *place = is_jit ? tb_file_path(file) : mapped->path;
    uint64_t key = id_of_pair(mapped->kind * 2 + set->same_boot, is_jit ? owner.process.pid : 0);
    key = id_of_bytes(key, place, strlen(place));
    key = id_of_bytes(key, mapped->build_id.data, mapped->build_id.size);
    uint64_t number = id_map_get(&set->by_key, key);
    if (number) return (uint32_t)number - 1;
    char *id = tool_need(malloc(mapped->build_id.size + 1));
    if (mapped->build_id.size) memcpy(id, mapped->build_id.data, mapped->build_id.size);
    *ARRAY_PUSH(set->all) = (origin){
        .path = is_jit ? text_of("perf-%" PRIu64 ".map", owner.process.pid) : text_of("%s", place),
        .trace = is_jit ? text_of("%s", place) : NULL,
        .build_id = {id, mapped->build_id.size},
        .kind = mapped->kind,
        .same_host = set->same_host,
        .same_boot = set->same_boot};
    id_map_set(&set->by_key, key, set->all.count);
    return (uint32_t)set->all.count - 1;
}

static void note_found(origin *from, const char *path) {
    free(from->found);
    from->found = text_of("%s", path);
}

static bool open_binary(origins *set, origin *from) {
    bool is_kernel = from->kind == TB_MODULE_KERNEL;
    refusal refused = {0};
    /* Without a build id, only the boot tells which kernel and vdso these were. */
    bool is_known = from->build_id.size || (!is_kernel && (*from->path != '[' || from->same_boot));
    if (is_known) from->binary = binary_open(set->where, from->path, from->build_id, &refused);
    if (from->binary) {
        const elf_file *code = &from->binary->code;
        note_found(from, code->elf ? code->path : from->binary->debug.path);
        from->searched = code->searched;
        from->has_debug_information = from->binary->lines;
        return true;
    }
    char id[BUILD_ID_TEXT];
    build_id_text(from->build_id, id);
    const char *remedy = "name a directory that holds it with --search-dir";
    if ((from->refused = *refused.path))
        from->trouble =
            text_of("build id %s is needed, but %s has %s and was not used; %s", id, refused.path,
                    *refused.build_id ? refused.build_id : "none", remedy);
    else if (is_kernel && !kernel_shows_symbols(set->kernel))
        from->trouble = text_of("/proc/kallsyms hides its addresses; finalize as root, or lower "
                                "the sysctls kernel.kptr_restrict and kernel.perf_event_paranoid");
    else if (!is_known)
        from->trouble = text_of("no build id was recorded; only what the machine that ran it "
                                "still has loaded can be named");
    else if (*id)
        from->trouble = text_of("no file with build id %s was found; %s", id, remedy);
    else
        from->trouble = text_of("the file was not found; %s", remedy);
    return false;
}

/* Anyone can create files in /tmp. */
static bool is_trusted(int map, const char *trace) {
    struct stat its, traces;
    return fstat(map, &its) == 0 && (its.st_uid == 0 || its.st_uid == geteuid() ||
                                     (stat(trace, &traces) == 0 && its.st_uid == traces.st_uid));
}

static int find_jit_map(const origins *set, const origin *from, char path[PATH_MAX]) {
    int map;
    for (const char *const *dir = set->search_dirs; *dir; dir++) {
        snprintf(path, PATH_MAX, "%s/%s", *dir, from->path);
        if ((map = open_regular_file(path)) >= 0) return map;
    }
    snprintf(path, PATH_MAX, "%.*s%s", (int)(basename(from->trace) - from->trace), from->trace,
             from->path);
    if ((map = open_regular_file(path)) >= 0 || !from->same_host) return map;
    snprintf(path, PATH_MAX, "/tmp/%s", from->path);
    if ((map = open_regular_file(path)) < 0 || is_trusted(map, from->trace)) return map;
    close(map);
    return -1;
}

static bool open_jit_map(origins *set, origin *from) {
    char path[PATH_MAX];
    int descriptor = find_jit_map(set, from, path);
    if (descriptor < 0) {
        from->trouble = text_of("no such map of JIT code was found; have the runtime write one "
                                "(node --perf-basic-prof), or copy it into the result");
        return false;
    }
    FILE *map = tool_need(fdopen(descriptor, "r"));
    bool fits = symbols_read_jit(&from->jit, map, set->memory / 2);
    fclose(map);
    note_found(from, path);
    if (fits) return true;
    symbols_free(&from->jit);
    from->refused = true;
    from->trouble = text_of("%s is too large; raise --memory", path);
    return false;
}

static size_t resident_memory(void) {
    return strtoul(line_after("/proc/self/status", "VmRSS"), NULL, 10) << 10;
}

/* libdw keeps all that it has parsed. Addresses come in order, so little is parsed twice. */
static void limit_memory(origins *set, const origin *next) {
    bool is_opening = next->state == ORIGIN_CLOSED;
    if (!is_opening && ++set->questions % QUESTIONS_PER_MEMORY_CHECK) return;
    size_t used = resident_memory();
    bool has_grown = used > set->memory / 4 * 3 && used > set->settled_memory + set->memory / 8;
    if (is_opening ? used > set->memory / 3 || set->open_count == MOST_OPEN : has_grown)
        release_all(set);
}

static void prepare(origins *set, origin *from) {
    if (from->state != ORIGIN_MISSING) limit_memory(set, from);
    if (from->state != ORIGIN_CLOSED) return;
    bool is_open = from->kind == TB_MODULE_JIT ? open_jit_map(set, from) : open_binary(set, from);
    from->state = is_open ? ORIGIN_OPEN : ORIGIN_MISSING;
    set->open_count += is_open;
    set->settled_memory = resident_memory();
}

/* A map has no times, so where code was replaced nobody can tell which of it ran. */
static const char *jit_function(const range_table *map, uint64_t address) {
    const range *first = ranges_find(map, address);
    for (const range *other = first; other; other = ranges_find_next(map, other, address))
        if (strcmp(other->value, first->value) != 0) return NULL;
    return first ? first->value : NULL;
}

uint32_t origin_describe(origins *set, origin *from, const tb_module *module, uint64_t address,
                         source_chain *chain) {
    bool is_vdso = strcmp(from->path, "[vdso]") == 0;
    uint32_t flags = from->build_id.size || is_vdso ? 0 : TB_SYMBOL_UNVERIFIED;
    uint64_t linked;
    prepare(set, from);
    chain->count = 0;
    /* A 32-bit process has another vdso than this one. */
    if (is_vdso && !from->build_id.size && module->start <= UINT32_MAX) return flags;
    if (from->binary && binary_address(from->binary, module, address, &linked))
        binary_describe(from->binary, linked, chain);
    if (chain->count || from->kind == TB_MODULE_FILE) return flags;
    const char *name = from->kind == TB_MODULE_JIT
                           ? jit_function(&from->jit.ranges, address)
                           : kernel_function(set->kernel, module, from->same_boot, address, &flags);
    if (name) chain->frames[chain->count++] = (source_frame){.function = name};
    return flags;
}
