#include "bind/bind.h"

#include <string.h>

#include "bind/scan.h"
#include "cli/progress.h"

enum { REMEMBERED_LOCATIONS = 1 << 14 };

typedef struct {
    origins *origins;
    const char *path;
    tb_file *file;
    tb_amender *amender; /* opened for the first addition */
    bool failed, has_new_loss;
    tb_error *error;
    finalize_totals *totals;
    source_chain chain;
    struct {
        uint64_t key;
        uint32_t id;
    } locations[REMEMBERED_LOCATIONS];
} binding;

static uint32_t amend(binding *job, const tb_definition *definition) {
    if (!job->amender && !job->failed) job->amender = tb_amend_open(job->path, job->error);
    uint32_t id = tb_amend(job->amender, definition, NULL);
    job->failed |= !id;
    return id;
}

static uint32_t location_kind(const origin *from) {
    if (from->kind == TB_MODULE_KERNEL) return TB_LOCATION_KERNEL;
    return from->kind == TB_MODULE_JIT ? TB_LOCATION_JIT : TB_LOCATION_NATIVE;
}

static char *function_text(const origin *from, const source_frame *frame) {
    const char *name = frame->function ? frame->function : "<inlined>";
    return from->kind == TB_MODULE_JIT ? tool_need(strdup(name)) : readable_name(name);
}

static void file_text(const source_chain *chain, const source_frame *frame, char path[PATH_MAX]) {
    const char *file = frame->file ? frame->file : "";
    if (*file && *file != '/' && chain->directory && *chain->directory == '/')
        snprintf(path, PATH_MAX, "%s/%s", chain->directory, file);
    else
        snprintf(path, PATH_MAX, "%s", file);
}

static uint32_t define_location(binding *job, const origin *from, const source_frame *frame,
                                uint32_t caller) {
    char file[PATH_MAX];
    file_text(&job->chain, frame, file);
    uint64_t key = id_of_pair((uint64_t)caller << 32 | frame->line, from->kind);
    key = id_of_bytes(key, file, strlen(file));
    if (frame->function) key = id_of_bytes(key, frame->function, strlen(frame->function));
    size_t slot = key % REMEMBERED_LOCATIONS;
    if (job->locations[slot].id && job->locations[slot].key == key) return job->locations[slot].id;
    char *function = function_text(from, frame);
    tb_location location = {function, file, frame->line, location_kind(from), caller};
    job->locations[slot].key = key;
    job->locations[slot].id =
        amend(job, &(tb_definition){.section = TB_SECTION_LOCATIONS, .location = location});
    free(function);
    return job->locations[slot].id;
}

static void add_symbol(binding *job, const origin *from, code_address *item, uint32_t flags) {
    uint32_t location = 0;
    for (size_t i = 0; i < job->chain.count; i++)
        location = define_location(job, from, &job->chain.frames[i], location);
    tb_symbol symbol = {item->module, item->address, location, flags};
    if (job->failed ||
        !amend(job, &(tb_definition){.section = TB_SECTION_SYMBOLS, .symbol = symbol}))
        return;
    item->location = location;
    item->flags = flags;
    job->totals->added++;
}

/* A binding gives way to one with a line, or with proof. An unverified one also gives way to a
 * binary that the user pointed to, but not to whatever has since been built at the old path. */
static bool is_improvement(const binding *job, const origin *from, const code_address *item,
                           const tb_location *old, uint32_t flags) {
    const source_frame *innermost = &job->chain.frames[job->chain.count - 1];
    if (!flags) return item->flags || (innermost->line && !old->line);
    if (!item->flags) return false;
    char *function = function_text(from, innermost);
    bool is_same_function = strcmp(function, old->function) == 0;
    free(function);
    if (is_same_function && !innermost->line) return false;
    if (from->searched) return !is_same_function || innermost->line != old->line;
    return innermost->line && !old->line && is_same_function;
}

static void bind_address(binding *job, origin *from, code_address *item) {
    tb_definition module, old;
    bool is_bound =
        item->location && tb_lookup(job->file, TB_SECTION_LOCATIONS, item->location, &old);
    if (is_bound && old.location.line && !(item->flags && *job->origins->search_dirs)) return;
    if (!tb_lookup(job->file, TB_SECTION_MODULES, item->module, &module)) return;
    uint32_t flags =
        origin_describe(job->origins, from, &module.module, item->address, &job->chain);
    if (job->chain.count && (!is_bound || is_improvement(job, from, item, &old.location, flags)))
        add_symbol(job, from, item, flags);
}

static void bind_list(binding *job, address_list *list, uint64_t *homeless) {
    for (code_address item; !job->failed && addresses_next(list, &item);) {
        if (job->totals->addresses++ % 1024 == 0) progress_show(NULL, list->taken, list->total);
        if (item.origin == NO_ORIGIN) {
            ++*homeless;
            continue;
        }
        origin *from = &job->origins->all.items[item.origin];
        bind_address(job, from, &item);
        bool is_unverified = item.location && (item.flags & TB_SYMBOL_UNVERIFIED);
        from->unbound += !item.location && !job->failed;
        from->unverified += is_unverified;
        job->totals->bound += item.location != 0;
        job->totals->unverified += is_unverified;
    }
}

/* The repair has told of all loss but that of blocks which have a good checksum and do not decode.
 */
static void note_problem(void *context, const tb_problem *problem) {
    binding *job = context;
    job->has_new_loss |= problem->status == TB_LOST && !problem->repaired;
}

static tb_status bind_addresses(binding *job, uint64_t *homeless) {
    tb_reader_options options = {.size = sizeof options,
                                 .memory = job->origins->memory,
                                 .context = job,
                                 .on_problem = note_problem,
                                 .on_progress = progress_show};
    tb_reader *reader = tb_reader_open(job->path, &options, job->error);
    if (!reader) return job->error->status;
    job->file = tb_reader_file(reader, 0);
    address_list list = scan_addresses(reader, job->origins, job->origins->memory / 4);
    bind_list(job, &list, homeless);
    addresses_free(&list);
    tb_error closing;
    tb_status status = tb_reader_close(reader, &closing);
    if (status == TB_OK || (status == TB_LOST && !job->has_new_loss)) return TB_OK;
    *job->error = closing;
    return status;
}

tb_status bind_file(origins *set, const char *path, finalize_totals *totals, uint64_t *homeless,
                    tb_error *error) {
    binding *job = tool_need(calloc(1, sizeof *job));
    job->origins = set;
    job->path = path;
    job->error = error;
    job->totals = totals;
    tb_status status = bind_addresses(job, homeless);
    tb_error closing;
    if (job->amender && tb_amend_close(job->amender, &closing) != TB_OK) {
        *error = closing;
        status = closing.status;
    } else if (job->failed && job->amender) {
        status = TB_INVALID;
        snprintf(error->message, sizeof error->message,
                 "%s: it took no more symbols; see if its disk is full, and finalize again", path);
    } else if (job->failed) {
        status = error->status;
    }
    free(job);
    return status;
}
