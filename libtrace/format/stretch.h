/* Many short records in a row: most of the cost of sealing. They are passed in laps, in which
 * nothing branches on the order of enters and exits, since a processor cannot predict that. Only
 * the spans that are still open at the end are looked for. */
#ifndef FORMAT_STRETCH_H
#define FORMAT_STRETCH_H

#include "base/vectors.h"
#include "format/site_cache.h"
#include "format/track.h"

/* Time and depths count from the start of the stretch. */
typedef struct {
    size_t count;
    uint64_t time;
    int32_t depth, lowest;
} progress;

typedef struct {
    progress end;
    struct lap {
        progress end;    /* but `lowest` is the lap's own */
        uint64_t enters; /* a bit for each record */
    } laps[LARGE_SLOT / WORD / LAP];
    struct order {
        int8_t change, lowest;
    } orders[UINT8_MAX + 1]; /* what eight enters and exits do to the depth, by their bits */
} stretch;

void stretch_prepare(stretch *walk);

typedef struct {
    site_cache *known;
    sink *parts;
    uint64_t last_escape;
    uint16_t *tokens;
    uint8_t *deltas;
} stretch_output;

/* Passes short records from the start of `words`, which are at most a slot, while a lap of words is
 * left. Gives how many. */
size_t stretch_pass(stretch *walk, const uint64_t *words, size_t length, stretch_output *out);

/* Gives the `depth - lowest` spans that it has left open, outermost first. */
void stretch_open_spans(const stretch *walk, const uint64_t *words, uint64_t start_time,
                        open_span *spans);

#endif
