/* Tracebook: write and read crash-safe traces. This header is the API reference.
 *
 * Parts: 1 basics, 2 writing, 3 definitions, 4 reading, 5 check and repair.
 *
 * Rules that hold for every call:
 * - Nothing aborts, prints or raises a signal, and errno is left as it was.
 * - A failed open gives NULL, and a failed definition 0. A call that needs one refuses it safely.
 *   But where 0 means none or a default, as for a process, it is taken as that: check for it.
 * - `options` and `error` may be NULL. An options structure starts with its size, and zero means
 *   the default: `tb_writer_options options = {.size = sizeof options, .data_limit = 1 << 30};`
 *   An option or a flag that the library does not know is refused.
 * - Only tb_now, tb_ticks, tb_depth and the writes to a TB_SIGNAL_SAFE stream are signal-safe.
 * - Later releases may add members at the end of the options, and of tb_stream_info, tb_problem,
 *   tb_event, tb_batch and tb_place, and of those in tb_definition. The rest keep their size. */
#ifndef TRACEBOOK_H
#define TRACEBOOK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Saves a jump in calls to the shared library. */
#if __has_attribute(noplt)
#define TB_HOT __attribute__((noplt))
#else
#define TB_HOT
#endif

/* ---- 1. Basics ------------------------------------------------------------------------------ */

#define TB_VERSION "1.0.0"
#define TB_FORMAT_VERSION 1

typedef enum tb_status {
    TB_OK = 0,
    TB_DROPPED, /* no room (full or stalled disk, data limit) or re-entry; the event is counted */
    TB_INVALID, /* the call is wrong: a NULL handle, an unknown name, a value past a limit */
    TB_SYSTEM,  /* the operating system refused */
    TB_MEMORY,  /* the job does not fit the memory budget */
    TB_LOST,    /* all that is intact was delivered, but something is missing */
    TB_FOREIGN, /* not a Tracebook file */
    TB_NEWER,   /* written by a newer version */
    TB_LOCKED   /* a writer or another repair has the file */
} tb_status;

typedef struct tb_error {
    tb_status status;
    int system_error;   /* errno, with TB_SYSTEM */
    char message[1016]; /* the file, the cause and the next step; may quote untrusted text */
} tb_error;

/* The version of the linked library. */
const char *tb_version(void);

/* CLOCK_MONOTONIC in nanoseconds. Signal-safe. */
TB_HOT uint64_t tb_now(void);

/* A cheaper clock: the cycle counter where the kernel trusts it (x86-64), else tb_now. Give it to
 * streams that were opened with TB_TICKS_CLOCK, and readers get nanoseconds. Signal-safe. */
TB_HOT uint64_t tb_ticks(void);
enum { TB_TICKS_CLOCK = 15 };

enum {
    TB_MAX_FIELDS = 32,      /* in one type, with those of its kind */
    TB_MAX_TYPES = 4096,     /* defined types in one file */
    TB_MAX_CLOCKS = 16,      /* in one file, with clock 0 */
    TB_MAX_EVENT = 60 << 10, /* bytes of text, bytes and stack frames (8 each) in one event */
    TB_MAX_TEXT = 60 << 10   /* bytes of text in one string or other definition */
};

/* An interned string. 0 is no name. */
typedef uint32_t tb_name;

/* What an event means to tools, and the fields that it starts with. Durations are in the stream's
 * clock, and such an event's time is its start. */
typedef enum tb_kind {
    TB_ENTER = 1, /* opens a span */
    TB_EXIT,      /* closes the innermost open span */
    TB_INSTANT,
    TB_COUNTER,     /* value (signed) */
    TB_GAUGE,       /* value (float) */
    TB_SAMPLE,      /* stack, weight, thread (0: the stream's). The name says what is sampled. */
    TB_SPAN,        /* duration */
    TB_SEND,        /* duration, peer (signed rank), tag (signed), bytes, group (name) */
    TB_RECEIVE,     /* as TB_SEND */
    TB_COLLECTIVE,  /* duration, root (signed rank, or -1), sent, received, group (name) */
    TB_DROP,        /* duration, count, cause (tb_drop_cause), spans closed, spans then opened */
    TB_ASYNC_BEGIN, /* id */
    TB_ASYNC_STEP,  /* id */
    TB_ASYNC_END,   /* id */
    TB_FLOW_BEGIN,  /* id */
    TB_FLOW_STEP,   /* id */
    TB_FLOW_END,    /* id */
    TB_PAUSE,       /* collection stops here, */
    TB_RESUME       /* and starts again here */
} tb_kind;

