#include "formats/otf2/events.h"

#include <inttypes.h>

#include "formats/otf2/chunk.h"

enum { LEAST_EVENT = 2 };

typedef struct {
    otf2_archive *archive;
    otf2_location *location;
    const otf2_sink *sink;
    char path[PATH_MAX];
    window in;
    size_t chunk_size;
    otf2_chunk chunk;
    uint64_t damage_end; /* of what began at the location's `tail`; 0 if there is none */
    bool in_gap;
} event_file;

typedef struct {
    bool sound, big_endian;
    uint64_t first, last; /* event numbers, from 1 */
    uint64_t time;        /* of its first event, or 0 */
} chunk_header;

static chunk_header header_at(tb_bytes bytes, size_t at, uint64_t file_offset) {
    byte_cursor in = cursor_over(bytes, false);
    take_bytes(&in, at);
    bool marked = take_chunk_start(&in);
    chunk_header header = {.big_endian = in.big_endian};
    header.first = take_u64(&in);
    header.last = take_u64(&in);
    header.sound = !in.failed && marked && header.first - 1 <= (file_offset + at) / LEAST_EVENT &&
                   header.last - (header.first - 1) <= MOST_CHUNK / LEAST_EVENT;
    if (header.sound && take_u8(&in) == EVENT_TIMESTAMP) header.time = take_u64(&in);
    return header;
}

static bool starts_later_chunk(tb_bytes bytes, size_t at) {
    chunk_header header = header_at(bytes, at, 0);
    return header.sound && header.first > 1;
}

/* Without the anchor, or if it is wrong, the second header gives the size away. Should that be lost
 * too, the size is most likely a power of two. */
static size_t chunk_size_of(event_file *file) {
    size_t stated = (size_t)file->archive->anchor.event_chunk;
    if (stated && (file->in.file_size <= stated ||
                   starts_later_chunk(window_peek(&file->in, stated + CHUNK_HEADER), stated)))
        return stated;
    tb_bytes bytes = window_peek(&file->in, MOST_CHUNK + CHUNK_HEADER);
    chunk_header first = header_at(bytes, 0, 0);
    for (size_t at = LEAST_CHUNK; first.sound && at < bytes.size && at <= MOST_CHUNK; at++)
        if (bytes.data[at] == MARK_CHUNK && starts_later_chunk(bytes, at) &&
            header_at(bytes, at, 0).first == first.last + 1)
            return at;
    for (size_t size = LEAST_CHUNK; !stated && size < MOST_CHUNK; size *= 2)
        for (size_t at = size; at < bytes.size; at += 2 * size)
            if (starts_later_chunk(bytes, at)) return size;
    return stated ? stated : MOST_CHUNK;
}

static void deliver_stretch(const otf2_sink *sink, byte_cursor in) {
    otf2_event event = {0};
    while (bytes_left(&in)) {
        const uint8_t *start = in.at;
        event.type = take_u8(&in);
        if (event.type == EVENT_TIMESTAMP) {
            event.time = take_u64(&in);
            continue;
        }
        event.attributes = take_child(&in, 0);
        if (event.type == EVENT_ATTRIBUTES) {
            event.attributes = take_body(&in);
            event.type = take_u8(&in);
        }
        event.body = otf2_event_types[event.type].bare
                         ? take_child(&in, *in.at == LONG_FORM ? 1 : 1 + (size_t)*in.at)
                         : take_body(&in);
        event.bytes = (tb_bytes){(const char *)start, (size_t)(in.at - start)};
        sink->on_event(sink->context, &event);
    }
}

/* `lost` goes with the chunk's first gap. */
static void deliver(event_file *file, uint64_t lost) {
    const otf2_chunk *chunk = &file->chunk;
    const otf2_sink *sink = file->sink;
    size_t expected = CHUNK_HEADER;
    file->in_gap |= lost && !chunk->damage_end;
    for (size_t i = 0; i < chunk->stretches.count; i++) {
        otf2_stretch stretch = chunk->stretches.items[i];
        if ((file->in_gap || stretch.start != expected) && sink->on_gap) {
            sink->on_gap(sink->context, lost);
            lost = 0;
        }
        byte_cursor in = chunk->bytes;
        take_bytes(&in, stretch.start);
        byte_cursor events = take_child(&in, stretch.end - stretch.start);
        if (chunk->damage_end || !sink->take_chunk ||
            !sink->take_chunk(sink->context, events, chunk->events))
            deliver_stretch(sink, events);
        expected = stretch.end;
        file->in_gap = false;
    }
    file->in_gap |= chunk->damage_end > expected;
    if (lost && sink->on_gap) sink->on_gap(sink->context, lost);
    if (lost) file->in_gap = false;
}

static void note_damage(event_file *file, uint64_t from, uint64_t to) {
    if (!file->damage_end) file->location->tail = from;
    file->damage_end = to;
}

/* A sound header tells exactly how many events all damage before its chunk's end has cost. */
static uint64_t settle(event_file *file) {
    otf2_location *location = file->location;
    uint64_t lost = location->promised - location->found - location->lost;
    if (lost && !file->damage_end)
        note_damage(file, file->in.offset, file->in.offset + CHUNK_HEADER);
    if (!file->damage_end) return 0;
    flaw found = {lost ? FLAW_EVENTS_LOST : FLAW_HARMLESS, file->path, location->tail,
                  file->damage_end - location->tail, lost};
    pass_flaw(file->archive->pass, found,
              "location %" PRIu64 ": damage between bytes %" PRIu64 " and %" PRIu64 " cost %" PRIu64
              " event%s",
              location->id, location->tail, file->damage_end, lost, lost == 1 ? "" : "s");
    location->lost += lost;
    file->damage_end = 0;
    return lost;
}

