#include "read/window.h"

enum { MOST_READ_AHEAD = 256 << 10, SEARCH_STEP = 4 << 10 };

static void load(window *view, uint64_t position, size_t size) {
    trace *source = view->source;
    view->bytes.count = 0;
    view->position = position;
    if (!trace_is_readable(source) || !ARRAY_RESERVE(source->memory, &view->bytes, size)) return;
    if (source->handle.descriptor < 0) shelf_note_use(source->file);
    int code = os_read(&source->handle, view->bytes.items, size, position);
    if (code)
        trace_fail_system(source, code);
    else
        view->bytes.count = size;
}

static bool holds(const window *view, uint64_t position, size_t size) {
    return position >= view->position && position + size <= view->position + view->bytes.count;
}

cursor window_view(window *view, uint64_t position, size_t size) {
    uint64_t file_size = view->source->size;
    size = position < file_size ? lesser(size, file_size - position) : 0;
    if (size && !holds(view, position, size)) {
        uint64_t ahead = lesser(lesser(view->read_ahead_to, file_size), position + MOST_READ_AHEAD);
        load(view, position, greater(position + size, ahead) - position);
    }
    return size && view->bytes.count
               ? cursor_over(view->bytes.items + (position - view->position), size)
               : cursor_over(NULL, 0);
}

header_state window_header(window *view, uint64_t position, frame_header *header) {
    header_state state =
        frame_header_decode(window_view(view, position, FRAME_HEADER_SIZE), header);
    return state != HEADER_ABSENT
               ? state
               : frame_header_decode(window_view(view, position, MAX_FRAME_HEADER_SIZE), header);
}

rule window_payload(window *view, frame *found) {
    if (frame_size(&found->header) > view->source->size - found->position) return RULE_LENGTH;
    found->payload =
        window_view(view, found->position + FRAME_HEADER_SIZE, found->header.payload_size);
    return frame_is_intact(found) ? RULE_READABLE : RULE_CHECKSUM;
}

bool window_frame(window *view, uint64_t position, frame *found) {
    const trace *source = view->source;
    if (position >= source->size) {
        bool replayed = position - source->size < source->journal.frames.count;
        if (replayed) *found = source->journal.frames.items[position - source->size];
        return replayed;
    }
    found->position = position;
    return window_header(view, position, &found->header) == HEADER_VALID &&
           found->header.file_id == source->id && window_payload(view, found) == RULE_READABLE;
}

/* One step of a search, with enough bytes after it to hold a header that starts in it. */
static cursor view_step(window *view, uint64_t start) {
    return window_view(view, start, SEARCH_STEP + MAX_FRAME_HEADER_SIZE);
}

static bool is_zeros(cursor bytes) {
    return cursor_left(&bytes) && !*bytes.at &&
           !memcmp(bytes.at, bytes.at + 1, cursor_left(&bytes) - 1);
}

/* Where the hole of a sparse file that ends at `end` begins; `end` if there is none. */
static uint64_t hole_start(window *view, uint64_t end) {
    uint64_t low = 0, high = end;
    if (!end || os_next_data(&view->source->handle, end - 1) < end) return end;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (os_next_data(&view->source->handle, middle) < end)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t window_find_header(window *view, uint64_t from, uint64_t until, frame_header *header) {
    for (; from < until && trace_is_readable(view->source); from += SEARCH_STEP) {
        cursor bytes = view_step(view, from);
        const uint8_t *end =
            bytes.at + lesser(lesser(SEARCH_STEP, until - from), cursor_left(&bytes));
        for (const uint8_t *at = bytes.at; (at = memchr(at, *FRAME_MAGIC, (size_t)(end - at)));
             at++)
            if (frame_header_decode((cursor){at, bytes.end, false}, header) != HEADER_ABSENT)
                return from + (uint64_t)(at - bytes.at);
        if (is_zeros(bytes))
            from = lesser(os_next_data(&view->source->handle, from + SEARCH_STEP), until) -
                   SEARCH_STEP;
    }
    return until;
}

uint64_t window_find_header_before(window *view, uint64_t until, frame_header *header) {
    while (until && trace_is_readable(view->source)) {
        uint64_t from = until - lesser(until, SEARCH_STEP);
        if (from < view->position) { /* read behind, where a forward search reads ahead */
            uint64_t behind = from - lesser(from, MOST_READ_AHEAD);
            window_view(view, behind, from - behind + SEARCH_STEP + MAX_FRAME_HEADER_SIZE);
        }
        cursor bytes = view_step(view, from);
        const uint8_t *at = bytes.at + lesser(until - from, cursor_left(&bytes));
        while ((at = memrchr(bytes.at, *FRAME_MAGIC, (size_t)(at - bytes.at)))) {
            uint64_t position = from + (uint64_t)(at - bytes.at);
            if (frame_header_decode((cursor){at, bytes.end, false}, header) == HEADER_VALID &&
                header->offset == position)
                return position;
        }
        until = is_zeros(bytes) ? hole_start(view, from) : from;
    }
    return TB_UNKNOWN;
}

void window_free(window *view) {
    ARRAY_FREE(view->source->memory, &view->bytes);
}
