/* The columns of a block, each through its encoder and its decoder. */
#include <stdio.h>

#include "format/blobs.h"
#include "format/times.h"
#include "format/tokens.h"
#include "support/harness.h"

Test(columns, deltas_of_every_size_come_back_in_the_fewest_bytes) {
    for (unsigned bits = 0; bits < 64; bits++) {
        uint8_t top_bytes[16], rest_bytes[32];
        sink parts[PART_COUNT] = {[PART_ESCAPE_TOPS] = sink_over(top_bytes, sizeof top_bytes),
                                  [PART_ESCAPE_RESTS] = sink_over(rest_bytes, sizeof rest_bytes)};
        const uint64_t first = UINT64_C(1) << bits, given[] = {first, first + 1, first - 1};
        uint64_t last = 0;
        uint8_t codes[COUNT_OF(given)];
        for (size_t i = 0; i < COUNT_OF(given); i++)
            codes[i] = delta_encode(parts, &last, given[i]);
        cursor tops = sink_contents(&parts[PART_ESCAPE_TOPS]);
        cursor rests = sink_contents(&parts[PART_ESCAPE_RESTS]);
        cr_assert_eq(cursor_left(&rests), bits / 8, "the later two are small changes");
        last = 0;
        for (size_t i = 0; i < COUNT_OF(given); i++) {
            last =
                codes[i] < FIRST_ESCAPE ? codes[i] : escape_decode(&tops, &rests, last, codes[i]);
            cr_assert_eq(last, given[i], "%u bits", bits);
        }
        cr_assert(cursor_finished(&tops) && cursor_finished(&rests));
    }
}

Test(columns, an_escape_needs_all_its_bytes) {
    cursor tops = cursor_over("\1", 1), rests = cursor_over("\2\3", 2);
    escape_decode(&tops, &rests, 0, FIRST_ESCAPE + 3);
    cr_assert(rests.failed);
}

Test(columns, tokens_come_back_whatever_share_of_them_is_new) {
    enum { EVENTS = 3001 };
    const size_t site_counts[] = {1, 256, 257, 375, 376, EVENTS};
    uint64_t random = 1;
    for (size_t k = 0; k < COUNT_OF(site_counts); k++) {
        uint16_t given[EVENTS], stored[EVENTS + 64] = {0}, back[EVENTS];
        size_t sites = 0;
        for (size_t i = 0; i < EVENTS; i++) {
            bool is_new = sites * EVENTS <= i * site_counts[k] && sites < site_counts[k];
            stored[i] =
                htole16(given[i] = (uint16_t)(is_new ? sites++ : next_random(&random) % sites));
        }
        sink out = sink_over(stored, sizeof stored);
        tokens_encode(&out, EVENTS, sites);
        cr_assert_eq(stored[0] == UINT16_MAX, sites > 375, "%zu sites", sites);
        cursor in = sink_contents(&out), again = in;
        cr_assert(tokens_decode(&in, back, EVENTS, sites) && cursor_finished(&in));
        cr_assert_arr_eq(back, given, sizeof given, "%zu sites", sites);
        cr_assert(sites == 257 || !tokens_decode(&again, back, EVENTS, sites - 1),
                  "a site too few");
    }
}

static tb_bytes numbered_text(size_t number) {
    static char text[24];
    return (tb_bytes){text, (size_t)snprintf(text, sizeof text, "%06zu", number)};
}

Test(columns, a_blob_is_stored_once_while_there_are_numbers_for_it) {
    enum { DISTINCT = BLOBS_REMEMBERED + 100, SIZE = 6 };
    static blob_encoder encoder;
    static uint8_t column_bytes[8 * DISTINCT], blob_bytes[2 * SIZE * DISTINCT];
    sink column = sink_over(column_bytes, sizeof column_bytes);
    sink blobs = sink_over(blob_bytes, sizeof blob_bytes);
    for (size_t i = 0; i < 2 * DISTINCT; i++)
        blob_encode(&encoder, &column, &blobs, numbered_text(i % DISTINCT));
    cr_assert_lt(sink_size(&blobs), SIZE * (DISTINCT + 200));

    budget memory = {.limit = SIZE_MAX};
    blob_decoder decoder = {.memory = &memory};
    cursor numbers = sink_contents(&column), bytes = sink_contents(&blobs);
    size_t right = 0;
    for (size_t i = 0; i < 2 * DISTINCT; i++) {
        tb_bytes back = blob_decode(&decoder, &numbers, &bytes);
        right +=
            back.size == SIZE && memcmp(back.data, numbered_text(i % DISTINCT).data, SIZE) == 0;
    }
    cr_assert(right == 2 * DISTINCT && cursor_finished(&numbers) && cursor_finished(&bytes));

    column = sink_over(column_bytes, sizeof column_bytes);
    sink_varint(&column, 2 * BLOBS_REMEMBERED + 1);
    numbers = sink_contents(&column);
    cr_assert(blob_decode(&decoder, &numbers, &bytes).size == 0 && numbers.failed);
    ARRAY_FREE(&memory, &decoder.known);
}
