#include "format/footer.h"

#include "format/index.h"

enum { LIST_ITEM_BOUND = 6 * VARINT_MAX_SIZE, LIST_LENGTH_SIZE = 4 };

size_t footer_bound(const ledger *account, size_t entries) {
    return entries + (account->tallies.count + account->losses.count + 8) * LIST_ITEM_BOUND;
}

static sink list_begin(sink *out) {
    sink length = sink_over(out->at, LIST_LENGTH_SIZE);
    sink_fixed(out, 0, LIST_LENGTH_SIZE);
    return length;
}

static void list_end(const sink *out, sink length) {
    sink_fixed(&length, (size_t)(out->at - length.end), LIST_LENGTH_SIZE);
}

static cursor list_open(cursor *in) {
    return cursor_child(in, cursor_fixed(in, LIST_LENGTH_SIZE));
}

static void tally_encode(sink *out, const tally *stream) {
    sink_varint(out, stream->id);
    sink_varint(out, stream->clock);
    sink_varint(out, stream->next);
    sink_varint(out, stream->last_time);
    sink_varint(out, stream->last_block);
}

bool tally_next(cursor *in, tally *stream) {
    if (!cursor_left(in)) return false;
    *stream = (tally){.id = cursor_u32(in, UINT32_MAX)};
    stream->clock = cursor_u32(in, TB_MAX_CLOCKS - 1);
    stream->next = cursor_at_most(in, MAX_NUMBER);
    stream->last_time = cursor_varint(in);
    stream->last_block = cursor_at_most(in, MAX_NUMBER);
    return !in->failed;
}

/* Times are stored plus one, so that TB_UNKNOWN takes one byte. */
static void loss_encode(sink *out, const loss *gap) {
    sink_varint(out, gap->stream);
    sink_varint(out, gap->clock);
    sink_varint(out, gap->first);
    sink_varint(out, gap->count);
    sink_varint(out, gap->from + 1);
    sink_varint(out, gap->to + 1);
}

bool loss_next(cursor *in, loss *gap) {
    if (!cursor_left(in)) return false;
    gap->stream = cursor_u32(in, UINT32_MAX);
    gap->clock = cursor_u32(in, TB_MAX_CLOCKS - 1);
    gap->first = cursor_at_most(in, MAX_NUMBER);
    gap->count = cursor_at_most(in, MAX_NUMBER - gap->first);
    gap->from = cursor_varint(in) - 1;
    gap->to = cursor_varint(in) - 1;
    return !in->failed;
}

void footer_encode(sink *out, uint32_t flags, const ledger *account, cursor entries) {
    sink_varint(out, flags);
    sink_varint(out, account->sums.events);
    sink_varint(out, account->sums.lost);
    sink_varint(out, account->sums.drop_records);
    sink_varint(out, account->sums.dropped);
    sink_varint(out, account->sums.lost_definitions);
    for (size_t i = 1; i < SECTION_SLOTS; i++) sink_varint(out, account->highest[i]);
    sink list = list_begin(out);
    sink_bytes(out, entries.at, cursor_left(&entries));
    list_end(out, list);
    list = list_begin(out);
    for (size_t i = 0; !(flags & FOOTER_CLOSING) && i < account->tallies.count; i++)
        tally_encode(out, &account->tallies.items[i]);
    list_end(out, list);
    list = list_begin(out);
    for (size_t i = 0; i < account->losses.count; i++) loss_encode(out, &account->losses.items[i]);
    list_end(out, list);
}

/* Sequence numbers rise, levels fall, and no level is full: an appender can go on from here. */
static bool entries_are_ordered(cursor in) {
    index_entry entry;
    uint64_t next = 0;
    for (uint32_t level = INDEX_LEVELS, alike = 0; cursor_left(&in); level = entry.level) {
        if (!index_entry_decode(&in, &entry) || entry.first < next || entry.level > level)
            return false;
        alike = entry.level == level ? alike + 1 : 1;
        if (alike == INDEX_FANOUT) return false;
        next = entry.last + 1;
    }
    return true;
}

bool footer_decode(cursor in, footer *decoded) {
    *decoded = (footer){.flags = cursor_u32(&in, UINT32_MAX)};
    totals *sums = &decoded->sums;
    sums->events = cursor_at_most(&in, MAX_NUMBER);
    sums->lost = cursor_at_most(&in, MAX_NUMBER);
    sums->drop_records = cursor_at_most(&in, sums->events);
    sums->dropped = cursor_varint(&in);
    sums->lost_definitions = cursor_varint(&in);
    for (size_t i = 1; i < SECTION_SLOTS; i++) decoded->highest[i] = cursor_u32(&in, UINT32_MAX);
    decoded->entries = list_open(&in);
    cursor tallies = decoded->tallies = list_open(&in), losses = decoded->losses = list_open(&in);
    for (tally stream; tally_next(&tallies, &stream);) continue;
    for (loss gap; loss_next(&losses, &gap);) continue;
    return !in.failed && !tallies.failed && !losses.failed && entries_are_ordered(decoded->entries);
}

bool ledger_resume(ledger *account, const footer *from) {
    account->sums = from->sums;
    memcpy(account->highest, from->highest, sizeof account->highest);
    cursor tallies = from->tallies, losses = from->losses;
    for (tally stream; tally_next(&tallies, &stream);) {
        tally *own = ledger_tally(account, stream.id);
        if (!own) return false;
        *own = stream;
    }
    for (loss gap; loss_next(&losses, &gap);) ledger_list_loss(account, gap);
    return !account->memory->exhausted;
}
