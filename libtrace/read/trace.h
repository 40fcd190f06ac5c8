/* A file that is open for reading, and the shelf that the files of one job share.
 *
 * Opening finds the last footer, scans what follows it, and replays the journal into frames in
 * memory. The index is trusted until it proves wrong; then the whole file is scanned once, and
 * reading goes on from where it was. */
#ifndef READ_TRACE_H
#define READ_TRACE_H

#include <stdlib.h>

#include "base/os.h"
#include "format/block.h"
#include "format/definition.h"
#include "format/footer.h"
#include "format/index.h"
#include "read/rules.h"

enum { DEFAULT_READING_MEMORY = 256 << 20, FILES_KEPT_OPEN = 8, SCRATCH_SLOTS = 32 };

typedef struct trace trace;

typedef struct {
    budget memory;
    unpacker unpacking;
    ARRAY_OF(tb_file) files;
    tb_file *open_files[FILES_KEPT_OPEN];
    size_t next_to_close;
    uint64_t loads;

    ARRAY_OF(struct cached_table) tables; /* see tables.c */
    size_t table_bytes, table_hand;
    uint64_t table_uses;

    /* For what lookups return. */
    union scratch {
        tb_field fields[TB_MAX_FIELDS];
        tb_report report;
        struct {
            tb_place place;
            char text[320];
        };
    } scratch[SCRATCH_SLOTS];
    size_t next_scratch;

    void *context;
    void (*on_problem)(void *context, const tb_problem *problem);
    void (*on_progress)(void *context, uint64_t done, uint64_t total);
    uint64_t bytes_done, bytes_total;
    tb_error worst; /* the first failure; without one, the first loss */
} shelf;

struct tb_file {
    shelf *owner;
    char *path;
    uint32_t index;
    int listing_error; /* an errno that loading will give; ENODATA for a directory without traces */
    uint64_t id, size; /* as a first look found them */
    bool is_spare_copy;
    bool pinned; /* stays loaded when other files are used */
    trace *loaded;
};

typedef struct {
    rule broken;
    uint64_t position, size;
} fault;

typedef enum { SURVEY_TAIL, SURVEY_CHECKSUMS, SURVEY_DECODED } survey_depth;

/* What a scan found among the bytes. */
typedef struct {
    survey_depth depth;
    ARRAY_OF(fault) faults; /* the first so many */
    uint64_t fault_count;
    uint64_t valid_end, synced, next_sequence;
    uint64_t writer_last, writer_end; /* the start and end of the writer's last frame */
    uint64_t gapless_until; /* just past the start of the footer in use, if that is the writer's */
    bool displaced;
} survey;

/* The last footer, and the last closing one. */
typedef struct {
    bool found, closed, by_repair, end_proved;
    uint64_t position;
    uint64_t closing_sequence;
    totals recorded;
} ending;

typedef enum {
    RECOVERY_NO_JOURNAL,
    RECOVERY_OTHER_FILES, /* the journal beside it has another file id */
    RECOVERY_UNUSABLE,    /* its header is not valid */
    RECOVERY_HARMED,      /* written under this boot, so its flaws are damage */
    RECOVERY_OTHER_BOOT,
    RECOVERY_COMPLETE
} recovery_state;

typedef struct {
    recovery_state state;
    uint64_t flaw_position;
    uint64_t acknowledged; /* events numbered, by the journal's own count */
    uint64_t events;       /* replayed, drop records apart */
    context_ids context;
    ARRAY_OF(frame) frames;
} recovery;

typedef struct {
    uint32_t first_id, count;
    uint64_t position;
    uint32_t cached_at;
    uint8_t section, copies;
    uint16_t bad_entries;
} table_ref;
typedef ARRAY_OF(table_ref) table_refs;

struct trace {
    tb_file *file;
    shelf *owner;
    budget *memory;
    uint64_t serial; /* of this load */
    os_file handle;
    uint64_t size, id;
    bool live;

    tb_status failure; /* once set, nothing more is read */
    rule failure_rule;
    int failure_errno;
    uint64_t failure_position;
    const char *failure_detail;

    byte_array roots;    /* index entries that cover the file, by sequence number */
    unsigned generation; /* of `roots` */
    survey scanned;
    ending end;
    recovery journal;
    ledger account;
    unsigned account_generation;
    bool account_is_whole;    /* built from every frame, not from a footer */
    uint32_t settled_streams; /* up to this id, a stream without a tally was closed */
    table_refs audited_tables;

    struct {
        table_refs refs;
        unsigned generation, misses;
        bool complete;
    } sections[SECTION_SLOTS];
    uint32_t told_lost_sections; /* bits */
    bool told_failure;
    unsigned told_generation;
    map told_losses;
    tb_range times; /* of all its events */
    unsigned times_generation;
    struct clocks *clocks;
    struct streams *streams;
    struct places *places;
};

/* shelf.c */
shelf *shelf_new(size_t memory);
void shelf_free(shelf *owner);
union scratch *shelf_scratch(shelf *owner);

/* Adds the trace files at `path` and `more`, and marks the spare copies. */
bool shelf_list(shelf *owner, const char *path, const char *const *more);
void shelf_progress(const trace *source, uint64_t position);

/* Keeps few descriptors open, and few files loaded. */
void shelf_note_use(tb_file *file);

/* trace.c. NULL only if there is no memory; else see `failure`. */
trace *trace_of(tb_file *file);
void trace_unload(tb_file *file);
void trace_fail(trace *source, tb_status status, rule broken, uint64_t position);
void trace_fail_system(trace *source, int code);

/* False once it has failed, or memory has run out. */
bool trace_is_readable(trace *source);

/* identity.c */
bool has_suffix(const char *path, const char *suffix);
bool id_from_name(const char *path, uint64_t *id);
void trace_identify(trace *source, const uint64_t *journal_id);

/* survey.c. Scans from `from` on, and makes `roots` of `known` and what it finds. */
void survey_file(trace *source, survey_depth depth, uint64_t from, cursor known);

/* The index or a frame at `position` has proved wrong. False if a scan so deep is done already. */
bool trace_distrust(trace *source, survey_depth depth, uint64_t position);

/* audit.c. Counts frames from `sequence` on into the account. */
void audit_from(trace *source, uint64_t sequence);
void audit_frame(trace *source, const frame *found);
void audit_settle(trace *source);
bool stream_is_settled(const trace *source, uint32_t stream);

/* Makes the account anew from every frame, decoding them all or only their plain heads. */
void audit_whole(trace *source, bool decode);

/* verdict.c */
void trace_report(trace *source, tb_report *report);
tb_range trace_times(trace *source);
bool trace_end_is_proved(const trace *source);
bool trace_loss_is_recorded(const trace *source);

/* Whether a fault is one that a crash leaves, and so no damage. */
bool fault_is_crash_tail(const trace *source, const fault *found);

/* clocks.c */
uint64_t trace_nanoseconds(trace *source, uint32_t clock, uint64_t ticks);
bool summary_times(trace *source, const summary *contents, tb_range *times);
void block_to_nanoseconds(trace *source, block *decoded);
void clocks_free(trace *source);

/* places.c */
void places_free(trace *source);

#endif
