/* An import has two halves. translate.c turns each element into one event and hands it to a sorter,
 * because producers do not write in time order; import.c writes them out thread by thread. */
#ifndef TOOLS_FORMATS_CHROME_IMPORTER_H
#define TOOLS_FORMATS_CHROME_IMPORTER_H

#include "containers/sorter.h"
#include "formats/chrome/reader.h"
#include "formats/draft.h"
#include "formats/store.h"

/* An element without a time goes to the start of the trace. */
#define NO_TIME INT64_MIN

enum { TEXT_ROOM = 4 * TB_MAX_TEXT };

typedef struct {
    uint32_t index, process;
    uint64_t thread;
    char label[]; /* its name, until metadata gives one */
} chrome_thread;

struct chrome_importer {
    format_pass *pass;
    sorter *events;
    store processes, threads, thread_names;
    event_draft draft;
    uint32_t gaps; /* so far */
    int64_t earliest;
    uint64_t first_namespace[2]; /* of async ids, and of flow ids */
    output standard;             /* writes to `mended` */
    ARRAY_OF(char) mended;
    size_t text_used;
    char text[TEXT_ROOM]; /* the unescaped strings of the current element */
};

/* What a string stands for, or any other value's text. Valid until the next element. */
tb_bytes importer_text(chrome_importer *importer, tb_bytes value);

/* NULL after a failure. */
chrome_thread *importer_thread(chrome_importer *importer, tb_bytes pid, tb_bytes tid);

/* Hands the draft to the sorter. */
void importer_keep(chrome_importer *importer, const chrome_thread *thread, int64_t time,
                   tb_type type, tb_name name);

void importer_translate(chrome_importer *importer, tb_bytes event);

#endif
