#include "format/usual.h"

enum { USUAL_COUNT = 3, LEAST_DELTAS = 64, SAMPLES = 256, CODES_IN_A_BYTE = 4 };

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

/* Sixteen at a time, in the vectors that every processor has. */
static ALWAYS_INLINE uint64_t pack(const uint8_t *deltas, const uint8_t usual[USUAL_COUNT]) {
    typedef uint8_t bytes __attribute__((vector_size(16)));
    typedef uint64_t words __attribute__((vector_size(16)));
    uint64_t packed = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < USUAL_STRIDE; i += sizeof(bytes)) {
        bytes own;
        memcpy(&own, deltas + i, sizeof own);
        words codes =
            (words)(((own == usual[0]) & 1) | ((own == usual[1]) & 2) | ((own == usual[2]) & 3));
        codes = (words){le64toh(codes[0]), le64toh(codes[1])};
        codes |= codes >> 6;
        codes = (codes | codes >> 12) & UINT64_C(0xff000000ff);
        codes |= codes >> 24;
        packed |= ((codes[0] & 0xffff) | (codes[1] & 0xffff) << 16) << 2 * i;
    }
    return packed;
}

void usual_encode(sink *out, sink *deltas) {
    size_t count = sink_size(deltas);
    uint8_t usual[USUAL_COUNT], *all = deltas->start, *kept = all;
    if (count < LEAST_DELTAS || !choose(all, count, usual)) return;
    sink_bytes(out, usual, sizeof usual);
    const uint8_t own[] = {usual[0], usual[1], usual[2]}; /* which the stores cannot change */
    sink words = *out;
    for (size_t i = 0; i < count; i += USUAL_STRIDE) {
        uint64_t codes = pack(all + i, own);
        if (count - i < USUAL_STRIDE) codes &= (UINT64_C(1) << 2 * (count - i)) - 1;
        sink_fixed(&words, codes, sizeof codes);
        for (uint64_t others = others_among(codes, count - i); others; others &= others - 1)
            *kept++ = all[i + (size_t)__builtin_ctzll(others) / 2];
    }
    *out = words;
    deltas->at = kept;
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
