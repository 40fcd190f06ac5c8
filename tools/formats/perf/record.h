/* One record: whether its bytes can be one, and what they say. */
#ifndef TOOLS_FORMATS_PERF_RECORD_H
#define TOOLS_FORMATS_PERF_RECORD_H

#include <linux/perf_event.h>

#include "formats/perf/layout.h"

enum { RECORD_HEADER = 8, LARGEST_RECORD = 65535 };

/* The types that the perf tool adds to the kernel's. */
enum {
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE = 71,
    RECORD_STAT = 76,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_FINISHED_INIT = 82,
    RECORD_COMPRESSED2 = 83
};

enum { MISC_MMAP_BUILD_ID = 1 << 14, MISC_BUILD_ID_SIZE = 1 << 15 };
enum { MISC_FILTERED_OUT = 1 << 15 }; /* LOST_SAMPLES that --filter left out on purpose */

typedef struct {
    uint32_t type;
    uint16_t misc, size;
} record_header;

typedef struct {
    uint64_t ip, address, period;
    uint32_t pid, tid, cpu;
    tb_bytes chain;
    uint64_t register_abi;
    tb_bytes registers, stack; /* of the user's code; only the part of the stack that was filled */
} perf_sample;

typedef struct {
    record_header header;
    tb_bytes bytes;          /* with the header */
    uint64_t payload;        /* bytes that follow it outside its size */
    uint64_t time;           /* 0 if it has none */
    const perf_event *event; /* NULL in the tool's records */
    perf_sample sample;
} perf_record;

static inline record_header header_at(const char *bytes, bool big_endian) {
    byte_cursor in = cursor_over((tb_bytes){bytes, RECORD_HEADER}, big_endian);
    record_header header = {.type = take_u32(&in)};
    header.misc = take_u16(&in);
    header.size = take_u16(&in);
    return header;
}

static inline byte_cursor record_body(const perf_record *record, bool big_endian) {
    return cursor_over(
        (tb_bytes){record->bytes.data + RECORD_HEADER, record->bytes.size - RECORD_HEADER},
        big_endian);
}

static inline bool is_host_mode(unsigned cpu_mode) {
    return cpu_mode <= PERF_RECORD_MISC_USER;
}

static inline bool is_compressed(uint32_t type) {
    return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

/* Types have room to grow: the kernel's, the tool's, and those of Android's simpleperf. */
static inline bool is_record_type(uint32_t type) {
    return type - 1 < 31 || type - RECORD_ATTR < 32 || type - 32769 < 32;
}

/* Whether a record of this type is checked closely enough to resume at after damage. */
bool is_landmark(uint32_t type);

/* How many records the kernel says it lost; 0 for other types. */
uint64_t lost_count(const perf_record *record, bool big_endian);

/* False unless `bytes` starts with a whole record whose content agrees with its size. */
bool record_parse(const perf_layout *layout, tb_bytes bytes, perf_record *record);

#endif
