/* Short records that are passed in laps, at each vector width, against the same ones one by one. */
#include "base/vectors.h"
#include "format/block_builder.h"
#include "support/harness.h"

enum { SLOTS = 4, WORDS = LARGE_SLOT / WORD - SLOT_HEADER_WORDS };

/* Each is out of 1,000 records. */
typedef struct {
    uint64_t exits, wide_deltas, instants, labels;
} mix;

static uint64_t random_record(mix shares, uint64_t *random) {
    uint64_t label = 1 + next_random(random) % shares.labels, word;
    if (next_random(random) % 1000 < shares.instants) {
        const record instant = {7, label, LABEL_NAME, TB_INSTANT, &kind_layouts[TB_INSTANT], NULL};
        record_put_head(&(record_sink){.words = &word}, &instant, 0);
        return word;
    }
    unsigned tag = next_random(random) % 1000 < shares.exits ? TAG_EXIT
                   : label % 3                               ? TAG_ENTER_ID
                                                             : TAG_ENTER_ADDRESS;
    unsigned bits = next_random(random) % 1000 < shares.wide_deltas
                        ? 1 + (unsigned)(next_random(random) % delta_bits(tag))
                        : 7;
    word = short_record(tag, tag == TAG_EXIT ? 0 : label + 1, next_random(random) % (1U << bits));
    return htole64(word);
}

/* A block for each slot, so that the later ones list the spans that the earlier left open. */
static uint64_t sum_of_blocks(const uint64_t *words, size_t at_once) {
    budget memory = {.limit = SIZE_MAX};
    block_builder *builder = builder_new(&memory, TB_UNCOMPRESSED);
    track line = {.stream = 1, .hidden = 5};
    uint64_t sum = 0;
    for (size_t slot = 0; slot < SLOTS; slot++, words += WORDS) {
        for (size_t i = 0, taken; i < WORDS; i += taken)
            if (!(taken = builder_add(builder, &line, words + i, lesser(at_once, WORDS - i))))
                cr_assert_fail("record %zu of slot %zu is refused", i, slot);
        sink payload = builder_finish(builder);
        sum = 3 * sum + checksum(sink_contents(&payload));
        builder_reset(builder);
    }
    builder_free(builder);
    ARRAY_FREE(&memory, &line.spans);
    return sum;
}

Test(stretches, give_the_same_bytes_at_every_width) {
    static const mix mixes[] = {{500, 0, 0, 20},      {500, 5, 0, 3000}, {500, 1000, 0, 20},
                                {0, 10, 0, 1 << 30},  {1000, 10, 0, 1},  {490, 10, 10, 200},
                                {510, 300, 100, 200}, {500, 0, 1, 1}};
    static uint64_t words[SLOTS * WORDS];
    const vector_width widest = vectors_in_use;
    uint64_t random = 1;
    for (size_t k = 0; k < COUNT_OF(mixes); k++) {
        for (size_t i = 0; i < COUNT_OF(words); i++) words[i] = random_record(mixes[k], &random);
        uint64_t one_by_one = sum_of_blocks(words, 1);
        for (vector_width width = VECTORS_BASIC; width <= widest; width++) {
            vectors_in_use = width;
            cr_assert_eq(sum_of_blocks(words, WORDS), one_by_one, "mix %zu, width %d", k, width);
            cr_assert_eq(sum_of_blocks(words, 2 * LAP + 1), one_by_one, "mix %zu in pieces", k);
        }
    }
}
