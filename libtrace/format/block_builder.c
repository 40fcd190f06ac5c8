#include "format/block_builder.h"

#include "base/os.h"
#include "format/stretch.h"
#include "format/times.h"
#include "format/tokens.h"
#include "format/usual.h"
#include "format/values.h"

/* The builder is full at these marks. One more slot of records always fits behind them. */
enum {
    SLOT_WORDS = LARGE_SLOT / WORD,
    ENOUGH_EVENTS = (1 << 17) - SLOT_WORDS,
    ENOUGH_ITEMS = 1 << 17,
    ENOUGH_BYTES = 256 << 10,
    PART_CAPACITY = ENOUGH_BYTES + SLOT_WORDS * (VARINT_MAX_SIZE + 2),
    LEAST_OPEN_LISTED = 64,
    LEAST_STRETCH = 8, /* fewer short records are quicker one by one */
    MANY_RECORDS = 128,
    REGIONS = PART_COUNT + 5,
    MOST_TOUCHED = 640 << 10 /* bytes of the regions that may stay in memory unused */
};

struct block_builder {
    struct {
        uint8_t parts[PART_COUNT][PART_CAPACITY];
        uint8_t open[2 * PART_CAPACITY], runs[PART_CAPACITY];
        uint8_t payload[FRAME_HEADER_SIZE + MAX_BLOCK_DECODED];
    } store;
    budget *memory;
    packer packing;
    sink parts[PART_COUNT], runs, payload;
    size_t most_used[REGIONS];
    uint32_t events, values, stack_frames, open_spans;
    uint64_t last_escape;
    label_history open_labels;

    track *line; /* of the run being built, or NULL */
    run_header run, run_before;
    uint64_t last_open_time;
    ptrdiff_t floor; /* of the track's spans, how many the run has not closed */

    bool is_prepared;
    stretch walk;
    site_cache known;
    stack_encoder stacks;
    blob_encoder blobs;
};

static uint16_t *tokens_of(block_builder *builder) {
    return (uint16_t *)(void *)builder->store.parts[PART_TOKENS] + builder->events;
}

static uint8_t *deltas_of(block_builder *builder) {
    return builder->store.parts[PART_DELTAS] + builder->events;
}

static void empty(block_builder *builder) {
    for (size_t i = 0; i < PART_COUNT; i++)
        builder->parts[i] = sink_over(builder->store.parts[i], PART_CAPACITY);
    builder->parts[PART_OPEN] = sink_over(builder->store.open, sizeof builder->store.open);
    builder->runs = sink_over(builder->store.runs, PART_CAPACITY);
    builder->payload = sink_over(builder->store.payload + FRAME_HEADER_SIZE, MAX_BLOCK_DECODED);
    builder->events = builder->values = builder->stack_frames = builder->open_spans = 0;
    builder->last_escape = 0;
    site_cache_reset(&builder->known);
    stack_encoder_reset(&builder->stacks);
    blob_encoder_reset(&builder->blobs);
    builder->open_labels = (label_history){0};
    builder->run_before = (run_header){0};
}

block_builder *builder_new(budget *memory, tb_codec codec) {
    block_builder *builder = os_pages(sizeof *builder);
    if (!builder) return memory->exhausted = true, NULL;
    builder->memory = memory;
    builder->packing.codec = codec;
    stretch_prepare(&builder->walk);
    empty(builder);
    return builder;
}

void builder_free(block_builder *builder) {
    if (builder) packer_free(&builder->packing);
    os_free_pages(builder, sizeof *builder);
}

/* One block fills few of the parts, but in time all might be filled, and break the budget. */
static void trim(block_builder *builder) {
    site_encoder *sites = &builder->known.sites;
    stack_encoder *stacks = &builder->stacks;
    struct region {
        void *start;
        size_t used;
    } regions[REGIONS] = {[PART_COUNT] = {builder->runs.start, sink_size(&builder->runs)},
                          {builder->payload.start, sink_size(&builder->payload)},
                          {sites->keys, sites->count * sizeof *sites->keys},
                          {sites->last_values, sites->value_count * sizeof *sites->last_values},
                          {stacks->entries, (stacks->entry_count + 1) * sizeof *stacks->entries}};
    for (size_t i = 0; i < PART_COUNT; i++)
        regions[i] = (struct region){builder->parts[i].start, sink_size(&builder->parts[i])};
    size_t touched = 0, *most = builder->most_used;
    for (size_t i = 0; i < REGIONS; i++) touched += most[i] = greater(most[i], regions[i].used);
    for (size_t i = 0; touched > MOST_TOUCHED && i < REGIONS; i++) {
        os_discard_pages((uint8_t *)regions[i].start + regions[i].used, most[i] - regions[i].used);
        most[i] = regions[i].used;
    }
}

void builder_reset(block_builder *builder) {
    trim(builder);
    empty(builder);
}

bool builder_is_empty(const block_builder *builder) {
    return !builder->events;
}

