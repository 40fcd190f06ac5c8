/* Footers: the top of the index, and the account of events up to them (spec/index.md). */
#ifndef FORMAT_FOOTER_H
#define FORMAT_FOOTER_H

#include "format/ledger.h"

enum {
    FOOTER_CLOSING = 1,   /* else it is a checkpoint */
    FOOTER_END_PROVED = 2 /* nothing was written beyond what the account covers */
};

typedef struct {
    uint32_t flags;
    totals sums;
    uint32_t highest[SECTION_SLOTS];
    cursor entries, tallies, losses;
} footer;

/* Enough for footer_encode, with entries of so many bytes. */
size_t footer_bound(const ledger *account, size_t entries);
void footer_encode(sink *out, uint32_t flags, const ledger *account, cursor entries);

/* Checks the three lists too. */
bool footer_decode(cursor in, footer *decoded);

/* Each is false at the end of its list. */
bool tally_next(cursor *in, tally *stream);
bool loss_next(cursor *in, loss *gap);

/* Starts an empty account from where the footer left it. */
bool ledger_resume(ledger *account, const footer *from);

#endif
