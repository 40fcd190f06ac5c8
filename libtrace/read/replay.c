/* Turns what only the journal holds into frames in memory, by the writer's own encoder. */
#include "format/block_builder.h"
#include "read/journal_copy.h"
#include "read/run.h"
#include "read/window.h"

typedef struct {
    trace *source;
    journal_copy *copy;
    block_builder *builder;
    track line;
    window view;
    block earlier;
    uint64_t earlier_position; /* plus one */
    uint64_t unsealed;
    bool flawed;
} replaying;

static void add_frame(trace *source, uint8_t section, cursor payload) {
    size_t size = cursor_left(&payload), count = source->journal.frames.count;
    uint8_t *own = budget_take(source->memory, size);
    if (!own) return;
    frame added = {{.section = section,
                    .payload_size = (uint32_t)size,
                    .sequence = MAX_NUMBER + count,
                    .context = ledger_context(&source->account)},
                   cursor_over(memcpy(own, payload.at, size), size),
                   source->size + count};
    if (ARRAY_PUSH(source->memory, &source->journal.frames, added))
        audit_frame(source, &added);
    else
        budget_give(source->memory, own);
}

static void replay_section(replaying *job, const copied_slot *from, uint8_t section,
                           uint8_t *room) {
    sink entries = sink_over(room, MAX_TABLE), payload = sink_over(room + MAX_TABLE, MAX_TABLE);
    uint32_t first = 0, count = 0;
    cursor in = cursor_over(job->copy->words.items + from->records, from->length * WORD);
    for (journaled_definition entry; journaled_definition_next(&in, &entry);) {
        if (entry.section != section || entry.id <= job->source->account.highest[section]) continue;
        if (!count) first = entry.id;
        cursor_require(&in, entry.id - first == count && entry.id >= first);
        if (in.failed) break;
        sink_sized(&entries, entry.bytes);
        count++;
    }
    job->flawed |= in.failed;
    if (!count) return;
    packer packing = {.codec = TB_ZSTD};
    table_encode(&packing, &payload, first, count, sink_contents(&entries));
    packer_free(&packing);
    add_frame(job->source, section, sink_contents(&payload));
}

static void replay_definitions(replaying *job, const copied_slot *from) {
    uint8_t *room = from->length ? budget_take(job->source->memory, 2 * MAX_TABLE) : NULL;
    for (uint8_t section = 1; room && section <= LAST_DEFINITION_SECTION; section++)
        replay_section(job, from, section, room);
    budget_give(job->source->memory, room);
}

static void flush(replaying *job) {
    if (!job->builder || builder_is_empty(job->builder)) return;
    sink payload = builder_finish(job->builder);
    add_frame(job->source, TB_SECTION_EVENTS, sink_contents(&payload));
    builder_reset(job->builder);
}

static const block_run *last_run(replaying *job, const tally *stream) {
    frame found;
    if (job->earlier_position != stream->last_block + 1) {
        bool decoded = window_frame(&job->view, stream->last_block, &found) &&
                       found.header.section == TB_SECTION_EVENTS &&
                       block_decode(&job->earlier, &job->source->owner->unpacking, &found);
        if (!decoded) job->earlier.runs.count = 0;
        job->earlier_position = stream->last_block + 1;
    }
    for (size_t i = job->earlier.runs.count; i--;) {
        const block_run *run = &job->earlier.runs.items[i];
        if (run->header.stream == stream->id &&
            run->header.first + run->header.count == stream->next)
            return run;
    }
    return NULL;
}

/* The journal has only the depth; the stream's last run in the file knows the spans. */
static void name_open_spans(replaying *job, const tally *stream) {
    track *line = &job->line;
    const block_run *run = track_depth(line) ? last_run(job, stream) : NULL;
    if (!run) return;
    run_cursor at = {.memory = job->source->memory};
    tb_event event;
    run_start(&at, &job->earlier, run);
    while (at.next < at.count) run_step(&at, &event);
    uint32_t count;
    const tb_open_span *spans = run_open_spans(&at, &count);
    if (at.depth == track_depth(line) && ARRAY_RESERVE(job->source->memory, &line->spans, count)) {
        if (count > line->spans.count) {
            line->hidden = at.depth - count;
            line->spans.count = count;
        }
        open_span *own = line->spans.items + line->spans.count - count;
        for (size_t i = 0; i < count; i++)
            own[i] = span_labelled(spans[i].name    ? LABEL_NAME
                                   : spans[i].frame ? LABEL_FRAME
                                                    : LABEL_NONE,
                                   spans[i].name | spans[i].frame, spans[i].time);
    }
    run_free(&at);
}