bool builder_is_full(const block_builder *builder) {
    size_t bytes = sink_size(&builder->runs);
    for (size_t i = 0; i < PART_COUNT; i++) bytes += sink_size(&builder->parts[i]);
    return sink_size(&builder->payload) || bytes >= ENOUGH_BYTES ||
           builder->events >= ENOUGH_EVENTS || builder->values >= ENOUGH_ITEMS ||
           builder->stack_frames >= ENOUGH_ITEMS || builder->open_spans >= ENOUGH_ITEMS ||
           builder->known.sites.count >= SITES_ROOM ||
           builder->known.sites.value_count >= SITES_ROOM ||
           builder->stacks.entry_count >= STACK_ENTRIES_ROOM;
}

/* Lists the innermost span that was open at the start of the run and is not listed yet. */
static void list_open_span(block_builder *builder) {
    const open_span *span = &builder->line->spans.items[--builder->floor];
    sink *out = &builder->parts[PART_OPEN];
    uint64_t label;
    label_kind kind = span_label(span, &label);
    sink_varint(out, kind);
    label_encode(out, &builder->open_labels, kind, label);
    sink_delta(out, span->time, builder->last_open_time);
    builder->last_open_time = span->time;
    builder->run.open_count++;
    builder->open_spans++;
}

static void note_time(run_header *run, uint64_t time) {
    run->low = lesser(run->low, time);
    run->high = greater(run->high, time);
}

static void begin_run(block_builder *builder, track *line) {
    builder->line = line;
    builder->floor = (ptrdiff_t)line->spans.count;
    builder->last_open_time = line->time;
    builder->run = (run_header){.stream = line->stream,
                                .clock = line->clock,
                                .first = line->next,
                                .depth = track_depth(line),
                                .since = line->time,
                                .low = UINT64_MAX};
}

void builder_end_run(block_builder *builder) {
    track *line = builder->line;
    run_header *run = &builder->run;
    if (line && line->next > run->first) {
        run->count = (uint32_t)(line->next - run->first);
        run->last = line->time;
        for (uint64_t more = greater(LEAST_OPEN_LISTED, run->count / 16); more && builder->floor;
             more--)
            list_open_span(builder);
        run_encode(&builder->runs, run, &builder->run_before);
        builder->run_before = *run;
    }
    builder->line = NULL;
}

static ALWAYS_INLINE bool has_room_for_spans(block_builder *builder, size_t more) {
    track *line = builder->line;
    return more <= line->spans.capacity - line->spans.count ||
           ARRAY_RESERVE(builder->memory, &line->spans, line->spans.count + more);
}

static ALWAYS_INLINE void close_span(block_builder *builder) {
    track *line = builder->line;
    if (!line->spans.count)
        line->hidden -= line->hidden > 0;
    else if ((ptrdiff_t)--line->spans.count < builder->floor)
        list_open_span(builder);
}

static ALWAYS_INLINE void add_event(block_builder *builder, uint16_t token, uint64_t time) {
    track *line = builder->line;
    *tokens_of(builder) = htole16(token);
    *deltas_of(builder) = delta_encode(builder->parts, &builder->last_escape, time - line->time);
    builder->events++;
    line->next++;
    note_time(&builder->run, line->time = time);
}

static void apply_stretch(block_builder *builder, const uint64_t *words) {
    track *line = builder->line;
    progress end = builder->walk.end;
    uint64_t start = line->time;
    builder->events += (uint32_t)end.count;
    line->next += end.count;
    note_time(&builder->run, start + short_delta(le64toh(*words)));
    note_time(&builder->run, line->time += end.time);
    if (line->time < start) note_time(&builder->run, 0), note_time(&builder->run, UINT64_MAX);
    for (int32_t depth = 0; depth > end.lowest; depth--) close_span(builder);
    if (end.depth == end.lowest) return; /* and the track may have no array yet */
    stretch_open_spans(&builder->walk, words, start, line->spans.items + line->spans.count);
    line->spans.count += (size_t)(end.depth - end.lowest);
}

static size_t add_stretch(block_builder *builder, const uint64_t *words, size_t length) {
    sink *parts = builder->parts;
    uint8_t *tops = parts[PART_ESCAPE_TOPS].at, *rests = parts[PART_ESCAPE_RESTS].at;
    stretch_output out = {&builder->known, parts, builder->last_escape, tokens_of(builder),
                          deltas_of(builder)};
    size_t count = stretch_pass(&builder->walk, words, length, &out);
    const progress *end = &builder->walk.end;
    if (!has_room_for_spans(builder, (size_t)(end->depth - end->lowest))) {
        parts[PART_ESCAPE_TOPS].at = tops;
        parts[PART_ESCAPE_RESTS].at = rests;
        return 0;
    }
    builder->last_escape = out.last_escape;
    apply_stretch(builder, words);
    return count;
}

