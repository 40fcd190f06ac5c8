/* Keeps the account of a file: what its frames hold, against what they say that it should. */
#include "read/tables.h"
#include "read/walker.h"

bool stream_is_settled(const trace *source, uint32_t stream) {
    return stream <= source->settled_streams && !ledger_find(&source->account, stream);
}

static void expect(trace *source, uint32_t stream, uint64_t events) {
    if (!stream_is_settled(source, stream)) ledger_expect(&source->account, stream, events);
}

static void expect_ids(trace *source, const uint32_t highest[SECTION_SLOTS]) {
    for (size_t i = 1; i <= LAST_DEFINITION_SECTION; i++)
        ledger_expect_id(&source->account, i, highest[i]);
}

static void audit_footer(trace *source, const frame *found) {
    footer own;
    if (!footer_decode(found->payload, &own)) {
        trace_distrust(source, SURVEY_CHECKSUMS, found->position);
        return;
    }
    ending *end = &source->end;
    end->found = true;
    end->position = found->position;
    if (own.flags & FOOTER_CLOSING)
        *end = (ending){true,
                        true,
                        found->header.appender > 0,
                        own.flags & FOOTER_END_PROVED,
                        found->position,
                        found->header.sequence,
                        own.sums};
    source->account.expected = greater(source->account.expected, own.sums.events + own.sums.lost);
    expect_ids(source, own.highest);
    for (tally stream; tally_next(&own.tallies, &stream);) expect(source, stream.id, stream.next);
    for (loss gap; loss_next(&own.losses, &gap);) expect(source, gap.stream, gap.first + gap.count);
}

static void expect_end(void *source, const tb_definition *definition) {
    if (definition) expect(source, definition->end.stream, definition->end.events);
}

void audit_frame(trace *source, const frame *found) {
    ledger_add(&source->account, found);
    if (found->header.section == TB_SECTION_FOOTER) audit_footer(source, found);
    if (found->header.section == TB_SECTION_ENDS) table_each(source, found, expect_end, source);
}

void audit_from(trace *source, uint64_t sequence) {
    source->account_generation = source->generation;
    walker walk = {.view.source = source, .next_sequence = sequence};
    for (frame found; walker_next(&walk, &found);) audit_frame(source, &found);
    walker_free(&walk);
}

void audit_settle(trace *source) {
    if (source->live) return; /* what is expected may be on its way */
    ledger_expect_context(&source->account, source->journal.context);
    source->account.expected = greater(source->account.expected, source->journal.acknowledged);
    ledger_settle(&source->account);
}

typedef struct {
    trace *source;
    uint16_t bad_entries;
} table_audit;

static void audit_entry(void *context, const tb_definition *definition) {
    table_audit *job = context;
    if (definition)
        definition_references(definition, job->source->account.highest);
    else
        job->bad_entries++;
}

static bool audit_table(trace *source, const frame *found, bool decode) {
    table_audit job = {source, 0};
    if (decode && !table_each(source, found, audit_entry, &job)) return false;
    table_ref ref = table_ref_of(found);
    ref.bad_entries = job.bad_entries;
    return ARRAY_PUSH(source->memory, &source->audited_tables, ref);
}

static void count_lost(void *total, uint32_t section, tb_range ids, uint64_t position) {
    (void)section, (void)position;
    *(uint64_t *)total += ids.last - ids.first + 1;
}

static bool decodes(trace *source, const frame *found, bool decode, block *scratch) {
    if (is_definition_section(found->header.section)) return audit_table(source, found, decode);
    if (found->header.section != TB_SECTION_EVENTS || !decode) return true;
    if (!block_decode(scratch, &source->owner->unpacking, found)) return false;
    expect_ids(source, scratch->highest);
    return true;
}

/* Stops early if a scan replaces the index. */
static void audit_once(trace *source, bool decode, block *scratch) {
    ledger_free(&source->account);
    source->end = (ending){0};
    source->settled_streams = 0;
    source->audited_tables.count = 0;
    source->account_generation = source->generation;
    walker walk = {.view.source = source};
    uint64_t end = 0;
    for (frame found;
         walker_next(&walk, &found) && source->account_generation == source->generation;
         end = found.position + frame_size(&found.header)) {
        /* A writer leaves no bytes between frames, so its index hides some if it does. */
        if (found.position != end && found.position < source->scanned.gapless_until)
            trace_distrust(source, SURVEY_CHECKSUMS, end);
        else if (decodes(source, &found, decode, scratch))
            audit_frame(source, &found);
        else
            trace_distrust(source, SURVEY_DECODED, found.position);
        shelf_progress(source, found.position);
    }
    walker_free(&walk);
    audit_settle(source);
    /* An index that leaves frames out looks like loss. */
    if (source->account.sums.lost > source->end.recorded.lost &&
        source->scanned.depth == SURVEY_TAIL && source->account_generation == source->generation) {
        uint64_t events = source->account.sums.events;
        survey_file(source, SURVEY_CHECKSUMS, 0, cursor_over(NULL, 0));
        audit_once(source, decode, scratch);
        if (source->account.sums.events != events && !source->scanned.fault_count++)
            (void)ARRAY_PUSH(source->memory, &source->scanned.faults,
                             ((fault){RULE_INDEX, source->end.position, 0}));
    }
}

void audit_whole(trace *source, bool decode) {
    block scratch = {0};
    do audit_once(source, decode, &scratch);
    while (source->account_generation != source->generation && trace_is_readable(source));
    block_free(&scratch, source->memory);
    source->account_is_whole = true;
    table_refs_sort(&source->audited_tables);
    each_lost_definition(source, count_lost, &source->account.sums.lost_definitions);
}
