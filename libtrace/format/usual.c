#include "format/usual.h"

#include "base/vectors.h"

enum { USUAL_COUNT = 3, LEAST_DELTAS = 64, SAMPLES = 256, CODES_IN_A_BYTE = 4, MOVED_BLINDLY = 2 };

/* The low bit of each code that is 0, among the first `count`. */
static uint64_t others_among(uint64_t codes, size_t count) {
    uint64_t others = ~(codes | codes >> 1) & UINT64_C(0x5555555555555555);
    return count < USUAL_STRIDE ? others & ((UINT64_C(1) << 2 * count) - 1) : others;
}

static bool choose(const uint8_t *deltas, size_t count, uint8_t usual[USUAL_COUNT]) {
    int16_t seen[UINT8_MAX + 1] = {0};
    for (size_t i = 1; i <= SAMPLES; i++) seen[deltas[spread(i, 32) * (uint64_t)count >> 32]]++;
    size_t covered = 0;
    for (size_t rank = 0; rank < USUAL_COUNT; rank++) {
        size_t most = 0;
        for (size_t delta = 1; delta <= UINT8_MAX; delta++)
            if (seen[delta] > seen[most]) most = delta;
        usual[rank] = (uint8_t)most;
        covered += (size_t)seen[most];
        seen[most] = -1; /* the three must differ */
    }
    return covered >= SAMPLES - SAMPLES / 4;
}

static ALWAYS_INLINE void pack_lap(uint8_t *restrict packed, const uint8_t *restrict deltas,
                                   const uint8_t usual[USUAL_COUNT]) {
    uint8_t codes[LAP];
    uint32_t fours[LAP / CODES_IN_A_BYTE];
    for (size_t k = 0; k < LAP; k++)
        codes[k] = (deltas[k] == usual[0] ? 1 : 0) | (deltas[k] == usual[1] ? 2 : 0) |
                   (deltas[k] == usual[2] ? 3 : 0);
    memcpy(fours, codes, sizeof codes);
    for (size_t k = 0; k < COUNT_OF(fours); k++) {
        uint32_t four = le32toh(fours[k]);
        four |= four >> 6;
        fours[k] = four | four >> 12;
    }
    for (size_t k = 0; k < COUNT_OF(fours); k++) packed[k] = (uint8_t)fours[k];
}

/* The low bits of `others` say which deltas to keep. The first few are moved whether they exist or
 * not, because a processor cannot predict how many there are. */
static ALWAYS_INLINE uint8_t *keep(uint8_t *kept, const uint8_t *deltas, uint64_t others) {
#pragma GCC unroll 2
    for (int k = 0; k < MOVED_BLINDLY; k++, others &= others - 1) {
        *kept = deltas[(size_t)__builtin_ctzll(others | UINT64_C(1) << 63) / 2];
        kept += others != 0;
    }
    for (; others; others &= others - 1) *kept++ = deltas[(size_t)__builtin_ctzll(others) / 2];
    return kept;
}

/* Moves the other deltas to the front, and gives their end. */
static ALWAYS_INLINE uint8_t *pack_plainly(uint8_t *packed, uint8_t *deltas, size_t count,
                                           const uint8_t *usual) {
    const uint8_t own[] = {usual[0], usual[1], usual[2]}; /* which the stores cannot change */
    for (size_t i = 0; i < count; i += LAP) pack_lap(packed + i / CODES_IN_A_BYTE, deltas + i, own);
    uint8_t *kept = deltas;
    for (size_t i = 0; i < count; i += USUAL_STRIDE) {
        uint64_t codes;
        memcpy(&codes, packed + i / CODES_IN_A_BYTE, sizeof codes);
        kept = keep(kept, deltas + i, others_among(le64toh(codes), count - i));
    }
    return kept;
}

VECTORIZED(uint8_t *, pack, (uint8_t * packed, uint8_t *deltas, size_t count, const uint8_t *usual),
           (packed, deltas, count, usual))

void usual_encode(sink *out, sink *deltas) {
    size_t count = sink_size(deltas), words = (count + USUAL_STRIDE - 1) / USUAL_STRIDE;
    uint8_t usual[USUAL_COUNT];
    if (count < LEAST_DELTAS || !choose(deltas->start, count, usual)) return;
    sink_bytes(out, usual, sizeof usual);
    if (!sink_has_room(out, (count + LAP) / CODES_IN_A_BYTE)) return;
    memset(deltas->at, *usual, LAP); /* or unused codes would depend on an earlier block */
    deltas->at = pack(out->at, deltas->start, count, usual);
    out->at += words * sizeof(uint64_t);
}

bool usual_decode(cursor *in, cursor *others, uint8_t *deltas, size_t count) {
    uint8_t usual[1 + USUAL_COUNT] = {0}, spelled[UINT8_MAX + 1][CODES_IN_A_BYTE];
    for (size_t code = 1; code <= USUAL_COUNT; code++) usual[code] = (uint8_t)cursor_fixed(in, 1);
    for (size_t byte = 0; byte <= UINT8_MAX; byte++)
        for (size_t k = 0; k < CODES_IN_A_BYTE; k++) spelled[byte][k] = usual[byte >> 2 * k & 3];
    cursor all_codes = *in, rest = *others; /* copies, which the stores below cannot change */
    for (size_t i = 0; i < count; i += USUAL_STRIDE) {
        uint64_t codes = cursor_fixed(&all_codes, sizeof codes);
#pragma GCC unroll 8
        for (size_t k = 0; k < sizeof codes; k++)
            memcpy(deltas + i + k * CODES_IN_A_BYTE, spelled[codes >> 8 * k & 0xff],
                   CODES_IN_A_BYTE);
        for (uint64_t left = others_among(codes, count - i); left; left &= left - 1)
            deltas[i + (size_t)__builtin_ctzll(left) / 2] = (uint8_t)cursor_fixed(&rest, 1);
    }
    *in = all_codes;
    *others = rest;
    return cursor_finished(in) && cursor_finished(others);
}
