/* The sections after the records. In the pipe form they come as records. */
#include <inttypes.h>
#include <stdio.h>

#include "formats/perf/layout.h"
#include "formats/perf/record.h"
#include "record/command_line.h"
#include "record/system.h"

enum {
    LONGEST_TEXT = 8192,
    LONGEST_EVENT_NAME = 512,
    SPARE_TABLE_ENTRIES = 64,
    HEAD_SIZE = 64,
    MOST_WORDS = 1024
};

/* A padded length, then text that ends with a NUL. */
static tb_bytes take_text(byte_cursor *in) {
    tb_bytes padded = take_bytes(in, take_u32(in));
    return (tb_bytes){padded.data, strnlen(padded.data, padded.size)};
}

static char *copy_text(tb_bytes text, size_t longest) {
    return tool_need(strndup(text.data, text.size < longest ? text.size : longest));
}

static void keep_text(perf_layout *layout, uint64_t feature, tb_bytes text) {
    free(layout->texts[feature]);
    layout->texts[feature] = copy_text(text, LONGEST_TEXT);
}

static bool parse_text(perf_layout *layout, uint64_t feature, byte_cursor in) {
    tb_bytes text = take_text(&in);
    if (in.failed || bytes_left(&in) >= sizeof(uint64_t)) return false;
    keep_text(layout, feature, text);
    return true;
}

static bool parse_cpu_count(perf_layout *layout, byte_cursor in) {
    char text[16];
    uint32_t available = take_u32(&in), online = take_u32(&in);
    if (in.failed || !available) return false;
    int length = snprintf(text, sizeof text, "%" PRIu32, online);
    keep_text(layout, FEATURE_CPU_COUNT, (tb_bytes){text, (size_t)length});
    return true;
}

static bool parse_command(perf_layout *layout, byte_cursor in) {
    path_list words = {0};
    for (uint32_t i = 0, count = take_u32(&in); i < count && !in.failed; i++) {
        tb_bytes word = take_text(&in);
        if (i < MOST_WORDS) *ARRAY_PUSH(words) = copy_text(word, LONGEST_TEXT);
    }
    *ARRAY_PUSH(words) = NULL;
    char *line = command_line_of(words.items);
    bool is_whole = !in.failed && bytes_left(&in) < sizeof(uint64_t);
    if (is_whole) keep_text(layout, FEATURE_COMMAND, (tb_bytes){line, strlen(line)});
    free(line);
    path_list_free(&words);
    return is_whole;
}

void event_name_set(perf_layout *layout, size_t event, tb_bytes name) {
    if (event >= MOST_EVENTS) return;
    while (layout->event_names.count <= event) *ARRAY_PUSH(layout->event_names) = NULL;
    free(layout->event_names.items[event]);
    layout->event_names.items[event] = copy_text(name, LONGEST_EVENT_NAME);
}

/* With no layout it only checks, so that a damaged list names nothing. */
static bool parse_event_names(perf_layout *layout, byte_cursor in) {
    uint32_t count = take_u32(&in), attr_size = take_u32(&in);
    for (uint32_t i = 0; i < count && !in.failed; i++) {
        take_bytes(&in, attr_size);
        uint32_t ids = take_u32(&in);
        tb_bytes name = take_text(&in);
        take_array(&in, ids, sizeof(uint64_t));
        if (layout) event_name_set(layout, i, name);
    }
    return !in.failed && bytes_left(&in) < sizeof(uint64_t);
}

static uint64_t path_key(tb_bytes path) {
    return id_of_bytes(0, path.data, path.size);
}

bool build_id_parse(perf_layout *layout, uint16_t misc, byte_cursor in) {
    perf_build_id id = {0};
    take_u32(&in); /* pid */
    take_into(&in, id.bytes, sizeof id.bytes);
    uint8_t size = take_u8(&in);
    take_bytes(&in, 3);
    tb_bytes path = take_string(&in);
    id.size = misc & MISC_BUILD_ID_SIZE ? size : BUILD_ID_SIZE;
    if (in.failed || id.size > BUILD_ID_SIZE) return false;
    if (!layout || !is_host_mode(misc & PERF_RECORD_MISC_CPUMODE_MASK)) return true;
    uint64_t known = id_map_get(&layout->build_id_of_path, path_key(path));
    if (known) {
        perf_build_id *earlier = &layout->build_ids.items[known - 1];
        if (memcmp(earlier, &id, sizeof id) != 0) earlier->size = 0;
    } else if (layout->build_ids.count > layout->pass->memory / 8 / (ID_MAP_COST + 2 * sizeof id)) {
        pass_fail(layout->pass, TB_MEMORY, "it has too many build ids; raise --memory");
    } else {
        *ARRAY_PUSH(layout->build_ids) = id;
        id_map_set(&layout->build_id_of_path, path_key(path), layout->build_ids.count);
    }
    return true;
}

