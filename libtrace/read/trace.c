#include "read/trace.h"

#include <errno.h>
#include <fcntl.h>

#include "read/journal_copy.h"
#include "read/streams.h"
#include "read/tables.h"
#include "read/window.h"

void trace_fail(trace *source, tb_status status, rule broken, uint64_t position) {
    if (source->failure) return;
    source->failure = status;
    source->failure_rule = broken;
    source->failure_position = position;
}

void trace_fail_system(trace *source, int code) {
    if (!source->failure) source->failure_errno = code;
    trace_fail(source, code == ENOMEM ? TB_MEMORY : TB_SYSTEM, RULE_READABLE, TB_UNKNOWN);
}

bool trace_is_readable(trace *source) {
    if (source->memory->exhausted) trace_fail_system(source, ENOMEM);
    return !source->failure;
}

/* The journal is copied before the length is taken: what has left it by then is in the file. */
static void take_snapshot(trace *source, journal_copy *copy) {
    os_file *handle = &source->handle;
    int code = os_open(handle, source->file->path, O_RDONLY, 0);
    if (code && code != ENOENT) trace_fail_system(source, code);
    source->live = !code && os_has_writer(handle);
    if (!source->failure) journal_copy_read(source, copy);
    if (!code) code = os_size(handle, &source->size);
    /* A file whose writer had yet to lock it has no length to speak of. */
    if (!code && !source->live && (source->live = os_has_writer(handle))) {
        source->size = 0;
        copy->slots.count = 0;
    }
    if (code && !(code == ENOENT && copy->exists)) trace_fail_system(source, code);
}

/* Trusts the last footer that stands in its place, if it and the frames after it are in order. */
static bool open_from_footer(trace *source) {
    window view = {.source = source};
    frame last = {.position = source->size};
    footer own;
    do last.position = window_find_header_before(&view, last.position, &last.header);
    while (last.position != TB_UNKNOWN &&
           (last.header.section != TB_SECTION_FOOTER || last.header.file_id != source->id ||
            frame_size(&last.header) > source->size - last.position));
    bool found = last.position != TB_UNKNOWN && window_payload(&view, &last) == RULE_READABLE &&
                 footer_decode(last.payload, &own);
    if (found) survey_file(source, SURVEY_TAIL, last.position, own.entries);
    found = found && !source->scanned.displaced && ledger_resume(&source->account, &own);
    window_free(&view);
    if (!found) return false;
    if (!last.header.appender) source->scanned.gapless_until = last.position + 1;
    source->settled_streams =
        own.flags & FOOTER_CLOSING ? UINT32_MAX : own.highest[TB_SECTION_STREAMS];
    audit_from(source, last.header.sequence);
    return true;
}

static void recover(trace *source, journal_copy *copy) {
    recovery *result = &source->journal;
    result->flaw_position = 0;
    if (!copy->exists)
        result->state = RECOVERY_NO_JOURNAL;
    else if (copy->state == JOURNAL_INVALID)
        result->state = RECOVERY_UNUSABLE;
    else if (copy->header.file_id != source->id)
        result->state = RECOVERY_OTHER_FILES;
    else if (copy->state == JOURNAL_NEWER)
        trace_fail(source, TB_NEWER, RULE_VERSION, TB_UNKNOWN);
    else if (source->end.closed)
        result->state = RECOVERY_COMPLETE;
    else
        replay(source, copy);
}

static void load(trace *source) {
    journal_copy copy = {0};
    if (source->file->listing_error)
        trace_fail_system(source, source->file->listing_error);
    else
        take_snapshot(source, &copy);
    bool has_id = copy.exists && copy.state != JOURNAL_INVALID;
    if (trace_is_readable(source)) trace_identify(source, has_id ? &copy.header.file_id : NULL);
    if (trace_is_readable(source) && !open_from_footer(source)) {
        survey_file(source, SURVEY_CHECKSUMS, 0, cursor_over(NULL, 0));
        audit_from(source, 0);
    }
    if (trace_is_readable(source)) recover(source, &copy);
    journal_copy_free(&copy, source->memory);
    audit_settle(source);
    tb_definition header;
    if (trace_lookup(source, TB_SECTION_HEADER, 1, &header) && header.header.required_features)
        trace_fail(source, TB_NEWER, RULE_VERSION, 0);
    trace_is_readable(source);
}

trace *trace_of(tb_file *file) {
    if (!file || file->loaded) return file ? file->loaded : NULL;
    shelf *owner = file->owner;
    shelf_note_use(file);
    owner->memory.exhausted = false; /* one file that is too large does not doom the next */
    trace *source = budget_take(&owner->memory, sizeof *source);
    if (!source)
        return file->listing_error = ENOMEM, NULL; /* it stays failed, until that is told */
    source->file = file;
    source->owner = owner;
    source->memory = source->account.memory = &owner->memory;
    source->serial = ++owner->loads;
    file->loaded = source;
    load(source);
    return source;
}

void trace_unload(tb_file *file) {
    trace *source = file->loaded;
    if (!source) return;
    budget *memory = source->memory;
    places_free(source);
    streams_free(source);
    clocks_free(source);
    tables_free(source);
    for (size_t i = 0; i < source->journal.frames.count; i++)
        budget_give(memory, (void *)source->journal.frames.items[i].payload.at);
    ARRAY_FREE(memory, &source->journal.frames);
    ARRAY_FREE(memory, &source->audited_tables);
    ARRAY_FREE(memory, &source->scanned.faults);
    ARRAY_FREE(memory, &source->roots);
    map_free(memory, &source->told_losses);
    ledger_free(&source->account);
    os_close(&source->handle);
    budget_give(memory, source);
    file->loaded = NULL;
}

const char *tb_file_path(const tb_file *file) {
    return file ? file->path : "";
}
