#include "read/reader.h"

#include <errno.h>

#include "base/error.h"
#include "read/problems.h"

static void drop_spare_copies(shelf *owner) {
    size_t kept = 0;
    for (size_t i = 0; i < owner->files.count; i++) {
        tb_file *file = &owner->files.items[i];
        file->index = (uint32_t)kept;
        if (file->is_spare_copy)
            budget_give(&owner->memory, file->path);
        else
            owner->files.items[kept++] = *file;
    }
    owner->files.count = kept;
    memset(owner->open_files, 0, sizeof owner->open_files);
}

static bool can_read_any(shelf *owner) {
    for (size_t i = 0; i < owner->files.count; i++) {
        trace *source = trace_of(&owner->files.items[i]);
        if (source && trace_is_readable(source)) return true;
    }
    for (size_t i = 0; i < owner->files.count; i++) {
        trace_of(&owner->files.items[i]);
        tell_failure(&owner->files.items[i]);
    }
    return false;
}

bool tb_reader_extent(tb_reader *reader, uint64_t *start, uint64_t *end) {
    PROTECT_HOST;
    if (!reader) return false;
    for (size_t i = 0; !reader->knows_extent && i < reader->files->files.count; i++) {
        const tb_report *own = tb_file_report(&reader->files->files.items[i]);
        if (!own->events && !own->dropped_events && !own->end) continue;
        reader->start = reader->has_events ? lesser(reader->start, own->start) : own->start;
        reader->end = greater(reader->end, own->end);
        reader->has_events = true;
    }
    reader->knows_extent = true;
    if (start) *start = reader->start;
    if (end) *end = reader->end;
    return reader->has_events;
}

static void set_window(tb_reader *reader) {
    filter *wanted = &reader->wanted;
    const tb_reader_options *options = &wanted->options;
    uint64_t start = 0;
    wanted->has_window = options->from || options->to;
    if (wanted->has_window && options->flags & TB_FROM_START)
        tb_reader_extent(reader, &start, NULL);
    wanted->from = options->from ? saturating_add(start, options->from) : 0;
    wanted->last = options->to ? saturating_add(start, options->to - 1) : UINT64_MAX;
}

static void free_reader(tb_reader *reader) {
    budget *memory = &reader->files->memory;
    source_end_file(reader);
    merge_free(reader);
    run_free(&reader->at);
    block_free(&reader->decoded, memory);
}

tb_reader *tb_reader_open(const char *path, const tb_reader_options *given, tb_error *error) {
    PROTECT_HOST;
    static const tb_value no_value;
    tb_reader_options options;
    if (!path) return fail(error, TB_INVALID, "no result is named"), NULL;
    if (!options_adopt(&options, sizeof options, given, error)) return NULL;
    if (options.flags & ~(uint32_t)(TB_TIME_ORDER | TB_FROM_START))
        return fail(error, TB_INVALID, "a flag is not one of a reader; see tb_reader_options"),
               NULL;
    if (options.part && options.part >= options.parts)
        return fail(error, TB_INVALID, "the option `part` must be below `parts`"), NULL;
    shelf *owner = shelf_new(options.memory);
    tb_reader *reader = owner ? os_pages(sizeof *reader) : NULL;
    if (reader && shelf_list(owner, path, options.more_paths)) {
        drop_spare_copies(owner);
        owner->context = options.context;
        owner->on_problem = options.on_problem;
        owner->on_progress = options.on_progress;
        reader->files = owner;
        reader->at.memory = &owner->memory;
        reader->event.values = &no_value;
        reader->wanted.options = options;
        if (can_read_any(owner)) return set_window(reader), succeed(error), reader;
        if (error) *error = owner->worst;
    } else {
        fail_system(error, ENOMEM, path, "list its files");
    }
    os_free_pages(reader, sizeof *reader);
    shelf_free(owner);
    return NULL;
}

tb_status tb_reader_close(tb_reader *reader, tb_error *error) {
    PROTECT_HOST;
    if (!reader)
        return fail(error, TB_INVALID, "there is no reader; see why tb_reader_open failed");
    shelf *owner = reader->files;
    free_reader(reader);
    /* Only files that failed on their own are to blame; else the merge ran out of memory. */
    bool ran_out = owner->memory.exhausted, told = false;
    owner->memory.exhausted = false;
    for (size_t i = 0; i < owner->files.count; i++) {
        tb_file *file = &owner->files.items[i];
        if (!file->pinned || !file->loaded->failure) continue;
        tell_failure(file);
        told = true;
    }
    if (ran_out && !told && owner->worst.status != TB_MEMORY) {
        trace_unload(owner->files.items);
        tell_failure(owner->files.items);
    }
    tb_status status = owner->worst.status;
    if (error) *error = owner->worst;
    shelf_free(owner);
    os_free_pages(reader, sizeof *reader);
    return status;
}

static bool is_merged(tb_reader *reader) {
    if (!(reader->wanted.options.flags & TB_TIME_ORDER)) return false;
    if (!reader->merge) merge_start(reader);
    return true;
}

static bool next_run(tb_reader *reader) {
    reader->at.next = reader->at.count = reader->at.lent = reader->at.plain_until = 0;
    for (run_choice choice; source_next(reader, &choice);) {
        const block_run *run = source_decode(reader, &choice);
        if (!run) continue;
        source_start_run(reader, &reader->at, &choice, run);
        reader->event.stream = &choice.stream->info;
        return true;
    }
    return false;
}

static NEVER_INLINE const tb_event *next_event_slowly(tb_reader *reader) {
    PROTECT_ERRNO;
    run_cursor *at = &reader->at;
    if (is_merged(reader)) return reader->merge ? merge_next_event(reader) : NULL;
    run_catch_up(at);
    do {
        at->plain_until = at->checks ? 0 : at->count;
        if (filter_next(&reader->wanted, at, &reader->event)) return &reader->event;
    } while (next_run(reader));
    return NULL;
}

static NEVER_INLINE const tb_event *next_chosen_event(tb_reader *reader) {
    run_cursor *at = &reader->at;
    if (reader->merge) return merge_next_event(reader);
    bool found = !at->lent && filter_next(&reader->wanted, at, &reader->event);
    return found ? &reader->event : next_event_slowly(reader);
}

const tb_event *tb_reader_next(tb_reader *reader) {
    if (UNLIKELY(!reader)) return NULL;
    run_cursor *at = &reader->at;
    if (UNLIKELY(at->next >= at->plain_until)) return next_chosen_event(reader);
    return run_step(at, &reader->event);
}

const tb_batch *tb_reader_next_batch(tb_reader *reader) {
    PROTECT_ERRNO;
    if (!reader) return NULL;
    if (is_merged(reader)) return reader->merge && merge_next_batch(reader) ? &reader->batch : NULL;
    reader->at.plain_until = 0;
    while (!filter_batch(&reader->wanted, &reader->at, UINT64_MAX, &reader->batch))
        if (!next_run(reader)) return NULL;
    return &reader->batch;
}

const tb_open_span *tb_reader_open_spans(tb_reader *reader, uint32_t *count) {
    const run_cursor *at = !reader         ? NULL
                           : reader->merge ? merge_last_used(reader->merge)
                                           : &reader->at;
    *count = 0;
    return at ? run_open_spans(at, count) : NULL;
}

tb_file *tb_reader_file(tb_reader *reader, size_t index) {
    return reader && index < reader->files->files.count ? &reader->files->files.items[index] : NULL;
}