static void add_records(replaying *job, const slot_start *start, const uint64_t *words,
                        size_t length) {
    trace *source = job->source;
    if (!job->builder && !(job->builder = builder_new(source->memory, TB_ZSTD))) return;
    if (job->line.stream != start->stream || job->line.next != start->first) {
        builder_end_run(job->builder);
        track_restart(&job->line, source->memory, start);
        const tally *stream = ledger_find(&source->account, start->stream);
        if (stream && stream->next && stream->next == start->first) name_open_spans(job, stream);
    }
    for (size_t taken = 1; length && taken; words += taken, length -= taken) {
        if (builder_is_full(job->builder)) flush(job);
        taken = builder_add(job->builder, &job->line, words, length);
    }
    job->flawed |= length > 0;
}

static void add_last_drops(replaying *job, const slot_header *home, slot_start end) {
    const tb_value values[DROP_FIELDS] = {[DROP_COUNT].u = home->dropped >> DROP_CAUSE_BITS,
                                          [DROP_CAUSE].u = home->dropped % (1 << DROP_CAUSE_BITS)};
    uint64_t words[MOST_DROP_WORDS];
    record_sink out = {.words = words};
    record_encode_drop(&out, end.time, end.time, values);
    add_records(job, &end, words, out.count);
}

/* The slots of one stream, in order. Gives how many they are. */
static size_t replay_stream(replaying *job, const copied_slot *slots, size_t available) {
    trace *source = job->source;
    uint32_t id = slots->header.start.stream;
    const tally *known = ledger_find(&source->account, id);
    slot_start end = {id, slots->header.start.clock, known ? known->next : 0,
                      known ? known->last_time : 0, 0};
    bool is_settled = stream_is_settled(source, id), is_torn = false;
    const slot_header *home = NULL;
    size_t count = 0;
    for (; count < available && slots[count].header.start.stream == id; count++) {
        const copied_slot *own = &slots[count];
        const uint64_t *words = job->copy->words.items + own->records;
        if (own->header.dropped) home = &own->header;
        slot_start start = own->header.start, after = start;
        size_t valid = records_skip(words, own->length, &after, UINT64_MAX);
        job->flawed |= valid < own->length;
        job->unsealed += after.first - lesser(after.first, start.first + own->header.sealed);
        /* A live journal is not copied in one instant, so a gap in it is no loss. */
        is_torn |= source->live && start.first > end.first;
        if (is_settled || is_torn || after.first < end.first || !valid) continue;
        size_t skipped = records_skip(words, valid, &start, end.first);
        if (skipped < valid) add_records(job, &start, words + skipped, valid - skipped);
        end = after;
    }
    if (home && home->drop_number == end.first && !is_settled && !source->live)
        add_last_drops(job, home, end);
    return count;
}

static int by_stream_and_number(const void *left, const void *right) {
    const slot_start *a = &((const copied_slot *)left)->header.start;
    const slot_start *b = &((const copied_slot *)right)->header.start;
    int order = compare_numbers(a->stream, b->stream);
    return order ? order : compare_numbers(a->first, b->first);
}

static recovery_state judge(const replaying *job) {
    const journal_header *header = &job->copy->header;
    const survey *scanned = &job->source->scanned;
    char boot_id[OS_NAME_SIZE];
    os_boot_id(boot_id);
    if (!header->boot || header->boot != boot_hash(boot_id)) return RECOVERY_OTHER_BOOT;
    bool is_aged = scanned->writer_last > header->written;
    bool is_uncounted = header->updating && scanned->writer_end < header->written;
    return job->flawed || is_aged || is_uncounted ? RECOVERY_HARMED : RECOVERY_COMPLETE;
}

void replay(trace *source, journal_copy *copy) {
    replaying job = {source, copy, .view.source = source,
                     .flawed = copy->flaw_position != TB_UNKNOWN};
    const totals *sums = &source->account.sums;
    uint64_t before = sums->events - sums->drop_records;
    ARRAY_SORT(&copy->slots, by_stream_and_number);
    recovery *result = &source->journal;
    const copied_slot *slots = copy->slots.items;
    size_t i = 0, count = copy->slots.count;
    for (; i < count && !slots[i].header.start.stream; i++) replay_definitions(&job, &slots[i]);
    result->context = copy->header.context;
    if (!source->live) ledger_expect_context(&source->account, result->context);
    while (i < count && trace_is_readable(source)) i += replay_stream(&job, &slots[i], count - i);
    flush(&job);
    result->state = judge(&job);
    result->flaw_position = copy->flaw_position;
    result->events = sums->events - sums->drop_records - before;
    result->acknowledged = copy->header.events;
    if (result->state == RECOVERY_COMPLETE && !copy->header.updating)
        result->acknowledged += job.unsealed;
    builder_free(job.builder);
    ARRAY_FREE(source->memory, &job.line.spans);
    block_free(&job.earlier, source->memory);
    window_free(&job.view);
}
