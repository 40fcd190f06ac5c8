#include "formats/window.h"

#include <errno.h>
#include <unistd.h>

#include "support/harness.h"

TestSuite(window, .init = scratch_enter, .fini = scratch_leave);

enum { CAPACITY = 4096, WORDS = 5 << 20 /* more than one mapping holds */ };

static window open_numbered_words(unsigned flags) {
    uint32_t *words = malloc(WORDS * sizeof *words);
    for (uint32_t i = 0; i < WORDS; i++) words[i] = i;
    write_file("in", words, WORDS * sizeof *words);
    free(words);
    window in;
    cr_assert(window_open(&in, "in", CAPACITY, flags));
    return in;
}

Test(window, a_mapped_file_gives_the_bytes_of_one_that_is_read) {
    for (unsigned flags = 0; flags <= WINDOW_MAP; flags += WINDOW_MAP) {
        window in = open_numbered_words(flags);
        uint64_t seed = 1;
        for (uint32_t at = 0, step, last; at < WORDS; at += step) {
            step = 1 + (uint32_t)(next_random(&seed) % (CAPACITY / sizeof at));
            if (step > WORDS - at) step = WORDS - at;
            tb_bytes bytes = window_peek(&in, step * sizeof at);
            memcpy(&last, bytes.data + (step - 1) * sizeof at, sizeof last);
            if (bytes.size < step * sizeof at || last != at + step - 1)
                cr_assert_fail("word %u", at);
            window_skip(&in, step * sizeof at);
        }
        tb_bytes end = window_peek(&in, 1);
        cr_assert(!end.size && !memcmp(end.data, (char[WINDOW_PADDING]){0}, WINDOW_PADDING));
        window_seek(&in, 4);
        cr_assert(!memcmp(window_peek(&in, 4).data, &(uint32_t){1}, 4) && !in.error);
        window_close(&in);
    }
}

Test(window, a_mapped_file_that_shrinks_gives_an_error_and_no_signal) {
    window in = open_numbered_words(WINDOW_MAP);
    const volatile char *bytes = window_peek(&in, CAPACITY).data;
    cr_assert_eq(truncate("in", 0), 0);
    cr_assert_eq(bytes[CAPACITY - 4], 0);
    cr_assert_eq(*(volatile int *)&in.error, EIO);
    window_close(&in);
}
