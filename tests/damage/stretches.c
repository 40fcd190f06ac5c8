/* What the sealer does in vectors, at each width, against the same records one by one. */
#include "base/vectors.h"
#include "format/block_builder.h"
#include "support/harness.h"

enum { SLOTS = 4, WORDS = LARGE_SLOT / WORD - SLOT_HEADER_WORDS };

/* Each is out of 1,000 records. */
typedef struct {
    uint64_t exits, wide_deltas, instants, labels, usual_deltas;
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
    if (next_random(random) % 1000 < shares.usual_deltas) bits = 1;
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
    static const mix mixes[] = {{500, 0, 0, 20, 0},      {500, 5, 0, 3000, 900},
                                {500, 1000, 0, 20, 0},   {0, 10, 0, 1 << 30, 0},
                                {1000, 10, 0, 1, 990},   {490, 10, 10, 200, 800},
                                {510, 300, 100, 200, 0}, {500, 0, 1, 1, 1000}};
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

Test(stretches, have_the_same_commit_word_at_every_width) {
    uint64_t words[3 * LAP], commits[1 + 3 * LAP], random = 1, seed = next_random(&random);
    commits[0] = commit_empty(seed);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        /* Runs of ones make the product carry. */
        uint64_t word = i % 3 ? next_random(&random) * next_random(&random) : ~seed ^ i / 6;
        commit_hash hash = commit_hash_from(seed, i);
        commit_hash_add(&hash, word);
        words[i] = htole64(word);
        commits[i + 1] = commit_with(commits[i], hash, 1);
    }
    for (int width = (int)vectors_in_use; width >= 0; width--) {
        vectors_in_use = (vector_width)width;
        for (size_t from = 0; from < COUNT_OF(commits); from += 5)
            for (size_t to = from; to < COUNT_OF(commits); to++)
                if (commit_extend(commits[from], seed, words, to) != commits[to])
                    cr_assert_fail("words %zu to %zu, width %d", from, to, width);
    }
}
