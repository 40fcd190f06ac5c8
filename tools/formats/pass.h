/* What a format's reader is given, and how it tells what it finds. One pass serves every job: it
 * always counts and reports, also writes a repaired trace if `output` is set, and also writes
 * events if `writer` is. */
#ifndef TOOLS_FORMATS_PASS_H
#define TOOLS_FORMATS_PASS_H

#include "formats/format.h"

enum { MOST_OMISSIONS = 32 };

struct format_pass {
    const char *path;
    const char *output; /* repair: create this file or directory; it is synced and moved for you */
    tb_writer *writer;  /* import: mark each loss with a TB_DROP of cause TB_DROP_DAMAGE */
    size_t memory;      /* the most that the reader may allocate */
    bool live;          /* a process has `path` open for writing; see is_being_written */
    tb_report report;   /* the reader sets events, and bytes, streams, dropped_events, start, end */
    tb_error error;     /* the first failure */
    tb_check_options options;
    struct {
        const char *what;
        uint64_t count;
    } omitted[MOST_OMISSIONS];
};

/* The kind of a flaw settles verdict, loss and remedy. Its number is the problem's rule. */
typedef enum {
    FLAW_UNCLOSED = 101, /* interrupted: no end mark, which the format tolerates */
    FLAW_NO_END,         /* damaged, rest unknown: killed or cut. If `live`, both are just live. */
    FLAW_EVENTS_LOST,    /* damaged: `lost` events, or TB_UNKNOWN */
    FLAW_NAMES_LOST,     /* damaged: definitions are gone, but no event is */
    FLAW_HARMLESS,       /* damaged: native tools may refuse it, but nothing is lost */
    FLAW_NOTE            /* still clean */
} flaw_kind;

typedef struct {
    flaw_kind kind;
    const char *path;        /* NULL for the pass's; else a file within the trace */
    uint64_t offset, length; /* of the bad bytes; `offset` may be TB_UNKNOWN */
    uint64_t lost;           /* with FLAW_EVENTS_LOST, and with FLAW_NO_END if some are counted */
} flaw;

/* The message gives place and cause, in lower case and without the path. */
void pass_flaw(format_pass *pass, flaw found, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The job cannot be done: TB_FOREIGN or TB_NEWER (unsupported), TB_MEMORY (past a limit), or
 * TB_SYSTEM (errno's text is added). The message gives cause and next step. Gives false. */
bool pass_fail(format_pass *pass, tb_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline bool pass_failed(const format_pass *pass) {
    return pass->error.status != TB_OK;
}

/* Give it what each write to `writer` returns; false, and a failure, unless that is TB_OK. */
bool pass_wrote(format_pass *pass, tb_status status);

/* Counts what the output lacks. `what` is a literal, plural: "branch stacks". */
void pass_omit(format_pass *pass, const char *what, uint64_t count);

void pass_progress(format_pass *pass, uint64_t done, uint64_t total);

/* Whether any process has the file open for writing. False where the kernel will not tell. */
bool is_being_written(const char *path);

/* A pass, ready for a format's `scan`. Fuzz targets and tests call this; tools use format.h. */
format_pass pass_begin(const char *path, const tb_check_options *options);

#endif
