/* The files of one job: finding them, telling copies apart, and keeping few of them open. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "read/tables.h"

shelf *shelf_new(size_t memory) {
    shelf *owner = os_reallocate(NULL, sizeof *owner);
    if (!owner) return NULL;
    memset(owner, 0, sizeof *owner);
    if (!memory) memory = DEFAULT_READING_MEMORY;
    /* The rest is for the codecs' contexts, the replay's encoder and the allocator's waste. */
    owner->memory.limit = memory - memory / 8;
    owner->unpacking.memory = &owner->memory;
    return owner;
}

void shelf_free(shelf *owner) {
    if (!owner) return;
    for (size_t i = 0; i < owner->files.count; i++) {
        trace_unload(&owner->files.items[i]);
        budget_give(&owner->memory, owner->files.items[i].path);
    }
    ARRAY_FREE(&owner->memory, &owner->files);
    table_cache_free(owner);
    unpacker_free(&owner->unpacking);
    free(owner);
}

union scratch *shelf_scratch(shelf *owner) {
    return &owner->scratch[owner->next_scratch++ % SCRATCH_SLOTS];
}

void shelf_note_use(tb_file *file) {
    shelf *owner = file->owner;
    for (size_t i = 0; i < FILES_KEPT_OPEN; i++)
        if (owner->open_files[i] == file) return;
    tb_file **place = &owner->open_files[owner->next_to_close++ % FILES_KEPT_OPEN], *old = *place;
    *place = file;
    if (!old || !old->loaded) return;
    if (!old->pinned) {
        trace_unload(old);
        return;
    }
    os_rest(&old->loaded->handle);
    if (owner->memory.used > owner->memory.limit / 4 * 3) places_free(old->loaded);
}

void shelf_progress(const trace *source, uint64_t position) {
    const shelf *owner = source->owner;
    if (owner->on_progress)
        owner->on_progress(owner->context, owner->bytes_done + lesser(position, source->file->size),
                           owner->bytes_total);
}

/* A journal stands for its file. */
static bool add_file(shelf *owner, const char *folder, const char *name, int code) {
    size_t size = strlen(folder) + strlen(name) + sizeof "/";
    char *path = budget_take(&owner->memory, size);
    if (!path) return false;
    bool needs_slash = *folder && !has_suffix(folder, "/");
    int length = snprintf(path, size, "%s%s%s", folder, needs_slash ? "/" : "", name);
    if (!code && has_suffix(path, ".tbj")) path[length - 1] = 0;
    tb_file file = {.owner = owner, .path = path, .listing_error = code};
    if (ARRAY_PUSH(&owner->memory, &owner->files, file)) return true;
    budget_give(&owner->memory, path);
    return false;
}

typedef struct {
    shelf *owner;
    const char *folder;
} listing;

/* Hidden names are left out: macOS puts a "._" file beside each that it copies. */
static bool visit_name(void *context, const char *name) {
    const listing *job = context;
    if (*name == '.' || !(has_suffix(name, ".tb") || has_suffix(name, ".tbj"))) return true;
    return add_file(job->owner, job->folder, name, 0);
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const tb_file *)a)->path, ((const tb_file *)b)->path);
}

static void list_path(shelf *owner, const char *path) {
    path_kind kind = PATH_FILE;
    size_t start = owner->files.count;
    int code = os_path_kind(path, &kind);
    if (kind == PATH_DIRECTORY) code = os_list(path, visit_name, &(listing){owner, path});
    size_t count = owner->files.count - start, kept = 0;
    if (count) {
        tb_file *found = owner->files.items + start;
        qsort(found, count, sizeof *found, by_path);
        for (size_t i = 0; i < count; i++) {
            if (kept && by_path(&found[kept - 1], &found[i]) == 0)
                budget_give(&owner->memory, found[i].path);
            else
                found[kept++] = found[i];
        }
        owner->files.count = start + kept;
    }
    if (code || !count) add_file(owner, "", path, code ? code : kind == PATH_FILE ? 0 : ENODATA);
}

/* A file that could not be compared with the others must not be read later: it may be a copy. */
static void end_look(tb_file *file) {
    trace *source = file->loaded;
    if (!source) return;
    file->id = trace_is_readable(source) ? source->id : 0;
    if (source->failure && source->failure_rule == RULE_READABLE)
        file->listing_error = source->failure_errno;
    trace_unload(file);
    file->owner->memory.exhausted = false;
}

/* Unless its name and its first frame agree, only loading a file tells its id. */
static void take_first_look(tb_file *file, bool needs_id) {
    os_file handle = {0};
    uint8_t bytes[FRAME_HEADER_SIZE];
    frame_header header;
    bool is_certain =
        !file->listing_error && os_open(&handle, file->path, O_RDONLY, 0) == 0 &&
        os_size(&handle, &file->size) == 0 && id_from_name(file->path, &file->id) &&
        os_read(&handle, bytes, sizeof bytes, 0) == 0 &&
        frame_header_decode(cursor_over(bytes, sizeof bytes), &header) != HEADER_ABSENT &&
        header.file_id == file->id;
    os_close(&handle);
    file->owner->bytes_total += file->size;
    if (!is_certain && needs_id && trace_of(file)) end_look(file);
}

/* More is better: events, then soundness, then length, which finalizing adds to. */
typedef struct {
    tb_file *file;
    uint64_t events, soundness;
} candidate;

static candidate weigh(tb_file *file) {
    trace *source = trace_of(file);
    if (!source) return (candidate){0};
    tb_report report;
    audit_whole(source, false);
    trace_report(source, &report);
    end_look(file);
    return (candidate){report.failure ? NULL : file, report.events,
                       TB_UNSUPPORTED - report.verdict};
}

static bool is_fuller(candidate a, candidate b) {
    if (a.events != b.events) return a.events > b.events;
    return a.soundness != b.soundness ? a.soundness > b.soundness : a.file->size > b.file->size;
}

/* Its own memory is counted apart, since loading a file forgets that the shelf's has run out. */
static bool mark_spare_copies(shelf *owner) {
    budget *memory = &(budget){.limit = owner->memory.limit};
    map seen = {0}, best_of = {0};
    ARRAY_OF(candidate) best = {0};
    for (size_t i = 0; i < owner->files.count; i++) {
        uint64_t id = owner->files.items[i].id;
        if (id) map_put(memory, &seen, id, map_get(&seen, id) + 1);
    }
    for (size_t i = 0; i < owner->files.count; i++) {
        tb_file *file = &owner->files.items[i];
        candidate own = map_get(&seen, file->id) > 1 ? weigh(file) : (candidate){0};
        if (!own.file) continue;
        uint64_t known = map_get(&best_of, file->id);
        if (!known && ARRAY_PUSH(memory, &best, own))
            map_put(memory, &best_of, file->id, best.count);
        if (!known || !best.items) continue;
        candidate *rival = &best.items[known - 1];
        (is_fuller(own, *rival) ? rival->file : file)->is_spare_copy = true;
        if (!file->is_spare_copy) *rival = own;
    }
    map_free(memory, &seen);
    map_free(memory, &best_of);
    ARRAY_FREE(memory, &best);
    return !memory->exhausted;
}

bool shelf_list(shelf *owner, const char *path, const char *const *more) {
    list_path(owner, path);
    for (; more && *more; more++) list_path(owner, *more);
    if (owner->memory.exhausted) return false;
    for (size_t i = 0; i < owner->files.count; i++) {
        owner->files.items[i].index = (uint32_t)i;
        take_first_look(&owner->files.items[i], owner->files.count > 1);
    }
    return owner->files.count == 1 || mark_spare_copies(owner);
}
