#include "preload/code.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "preload/filter.h"
#include "preload/threads.h"
#include "record/shared/build_id.h"
#include "record/shared/modules.h"

/* Threads walk the list without a lock, so an entry that leaves it is never freed. */
typedef struct code_range {
    uintptr_t start, end, function;
    function_filter filter;
    struct code_range *_Atomic next;
} code_range;

static code_range *_Atomic ranges;
static uint64_t last_unload; /* a module that comes later holds its addresses from then on */

typedef struct {
    uintptr_t address, bias;
    tb_bytes build_id;
} loaded_object;

static int match_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    loaded_object *wanted = context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD ||
            wanted->address - object->dlpi_addr - segment->p_vaddr >= segment->p_memsz)
            continue;
        wanted->bias = object->dlpi_addr;
        wanted->build_id = build_id_in_memory(wanted->bias, object->dlpi_phdr, object->dlpi_phnum);
        return true;
    }
    return false;
}

static const code_range *range_of(uintptr_t function) {
    const code_range *range = ranges;
    while (range && (function < range->start || function >= range->end)) range = range->next;
    return range;
}

/* The loader's name for a file may be relative to a directory that was left since. */
static bool find_mapping(uintptr_t address, mapping *found) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return false;
    bool more;
    while ((more = mapping_read(maps, found)) && found->end <= address) continue;
    fclose(maps);
    return more && found->start <= address;
}

static const code_range *add_range(const loaded_object *object) {
    mapping code;
    code_range *range = calloc(1, sizeof *range);
    if (!range) return NULL;
    *range = (code_range){object->address, object->address + 1, object->address, .next = ranges};
    if (find_mapping(object->address, &code)) {
        code.build_id = object->build_id;
        module_write(session.writer, 0, last_unload, &code);
        range->start = code.start;
        range->end = code.end;
        filter_load(&range->filter, code.path, object->bias);
    }
    ranges = range;
    return range;
}

bool code_is_wanted(uintptr_t function) {
    const code_range *range = range_of(function);
    if (!range) {
        own_work work = own_work_begin();
        loaded_object object = {.address = function};
        dl_iterate_phdr(match_object, &object); /* its lock is taken before ours, or apart */
        pthread_mutex_lock(&session.lock);
        if (!(range = range_of(function))) range = add_range(&object);
        pthread_mutex_unlock(&session.lock);
        own_work_end(&work);
    }
    return !range || filter_wants(&range->filter, function);
}

static void forget(code_range *gone) {
    code_range *_Atomic *link = &ranges;
    pthread_mutex_lock(&session.lock);
    while (*link && *link != gone) link = &(*link)->next;
    if (*link) {
        *link = gone->next;
        filter_free(&gone->filter);
        threads_forget_functions();
        last_unload = tb_now();
    }
    pthread_mutex_unlock(&session.lock);
}

EXPORTED int dlclose(void *library) {
    static any_function *_Atomic next;
    int status = ((int (*)(void *))next_definition(&next, "dlclose", NULL))(library);
    if (!ranges || own.busy == OWN_WORK) return status;
    own_work work = own_work_begin();
    for (code_range *range = ranges; range; range = range->next)
        if (!dl_iterate_phdr(match_object, &(loaded_object){.address = range->function}))
            forget(range);
    own_work_end(&work);
    return status;
}
