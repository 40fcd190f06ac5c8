#include "format/stretch.h"

#include <limits.h>

#include "format/times.h"

void stretch_prepare(stretch *walk) {
    for (size_t enters = 0; enters < COUNT_OF(walk->orders); enters++) {
        struct order *own = &walk->orders[enters];
        *own = (struct order){0};
        for (size_t k = 0; k < CHAR_BIT; k++) {
            own->change = (int8_t)(own->change + (enters >> k & 1 ? 1 : -1));
            if (own->change < own->lowest) own->lowest = own->change;
        }
    }
}

static ALWAYS_INLINE int32_t lowest_of(const stretch *walk, uint64_t enters) {
    int32_t lowest = 0;
#pragma GCC unroll 8
    for (int k = LAP - CHAR_BIT; k >= 0; k -= CHAR_BIT) {
        const struct order *own = &walk->orders[enters >> k & UINT8_MAX];
        lowest = own->lowest < own->change + lowest ? own->lowest : own->change + lowest;
    }
    return lowest;
}

/* Fills both columns as if each site were in the cache and each delta small. Gives a bit for each
 * record of which that is not true. */
static ALWAYS_INLINE uint64_t guess_lap(const site_cache *known, const uint64_t *restrict words,
                                        uint16_t *restrict tokens, uint8_t *restrict deltas,
                                        uint64_t *enters) {
    uint32_t positions[LAP];
    uint64_t entries[LAP], wrong = 0, entering = 0;
    for (size_t k = 0; k < LAP; k++) positions[k] = short_position(le64toh(words[k]));
    __asm__("" : "+m"(positions));
#pragma GCC unroll 64
    for (size_t k = 0; k < LAP; k++) {
        uint64_t entry = known->shorts[positions[k]];
        __asm__("" : "+r"(entry)); /* gathers are slow on many processors */
        entries[k] = entry;
    }
    for (uint64_t k = 0; k < LAP; k++) {
        uint64_t word = le64toh(words[k]);
        tokens[k] = htole16(entry_token(entries[k]));
        deltas[k] = (uint8_t)word;
        wrong |= (uint64_t)(word - entry_record(entries[k]) >= FIRST_ESCAPE) << k;
        entering |= word >> 63 << k;
    }
    *enters = entering;
    return wrong;
}

static ALWAYS_INLINE uint16_t sum_of(const uint8_t *codes, size_t count) {
    uint16_t sum = 0;
    for (size_t k = 0; k < count; k++) sum += codes[k];
    return sum;
}

/* It ends before a long record. */
static ALWAYS_INLINE struct lap pass_lap(const stretch *walk, progress at, const uint64_t *words,
                                         stretch_output *out) {
    uint16_t *tokens = out->tokens + at.count;
    uint8_t *deltas = out->deltas + at.count;
    uint64_t enters, beyond = 0;
    size_t count = LAP;
    for (uint64_t wrong = guess_lap(out->known, words, tokens, deltas, &enters); wrong;
         wrong &= wrong - 1) {
        size_t k = (size_t)__builtin_ctzll(wrong);
        uint64_t word = le64toh(words[k]), delta = short_delta(word);
        if (record_tag(word) == TAG_LONG) {
            beyond = UINT64_MAX << (count = k);
            break;
        }
        tokens[k] =
            htole16(site_cache_find_short(out->known, &out->parts[PART_SITES], word - delta));
        deltas[k] = delta_encode(out->parts, &out->last_escape, delta);
        at.time += delta - deltas[k];
    }
    at.time += count == LAP ? sum_of(deltas, LAP) : sum_of(deltas, count);
    at.count += count;
    at.lowest = at.depth + lowest_of(walk, enters | beyond);
    at.depth += 2 * __builtin_popcountll(enters & ~beyond) - (int32_t)count;
    return (struct lap){at, enters};
}

static ALWAYS_INLINE size_t pass_laps_plainly(stretch *walk, const uint64_t *words, size_t length,
                                              stretch_output *out) {
    progress at = {0};
    int32_t lowest = 0;
    for (size_t i = 0; at.count == i * LAP && at.count + LAP <= length; i++) {
        at = (walk->laps[i] = pass_lap(walk, at, words + at.count, out)).end;
        lowest = at.lowest < lowest ? at.lowest : lowest;
    }
    at.lowest = lowest;
    walk->end = at;
    return at.count;
}

VECTORIZED(size_t, pass_laps,
           (stretch * walk, const uint64_t *words, size_t length, stretch_output *out),
           (walk, words, length, out))

size_t stretch_pass(stretch *walk, const uint64_t *words, size_t length, stretch_output *out) {
    return pass_laps(walk, words, length, out);
}

/* Backwards: an enter is still open if the depth before it is below all that come after. */
void stretch_open_spans(const stretch *walk, const uint64_t *words, uint64_t start_time,
                        open_span *spans) {
    int32_t least = walk->end.depth;
    for (const struct lap *own = walk->laps + (walk->end.count + LAP - 1) / LAP;
         least > walk->end.lowest;)
        for (progress at = (--own)->end; least > at.lowest;) {
            uint64_t word = le64toh(words[--at.count]);
            at.depth += 1 - 2 * (int32_t)(own->enters >> at.count % LAP & 1);
            if (at.depth < least)
                spans[--least - walk->end.lowest] = (open_span){word, start_time + at.time, 0};
            at.time -= short_delta(word);
        }
}