tb_bytes build_id_of(const perf_layout *layout, tb_bytes path) {
    uint64_t known = id_map_get(&layout->build_id_of_path, path_key(path));
    const perf_build_id *id = known ? &layout->build_ids.items[known - 1] : NULL;
    return id ? (tb_bytes){id->bytes, id->size} : (tb_bytes){0};
}

static bool parse_build_ids(perf_layout *layout, byte_cursor in) {
    while (bytes_left(&in)) {
        take_u32(&in); /* type */
        uint16_t misc = take_u16(&in);
        uint64_t size = take_u16(&in);
        if (!build_id_parse(layout, misc, take_child(&in, size - RECORD_HEADER))) return false;
    }
    return true;
}

bool feature_parse(perf_layout *layout, uint64_t feature, byte_cursor in) {
    switch (feature) {
    case FEATURE_BUILD_IDS: return parse_build_ids(layout, in);
    case FEATURE_HOST:
    case FEATURE_OS:
    case FEATURE_VERSION:
    case FEATURE_ARCHITECTURE:
    case FEATURE_CPU:
    case FEATURE_CPU_ID: return parse_text(layout, feature, in);
    case FEATURE_CPU_COUNT: return parse_cpu_count(layout, in);
    case FEATURE_COMMAND: return parse_command(layout, in);
    case FEATURE_EVENT_NAMES: return parse_event_names(NULL, in) && parse_event_names(layout, in);
    default: return true;
    }
}

/* The first section follows the table, in which perf leaves room for features that it gave up. */
bool features_start_at(const perf_layout *layout, uint64_t offset) {
    char buffer[SECTION_SIZE];
    if (layout->is_pipe) return false;
    if (!layout->promised_features)
        return offset == layout->file_size && offset == layout->data_end;
    byte_cursor in = layout_read(layout, offset, buffer, sizeof buffer);
    uint64_t gap = take_u64(&in) - offset - (uint64_t)layout->promised_features * SECTION_SIZE;
    return !in.failed && gap <= SPARE_TABLE_ENTRIES * SECTION_SIZE && gap % SECTION_SIZE == 0;
}

static bool is_parsed(unsigned feature) {
    return feature >= FEATURE_BUILD_IDS && feature <= FEATURE_EVENT_NAMES;
}

/* Of the other sections, only that they were not zeroed can be seen. */
static bool has_plausible_start(const perf_layout *layout, unsigned feature, file_section body) {
    static const char zeros[HEAD_SIZE], tracing_magic[] = "\x17\x08\x44tracing";
    char head[HEAD_SIZE];
    if (body.size < HEAD_SIZE) return feature != FEATURE_TRACING_DATA;
    if (layout_read(layout, body.offset, head, sizeof head).failed) return false;
    if (feature == FEATURE_TRACING_DATA)
        return memcmp(head, tracing_magic, sizeof tracing_magic - 1) == 0;
    return memcmp(head, zeros, sizeof head) != 0;
}

static bool read_feature(perf_layout *layout, unsigned feature, file_section body) {
    if (!is_parsed(feature)) return has_plausible_start(layout, feature, body);
    if (body.size > layout->pass->memory / 4) return false;
    char *buffer = tool_need(malloc((size_t)body.size + 1));
    byte_cursor in = layout_read(layout, body.offset, buffer, (size_t)body.size);
    bool is_good = !in.failed && feature_parse(layout, feature, in);
    free(buffer);
    return is_good;
}

void features_read(perf_layout *layout, uint64_t offset) {
    uint64_t lowest = offset + (uint64_t)layout->promised_features * SECTION_SIZE;
    layout->is_end_verified |= features_start_at(layout, offset);
    for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
        if (!layout->is_promised[feature]) continue;
        char buffer[SECTION_SIZE];
        byte_cursor in = layout_read(layout, offset, buffer, sizeof buffer);
        file_section *body = &layout->features[feature];
        body->offset = take_u64(&in);
        body->size = take_u64(&in);
        offset += SECTION_SIZE;
        layout->is_intact[feature] = body->offset >= lowest && body->offset <= layout->file_size &&
                                     body->size <= layout->file_size - body->offset &&
                                     read_feature(layout, feature, *body);
        if (layout->is_intact[feature]) lowest = body->offset + body->size;
        layout->lost_features += !layout->is_intact[feature];
    }
}
