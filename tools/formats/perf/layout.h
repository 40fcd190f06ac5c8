/* All of a perf.data but its records: the header, the events that were sampled, and features. */
#ifndef TOOLS_FORMATS_PERF_LAYOUT_H
#define TOOLS_FORMATS_PERF_LAYOUT_H

#include "containers/array.h"
#include "containers/id_map.h"
#include "formats/cursor.h"
#include "formats/pass.h"

enum { PIPE_HEADER_SIZE = 16, FILE_HEADER_SIZE = 104, SECTION_SIZE = 16, FEATURE_BITS = 256 };
enum { SMALLEST_ATTR = 64, LARGEST_ATTR = 4096, MOST_EVENTS = 16384, BUILD_ID_SIZE = 20 };

enum {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST = 3,
    FEATURE_OS = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_CPU_COUNT = 7,
    FEATURE_CPU = 8,
    FEATURE_CPU_ID = 9,
    FEATURE_COMMAND = 11,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_AUXTRACE_INDEX = 18,
    FEATURE_DIRECTORY = 24,
    FEATURE_COMPRESSION = 27
};

typedef struct {
    uint64_t offset, size;
} file_section;

/* What this reader needs of a perf_event_attr. */
typedef struct {
    uint32_t type, deepest_stack;
    uint64_t config, period, sample_type, read_format, branch_type;
    uint64_t user_registers, interrupt_registers; /* masks */
    bool ids_on_all, by_frequency, excludes_user, excludes_kernel;
    uint64_t offset;  /* of the attr in the file */
    file_section ids; /* empty if they are lost */
} perf_event;

typedef struct {
    uint8_t size; /* 0 if the file gives this path two different ids */
    char bytes[BUILD_ID_SIZE];
} perf_build_id;

typedef struct {
    format_pass *pass;
    int file;
    uint64_t file_size;
    bool big_endian, is_pipe;

    uint64_t attr_size;
    ARRAY_OF(perf_event) events;
    id_map event_of_id; /* 1 + its index */

    uint64_t data_start;
    uint64_t data_end;    /* as the header has it; 0 if it has none */
    bool is_end_verified; /* the feature table is there */

    bool is_promised[FEATURE_BITS], is_intact[FEATURE_BITS];
    file_section features[FEATURE_BITS];
    unsigned promised_features, lost_features;
    char *texts[FEATURE_EVENT_NAMES]; /* by feature; NULL if unknown */
    ARRAY_OF(char *) event_names;
    ARRAY_OF(perf_build_id) build_ids;
    id_map build_id_of_path;
} perf_layout;

bool has_perf_magic(tb_bytes head);

/* False after a failure, or a flaw that leaves nothing to read. Always call layout_close. */
bool layout_open(perf_layout *layout, format_pass *pass, const char *path);
void layout_close(perf_layout *layout);

/* A cursor over `size` bytes of the file, read into `buffer`; failed if they are not all there. */
byte_cursor layout_read(const perf_layout *layout, uint64_t offset, void *buffer, size_t size);

/* The body of an ATTR record of the pipe form. */
void layout_add_event(perf_layout *layout, byte_cursor in);

/* Whether the feature table starts at `offset`; features_read then takes all that is intact. */
bool features_start_at(const perf_layout *layout, uint64_t offset);
void features_read(perf_layout *layout, uint64_t offset);

/* Each takes a body from the file or from a record, and gives false if it is malformed. */
bool feature_parse(perf_layout *layout, uint64_t feature, byte_cursor in);
bool build_id_parse(perf_layout *layout, uint16_t misc, byte_cursor in);
void event_name_set(perf_layout *layout, size_t event, tb_bytes name);

/* Empty if unknown. */
tb_bytes build_id_of(const perf_layout *layout, tb_bytes path);

/* perf's own name for an event, or one made from its attr. */
void event_name(const perf_layout *layout, size_t event, char *name, size_t size);

#endif
