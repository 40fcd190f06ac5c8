/* Ties tb_ticks to nanoseconds. Readers extend the last two pairs to the events that a kill leaves
 * after them, so there are two from the start, and then more at doubling intervals. */
#include "write/writer.h"

enum { FIRST_INTERVAL = MILLISECOND / 10, TRIES = 5 };

/* The tightest of a few tries, since any one may be interrupted. */
static tb_clock_pair measure(void) {
    tb_clock_pair best = {.clock = TB_TICKS_CLOCK};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        uint64_t before = tb_ticks(), now = tb_now(), width = tb_ticks() - before;
        if (width >= tightest) continue;
        tightest = width;
        best.ticks = before + width / 2;
        best.nanoseconds = now;
    }
    return best;
}

static bool tie(tb_writer *writer) {
    tb_definition pair = {.section = TB_SECTION_CLOCKS, .clock = measure()};
    if (!registry_define(&writer->names, &pair)) return false;
    uint64_t now = pair.clock.nanoseconds;
    if (!writer->first_tie) writer->first_tie = now;
    writer->next_tie = now + lesser(greater(now - writer->first_tie, FIRST_INTERVAL), SECOND);
    return true;
}

bool ticks_start(tb_writer *writer) {
    if (os_ticks_are_nanoseconds()) return true;
    if (!writer->first_tie && !tie(writer)) return false;
    while (tb_now() < writer->first_tie + FIRST_INTERVAL) continue;
    return tb_now() < writer->next_tie || tie(writer);
}

/* An idle writer adds no pairs, once it has two that are far enough apart for a good rate. */
void ticks_keep_tied(tb_writer *writer, bool before_block) {
    bool is_young = writer->next_tie - writer->first_tie < SECOND;
    if (writer->first_tie && (before_block || is_young) && tb_now() >= writer->next_tie)
        tie(writer);
}