/* Whether the first field of a kind is its duration. Later kinds that have one are 26 to 31. */
#define TB_HAS_DURATION(kind) (((kind) >= TB_SPAN && (kind) <= TB_DROP) || (kind) >= 26)

typedef enum tb_drop_cause {
    TB_DROP_NO_ROOM, /* the disk was full or stalled, or a signal-safe stream found no slot */
    TB_DROP_DATA_LIMIT,
    TB_DROP_REFUSED,  /* a wrong or re-entrant call */
    TB_DROP_UPSTREAM, /* lost before it reached the writer: in the kernel, say */
    TB_DROP_DAMAGE    /* lost from the trace that this one was converted from; 0 if uncounted */
} tb_drop_cause;

/* A kind, or a type from tb_define_type: a kind with a name and more fields. */
typedef uint32_t tb_type;

/* The type that entry `id` of the schemas section defines. */
#define TB_SCHEMA_TYPE(id) ((tb_type)(id) + 31U)

typedef enum tb_field_type {
    TB_UNSIGNED = 1, /* tb_value.u */
    TB_SIGNED,       /* .i */
    TB_FLOAT,        /* .f */
    TB_NAME,         /* .u, a tb_name */
    TB_ADDRESS,      /* .u */
    TB_TEXT,         /* .bytes, stored with the event; no NUL follows it when read */
    TB_BYTES,        /* .bytes */
    TB_STACK         /* .stack */
} tb_field_type;

typedef struct tb_field {
    const char *name;
    tb_field_type type;
} tb_field;

typedef struct tb_bytes {
    const char *data;
    size_t size;
} tb_bytes;

/* A frame is a code address, or a defined location for code that has no address. */
#define TB_LOCATION_FRAME(id) (UINT64_C(1) << 63 | (uint32_t)(id))
#define TB_IS_LOCATION(frame) ((frame) >> 32 == UINT64_C(1) << 31)

enum {
    TB_STACK_EXACT = 1, /* the leaf is the address of an instruction, not a return address */
    TB_STACK_CUT = 2    /* outer frames are missing */
};

typedef struct tb_stack {
    const uint64_t *frames; /* leaf first; when read, equal stacks mostly share this pointer */
    uint32_t count;
    uint32_t flags;
} tb_stack;

/* What to give tb_resolve for frame `i`: a return address is moved back into its call. */
static inline uint64_t tb_stack_frame(const tb_stack *stack, uint32_t i) {
    uint64_t frame = stack->frames[i];
    bool exact = TB_IS_LOCATION(frame) || !frame || (i == 0 && (stack->flags & TB_STACK_EXACT));
    return exact ? frame : frame - 1;
}

typedef union tb_value {
    uint64_t u;
    int64_t i;
    double f;
    tb_bytes bytes;
    tb_stack stack;
} tb_value;

/* ---- 2. Writing ----------------------------------------------------------------------------- */

/* One file of a result. Any thread may call it. After fork, the child gets a file of its own on
 * its first call; its streams, names, types, locations, modules and clocks stay valid. Properties
 * are not inherited. */
typedef struct tb_writer tb_writer;

/* One timeline of a writer. One thread at a time may write to it. */
typedef struct tb_stream tb_stream;

typedef enum tb_codec { TB_ZSTD, TB_ZLIB, TB_UNCOMPRESSED } tb_codec;

enum {
    TB_NO_THREAD =
        1 << 8, /* callers compress and append; only tb_sync guards against a power cut */
    TB_NEVER_DROP = 1 << 9 /* wait for a stalled disk however long it takes: for converters */
};

typedef struct tb_writer_options {
    size_t size;
    size_t memory;       /* 8 MiB, at least 4. Each 4 MiB lets one more core compress. */
    uint64_t data_limit; /* none. Once the file has this many bytes, events are dropped. */
    uint32_t sync_ms;    /* 1000: the most that a power cut costs, plus one sync */
    uint32_t stall_ms;   /* 10000: an event waits so long for a stalled disk; other calls wait on */
    tb_codec codec;
    uint32_t flags;
    uint32_t mode;                  /* 0600: permissions of the files, less the umask */
    const char *file_prefix;        /* HOST-PID. The file is PREFIX-ID.tb. */
    const char *journal_directory;  /* the result. Name a local one for a network file system. */
    const struct tb_header *origin; /* this process. A converter gives where the trace began. */
} tb_writer_options;

