/* The parts in tools/events/, against plain models. */
#include "containers/id_map.h"
#include "containers/number_queue.h"
#include "convert/traces.h"
#include "events/long_spans.h"
#include "events/span_sorter.h"
#include "support/harness.h"

TestSuite(convert_events, .init = scratch_enter, .fini = scratch_leave);

Test(convert_events, the_sorter_is_stable_in_any_memory) {
    enum { RECORDS = 20000, LONG = 9000 };
    for (size_t memory = 1 << 10; memory < 1 << 24; memory <<= 4) {
        sorter *sorting = sorter_new(memory);
        uint64_t seed = memory, sum = 0, count = 0, previous = 0;
        for (uint64_t i = 1; i <= RECORDS; i++) {
            size_t size = i % 999 ? 1 + i % 5 : LONG;
            uint64_t key = next_random(&seed);
            uint64_t *words = sorter_append_numbered(sorting, key % 3, key / 3 % 500,
                                                     key / 1500 % 4, size * sizeof *words);
            memset(words, 0, size * sizeof *words);
            words[0] = words[size - 1] = i;
        }
        sort_scan *scan = sort_scan_open(sorting, 0);
        for (const sort_record *r; (r = sort_scan_next(scan)); count++) {
            const uint64_t *words = record_data(r);
            uint64_t key =
                (record_number(r, 0) * 500 + record_number(r, 1)) * 4 + record_number(r, 2);
            if ((key << 32 | *words) <= previous || words[r->data_size / 8 - 1] != *words)
                cr_assert_fail("record %lu", count);
            previous = key << 32 | *words;
            sum += *words;
        }
        cr_assert(count == RECORDS && sum == RECORDS * (RECORDS + 1) / 2);
        sort_scan_close(scan);
        sorter_free(sorting);
    }
}

Test(convert_events, queues_that_share_a_store_keep_their_order) {
    queue_store store = {0};
    number_queue queues[3] = {0};
    uint64_t pushed[3] = {0}, popped[3] = {0}, seed = 1;
    for (int round = 0; round < 300; round++) {
        uint64_t q = next_random(&seed) % 3;
        for (uint64_t n = next_random(&seed) % 900; n--;)
            queue_push(&queues[q], &store, q + pushed[q]++);
        for (uint64_t n = next_random(&seed) % 1100; n-- && popped[q] < pushed[q];
             queue_pop(&queues[q]))
            if (*queue_front(&queues[q], &store) != q + popped[q]++)
                cr_assert_fail("round %d", round);
        cr_assert_eq(!queue_front(&queues[q], &store), popped[q] == pushed[q]);
    }
    cr_assert(store.file.created);
    for (int q = 0; q < 3; q++) queue_free(&queues[q]);
    spill_close(&store.file);
}

typedef struct {
    uint64_t enters, exits, others, time_sum;
} census;

static void add_to_census(census *seen, uint32_t kind, uint64_t time) {
    ++*(kind == TB_ENTER ? &seen->enters : kind == TB_EXIT ? &seen->exits : &seen->others);
    seen->time_sum += time;
}

Test(convert_events, a_minimum_keeps_exactly_the_long_spans_in_either_order) {
    const uint64_t minimum = 6000;
    write_calls("result", 1, 8000, WITH_COMPLETE_SPANS);
    write_calls("result", 2, 8000, 0);
    census wanted = {0};
    tb_reader *reader = tb_reader_open("result", NULL, NULL);
    for (const tb_event *event; (event = tb_reader_next(reader));) {
        uint32_t kind = event->site.kind;
        uint64_t length = kind == TB_EXIT   ? event->time - event->entered
                          : kind == TB_SPAN ? event->values[0].u
                                            : minimum;
        if (kind == TB_ENTER || length < minimum) continue;
        add_to_census(&wanted, kind, event->time);
        if (kind == TB_EXIT) add_to_census(&wanted, TB_ENTER, event->entered);
    }
    tb_reader_close(reader, NULL);
    cr_assert_gt(wanted.exits, 1000);
    for (uint32_t flags = 0; flags <= TB_TIME_ORDER; flags += TB_TIME_ORDER) {
        tb_reader_options options = {.size = sizeof options, .flags = flags};
        reader = tb_reader_open("result", &options, NULL);
        long_spans *long_only = long_spans_open("result", &options, minimum);
        census seen = {0};
        for (const tb_event *event; (event = tb_reader_next(reader));)
            if (long_spans_keep(long_only, event))
                add_to_census(&seen, event->site.kind, event->time);
        long_spans_close(long_only);
        tb_reader_close(reader, NULL);
        cr_assert_arr_eq(&seen, &wanted, sizeof seen);
    }
}

Test(convert_events, small_seeds_with_short_bytes_give_distinct_keys) {
    id_map keys = {0};
    for (uint64_t seed = 0; seed < 64; seed++)
        for (uint64_t bytes = 0; bytes < 256; bytes++)
            for (size_t size = 1; size <= sizeof bytes; size++)
                id_map_set(&keys, id_of_bytes(seed, &bytes, size), 1);
    cr_assert_eq(keys.count, 64 * 256 * 8);
    id_map_clear(&keys);
}
