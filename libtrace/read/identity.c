/* Decides whether a file is a trace, and which file id is its own. Its first bytes alone cannot:
 * they may be a stale block of another trace. */
#include <strings.h>

#include "read/window.h"

enum { ID_DIGITS = 16, IN_PLACE_VOTES = 16 };

bool has_suffix(const char *path, const char *suffix) {
    size_t length = strlen(path), tail = strlen(suffix);
    return length >= tail && strcasecmp(path + length - tail, suffix) == 0;
}

bool id_from_name(const char *path, uint64_t *id) {
    size_t length = strlen(path), tail = ID_DIGITS + strlen(".tb");
    if (!has_suffix(path, ".tb") || length <= tail) return false;
    const char *digits = path + length - tail;
    *id = strtoull(digits, NULL, 16);
    return digits[-1] == '-' && strspn(digits, "0123456789abcdefABCDEF") == ID_DIGITS;
}

static bool starts_with(cursor head, const char *magic, size_t size) {
    return memcmp(head.at, magic, lesser(size, cursor_left(&head))) == 0;
}

static const char *compressor_of(cursor head) {
    if (cursor_left(&head) < FRAME_MAGIC_SIZE) return NULL;
    if (starts_with(head, "\x1f\x8b\x08", 3)) return "it is compressed with gzip";
    if (starts_with(head, "\x28\xb5\x2f\xfd", 4)) return "it is compressed with zstd";
    return starts_with(head, "\3757zX", 4) ? "it is compressed with xz" : NULL;
}

/* The id in the name if any frame has it; else that of the most frames. False if there is none. */
static bool vote(window *view, const uint64_t *named, uint64_t *winner) {
    trace *source = view->source;
    map votes = {0};
    uint64_t best = 0, size = view->read_ahead_to = source->size;
    frame_header header;
    for (uint64_t at = 0; (at = window_find_header(view, at, size, &header)) < size; at++) {
        bool is_named = named && header.file_id == *named;
        uint64_t own = map_get(&votes, header.file_id) + (header.offset == at ? IN_PLACE_VOTES : 1);
        if (is_named || own > best) best = own, *winner = header.file_id;
        if (is_named || !map_put(source->memory, &votes, header.file_id, own)) break;
    }
    map_free(source->memory, &votes);
    return best;
}

/* A repair may have gone by the journal that it then removed, so its choice stands. */
static bool is_end_of_repair(const trace *source, const frame_header *last) {
    return last->section == TB_SECTION_FOOTER && last->appender &&
           last->offset + frame_size(last) == source->size;
}

static void identify(window *view, const uint64_t *journal_id) {
    trace *source = view->source;
    const char *path = source->file->path;
    uint64_t named = 0;
    bool is_named = id_from_name(path, &named);
    frame_header first, last;
    bool has_first = window_header(view, 0, &first) != HEADER_ABSENT;
    cursor head = window_view(view, 0, FRAME_MAGIC_SIZE);
    bool plausible = starts_with(head, FRAME_MAGIC, FRAME_MAGIC_SIZE) ||
                     (has_suffix(path, ".tb") && starts_with(head, "\0\0\0", FRAME_MAGIC_SIZE));
    source->failure_detail = compressor_of(head);
    /* An archive can hold frames, and must not be taken for a damaged trace. */
    if (source->failure_detail || (!plausible && !has_suffix(path, ".tb"))) {
        trace_fail(source, TB_FOREIGN, RULE_TRACEBOOK, 0);
        return;
    }
    source->id = is_named ? named : journal_id ? *journal_id : os_random();
    if ((is_named && journal_id && *journal_id == named) ||
        (has_first && first.file_id == source->id))
        return;
    if (!is_named && window_find_header_before(view, source->size, &last) != TB_UNKNOWN &&
        ((has_first && last.file_id == first.file_id) || is_end_of_repair(source, &last)))
        source->id = last.file_id;
    else if (!vote(view, is_named || journal_id ? &(uint64_t){source->id} : NULL, &source->id) &&
             !plausible && !is_named && !journal_id)
        trace_fail(source, TB_FOREIGN, RULE_TRACEBOOK, 0);
}

void trace_identify(trace *source, const uint64_t *journal_id) {
    window view = {.source = source};
    identify(&view, journal_id);
    window_free(&view);
}
