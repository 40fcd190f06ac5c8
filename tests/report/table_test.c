#include "report/table.h"

#include "support/harness.h"

TestSuite(report_table, .init = scratch_enter, .fini = scratch_leave);

Test(report_table, keys_sort_by_their_numbers_and_give_them_back) {
    const uint64_t numbers[] = {0, 1, 255, 256, 65535, UINT32_MAX, UINT64_C(1) << 56, UINT64_MAX};
    key previous = {0}, k = {0};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        k.size = 0;
        key_number(&k, numbers[i]);
        key_text(&k, "text");
        cr_assert_lt(bytes_compare(key_view(&previous), key_view(&k)), 0);
        key_replace(&previous, key_view(&k));
        tb_bytes rest = key_view(&k);
        cr_assert_eq(take_number(&rest), numbers[i]);
        cr_assert_str_eq(take_text(&rest), "text");
        cr_assert_eq(rest.size, 0);
    }
    free(previous.data);
    free(k.data);
}

enum { KEYS = 5000, SECTIONS = 3 };

static void require_rows(table *t, unsigned section, uint64_t (*expected)[2]) {
    row *r = first_row(t, section);
    for (uint64_t id = 0; id < KEYS; id++) {
        if (!expected[id][0]) continue;
        tb_bytes fields = r ? row_fields(r) : (tb_bytes){0};
        if (!r || take_number(&fields) != id || memcmp(r->values, expected[id], 16) != 0)
            cr_assert_fail("section %u, key %ju", section, (uintmax_t)id);
        r = next_row(r);
    }
    cr_assert_null(r);
}

/* The small sizes give thousands of runs, merged over several levels. */
Test(report_table, gives_the_same_rows_in_any_memory) {
    static const row_shape shapes[SORT_SECTIONS] = {{1, 1}, {1, 1}, {1, 1}};
    static const char padding[100000];
    static uint64_t expected[SECTIONS][KEYS][2];
    key k = {0};
    for (size_t memory = 1 << 10; memory < 1 << 26; memory *= 32) {
        table *halves[] = {table_new(shapes, memory), table_new(shapes, memory)};
        uint64_t seed = memory;
        memset(expected, 0, sizeof expected);
        for (int i = 0; i < 40000; i++) {
            unsigned section = next_random(&seed) % SECTIONS;
            uint64_t id = next_random(&seed) % KEYS, value = next_random(&seed);
            key_start(&k, section);
            key_number(&k, id);
            key_bytes(&k, (tb_bytes){padding, id % 1000 ? id % 9 : sizeof padding});
            table_add(halves[i % 2], key_view(&k), (uint64_t[]){1, value});
            expected[section][id][0]++;
            expected[section][id][1] = larger(expected[section][id][1], value);
            if (i == 20000) rows_stop(first_row(halves[0], 0));
        }
        table_absorb(halves[0], halves[1]);
        for (unsigned section = SECTIONS; section--;)
            require_rows(halves[0], section, expected[section]);
        table_free(halves[0]);
    }
    free(k.data);
}
