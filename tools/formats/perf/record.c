#include "formats/perf/record.h"

#include <limits.h>

enum { WORD = 8, BRANCH_SIZE = 24, LONGEST_TRAILER = 6 * WORD, KNOWN_SAMPLE_BITS = 25 };
enum { MOST_LOST_BITS = 40 }; /* a larger count is garbage */

static const uint64_t BEFORE_ID =
    PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
static const uint64_t AFTER_ID = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
static const uint64_t AFTER_CHAIN =
    ~(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
      PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
      PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ | (uint64_t)PERF_SAMPLE_CALLCHAIN);

/* The bytes of one word for each bit that is set. */
static uint64_t words_for(uint64_t bits) {
    uint64_t size = 0;
    for (; bits; bits &= bits - 1) size += WORD;
    return size;
}

static uint64_t word_at(byte_cursor in, uint64_t offset) {
    take_bytes(&in, offset);
    return take_u64(&in);
}

/* All events keep their id at one place, which the first one shows. NULL for an unknown id. */
static const perf_event *event_by_id(const perf_layout *layout, const perf_record *record) {
    const perf_event *first = layout->events.items;
    byte_cursor body = record_body(record, layout->big_endian);
    bool is_sample = record->header.type == PERF_RECORD_SAMPLE;
    uint64_t type = first->sample_type, id = 0, last = bytes_left(&body) - WORD;
    if (!is_sample && !first->ids_on_all) return first;
    if (type & PERF_SAMPLE_IDENTIFIER)
        id = word_at(body, is_sample ? 0 : last);
    else if (type & PERF_SAMPLE_ID)
        id = word_at(body,
                     is_sample ? words_for(type & BEFORE_ID) : last - words_for(type & AFTER_ID));
    uint64_t number = id ? id_map_get(&layout->event_of_id, id) : 1;
    return number ? &first[number - 1] : NULL;
}

static const perf_event *event_of(const perf_layout *layout, const perf_record *record) {
    if (!layout->events.count) return NULL;
    return layout->events.count == 1 ? layout->events.items : event_by_id(layout, record);
}

static inline void skip_counters(byte_cursor *in, uint64_t format) {
    enum { FORMAT_LOST = 1 << 4 };
    uint64_t count = format & PERF_FORMAT_GROUP ? take_u64(in) : 1;
    take_bytes(
        in, words_for(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)));
    take_array(in, count, WORD + words_for(format & (PERF_FORMAT_ID | FORMAT_LOST)));
}

static void skip_branches(byte_cursor *in, uint64_t branch_type) {
    enum { BRANCH_HARDWARE_INDEX = 1 << 17, BRANCH_COUNTERS = 1 << 19 };
    uint64_t count = take_u64(in);
    if (branch_type & BRANCH_HARDWARE_INDEX) take_u64(in);
    take_array(in, count, BRANCH_SIZE + (branch_type & BRANCH_COUNTERS ? WORD : 0));
}

static tb_bytes take_stack(byte_cursor *in) {
    tb_bytes stack = take_bytes(in, take_u64(in));
    uint64_t filled = stack.size ? take_u64(in) : 0;
    in->failed |= filled > stack.size;
    return (tb_bytes){stack.data, in->failed ? 0 : (size_t)filled};
}

/* The order is not that of the bits. */
static bool parse_rare_fields(tb_bytes rest, bool big_endian, const perf_event *event,
                              perf_sample *sample) {
    byte_cursor in = cursor_over(rest, big_endian);
    uint64_t type = event->sample_type;
    if (type & PERF_SAMPLE_RAW) take_bytes(&in, take_u32(&in));
    if (type & PERF_SAMPLE_BRANCH_STACK) skip_branches(&in, event->branch_type);
    if ((type & PERF_SAMPLE_REGS_USER) && (sample->register_abi = take_u64(&in)))
        sample->registers = take_bytes(&in, words_for(event->user_registers));
    if (type & PERF_SAMPLE_STACK_USER) sample->stack = take_stack(&in);
    if (type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)) take_u64(&in);
    take_bytes(&in, words_for(type & (PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION)));
    if ((type & PERF_SAMPLE_REGS_INTR) && take_u64(&in))
        take_bytes(&in, words_for(event->interrupt_registers));
    take_bytes(&in, words_for(type & (PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP |
                                      PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)));
    if (type & PERF_SAMPLE_AUX) take_bytes(&in, take_u64(&in));
    return !in.failed && (!bytes_left(&in) || type >> KNOWN_SAMPLE_BITS);
}

static bool parse_sample(const perf_layout *layout, perf_record *record) {
    const perf_event *event = record->event = event_of(layout, record);
    if (!event) return false;
    byte_cursor in = record_body(record, layout->big_endian);
    uint64_t type = event->sample_type;
    perf_sample *sample = &record->sample;
    if (type & PERF_SAMPLE_IDENTIFIER) take_u64(&in);
    sample->ip = type & PERF_SAMPLE_IP ? take_u64(&in) : 0;
    sample->pid = type & PERF_SAMPLE_TID ? take_u32(&in) : 0;
    sample->tid = type & PERF_SAMPLE_TID ? take_u32(&in) : 0;
    record->time = type & PERF_SAMPLE_TIME ? take_u64(&in) : 0;
    sample->address = type & PERF_SAMPLE_ADDR ? take_u64(&in) : 0;
    if (type & PERF_SAMPLE_ID) take_u64(&in);
    if (type & PERF_SAMPLE_STREAM_ID) take_u64(&in);
    sample->cpu = type & PERF_SAMPLE_CPU ? take_u32(&in) : 0;
    if (type & PERF_SAMPLE_CPU) take_u32(&in);
    uint64_t fixed_period = event->by_frequency ? 1 : event->period;
    sample->period = type & PERF_SAMPLE_PERIOD ? take_u64(&in) : fixed_period;
    if (type & PERF_SAMPLE_READ) skip_counters(&in, event->read_format);
    sample->chain = take_array(&in, type & PERF_SAMPLE_CALLCHAIN ? take_u64(&in) : 0, WORD);
    sample->registers.size = sample->stack.size = 0;
    if (in.failed || !(type & AFTER_CHAIN)) return !in.failed && !bytes_left(&in);
    return parse_rare_fields(take_bytes(&in, bytes_left(&in)), layout->big_endian, event, sample);
}

