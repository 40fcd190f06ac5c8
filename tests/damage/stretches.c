/* What is done in vectors, at each width, against the same records one by one. */
#include "base/vectors.h"
#include "format/block_builder.h"
#include "format/tokens.h"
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

Test(stretches, refuse_a_token_without_a_site_in_any_place) {
    enum { COUNT = 2 * LAP + 3 };
    for (int width = (int)vectors_in_use; width >= 0; width--) {
        vectors_in_use = (vector_width)width;
        for (size_t size = 1, sites = 200; size <= 2; size++, sites += 256)
            for (size_t place = 0; place < 2 * COUNT; place++) {
                uint8_t bytes[2 * COUNT] = {0};
                uint16_t tokens[COUNT], token = (uint16_t)(sites - place % 2),
                                        stored = htole16(token);
                memcpy(bytes + place / 2 * size, &stored, size);
                cursor in = cursor_over(bytes, COUNT * size);
                cr_assert_eq(tokens_decode(&in, tokens, COUNT, sites), token < sites);
                cr_assert_eq(tokens[place / 2], token);
            }
    }
}

/* Each `run` of them goes to a stream of its own. One shorter than a lap is read without vectors.
 */
static void write_clocked(const uint64_t *ticks, size_t count, tb_clock_pair last, size_t run) {
    tb_writer *writer = tb_writer_open(run < count ? "short" : "long", NULL, NULL);
    tb_define(writer, &(tb_definition){TB_SECTION_CLOCKS, .clock = {1, 100, 5000}}, NULL);
    tb_define(writer, &(tb_definition){TB_SECTION_CLOCKS, .clock = last}, NULL);
    for (size_t i = 0; i < count; i += run) {
        tb_stream *stream = tb_stream_open_with(
            writer, &(tb_stream_options){sizeof(tb_stream_options), .clock = 1}, NULL);
        for (size_t k = i; k < i + run; k++) tb_enter_frame(stream, ticks[k], 1 + k);
    }
    cr_assert_eq(tb_writer_close(writer, NULL), TB_OK);
}

static void read_clocked(const char *result, uint64_t *times, size_t count) {
    tb_reader *reader = tb_reader_open(result, NULL, NULL);
    for (const tb_event *event; (event = tb_reader_next(reader)); count--)
        times[event->site.frame - 1] = event->time;
    cr_assert(tb_reader_close(reader, NULL) == TB_OK && !count);
}

Test(stretches, turn_ticks_into_the_same_times, .init = scratch_enter, .fini = scratch_leave) {
    enum { COUNT = 3 * LAP, ROUNDS = 60 };
    const vector_width widest = vectors_in_use;
    uint64_t ticks[COUNT], expected[COUNT], times[COUNT], random = 1;
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint64_t time = next_random(&random) >> 31 << round % 5 * 4;
        uint64_t step = UINT64_C(1) << round % 27;
        for (size_t i = 0; i < COUNT; i++) ticks[i] = time += next_random(&random) % step;
        tb_clock_pair last = {1, 101 + (next_random(&random) >> 31 << round % 3 * 8),
                              5001 + (next_random(&random) >> 31 << round % 7 * 5)};
        write_clocked(ticks, COUNT, last, LAP / 2);
        write_clocked(ticks, COUNT, last, COUNT);
        read_clocked("short", expected, COUNT);
        for (vector_width width = VECTORS_BASIC; width <= widest; width++) {
            vectors_in_use = width;
            read_clocked("long", times, COUNT);
            cr_assert_arr_eq(times, expected, sizeof times, "round %u, width %d", round, width);
        }
        expect(0, "rm -r short long");
    }
}
