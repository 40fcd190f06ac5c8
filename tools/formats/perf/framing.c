#include "formats/perf/framing.h"

#include <ctype.h>
#include <unistd.h>

enum { SECTOR = 512, WORD = 8, CONFIRMING_RECORDS = 2, LONGEST_MESSAGE = 4096 };

static tb_bytes after(tb_bytes bytes, size_t size) {
    return size < bytes.size ? (tb_bytes){bytes.data + size, bytes.size - size} : (tb_bytes){"", 0};
}

static inline uint64_t raw_word(tb_bytes bytes, size_t offset) {
    byte_cursor in = cursor_over(bytes, BYTE_ORDER == BIG_ENDIAN);
    take_bytes(&in, offset);
    return take_u64(&in);
}

static size_t trailing_zeros(const void *data, size_t size) {
    size_t count = 0;
    while (count < size && !((const char *)data)[size - 1 - count]) count++;
    return count;
}

/* The offset of the first sector of zeros, or the size. No zstd stream has one. */
static size_t zero_sector(tb_bytes bytes, uint64_t offset) {
    for (size_t at = -offset % SECTOR; at + SECTOR <= bytes.size; at += SECTOR)
        if (trailing_zeros(bytes.data + at, SECTOR) == SECTOR) return at;
    return bytes.size;
}

size_t before_zeros(tb_bytes record, uint64_t offset) {
    size_t size = zero_sector(record, offset);
    return size - trailing_zeros(record.data, size);
}

static uint64_t *last_word(framing *from, const perf_record *sample) {
    size_t event = (size_t)(sample->event - from->layout->events.items);
    return &from->last_words[event % REMEMBERED_EVENTS];
}

/* Zeros follow the record. They began inside it if its own last zeros cross the start of a sector,
 * or are more than such records have. */
static bool is_end_zeroed(framing *from, const perf_record *record) {
    size_t zeros = trailing_zeros(record->bytes.data, record->bytes.size);
    size_t into_sector = (from->in.offset + record->bytes.size) % SECTOR;
    if (into_sector && zeros >= into_sector) return true;
    if (!into_sector && zeros < WORD) return false;
    if (record->header.type != PERF_RECORD_SAMPLE)
        return is_compressed(record->header.type) ? zeros : zeros >= WORD;
    const uint64_t *usual = last_word(from, record);
    return *usual ? zeros > trailing_zeros(usual, WORD) : zeros >= SECTOR;
}

bool is_only_text_left(framing *from, size_t skipped) {
    uint64_t left = from->limit - from->in.offset - skipped;
    if (!from->layout->is_pipe || left > LONGEST_MESSAGE) return false;
    tb_bytes rest = after(framing_peek(from, skipped + (size_t)left), skipped);
    for (size_t i = 0; i < rest.size; i++)
        if (!isprint((unsigned char)rest.data[i]) && rest.data[i] != '\n') return false;
    return rest.size >= RECORD_HEADER;
}

/* No type follows the record. That is no sign against it if the records end there, or if only the
 * next one's type was hit, so that its size still leads on. */
static bool is_followed_well(framing *from, perf_record *record) {
    size_t size = record->header.size;
    uint64_t end = from->in.offset + size;
    tb_bytes raw = window_peek(&from->in, size + 2 * LARGEST_RECORD);
    record_parse(from->layout, raw, record); /* the window may have moved */
    if (raw.size < size + RECORD_HEADER) return true;
    if (!raw_word(raw, size)) return size == RECORD_HEADER || !is_end_zeroed(from, record);
    if (end == from->limit || end == from->claimed_end || size == RECORD_HEADER) return true;
    perf_record later;
    size_t next_size = header_at(raw.data + size, from->layout->big_endian).size;
    return (next_size >= RECORD_HEADER &&
            record_parse(from->layout, after(raw, size + next_size), &later) &&
            is_landmark(later.header.type)) ||
           is_only_text_left(from, size) ||
           (from->has_features && features_start_at(from->layout, end));
}

static bool is_payload_whole(const framing *from, uint64_t start, const perf_record *record) {
    char next[RECORD_HEADER];
    uint64_t body_end = start + record->header.size, end = body_end + record->payload;
    if (record->payload > from->limit - body_end) return false;
    if (from->limit - end < RECORD_HEADER || end == from->claimed_end) return true;
    return pread(from->in.file, next, sizeof next, (off_t)end) == sizeof next &&
           is_record_type(header_at(next, from->layout->big_endian).type);
}

bool framing_accept(framing *from, perf_record *record) {
    bool big_endian = from->layout->big_endian;
    size_t size = header_at(window_peek(&from->in, RECORD_HEADER).data, big_endian).size;
    tb_bytes bytes = framing_peek(from, size + RECORD_HEADER);
    if (!record_parse(from->layout, bytes, record)) return false;
    uint32_t type = record->header.type;
    if (type != PERF_RECORD_SAMPLE) {
        if (record->payload) return is_payload_whole(from, from->in.offset, record);
        if (is_compressed(type) && zero_sector(record->bytes, from->in.offset) < size) return false;
    }
    if (!is_record_type(header_at(bytes.data + size, big_endian).type) &&
        !is_followed_well(from, record))
        return false;
    if (type == PERF_RECORD_SAMPLE) *last_word(from, record) = raw_word(record->bytes, size - WORD);
    return true;
}

static bool is_cut_short(const framing *from, tb_bytes rest) {
    if (rest.size < RECORD_HEADER) return true;
    record_header header = header_at(rest.data, from->layout->big_endian);
    return is_record_type(header.type) && header.size > rest.size;
}

static bool is_confirmed(framing *from) {
    tb_bytes rest = framing_peek(from, (CONFIRMING_RECORDS + 1) * LARGEST_RECORD);
    uint64_t offset = from->in.offset;
    for (int i = 0; i <= CONFIRMING_RECORDS; i++) {
        perf_record record;
        if (i && (offset == from->claimed_end || is_cut_short(from, rest))) return true;
        if (!record_parse(from->layout, rest, &record)) return false;
        if (record.payload) return is_payload_whole(from, offset, &record);
        rest = after(rest, record.header.size);
        offset += record.header.size;
    }
    return true;
}

/* Sizes need not be whole words, and bytes may have been dropped: every offset is tried. */
bool framing_resume(framing *from) {
    bool big_endian = from->layout->big_endian;
    window_skip(&from->in, 1);
    for (tb_bytes bytes; (bytes = framing_peek(from, RECORD_HEADER)).size >= RECORD_HEADER;) {
        size_t at = 0, places = bytes.size - RECORD_HEADER + 1;
        for (; at < places; at++) {
            record_header header = header_at(bytes.data + at, big_endian);
            if (is_record_type(header.type) && header.size && is_landmark(header.type)) break;
        }
        window_skip(&from->in, at);
        if (at == places) continue;
        if (is_confirmed(from)) return true;
        window_skip(&from->in, 1);
    }
    window_seek(&from->in, from->limit);
    return false;
}
