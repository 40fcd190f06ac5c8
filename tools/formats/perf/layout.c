#include "formats/perf/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/sample/catalog.h"

enum { MAGIC_SIZE = 8, IDS_PER_READ = 512 };
enum { BIT_EXCLUDE_USER = 4, BIT_EXCLUDE_KERNEL = 5, BIT_FREQUENCY = 10, BIT_IDS_ON_ALL = 18 };

static bool starts_with(tb_bytes head, const char *magic) {
    return head.size >= MAGIC_SIZE && memcmp(head.data, magic, MAGIC_SIZE) == 0;
}

static bool is_first_version(tb_bytes head) {
    return starts_with(head, "PERFFILE") || starts_with(head, "ELIFFREP");
}

bool has_perf_magic(tb_bytes head) {
    return starts_with(head, "PERFILE2") || starts_with(head, "2ELIFREP") || is_first_version(head);
}

byte_cursor layout_read(const perf_layout *layout, uint64_t offset, void *buffer, size_t size) {
    bool is_there = offset <= layout->file_size && size <= layout->file_size - offset &&
                    pread(layout->file, buffer, size, (off_t)offset) == (ssize_t)size;
    byte_cursor in = cursor_over((tb_bytes){buffer, is_there ? size : 0}, layout->big_endian);
    in.failed = !is_there;
    return in;
}

static file_section take_section(byte_cursor *in) {
    uint64_t offset = take_u64(in);
    return (file_section){offset, take_u64(in)};
}

/* The flags are C bit fields, which big-endian compilers fill from the top of each byte. */
static bool has_flag(const uint8_t *flags, unsigned bit, bool big_endian) {
    return flags[bit / 8] >> (big_endian ? 7 - bit % 8 : bit % 8) & 1;
}

/* Fields that an old, short attr lacks read as zero. */
static perf_event parse_attr(byte_cursor in) {
    perf_event event = {.type = take_u32(&in)};
    uint8_t flags[8] = {0};
    take_u32(&in); /* size */
    event.config = take_u64(&in);
    event.period = take_u64(&in);
    event.sample_type = take_u64(&in);
    event.read_format = take_u64(&in);
    take_into(&in, flags, sizeof flags);
    take_bytes(&in, 24); /* wakeup, breakpoint */
    event.branch_type = take_u64(&in);
    event.user_registers = take_u64(&in);
    take_bytes(&in, 8); /* stack size, clock */
    event.interrupt_registers = take_u64(&in);
    take_u32(&in); /* AUX watermark */
    event.deepest_stack = take_u16(&in);
    if (!event.deepest_stack) event.deepest_stack = PERF_MAX_STACK_DEPTH;
    event.excludes_user = has_flag(flags, BIT_EXCLUDE_USER, in.big_endian);
    event.excludes_kernel = has_flag(flags, BIT_EXCLUDE_KERNEL, in.big_endian);
    event.by_frequency = has_flag(flags, BIT_FREQUENCY, in.big_endian);
    event.ids_on_all = has_flag(flags, BIT_IDS_ON_ALL, in.big_endian);
    return event;
}

static bool add_event(perf_layout *layout, perf_event event) {
    if (layout->events.count == MOST_EVENTS)
        return pass_fail(layout->pass, TB_MEMORY, "it has more than %d kinds of event",
                         MOST_EVENTS);
    *ARRAY_PUSH(layout->events) = event;
    return true;
}

static void add_ids(perf_layout *layout, byte_cursor in) {
    while (bytes_left(&in) >= sizeof(uint64_t) && !pass_failed(layout->pass)) {
        id_map_set(&layout->event_of_id, take_u64(&in), layout->events.count);
        if (layout->event_of_id.count > layout->pass->memory / 4 / ID_MAP_COST)
            pass_fail(layout->pass, TB_MEMORY, "it has too many event ids; raise --memory");
    }
}

void layout_add_event(perf_layout *layout, byte_cursor in) {
    byte_cursor start = in;
    take_u32(&start);
    uint32_t size = take_u32(&start);
    if (add_event(layout, parse_attr(take_child(&in, size ? size : SMALLEST_ATTR))))
        add_ids(layout, in);
}

static void read_ids(perf_layout *layout, file_section ids) {
    uint64_t buffer[IDS_PER_READ];
    for (uint64_t done = 0; done < ids.size && !pass_failed(layout->pass); done += sizeof buffer) {
        size_t size = ids.size - done < sizeof buffer ? (size_t)(ids.size - done) : sizeof buffer;
        add_ids(layout, layout_read(layout, ids.offset + done, buffer, size));
    }
}

static bool is_in_file(const perf_layout *layout, file_section part) {
    return part.offset <= layout->file_size && part.size <= layout->file_size - part.offset;
}

static bool read_events(perf_layout *layout, file_section attrs) {
    char buffer[LARGEST_ATTR + SECTION_SIZE];
    uint64_t id_bytes = 0; /* so that overlapping lists cannot multiply the work */
    for (uint64_t at = attrs.offset; at < attrs.offset + attrs.size; at += layout->attr_size) {
        byte_cursor in = layout_read(layout, at, buffer, layout->attr_size);
        perf_event event = parse_attr(take_child(&in, layout->attr_size - SECTION_SIZE));
        event.offset = at;
        event.ids = take_section(&in);
        if (!is_in_file(layout, event.ids) || event.ids.size % sizeof(uint64_t) ||
            event.ids.size > layout->file_size - id_bytes) {
            event.ids = (file_section){0};
            pass_flaw(layout->pass, (flaw){FLAW_NAMES_LOST, NULL, at, layout->attr_size, 0},
                      "the event at byte %" PRIu64 " has lost its list of ids", at);
        }
        id_bytes += event.ids.size;
        if (!add_event(layout, event)) return false;
        if (attrs.size > layout->attr_size) read_ids(layout, event.ids);
    }
    return !pass_failed(layout->pass);
}