static size_t add_short_records(block_builder *builder, const uint64_t *words, size_t length) {
    track *line = builder->line;
    size_t count = 1;
    while (count < lesser(length, LEAST_STRETCH) && record_tag(le64toh(words[count])) != TAG_LONG)
        count++;
    if (count == LEAST_STRETCH && length >= LAP) return add_stretch(builder, words, length);
    if (!has_room_for_spans(builder, count)) return 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t word = le64toh(words[i]), delta = short_delta(word);
        add_event(builder,
                  site_cache_find_short(&builder->known, &builder->parts[PART_SITES], word - delta),
                  line->time + delta);
        if (record_tag(word) == TAG_EXIT)
            close_span(builder);
        else
            line->spans.items[line->spans.count++] = (open_span){word, line->time, 0};
    }
    return count;
}

/* A drop ends its run, so that the next one can list the spans that are then open. */
static NEVER_INLINE void apply_drop(block_builder *builder, cursor in) {
    track *line = builder->line;
    tb_value values[DROP_FIELDS];
    record_drop_values(in, values);
    note_time(&builder->run, saturating_add(line->time, values[DROP_DURATION].u));
    uint64_t closed = values[DROP_CLOSED].u;
    for (size_t listed = 0; closed && line->spans.count && listed < SLOT_WORDS / 2; listed++) {
        close_span(builder);
        closed--;
    }
    builder->run.ends_in_drop = true;
    builder->run.dropped = values[DROP_COUNT].u;
    builder_end_run(builder);
    size_t known = lesser(closed, line->spans.count);
    line->spans.count -= known;
    line->hidden -= lesser(closed - known, line->hidden);
    track_open_unknown(line, builder->memory, values[DROP_OPENED].u);
}

static ALWAYS_INLINE bool add_long_record(block_builder *builder, cursor *in) {
    track *line = builder->line;
    uint64_t time = line->time;
    const known_head *site = site_cache_find(&builder->known, &builder->parts[PART_SITES],
                                             record_decode_head(in, &time));
    if (!site) return false;
    const layout *fields = site->fields;
    uint32_t kind = fields->kind;
    cursor values = record_values(in, fields);
    if (in->failed || (kind == TB_ENTER && !has_room_for_spans(builder, 1))) return false;
    add_event(builder, site->token, time);
    builder->stack_frames +=
        values_encode(builder->parts, &builder->stacks, &builder->blobs, fields, values,
                      builder->known.sites.last_values + site->last_values);
    builder->values += fields->count;
    if (kind == TB_DROP) {
        apply_drop(builder, values);
    } else if (TB_HAS_DURATION(kind)) {
        note_time(&builder->run, saturating_add(time, cursor_fixed(&values, WORD)));
    }
    if (kind == TB_ENTER) {
        const site_key *key = &builder->known.sites.keys[site->token];
        line->spans.items[line->spans.count++] =
            span_labelled((label_kind)key->labelled, key->label, time);
    }
    if (kind == TB_EXIT) close_span(builder);
    return true;
}

/* A quiet program touches few pages of the hash tables, and a busy one all. */
static void prepare_tables(block_builder *builder) {
    os_prepare_pages(&builder->known.shorts, sizeof builder->known.shorts);
    os_prepare_pages(&builder->known.sites.table, sizeof builder->known.sites.table);
    builder->is_prepared = true;
}

size_t builder_add(block_builder *builder, track *line, const uint64_t *words, size_t length) {
    if (!builder->is_prepared && builder->events + length >= MANY_RECORDS) prepare_tables(builder);
    if (builder->line != line) {
        builder_end_run(builder);
        begin_run(builder, line);
    }
    size_t taken = 0;
    for (size_t step = 1; taken < length && step && builder->line; taken += step) {
        cursor in = cursor_over(words + taken, (length - taken) * WORD);
        if (record_tag(le64toh(words[taken])) != TAG_LONG)
            step = add_short_records(builder, words + taken, length - taken);
        else
            step = add_long_record(builder, &in) ? length - taken - cursor_left(&in) / WORD : 0;
    }
    return taken;
}

static part_texture texture_of(size_t index) {
    if (index == PART_TOKENS) return PART_PHRASES;
    return index == PART_DELTAS || index == PART_USUAL || index == PART_ESCAPE_TOPS ? PART_NOISE
                                                                                    : PART_MIXED;
}

sink builder_finish(block_builder *builder) {
    sink *out = &builder->payload;
    if (sink_size(out)) return *out;
    builder_end_run(builder);
    tokens_encode(&builder->parts[PART_TOKENS], builder->events, builder->known.sites.count);
    builder->parts[PART_DELTAS].at += builder->events;
    usual_encode(&builder->parts[PART_USUAL], &builder->parts[PART_DELTAS]);
    directory_encode(out, &(directory){.kinds = builder->known.sites.kinds,
                                       .values = builder->values,
                                       .stack_frames = builder->stack_frames,
                                       .runs = sink_contents(&builder->runs)});
    size_t count = PART_COUNT;
    while (!sink_size(&builder->parts[count - 1])) count--;
    for (size_t i = 0; i < count; i++)
        part_encode(&builder->packing, out, sink_contents(&builder->parts[i]), texture_of(i));
    return *out;
}