/* Creates the directory `result` if need be, and adds a file to it. */
tb_writer *tb_writer_open(const char *result, const tb_writer_options *options, tb_error *error);

/* The absolute path of this process's file, valid until it closes or forks; "" if it has none. */
const char *tb_writer_path(tb_writer *writer);

/* Makes all that was written before the call survive a power cut. */
tb_status tb_sync(tb_writer *writer, tb_error *error);

/* Completes the file while other threads may still write, as at exit. Handles stay valid, and
 * later writes return TB_INVALID. On failure the journal stays, and nothing written is lost.
 * It may be called again, and gives the same answer. */
tb_status tb_writer_finish(tb_writer *writer, tb_error *error);

/* Completes the file, and frees the writer and its streams. Nobody may be using them. */
tb_status tb_writer_close(tb_writer *writer, tb_error *error);

enum {
    TB_SIGNAL_SAFE = 1, /* writes never wait or allocate; they drop when there is no room */
    TB_NOT_A_THREAD = 2 /* a CPU, a queue or any other timeline: `thread` is kept as given */
};

typedef struct tb_stream_options {
    size_t size;
    const char *name;
    uint64_t thread;  /* the calling thread's id */
    uint32_t process; /* the calling process; or one from tb_define */
    uint32_t clock;   /* 0, nanoseconds; TB_TICKS_CLOCK; or 1 to 14, with your own tb_clock_pairs */
    uint32_t flags, reserved;
} tb_stream_options;

tb_stream *tb_stream_open(tb_writer *writer, const char *name);
tb_stream *tb_stream_open_with(tb_writer *writer, const tb_stream_options *options,
                               tb_error *error);

/* Frees a stream before its writer closes. An open one costs 8 KiB (12 if signal-safe), and 24
 * bytes an open span. It does not wait for its events to be sealed: tb_sync tells how that went. */
tb_status tb_stream_close(tb_stream *stream);

/* The stream's id in its file, for properties. */
uint32_t tb_stream_id(tb_stream *stream);

/* Gives a string an id. Recent strings keep theirs; an old one may get a second. For text
 * with a length, use tb_define. */
tb_name tb_intern(tb_writer *writer, const char *text);

/* Once a write returns TB_OK its event survives the death of the process. A refused write is
 * counted in a TB_DROP event, and unless its type is unknown it still opens or closes its span.
 * Times are kept as given. */
TB_HOT tb_status tb_enter(tb_stream *stream, uint64_t time, tb_name name);
TB_HOT tb_status tb_enter_frame(tb_stream *stream, uint64_t time, uint64_t frame);
TB_HOT tb_status tb_exit(tb_stream *stream, uint64_t time);
tb_status tb_instant(tb_stream *stream, uint64_t time, tb_name name);
tb_status tb_counter(tb_stream *stream, uint64_t time, tb_name name, int64_t value);
tb_status tb_sample(tb_stream *stream, uint64_t time, tb_name name, tb_stack stack,
                    uint64_t weight);

/* Writes any event: one value for each field of its kind, then of its type. `name` may be 0,
 * except for an enter. An exit's name and frame are not kept: it has those of its enter. */
tb_status tb_write(tb_stream *stream, uint64_t time, tb_type type, tb_name name,
                   const tb_value *values, size_t count);
tb_status tb_write_frame(tb_stream *stream, uint64_t time, tb_type type, uint64_t frame,
                         const tb_value *values, size_t count);

/* How many spans are open; 0 for NULL. After a longjmp or an exception, tb_unwind exits down to
 * `depth`. */
uint32_t tb_depth(const tb_stream *stream);
tb_status tb_unwind(tb_stream *stream, uint64_t time, uint32_t depth);

/* A type of your own: `kind`, with `fields` after those of the kind. */
tb_type tb_define_type(tb_writer *writer, const char *name, tb_kind kind, const tb_field *fields,
                       uint32_t field_count);

/* A property of the whole file; the last value of a key wins. spec/properties.md lists the keys
 * that tools know. */