/* The map is an array of longs, and nothing says how long those were but the host's bit. */
static void read_feature_map(perf_layout *layout, byte_cursor in) {
    byte_cursor first = in;
    unsigned width = in.big_endian && !(take_u64(&first) >> FEATURE_HOST & 1) ? 32 : 64;
    for (unsigned bit = 0; bit < FEATURE_BITS; bit += width) {
        uint64_t word = width == 64 ? take_u64(&in) : take_u32(&in);
        for (unsigned i = 0; i < width; i++) layout->is_promised[bit + i] = word >> i & 1;
        layout->promised_features += (unsigned)__builtin_popcountll(word);
    }
}

static bool nothing_to_read(const perf_layout *layout, flaw_kind kind, const char *why) {
    uint64_t lost = kind == FLAW_NO_END ? 0 : TB_UNKNOWN;
    pass_flaw(layout->pass, (flaw){kind, NULL, 0, layout->file_size, lost},
              "%s, so no sample can be read", why);
    return false;
}

static void place_data(perf_layout *layout, file_section data, file_section attrs) {
    uint64_t after_attrs = attrs.offset + attrs.size;
    bool is_start_lost = data.offset < FILE_HEADER_SIZE || data.offset > layout->file_size;
    layout->data_start = is_start_lost ? after_attrs : data.offset;
    if (!is_start_lost && data.size)
        layout->data_end = data.size > INT64_MAX ? INT64_MAX : data.offset + data.size;
    if (layout->data_end && features_start_at(layout, layout->data_end))
        features_read(layout, layout->data_end);
}

static bool read_file_header(perf_layout *layout) {
    char buffer[FILE_HEADER_SIZE];
    byte_cursor in = layout_read(layout, 0, buffer, sizeof buffer);
    take_bytes(&in, PIPE_HEADER_SIZE);
    layout->attr_size = take_u64(&in);
    file_section attrs = take_section(&in), data = take_section(&in);
    take_section(&in); /* event types, which perf no longer reads */
    if (in.failed) return nothing_to_read(layout, FLAW_NO_END, "the file ends within its header");
    read_feature_map(layout, in);
    if (layout->attr_size < SMALLEST_ATTR + SECTION_SIZE ||
        layout->attr_size > LARGEST_ATTR + SECTION_SIZE || !attrs.size ||
        attrs.size % layout->attr_size || attrs.offset < FILE_HEADER_SIZE)
        return nothing_to_read(layout, FLAW_EVENTS_LOST, "the header's list of events is damaged");
    if (!is_in_file(layout, attrs))
        return nothing_to_read(layout, FLAW_NO_END, "the file ends before its list of events does");
    if (!read_events(layout, attrs)) return false;
    place_data(layout, data, attrs);
    return !pass_failed(layout->pass);
}

bool layout_open(perf_layout *layout, format_pass *pass, const char *path) {
    *layout = (perf_layout){.pass = pass, .file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    struct stat facts;
    if (layout->file < 0 || fstat(layout->file, &facts) != 0)
        return pass_fail(pass, TB_SYSTEM, "cannot read it");
    layout->file_size = (uint64_t)facts.st_size;
    char buffer[MAGIC_SIZE];
    byte_cursor in = layout_read(layout, 0, buffer, MAGIC_SIZE);
    tb_bytes magic = take_bytes(&in, MAGIC_SIZE);
    if (!has_perf_magic(magic)) return pass_fail(pass, TB_FOREIGN, "it is not a perf.data file");
    layout->big_endian = *magic.data != 'P';
    /* The first version spelt its magic as text, so only the header's size shows the order. */
    bool is_text = is_first_version(magic);
    in = layout_read(layout, MAGIC_SIZE, buffer, sizeof buffer);
    uint64_t header_size = take_u64(&in);
    if (in.failed) return nothing_to_read(layout, FLAW_NO_END, "the file ends within its header");
    if (is_text && header_size > UINT32_MAX) {
        layout->big_endian = !layout->big_endian;
        header_size = __builtin_bswap64(header_size);
    }
    layout->is_pipe = header_size == PIPE_HEADER_SIZE;
    layout->data_start = PIPE_HEADER_SIZE;
    return layout->is_pipe || read_file_header(layout);
}

void layout_close(perf_layout *layout) {
    if (layout->file >= 0) close(layout->file);
    for (size_t i = 0; i < FEATURE_EVENT_NAMES; i++) free(layout->texts[i]);
    for (size_t i = 0; i < layout->event_names.count; i++) free(layout->event_names.items[i]);
    free(layout->event_names.items);
    free(layout->events.items);
    free(layout->build_ids.items);
    id_map_clear(&layout->event_of_id);
    id_map_clear(&layout->build_id_of_path);
}

void event_name(const perf_layout *layout, size_t event, char *name, size_t size) {
    const perf_event *attr = &layout->events.items[event];
    const char *given = event < layout->event_names.count ? layout->event_names.items[event] : NULL;
    /* The upper half picks a kind of core. */
    const char *known = name_in_catalog(attr->type, (uint32_t)attr->config);
    const char *modifier = attr->excludes_kernel ? ":u" : attr->excludes_user ? ":k" : "";
    if (given && *given)
        snprintf(name, size, "%s", given);
    else if (known)
        snprintf(name, size, "%s%s", known, modifier);
    else if (attr->type == PERF_TYPE_TRACEPOINT)
        snprintf(name, size, "tracepoint %" PRIu64, attr->config);
    else
        snprintf(name, size, "event %" PRIu32 "/0x%" PRIx64 "%s", attr->type, attr->config,
                 modifier);
}