static void read_chunk(event_file *file, tb_bytes bytes) {
    otf2_location *location = file->location;
    otf2_chunk *chunk = &file->chunk;
    uint64_t offset = file->in.offset;
    chunk_header header = header_at(bytes, 0, offset);
    bool counted = header.sound && header.first > location->found + location->lost;
    bool last = bytes.size <= file->chunk_size;
    chunk->next_time = header_at(bytes, file->chunk_size, offset).time;
    if ((chunk->full = bytes.size >= file->chunk_size)) bytes.size = file->chunk_size;
    chunk->bytes = cursor_over(bytes, header.sound ? header.big_endian : chunk->bytes.big_endian);
    chunk->promised = counted ? header.last + 1 - header.first : OTF2_UNDEFINED;
    otf2_examine_chunk(chunk);

    if (chunk->needed_tolerance)
        pass_flaw(file->archive->pass, (flaw){FLAW_NOTE, file->path, .offset = offset},
                  "location %" PRIu64 ": the chunk at byte %" PRIu64
                  " has records or fields that OTF2 3.0 does not know",
                  location->id, offset);
    if (counted && chunk->events > chunk->promised) {
        counted = false;
        note_damage(file, offset, offset + CHUNK_HEADER);
    }
    if (chunk->damage_end)
        note_damage(file, offset + chunk->damage_start, offset + chunk->damage_end);
    location->found += chunk->events;
    location->ended = chunk->ended;
    if (counted) location->promised = header.last;
    uint64_t lost = counted && (!last || chunk->ended) ? settle(file) : 0;
    if (file->sink) deliver(file, lost);
}

void otf2_read_events(otf2_archive *archive, otf2_location *location, const otf2_sink *sink) {
    format_pass *pass = archive->pass;
    event_file file = {.archive = archive, .location = location, .sink = sink};
    file.chunk.tolerant = archive->anchor.newer;
    file.chunk.bytes.big_endian = archive->anchor.big_endian;
    if (!otf2_open(archive, &file.in, otf2_path(file.path, archive->base, location, ".evt")))
        return;
    file.chunk_size = chunk_size_of(&file);
    for (tb_bytes bytes; !location->ended && !pass_failed(pass);
         window_skip(&file.in, file.chunk_size)) {
        bytes = window_peek(&file.in, file.chunk_size + CHUNK_HEADER + TIMESTAMP_SIZE);
        if (!bytes.size) break;
        read_chunk(&file, bytes);
        pass_progress(pass, pass->report.bytes + file.in.offset, archive->total_bytes);
    }
    location->size = file.in.file_size;
    location->events = location->ended && !file.damage_end ? FILE_WHOLE : FILE_DAMAGED;
    if (!file.damage_end) location->tail = location->size;
    pass->report.bytes += location->size;
    pass->report.events += location->found;
    free(file.chunk.stretches.items);
    otf2_close(archive, &file.in, file.path);
}

static bool are_declared_counts_true(const otf2_archive *archive) {
    bool evidence = false;
    for (size_t i = 0; i < archive->locations.all.count; i++) {
        const otf2_location *location = archive->locations.all.items[i];
        uint64_t seen = location->found + location->lost;
        if (!location->defined) continue;
        if (location->declared < seen || location->declared < location->promised ||
            location->declared > INT64_MAX / archive->locations.all.count ||
            (location->events == FILE_WHOLE && location->declared != seen))
            return false;
        evidence |= seen > 0;
    }
    return evidence;
}

static void tell_ending(otf2_archive *archive, const otf2_location *location, bool exact) {
    char path[PATH_MAX], cost[64];
    uint64_t seen = location->found + location->lost;
    uint64_t expected = exact ? location->declared : location->promised;
    flaw found = {FLAW_NO_END, otf2_path(path, archive->base, location, ".evt"), location->tail,
                  location->size - location->tail, expected > seen ? expected - seen : 0};
    if (exact) found.kind = found.lost ? FLAW_EVENTS_LOST : FLAW_HARMLESS;
    snprintf(cost, sizeof cost, "%s%" PRIu64 " events are lost", exact ? "" : "at least ",
             found.lost);
    const char *told = exact || found.lost ? cost : "how much is lost is unknown";
    if (!location->size)
        pass_flaw(archive->pass, found, "location %" PRIu64 ": its event file is %s; %s",
                  location->id, location->events ? "empty" : "missing", told);
    else
        pass_flaw(archive->pass, found, "location %" PRIu64 ": %s at byte %" PRIu64 "; %s",
                  location->id, location->ended ? "its events are damaged" : "its events break off",
                  location->tail, told);
}

void otf2_tell_endings(otf2_archive *archive) {
    bool counts_true = are_declared_counts_true(archive);
    for (size_t i = 0; i < archive->locations.all.count; i++) {
        const otf2_location *location = archive->locations.all.items[i];
        if (location->events != FILE_WHOLE)
            tell_ending(archive, location, counts_true && location->defined);
    }
}