tb_status tb_set_property(tb_writer *writer, const char *key, const char *value);

/* Stores a named blob of any size. */
tb_status tb_attach(tb_writer *writer, const char *name, const void *data, size_t size);

/* ---- 3. Definitions ------------------------------------------------------------------------- */

/* All in a file but events and the index is a definition: entry 1, 2, 3... of a section. */
typedef enum tb_section {
    TB_SECTION_HEADER = 1,
    TB_SECTION_PROPERTIES,
    TB_SECTION_STRINGS,
    TB_SECTION_SCHEMAS,
    TB_SECTION_PROCESSES,
    TB_SECTION_STREAMS,
    TB_SECTION_ENDS,
    TB_SECTION_CLOCKS,
    TB_SECTION_MODULES,
    TB_SECTION_LOCATIONS,
    TB_SECTION_SYMBOLS,
    TB_SECTION_ATTACHMENTS,
    TB_SECTION_EVENTS = 32,
    TB_SECTION_INDEX,
    TB_SECTION_FOOTER
} tb_section;

/* In definitions, NULL text is written as "", and ids refer to the same file. */

typedef struct tb_header {
    uint64_t required_features, optional_features;
    const char *host, *boot_id;
    uint64_t pid;
    uint64_t time, wall_time; /* one moment on clock 0, and in nanoseconds since 1970 */
} tb_header;

typedef struct tb_property {
    uint32_t process, stream; /* whose it is; both 0 for the file's */
    const char *key, *value;
} tb_property;

typedef struct tb_schema {
    const char *name;
    uint32_t kind, field_count;
    const tb_field *fields; /* after those of the kind */
} tb_schema;

typedef struct tb_process {
    uint64_t pid;
    const char *name;
    uint32_t parent;    /* the process whose modules it inherited by fork, or 0 */
    uint64_t fork_time; /* on clock 0 */
} tb_process;

typedef struct tb_stream_definition {
    const char *name;
    uint32_t process, clock;
    uint64_t thread;
    uint32_t flags; /* TB_NOT_A_THREAD */
} tb_stream_definition;

typedef struct tb_end_definition {
    uint32_t stream;
    uint64_t events;
} tb_end_definition;

/* Ties `ticks` of a clock to clock 0. Pairs for clock 0 itself tie it to the other files of the
 * result. Readers interpolate between pairs and extend the outer two; one pair is an offset. */
typedef struct tb_clock_pair {
    uint32_t clock;
    uint64_t ticks, nanoseconds;
} tb_clock_pair;

typedef enum tb_module_kind {
    TB_MODULE_FILE,
    TB_MODULE_KERNEL, /* mapped in every process */
    TB_MODULE_JIT,
    TB_MODULE_UNMAPPED
} tb_module_kind;

/* From `time` on, [start, end) holds this; where modules overlap, the higher id wins. */
typedef struct tb_module {
    uint32_t process; /* 0: the calling process */
    uint32_t kind;
    uint64_t time; /* on clock 0 */
    uint64_t start, end, file_offset;
    const char *path;
    tb_bytes build_id;
} tb_module;

typedef enum tb_location_kind {
    TB_LOCATION_NATIVE,
    TB_LOCATION_KERNEL,
    TB_LOCATION_JIT,
    TB_LOCATION_INTERPRETED
} tb_location_kind;

typedef struct tb_location {
    const char *function, *file;
    uint32_t line, kind;
    uint32_t inlined_into; /* an earlier location: the call that this one was inlined at, or 0 */
} tb_location;

enum { TB_SYMBOL_UNVERIFIED = 1 /* no build id proved that the binary is the one that ran */ };

/* What an address in a module was bound to; the higher id wins. */
typedef struct tb_symbol {
    uint32_t module;
    uint64_t address;
    uint32_t location, flags;
} tb_symbol;

/* A piece of a blob. The pieces of one blob share `first`, the id of its first piece. */
typedef struct tb_attachment {
    const char *name;
    uint32_t first;
    uint64_t offset, total_size;
    tb_bytes data;
} tb_attachment;

