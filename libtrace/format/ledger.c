#include "format/ledger.h"

#include "format/definition.h"
#include "format/directory.h"

tally *ledger_find(const ledger *account, uint32_t stream) {
    uint64_t known = map_get(&account->tally_of, stream);
    return known ? &account->tallies.items[known - 1] : NULL;
}

tally *ledger_tally(ledger *account, uint32_t stream) {
    tally *known = ledger_find(account, stream);
    size_t count = account->tallies.count;
    if (known || !ARRAY_RESERVE(account->memory, &account->tallies, count + 1) ||
        !map_put(account->memory, &account->tally_of, stream, count + 1))
        return known;
    account->tallies.items[account->tallies.count++] = (tally){.id = stream};
    return &account->tallies.items[count];
}

void ledger_list_loss(ledger *account, loss gap) {
    if (account->losses.count < MAX_LOSSES_LISTED)
        (void)ARRAY_PUSH(account->memory, &account->losses, gap);
}

static void lose(ledger *account, tally *stream, uint64_t until_number, uint64_t until_time) {
    uint64_t count = until_number - stream->next;
    account->sums.lost = lesser(account->sums.lost + count, MAX_NUMBER);
    ledger_list_loss(account, (loss){stream->id, stream->clock, stream->next, count,
                                     stream->next ? stream->last_time : TB_UNKNOWN, until_time});
    stream->next = until_number;
}

static bool add_run(ledger *account, const run_header *run, uint64_t position) {
    tally *stream = ledger_tally(account, run->stream);
    if (!stream) return false;
    uint64_t end = run->first + run->count;
    account->repeated += lesser(end, greater(stream->next, run->first)) - run->first;
    if (end <= stream->next) return true;
    stream->clock = run->clock;
    if (run->first > stream->next) lose(account, stream, run->first, run->since);
    account->sums.events += end - stream->next;
    account->sums.drop_records += run->ends_in_drop;
    account->sums.dropped = saturating_add(account->sums.dropped, run->dropped);
    stream->last_end = stream->next = end;
    stream->last_time = run->last;
    stream->last_block = position;
    return true;
}

void ledger_expect_id(ledger *account, size_t section, uint32_t id) {
    account->highest[section] = (uint32_t)greater(account->highest[section], id);
}

void ledger_expect_context(ledger *account, context_ids context) {
    ledger_expect_id(account, TB_SECTION_CLOCKS, context.clock_pairs);
    ledger_expect_id(account, TB_SECTION_MODULES, context.modules);
}

bool ledger_add(ledger *account, const frame *source) {
    uint8_t section = source->header.section;
    account->expected = greater(account->expected, source->header.events);
    ledger_expect_context(account, source->header.context);
    table_head table;
    if (is_definition_section(section) && table_head_decode(source->payload, &table))
        ledger_expect_id(account, section, table.first_id + (table.count - 1));
    if (section != TB_SECTION_EVENTS) return true;
    for (directory head = directory_open(source->payload); directory_next(&head);)
        if (!add_run(account, &head.run, source->position)) return false;
    return true;
}

void ledger_expect(ledger *account, uint32_t stream, uint64_t events) {
    tally *own = stream && events ? ledger_tally(account, stream) : NULL;
    if (own) own->expected = greater(own->expected, events);
}

void ledger_settle(ledger *account) {
    for (size_t i = 0; i < account->tallies.count; i++) {
        tally *stream = &account->tallies.items[i];
        if (stream->expected > stream->next) lose(account, stream, stream->expected, TB_UNKNOWN);
    }
    uint64_t numbered = ledger_numbered(account);
    if (account->expected <= numbered) return;
    uint64_t count = lesser(account->expected, MAX_NUMBER) - numbered;
    account->sums.lost += count;
    ledger_list_loss(account, (loss){.count = count, .from = TB_UNKNOWN, .to = TB_UNKNOWN});
}

void ledger_close(ledger *account, uint32_t stream, uint64_t events) {
    tally *own = ledger_find(account, stream);
    if (events > own->next) lose(account, own, events, TB_UNKNOWN);
    own->closed = true;
}

void ledger_forget_closed(ledger *account) {
    map tally_of = {0};
    size_t kept = 0;
    for (size_t i = 0; i < account->tallies.count; i++) {
        const tally *stream = &account->tallies.items[i];
        if (!stream->closed && !map_put(account->memory, &tally_of, stream->id, ++kept)) {
            map_free(account->memory, &tally_of);
            return;
        }
    }
    map_free(account->memory, &account->tally_of);
    account->tally_of = tally_of;
    kept = 0;
    for (size_t i = 0; i < account->tallies.count; i++)
        if (!account->tallies.items[i].closed)
            account->tallies.items[kept++] = account->tallies.items[i];
    account->tallies.count = kept;
}

void ledger_free(ledger *account) {
    ARRAY_FREE(account->memory, &account->tallies);
    ARRAY_FREE(account->memory, &account->losses);
    map_free(account->memory, &account->tally_of);
    *account = (ledger){.memory = account->memory};
}
