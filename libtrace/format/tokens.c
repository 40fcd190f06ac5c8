#include "format/tokens.h"

#include "base/vectors.h"

enum { NEXT_SITE = UINT16_MAX, EVENTS_FOR_A_SITE = 8 };

static size_t width_for(size_t sites) {
    return sites <= UINT8_MAX + 1 ? 1 : 2;
}

static void narrow(uint8_t *tokens, size_t count) {
    for (size_t i = 0; i < count; i += LAP) {
        uint16_t wide[LAP];
        memcpy(wide, tokens + 2 * i, sizeof wide);
        for (size_t k = 0; k < LAP; k++) tokens[i + k] = (uint8_t)le16toh(wide[k]);
    }
}

/* Where most sites are used once, their tokens only count up, which no codec sees. */
static void mark_first_uses(uint16_t *tokens, size_t count) {
    uint16_t next = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_first = le16toh(tokens[i]) == next;
        tokens[i] = is_first ? NEXT_SITE : tokens[i];
        next += is_first;
    }
}

void tokens_encode(sink *out, size_t count, size_t sites) {
    if (width_for(sites) == 1)
        narrow(out->at, count);
    else if (count < sites * EVENTS_FOR_A_SITE)
        mark_first_uses((uint16_t *)(void *)out->at, count);
    out->at += count * width_for(sites);
}

static ALWAYS_INLINE void widen(uint16_t *restrict tokens, const uint8_t *restrict bytes,
                                size_t count, size_t width, uint16_t *restrict highest) {
    for (size_t i = 0; i < count; i++) {
        tokens[i] = (uint16_t)(width == 1 ? bytes[i] : bytes[2 * i] | bytes[2 * i + 1] << 8);
        highest[i] = tokens[i] > highest[i] ? tokens[i] : highest[i];
    }
}

static bool number_first_uses(uint16_t *tokens, size_t count, size_t sites) {
    bool beyond = false;
    for (size_t i = 0, next = 0; i < count; i++) {
        bool is_first = tokens[i] == NEXT_SITE;
        size_t site = is_first ? next : tokens[i];
        tokens[i] = (uint16_t)site;
        next += is_first;
        beyond |= site >= sites;
    }
    return !beyond;
}

/* False if one is above `last`. */
static ALWAYS_INLINE bool widen_all_plainly(uint16_t *restrict tokens,
                                            const uint8_t *restrict bytes, size_t count,
                                            size_t width, uint16_t last) {
    uint16_t highest[LAP] = {0};
    size_t i = 0;
    for (; i + LAP <= count; i += LAP)
        width == 1 ? widen(tokens + i, bytes + i, LAP, 1, highest)
                   : widen(tokens + i, bytes + 2 * i, LAP, 2, highest);
    widen(tokens + i, bytes + i * width, count - i, width, highest);
    uint16_t beyond = 0;
    for (size_t k = 0; k < LAP; k++) beyond |= highest[k] > last;
    return !beyond;
}

VECTORIZED(bool, widen_all,
           (uint16_t * tokens, const uint8_t *bytes, size_t count, size_t width, uint16_t last),
           (tokens, bytes, count, width, last))

bool tokens_decode(cursor *in, uint16_t *tokens, size_t count, size_t sites) {
    size_t width = width_for(sites);
    cursor own = cursor_child(in, count * width);
    if (own.failed || !sites) return false;
    bool are_sites = widen_all(tokens, own.at, count, width, (uint16_t)(sites - 1));
    return are_sites || number_first_uses(tokens, count, sites);
}