typedef struct tb_definition {
    tb_section section;
    uint32_t id;         /* set when read */
    uint64_t extensions; /* 0. It will tell a later release which newer members are set. */
    union {
        tb_header header;
        tb_property property;
        tb_bytes string; /* any bytes; a NUL follows them when read */
        tb_schema schema;
        tb_process process;
        tb_stream_definition stream;
        tb_end_definition end;
        tb_clock_pair clock;
        tb_module module;
        tb_location location;
        tb_symbol symbol;
        tb_attachment attachment;
        uint64_t reserved[16];
    };
} tb_definition;

/* Adds a property, string, schema, process, clock pair, module, location, symbol or piece of an
 * attachment, and gives its id. Equal strings, schemas and locations mostly share one. */
uint32_t tb_define(tb_writer *writer, const tb_definition *definition, tb_error *error);

/* Adds definitions to a clean file, as tbfinalize does. If none is added, no byte changes. */
typedef struct tb_amender tb_amender;
tb_amender *tb_amend_open(const char *file, tb_error *error);
uint32_t tb_amend(tb_amender *amender, const tb_definition *definition, tb_error *error);
tb_status tb_amend_close(tb_amender *amender, tb_error *error);

/* ---- 4. Reading ----------------------------------------------------------------------------- */

/* A reader and its files are for one thread at a time. Several may read one result. */
typedef struct tb_reader tb_reader;
typedef struct tb_file tb_file;

/* A stream as read, with its properties applied. Valid until the reader moves to another file;
 * in time order, until it closes. */
typedef struct tb_stream_info {
    tb_file *file;
    uint32_t file_index, id; /* together they name the stream in this reader */
    uint32_t process;        /* its id in the file; 0 if that is lost */
    uint32_t flags;          /* TB_NOT_A_THREAD */
    uint64_t pid, thread;
    int64_t rank; /* -1 if it has none */
    const char *name, *process_name, *host;
    void *user; /* yours; NULL at first */
} tb_stream_info;

#define TB_UNKNOWN UINT64_MAX

typedef struct tb_problem {
    const char *path;
    uint32_t rule;        /* its number in spec/rules.md; 0 if the file could not be read */
    tb_status status;     /* TB_OK if it costs no data; else TB_LOST, or why reading failed */
    bool repaired;        /* a repair has recorded it: nothing is left to do */
    uint64_t offset;      /* in the file, or TB_UNKNOWN */
    uint64_t length;      /* of the bad bytes */
    uint32_t stream;      /* that lost events, or 0 */
    uint64_t first, lost; /* the number of the first lost event, and how many or TB_UNKNOWN */
    uint64_t from, to;    /* the times between which they lay, or TB_UNKNOWN */
    const char *message;  /* place and cause; may quote untrusted text */
    const char *remedy;   /* the next step */
} tb_problem;

typedef struct tb_range {
    uint64_t first, last;
} tb_range;

/* A set of numbers; an empty one selects all. */
typedef struct tb_ranges {
    const tb_range *ranges;
    size_t count;
} tb_ranges;

enum {
    TB_TIME_ORDER = 1 << 16, /* merge all streams by time; each still keeps the order written */
    TB_FROM_START = 1 << 17  /* `from` and `to` count from the result's start */
};

/* What the pointers refer to must outlive the reader. Patterns are those of fnmatch(3). */
typedef struct tb_reader_options {
    size_t size;
    size_t memory;                 /* 256 MiB */
    const char *const *more_paths; /* ends with NULL */
    uint32_t flags;
    uint32_t kinds;            /* all; or bits 1 << kind */
    uint64_t from, to;         /* [from, to), and durations that reach into it; `to` 0: no end */
    const char *type;          /* pattern for the name of an event's type or kind */
    const char *name;          /* pattern for tb_event_name; an exit matches as its enter does */
    const char *stream, *host; /* patterns */
    tb_ranges ranks, pids, threads;
    uint64_t tail;        /* only the last so many events of each stream, before other filters */
    uint32_t part, parts; /* readers that differ only in `part` share out the blocks */
    void *context;
    bool (*accept_stream)(void *context, const tb_stream_info *stream);
    void (*on_problem)(void *context, const tb_problem *problem); /* loss that touches the answer */
    void (*on_progress)(void *context, uint64_t done, uint64_t total);
} tb_reader_options;

/* Opens a file, or the .tb files in a directory, whether closed, live, killed or damaged. Files
 * come by name and streams in the order written. Of several copies of a file, the fullest is read.
 * It fails only if nothing can be read. */