/* A body is `fixed` bytes, at most `variable` more, and then perhaps a trailer of ids. */
typedef struct {
    uint16_t fixed, variable;
    bool has_name;
} shape;

static shape shape_of(uint32_t type) {
    switch (type) {
    case PERF_RECORD_MMAP: return (shape){32, PATH_MAX, true};
    case PERF_RECORD_MMAP2: return (shape){64, PATH_MAX, true};
    case PERF_RECORD_COMM: return (shape){8, 64, true};
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT: return (shape){16, WORD, false}; /* the oldest have no time */
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
    case PERF_RECORD_AUX: return (shape){24, 0, false};
    case PERF_RECORD_LOST: return (shape){16, 0, false};
    case PERF_RECORD_LOST_SAMPLES:
    case PERF_RECORD_ITRACE_START:
    case PERF_RECORD_SWITCH_CPU_WIDE: return (shape){8, 0, false};
    case PERF_RECORD_SWITCH: return (shape){0, 0, false};
    default: return (shape){0, LARGEST_RECORD, false};
    }
}

bool is_landmark(uint32_t type) {
    return type == PERF_RECORD_SAMPLE || type == RECORD_FINISHED_ROUND || is_compressed(type) ||
           type == RECORD_ATTR || type == RECORD_AUXTRACE || shape_of(type).fixed;
}

uint64_t lost_count(const perf_record *record, bool big_endian) {
    byte_cursor in = record_body(record, big_endian);
    if (record->header.type == PERF_RECORD_LOST) return word_at(in, WORD); /* after an id */
    return record->header.type == PERF_RECORD_LOST_SAMPLES ? word_at(in, 0) : 0;
}

static bool parse_side_record(const perf_layout *layout, perf_record *record) {
    byte_cursor body = record_body(record, layout->big_endian), in = body;
    shape expected = shape_of(record->header.type);
    size_t size = bytes_left(&body);
    take_bytes(&in, expected.fixed);
    if (expected.has_name) take_string(&in);
    if (in.failed || size > (size_t)expected.fixed + expected.variable + LONGEST_TRAILER)
        return false;
    if (lost_count(record, layout->big_endian) >> MOST_LOST_BITS) return false;
    /* What perf makes up itself may have a shorter trailer, or one of zeros. */
    const perf_event *event = record->event = event_of(layout, record);
    if (!event || !event->ids_on_all || !(event->sample_type & PERF_SAMPLE_TIME)) return true;
    uint64_t from_end =
        WORD + words_for(event->sample_type & (PERF_SAMPLE_ID | AFTER_ID | PERF_SAMPLE_IDENTIFIER));
    if (from_end <= bytes_left(&in)) record->time = word_at(body, size - from_end);
    return true;
}

static bool parse_tool_record(const perf_layout *layout, perf_record *record) {
    byte_cursor in = record_body(record, layout->big_endian);
    bool may_compress = layout->is_pipe || layout->is_promised[FEATURE_COMPRESSION];
    switch (record->header.type) {
    case RECORD_FINISHED_ROUND:
    case RECORD_FINISHED_INIT: return !bytes_left(&in);
    case RECORD_COMPRESSED: return may_compress && !record->header.misc && bytes_left(&in);
    case RECORD_COMPRESSED2:
        take_bytes(&in, take_u64(&in));
        return may_compress && !in.failed && bytes_left(&in) < WORD;
    case RECORD_ATTR: {
        take_u32(&in);
        uint32_t size = take_u32(&in);
        take_bytes(&in, (size ? size : SMALLEST_ATTR) - WORD);
        return !in.failed && (!size || size >= SMALLEST_ATTR) && bytes_left(&in) % WORD == 0;
    }
    case RECORD_TRACING_DATA:
        record->payload = take_u32(&in); /* perf has padded it to whole words */
        return !in.failed && bytes_left(&in) < WORD;
    case RECORD_AUXTRACE: record->payload = take_u64(&in); return bytes_left(&in) == 4 * WORD;
    case RECORD_BUILD_ID: return build_id_parse(NULL, record->header.misc, in);
    case RECORD_FEATURE: return take_u64(&in) < FEATURE_BITS && !in.failed;
    default: return true;
    }
}

bool record_parse(const perf_layout *layout, tb_bytes bytes, perf_record *record) {
    if (bytes.size < RECORD_HEADER) return false;
    record_header header = record->header = header_at(bytes.data, layout->big_endian);
    if (header.size < RECORD_HEADER || header.size > bytes.size) return false;
    record->bytes = (tb_bytes){bytes.data, header.size};
    record->payload = record->time = 0;
    record->event = NULL;
    if (header.type == PERF_RECORD_SAMPLE) return parse_sample(layout, record);
    if (!is_record_type(header.type)) return false;
    if (header.type >= RECORD_ATTR) return parse_tool_record(layout, record);
    return header.size % WORD == 0 && parse_side_record(layout, record);
}
