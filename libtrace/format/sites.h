/* The sites of a block: its distinct pairs of type and label (spec/events.md). */
#ifndef FORMAT_SITES_H
#define FORMAT_SITES_H

#include "base/memory.h"
#include "format/record.h"

/* One slot of records adds at most one site, and one value to remember, a word. */
enum { SITE_SLOTS = 2 * LARGE_SLOT / WORD, SITES_ROOM = SITE_SLOTS / 2, SITE_TABLE_BITS = 15 };

/* Labels are stored against the last one of their kind. */
typedef struct {
    uint64_t last[LABEL_KINDS];
} label_history;

typedef struct {
    uint64_t label;
    uint16_t type, labelled;
    uint16_t values;   /* where its last values are */
    uint16_t position; /* in the table */
} site_key;

typedef struct {
    uint32_t count, layout_count, value_count, kinds;
    label_history labels;
    uint16_t layout_of[TYPE_SLOTS];       /* plus one */
    uint16_t table[1 << SITE_TABLE_BITS]; /* tokens plus one */
    site_key keys[SITE_SLOTS];
    uint64_t last_values[SITE_SLOTS];
    layout layouts[TYPE_SLOTS];
} site_encoder;

/* The token of an event's site, which is written to `out` if it is new. -1 if the event's layout
 * contradicts an earlier one of its type. */
int site_token(site_encoder *sites, sink *out, const record *event);
void site_encoder_reset(site_encoder *sites);

static inline void label_encode(sink *out, label_history *history, label_kind kind,
                                uint64_t label) {
    if (kind != LABEL_NONE) sink_delta(out, label, history->last[kind]);
    history->last[kind] = label;
}

void label_decode(cursor *in, label_history *history, uint64_t kind, tb_name *name, uint64_t *code);

typedef struct {
    ARRAY_OF(tb_site) sites;
    ARRAY_OF(tb_site) layouts;
    uint32_t kinds;
} site_decoder;

/* Field types point into the cursor's bytes. */
bool sites_decode(site_decoder *decoded, budget *memory, cursor *in);

#endif
