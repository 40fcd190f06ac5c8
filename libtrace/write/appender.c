#include "write/appender.h"

#include <errno.h>

enum {
    CHECKPOINT_DISTANCE = 1 << 20,
    CHECKPOINT_SHARE = 64 /* checkpoints take at most one part in so many of the file */
};

void appender_start(appender *to) {
    pthread_mutex_init(&to->lock, NULL);
    pthread_mutex_init(&to->sync_lock, NULL);
    to->checkpoint_at = CHECKPOINT_DISTANCE;
}

void appender_free(appender *to) {
    if (!to->account) return;
    ARRAY_FREE(to->account->memory, &to->entries);
    ARRAY_FREE(to->account->memory, &to->scratch);
    ARRAY_FREE(to->account->memory, &to->copy);
}

static int write_frame(appender *to, frame_header header, sink payload, uint64_t *position) {
    frame added = {header, sink_contents(&payload), to->end};
    if (payload.failed || sink_size(&payload) > MAX_PAYLOAD) return EOVERFLOW;
    added.header.payload_size = (uint32_t)sink_size(&payload);
    added.header.file_id = to->file_id;
    added.header.sequence = to->first_sequence + to->appended;
    added.header.appender = to->first_sequence;
    added.header.offset = to->end;
    added.header.synced = to->synced;
    added.header.events = ledger_numbered(to->account);
    added.header.context = ledger_context(to->account);
    added.header.payload_hash = checksum(added.payload);
    uint8_t *start = payload.start - FRAME_HEADER_SIZE;
    frame_header_encode(&added.header, start);
    if (to->torn) to->torn = os_truncate(to->file, to->end);
    int code = os_write(to->file, start, frame_size(&added.header), to->end);
    if (code) {
        to->torn = os_truncate(to->file, to->end); /* the next frame may be shorter */
        return code;
    }
    summary contents;
    summary_of_frame(&contents, &added);
    index_entry_extend(&to->latest, &added, &contents);
    ledger_add(to->account, &added);
    if (position) *position = to->end;
    to->appended++;
    to->end += frame_size(&added.header);
    if (to->on_append) to->on_append(to->context, to->end);
    return 0;
}

static bool payload_in(appender *to, byte_array *room, size_t size, sink *payload) {
    if (!ARRAY_RESERVE(to->account->memory, room, FRAME_HEADER_SIZE + size)) return false;
    *payload = sink_over(room->items + FRAME_HEADER_SIZE, size);
    return true;
}

/* While the last entries fill a level, moves them into an index frame. */
static int fold_entries(appender *to) {
    while (to->entries.count >= INDEX_FANOUT) {
        index_entry *full = to->entries.items + to->entries.count - INDEX_FANOUT;
        if (full[0].level != full[INDEX_FANOUT - 1].level) break;
        if (full->level + 1 == INDEX_LEVELS) return EOVERFLOW;
        index_entry above = {
            .level = full->level + 1, .first = full->first, .last = full[INDEX_FANOUT - 1].last};
        sink payload;
        if (!payload_in(to, &to->scratch, INDEX_FANOUT * MAX_ENTRY_SIZE, &payload)) return ENOMEM;
        for (size_t i = 0; i < INDEX_FANOUT; i++) {
            index_entry_encode(&payload, &full[i]);
            summary_merge(&above.contents, &full[i].contents);
        }
        above.size = FRAME_HEADER_SIZE + sink_size(&payload);
        int code =
            write_frame(to, (frame_header){.section = TB_SECTION_INDEX}, payload, &above.position);
        if (code) return code;
        *full = above;
        to->entries.count -= INDEX_FANOUT - 1;
    }
    return 0;
}

int appender_index(appender *to, const index_entry *entry) {
    return ARRAY_PUSH(to->account->memory, &to->entries, *entry) ? fold_entries(to) : ENOMEM;
}

static int index_latest(appender *to) {
    int code = fold_entries(to); /* an earlier try may have failed */
    if (code || !to->latest.size) return code;
    if (!ARRAY_PUSH(to->account->memory, &to->entries, to->latest)) return ENOMEM;
    to->latest.size = 0;
    return fold_entries(to);
}

int appender_add_footer(appender *to, uint32_t flags) {
    int code;
    do code = index_latest(to);
    while (!code && to->latest.size);
    if (!code && to->resumed) code = appender_sync(to);
    if (code) return code;
    ledger_forget_closed(to->account);
    size_t entries_size = to->entries.count * MAX_ENTRY_SIZE + 1;
    size_t bound = footer_bound(to->account, entries_size);
    sink payload;
    if (!payload_in(to, &to->scratch, bound + entries_size, &payload)) return ENOMEM;
    sink entries = sink_over(payload.start + bound, entries_size);
    for (size_t i = 0; i < to->entries.count; i++)
        index_entry_encode(&entries, &to->entries.items[i]);
    footer_encode(&payload, flags, to->account, sink_contents(&entries));
    to->checkpoint_at =
        to->end + greater(CHECKPOINT_DISTANCE, sink_size(&payload) * CHECKPOINT_SHARE);
    return write_frame(to, (frame_header){.section = TB_SECTION_FOOTER}, payload, NULL);
}

int appender_add(appender *to, frame_header kind, sink payload, uint64_t *position) {
    /* The index is only a cache, so failing to extend it must not hold events back. */
    if (!to->resumed && to->end >= to->checkpoint_at) appender_add_footer(to, 0);
    if (to->latest.size >= INDEX_GRAIN) index_latest(to);
    int code = write_frame(to, kind, payload, position);
    return code || !to->resumed || kind.flags & FRAME_REPEAT ? code : appender_sync(to);
}

int appender_copy(appender *to, const frame *source, uint8_t flags, uint64_t *position) {
    size_t size = cursor_left(&source->payload);
    sink payload;
    if (!payload_in(to, &to->copy, size, &payload)) return ENOMEM;
    sink_bytes(&payload, source->payload.at, size);
    frame_header kind = {
        .section = source->header.section, .codec = source->header.codec, .flags = flags};
    return appender_add(to, kind, payload, position);
}

int appender_sync(appender *to) {
    pthread_mutex_lock(&to->sync_lock);
    uint64_t end = to->end;
    int code = end > to->synced ? os_sync(to->file) : 0;
    if (!code) {
        pthread_mutex_lock(&to->lock);
        to->synced = end;
        pthread_mutex_unlock(&to->lock);
    }
    if (!code && !to->name_synced) to->name_synced = !(code = os_sync_name(to->file->path));
    pthread_mutex_unlock(&to->sync_lock);
    return code;
}

int frame_read_back(os_file *file, uint64_t position, budget *memory, byte_array *buffer,
                    frame *found) {
    uint8_t header[FRAME_HEADER_SIZE];
    int code = os_read(file, header, sizeof header, position);
    if (code) return code;
    if (frame_header_decode(cursor_over(header, sizeof header), &found->header) != HEADER_VALID)
        return EBADMSG;
    size_t size = found->header.payload_size;
    if (!ARRAY_RESERVE(memory, buffer, size)) return ENOMEM;
    if ((code = os_read(file, buffer->items, size, position + sizeof header))) return code;
    found->payload = cursor_over(buffer->items, size);
    found->position = position;
    return frame_is_intact(found) ? 0 : EBADMSG;
}