tb_reader *tb_reader_open(const char *path, const tb_reader_options *options, tb_error *error);

/* TB_OK only if nothing that was asked for and read so far is missing. */
tb_status tb_reader_close(tb_reader *reader, tb_error *error);

/* All of an event but its time and values. It has a name or a frame or neither. */
typedef struct tb_site {
    uint64_t frame;
    const uint8_t *field_types; /* tb_field_type */
    tb_name name;
    tb_type type;
    uint32_t kind; /* tb_kind; a newer writer may add kinds */
    uint32_t field_count;
} tb_site;

/* A span that is open. If a drop, a fork or damage hid its enter, name and frame are 0 and
 * `time` is when it was first known to be open. */
typedef struct tb_open_span {
    uint64_t time;
    uint64_t frame;
    tb_name name;
} tb_open_span;

typedef struct tb_event {
    uint64_t time;   /* nanoseconds, through the stream's clock */
    uint64_t number; /* from 0 in its stream */
    tb_stream_info *stream;
    tb_site site; /* an exit has the name or frame of its enter, if that is known */
    const tb_value *values;
    uint64_t entered; /* for an exit: when its span opened, or its own time if that is unknown */
    uint32_t depth;   /* spans open around it; an enter and its exit have the same */
} tb_event;

/* The next event, valid until the next call; NULL at the end. */
TB_HOT const tb_event *tb_reader_next(tb_reader *reader);

/* Consecutive events of one stream, by column. Event i is sites[site_of[i]] at times[i]. Its
 * values follow those of the events before it. An exit's site has no name: it closes the innermost
 * span, from `open` at first. Where a filter, a hole or a part leaves events out, `first_number`
 * shows it. With a window, a batch can be empty: it tells of spans open across the window. */
typedef struct tb_batch {
    tb_stream_info *stream;
    uint64_t first_number;
    uint32_t count, site_count;
    const uint64_t *times;
    const uint16_t *site_of;
    const tb_site *sites;
    const tb_value *values;
    uint64_t block;           /* while this stays the same, so do `sites` and stack pointers */
    uint64_t begin, end;      /* the time it covers, from the event before it; cut to the window */
    uint32_t depth;           /* spans open before it */
    uint32_t open_count;      /* the innermost of them: those it closes, and mostly 64 or more */
    const tb_open_span *open; /* outermost first */
} tb_batch;

/* The next batch, valid until the next call; NULL at the end. Use this or tb_reader_next. */
const tb_batch *tb_reader_next_batch(tb_reader *reader);

/* The innermost spans that are open after the last event of tb_reader_next, outermost first. */
const tb_open_span *tb_reader_open_spans(tb_reader *reader, uint32_t *count);

/* The times of the result's first and last event, whatever the filters; false if it has none. */
bool tb_reader_extent(tb_reader *reader, uint64_t *start, uint64_t *end);

/* File `index` of the result, from 0; NULL past the last. */
tb_file *tb_reader_file(tb_reader *reader, size_t index);
const char *tb_file_path(const tb_file *file);

/* Definitions are paged in. What these calls give stays valid until the reader is advanced or
 * another file is asked, and for 8 more calls of any function below. Copy what you keep. */

/* False if the entry is lost or never existed. */
bool tb_lookup(tb_file *file, tb_section section, uint32_t id, tb_definition *definition);

/* The entry with the lowest id above `id`:
 * `for (tb_definition d = {0}; tb_lookup_next(file, section, d.id, &d);)` */
bool tb_lookup_next(tb_file *file, tb_section section, uint32_t id, tb_definition *definition);

/* A stream by id, also one without events; NULL if there is no memory for it. */
tb_stream_info *tb_lookup_stream(tb_file *file, uint32_t id);

/* The last value of a property, or NULL. */
const char *tb_lookup_property(tb_file *file, uint32_t process, uint32_t stream, const char *key);

/* A time on one of the file's clocks, as events give it. Times in definitions are on clock 0. */
uint64_t tb_nanoseconds(tb_file *file, uint32_t clock, uint64_t ticks);

/* "" for 0, and a placeholder such as "<lost string 7>" if it is lost. */
const char *tb_name_text(tb_file *file, tb_name name);

/* The name of a site's type, and of all its fields: placeholders if the schema is lost. */
const char *tb_type_name(tb_file *file, const tb_site *site);
const char *tb_field_name(tb_file *file, const tb_site *site, uint32_t field);

