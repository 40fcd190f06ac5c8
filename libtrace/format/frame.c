#include "format/frame.h"

#include <xxhash.h>

uint64_t checksum(cursor bytes) {
    return XXH3_64bits(bytes.at, cursor_left(&bytes));
}

void frame_header_encode(const frame_header *header, uint8_t bytes[FRAME_HEADER_SIZE]) {
    sink out = sink_over(bytes, FRAME_HEADER_SIZE);
    sink_bytes(&out, FRAME_MAGIC, FRAME_MAGIC_SIZE);
    sink_fixed(&out, TB_FORMAT_VERSION, 2);
    sink_fixed(&out, FRAME_HEADER_SIZE, 2);
    sink_fixed(&out, header->file_id, 8);
    sink_fixed(&out, header->section, 1);
    sink_fixed(&out, header->flags, 1);
    sink_fixed(&out, header->codec, 2);
    sink_fixed(&out, header->payload_size, 4);
    sink_fixed(&out, header->sequence, 8);
    sink_fixed(&out, header->appender, 8);
    sink_fixed(&out, header->offset, 8);
    sink_fixed(&out, header->synced, 8);
    sink_fixed(&out, header->events, 8);
    sink_fixed(&out, header->context.clock_pairs, 4);
    sink_fixed(&out, header->context.modules, 4);
    sink_fixed(&out, header->payload_hash, 8);
    sink_fixed(&out, checksum(sink_contents(&out)), 8);
}

static bool is_known_section(uint32_t section) {
    return is_definition_section(section) ||
           (section >= TB_SECTION_EVENTS && section <= TB_SECTION_FOOTER);
}

header_state frame_header_decode(cursor in, frame_header *header) {
    enum { LEAST_SIZE = 24 };
    cursor whole = in, magic = cursor_child(&in, FRAME_MAGIC_SIZE);
    uint64_t version = cursor_fixed(&in, 2), size = cursor_fixed(&in, 2);
    if (in.failed || memcmp(magic.at, FRAME_MAGIC, FRAME_MAGIC_SIZE) != 0 || size < LEAST_SIZE ||
        size > MAX_FRAME_HEADER_SIZE)
        return HEADER_ABSENT;
    cursor covered = cursor_child(&whole, size - 8);
    if (cursor_fixed(&whole, 8) != checksum(covered) || whole.failed) return HEADER_ABSENT;

    *header = (frame_header){.file_id = cursor_fixed(&in, 8)};
    if (version > TB_FORMAT_VERSION) return HEADER_NEWER;
    if (version == 0 || size != FRAME_HEADER_SIZE) return HEADER_INVALID;
    header->section = (uint8_t)cursor_fixed(&in, 1);
    header->flags = (uint8_t)cursor_fixed(&in, 1);
    uint64_t codec = cursor_fixed(&in, 2);
    header->codec = (uint8_t)codec;
    header->payload_size = (uint32_t)cursor_fixed(&in, 4);
    header->sequence = cursor_fixed(&in, 8);
    header->appender = cursor_fixed(&in, 8);
    header->offset = cursor_fixed(&in, 8);
    header->synced = cursor_fixed(&in, 8);
    header->events = cursor_fixed(&in, 8);
    header->context.clock_pairs = (uint32_t)cursor_fixed(&in, 4);
    header->context.modules = (uint32_t)cursor_fixed(&in, 4);
    header->payload_hash = cursor_fixed(&in, 8);
    if (is_known_section(header->section) ? codec > TB_UNCOMPRESSED
                                          : !(header->flags & FRAME_OPTIONAL))
        return HEADER_NEWER;
    bool within_limits = header->payload_size <= MAX_PAYLOAD && header->sequence < MAX_NUMBER &&
                         header->appender <= header->sequence && header->offset < MAX_NUMBER &&
                         header->synced <= header->offset && header->events <= MAX_NUMBER;
    return within_limits ? HEADER_VALID : HEADER_INVALID;
}
