/* The account of a file's events: how many are there, and which are missing. Appenders and
 * readers keep it by the same rules, from the plain heads of frames. */
#ifndef FORMAT_LEDGER_H
#define FORMAT_LEDGER_H

#include "base/memory.h"
#include "format/frame.h"

enum { MAX_LOSSES_LISTED = 4096 };

typedef struct {
    uint64_t events; /* present, with the drop records */
    uint64_t lost, drop_records, dropped, lost_definitions;
} totals;

static inline bool totals_agree(const totals *a, const totals *b) {
    return a->events == b->events && a->lost == b->lost && a->drop_records == b->drop_records &&
           a->dropped == b->dropped;
}

typedef struct {
    uint32_t id, clock;
    uint64_t next;       /* the number after its last event, present or lost */
    uint64_t last_end;   /* and after the last that is present */
    uint64_t last_time;  /* of that event */
    uint64_t last_block; /* the position of its frame */
    uint64_t expected;   /* events that it is known to have had */
    bool closed;
} tally;

/* Events missing from a stream, between two times of its clock. Stream 0: from streams unknown. */
typedef struct {
    uint32_t stream, clock;
    uint64_t first, count, from, to;
} loss;

/* Zeroed but for `memory`, it is empty. */
typedef struct {
    budget *memory;
    totals sums;
    uint64_t expected; /* events that the file is known to have had */
    uint64_t repeated; /* events that came a second time */
    uint32_t highest[SECTION_SLOTS];
    ARRAY_OF(tally) tallies;
    map tally_of;
    ARRAY_OF(loss) losses; /* the first MAX_LOSSES_LISTED */
} ledger;

/* Finding gives NULL if there is none, the other if there is no memory to add one. */
tally *ledger_find(const ledger *account, uint32_t stream);
tally *ledger_tally(ledger *account, uint32_t stream);

/* Counts a frame whose plain head is valid. False if memory has run out. */
bool ledger_add(ledger *account, const frame *source);

/* Notes that a stream had at least so many events. */
void ledger_expect(ledger *account, uint32_t stream, uint64_t events);

/* Notes that a section has ids up to this one at least. */
void ledger_expect_id(ledger *account, size_t section, uint32_t id);
void ledger_expect_context(ledger *account, context_ids context);

static inline context_ids ledger_context(const ledger *account) {
    return (context_ids){account->highest[TB_SECTION_CLOCKS], account->highest[TB_SECTION_MODULES]};
}

/* Counts all that was expected and has not come as lost. */
void ledger_settle(ledger *account);

void ledger_list_loss(ledger *account, loss gap);

/* A writer closes a stream once its events are in frames, and forgets it in time, so that memory
 * follows the open streams. */
void ledger_close(ledger *account, uint32_t stream, uint64_t events);
void ledger_forget_closed(ledger *account);

static inline uint64_t ledger_numbered(const ledger *account) {
    return lesser(account->sums.events + account->sums.lost, MAX_NUMBER);
}

void ledger_free(ledger *account);

#endif