/* "enter" or "strings", say; NULL if there is no such kind or section. */
const char *tb_kind_name(uint32_t kind);
const char *tb_section_name(uint32_t section);

typedef struct tb_place {
    uint32_t module;      /* 0 if none is known for certain */
    uint32_t location;    /* 0 if it is not bound; else the innermost inlined function */
    uint32_t flags;       /* TB_SYMBOL_UNVERIFIED */
    uint64_t offset;      /* in the module's file */
    uint64_t from, until; /* the answer holds for times in [from, until) */
    const char *name;     /* the function; else MODULE+0xOFFSET; else the address */
} tb_place;

/* Where a frame of a process pointed at `time`. */
const tb_place *tb_resolve(tb_file *file, uint32_t process, uint64_t time, uint64_t frame);

/* The text of its name, or the name of its frame, or "". */
const char *tb_event_name(const tb_event *event);

/* Calls `row` for each entry of any section but events, with named values: for tools that print
 * them. Section 0 gives the physical layout: a row for each file frame and each bad stretch. */
typedef void tb_row_callback(void *context, const tb_field *fields, const tb_value *values,
                             uint32_t count);
tb_status tb_inspect(tb_file *file, uint32_t section, tb_row_callback *row, void *context);

/* ---- 5. Check and repair -------------------------------------------------------------------- */

typedef enum tb_verdict {
    TB_CLEAN,       /* closed, or repaired */
    TB_LIVE,        /* being written */
    TB_INTERRUPTED, /* its writer died; the journal has the rest */
    TB_DAMAGED,
    TB_UNSUPPORTED /* newer, foreign or unreadable */
} tb_verdict;

/* One file, or the sum over files. */
typedef struct tb_report {
    const char *path; /* NULL in a sum */
    uint64_t file_id; /* copies of a file share it, and are counted once in a sum */
    uint64_t files, bytes, streams;
    uint64_t events;         /* that can be read, drop records apart */
    uint64_t lost_events;    /* at least, unless `end_proved` */
    uint64_t dropped_events; /* counted in drop records */
    uint64_t journal_events; /* of `events`, those only in the journal */
    uint64_t tail_bytes;     /* after the last valid file frame */
    uint64_t start, end;     /* times of the first and last event */
    tb_verdict verdict;      /* before any repair */
    tb_status failure;       /* TB_OK, or why the job could not be done */
    bool end_proved;
    bool unrepaired_loss; /* events are lost, or may be, and no repair had recorded it */
    bool repaired;        /* by this call */
    bool is_spare_copy;   /* a fuller copy of it is among the files */
    uint64_t reserved[8];
} tb_report;

/* Adds a file's report to a sum, which is zeroed at first. */
void tb_report_add(tb_report *sum, const tb_report *file);

/* What opening a file has shown, without a check: there may be damage that it does not know of.
 * Valid like the result of a lookup. */
const tb_report *tb_file_report(tb_file *file);

enum {
    TB_QUICK = 1 << 24, /* verify checksums; decode only the files that are then repaired */
    TB_TRUNCATE_BAD_TAIL = 1 << 25, /* repair: remove the bytes after the last valid file frame */
    TB_FORCE = 1 << 26 /* repair: go on where locks cannot show that the writer is gone */
};

typedef struct tb_check_options {
    size_t size;
    size_t memory;                 /* 256 MiB */
    const char *const *more_paths; /* ends with NULL */
    uint32_t flags;
    const char *output; /* repair: copy to this new file or directory, and repair only the copy */
    void *context;
    void (*on_problem)(void *context, const tb_problem *problem);
    /* After its problems. `file` serves lookups during the call; NULL if it cannot be read. */
    void (*on_file)(void *context, const tb_report *report, tb_file *file);
    void (*on_progress)(void *context, uint64_t done, uint64_t total);
} tb_check_options;

/* Both go on past a bad file, and return TB_OK if the job was done for every file, whatever its
 * verdict. A check changes nothing. A repair can be killed at any point and run again. */
tb_status tb_check(const char *path, const tb_check_options *options, tb_report *sum,
                   tb_error *error);
tb_status tb_repair(const char *path, const tb_check_options *options, tb_report *sum,
                    tb_error *error);

#undef TB_HOT
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
