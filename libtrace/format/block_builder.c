#include "format/block_builder.h"

#include "base/os.h"
#include "format/sites.h"
#include "format/usual.h"
#include "format/values.h"

/* The builder is full at these marks. One more slot of records always fits behind them. */
enum {
    SLOT_WORDS = LARGE_SLOT / WORD,
    ENOUGH_EVENTS = (1 << 17) - SLOT_WORDS,
    ENOUGH_ITEMS = 1 << 17,
    ENOUGH_BYTES = 256 << 10,
    PART_CAPACITY = ENOUGH_BYTES + SLOT_WORDS * (VARINT_MAX_SIZE + 2),
    CACHE_BITS = 14,
    FILL_STRIDE = 8,
    MET_BITS = 10,
    LEAST_OPEN_LISTED = 64,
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

    uint64_t cache[1 << CACHE_BITS]; /* short records, with a delta of 0 */
    uint16_t cached_tokens[1 << CACHE_BITS];
    uint16_t cached[1 << CACHE_BITS]; /* the positions in use */
    size_t cached_count;
    struct met_record { /* the head of a long record that has been checked */
        record_head head;
        uint64_t block;
        const layout *fields;
        uint16_t token, last_values;
    } met[1 << MET_BITS];
    struct stayer { /* an enter that a stretch of short records leaves open */
        uint32_t index, before_end;
    } stayers[SLOT_WORDS];
    uint64_t block; /* counts from 1 */
    site_encoder sites;
    stack_encoder stacks;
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
    builder->block++;
    builder->open_labels = (label_history){0};
    builder->run_before = (run_header){0};
    builder->cache[0] = -(uint64_t)DELTA_LIMIT; /* a zero word hashes here, and must not match */
}

block_builder *builder_new(budget *memory, tb_codec codec) {
    block_builder *builder = os_pages(sizeof *builder);
    if (!builder) return memory->exhausted = true, NULL;
    builder->memory = memory;
    builder->packing.codec = codec;
    empty(builder);
    return builder;
}

void builder_free(block_builder *builder) {
    if (builder) packer_free(&builder->packing);
    os_free_pages(builder, sizeof *builder);
}

/* One block fills few of the parts, but in time all might be filled, and break the budget. */
static void trim(block_builder *builder) {
    site_encoder *sites = &builder->sites;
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

static size_t cache_position(uint64_t word) {
    return spread(word >> DELTA_BITS, CACHE_BITS);
}

void builder_reset(block_builder *builder) {
    trim(builder);
    while (builder->cached_count) builder->cache[builder->cached[--builder->cached_count]] = 0;
    site_encoder_reset(&builder->sites);
    stack_encoder_reset(&builder->stacks);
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
           builder->sites.count >= SITES_ROOM || builder->sites.value_count >= SITES_ROOM ||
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

static ALWAYS_INLINE uint8_t encode_delta(block_builder *builder, uint64_t delta) {
    if (LIKELY(delta < DELTA_ESCAPE)) return (uint8_t)delta;
    sink_delta(&builder->parts[PART_ESCAPES], delta, builder->last_escape);
    builder->last_escape = delta;
    return DELTA_ESCAPE;
}

static uint16_t short_token(block_builder *builder, uint64_t word) {
    size_t position = cache_position(word);
    if (word - builder->cache[position] >= DELTA_LIMIT) {
        tb_type type = record_tag(word) == TAG_EXIT ? TB_EXIT : TB_ENTER;
        record event = {.type = type, .fields = &kind_layouts[type]};
        event.labelled = short_label(word, &event.label);
        if (!builder->cache[position])
            builder->cached[builder->cached_count++] = (uint16_t)position;
        builder->cache[position] = word - word % DELTA_LIMIT;
        builder->cached_tokens[position] =
            htole16((uint16_t)site_token(&builder->sites, &builder->parts[PART_SITES], &event));
    }
    return builder->cached_tokens[position];
}

/* Most of the cost of sealing. Goes on from record `i` to the first that is unusual. */
static NEVER_INLINE size_t fill_usual(block_builder *builder, const uint64_t *words, size_t i,
                                      size_t length) {
    uint16_t *tokens = tokens_of(builder);
    uint8_t *deltas = deltas_of(builder);
    for (; i + FILL_STRIDE <= length; i += FILL_STRIDE) {
#pragma GCC unroll 8
        for (size_t k = 0; k < FILL_STRIDE; k++) {
            uint64_t word = le64toh((words + i)[k]);
            size_t position = cache_position(word);
            uint64_t delta = word - builder->cache[position]; /* huge after a miss */
            if (UNLIKELY(delta >= DELTA_ESCAPE)) return i + k;
            (tokens + i)[k] = builder->cached_tokens[position];
            (deltas + i)[k] = (uint8_t)delta;
        }
    }
    return i;
}

/* Takes the short records that start `words`, and gives their count. */
static size_t fill_columns(block_builder *builder, const uint64_t *words, size_t length) {
    size_t i = 0;
    for (uint64_t word; i < length && record_tag(word = le64toh(words[i])) != TAG_LONG;) {
        tokens_of(builder)[i] = short_token(builder, word);
        deltas_of(builder)[i] = encode_delta(builder, word % DELTA_LIMIT);
        if (++i < length && le64toh(words[i]) % DELTA_LIMIT < DELTA_ESCAPE)
            i = fill_usual(builder, words, i, length);
    }
    return i;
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
    *deltas_of(builder) = encode_delta(builder, time - line->time);
    builder->events++;
    line->next++;
    note_time(&builder->run, line->time = time);
}

/* What a stretch of short records does to time and open spans. */
typedef struct {
    size_t closed, opened;
    uint32_t elapsed;
} net_effect;

/* Going backward, an enter stays open just if no exit waits for it. So nothing branches on the
 * order of enters and exits, which a processor cannot predict. */
static NEVER_INLINE net_effect find_stayers(struct stayer *stayers, const uint64_t *words,
                                            size_t count) {
    /* One sum counts the exits that wait in its high half, and time in its low half. */
    const int64_t wait = INT64_C(1) << 32;
    static const int64_t steps[] = {
        [TAG_EXIT] = (INT64_C(1) << 32) - (TAG_EXIT << DELTA_BITS),
        [TAG_ENTER_ID] = -(INT64_C(1) << 32) - (TAG_ENTER_ID << DELTA_BITS),
        [TAG_ENTER_ADDRESS] = -(INT64_C(1) << 32) - (TAG_ENTER_ADDRESS << DELTA_BITS)};
    int64_t sum = 0;
    size_t opened = 0;
#pragma GCC unroll 8
    for (size_t i = count; i--;) {
        uint16_t stored;
        memcpy(&stored, words + i, sizeof stored);
        int64_t low = le16toh(stored);
        if (LIKELY((sum += steps[low >> DELTA_BITS] + low) >= 0)) continue;
        sum += wait;
        stayers[opened++] = (struct stayer){(uint32_t)i, (uint32_t)(sum - low % DELTA_LIMIT)};
    }
    return (net_effect){(size_t)(sum / wait), opened, (uint32_t)sum};
}

static size_t add_short_records(block_builder *builder, const uint64_t *words, size_t length) {
    track *line = builder->line;
    uint8_t *escapes = builder->parts[PART_ESCAPES].at;
    uint64_t last_escape = builder->last_escape;
    size_t count = fill_columns(builder, words, length);
    net_effect net = find_stayers(builder->stayers, words, count);
    if (!has_room_for_spans(builder, net.opened)) {
        builder->parts[PART_ESCAPES].at = escapes;
        builder->last_escape = last_escape;
        return 0;
    }
    builder->events += (uint32_t)count;
    line->next += count;
    note_time(&builder->run, line->time + le64toh(*words) % DELTA_LIMIT);
    note_time(&builder->run, line->time += net.elapsed);
    while (net.closed--) close_span(builder);
    while (net.opened--) {
        struct stayer own = builder->stayers[net.opened];
        line->spans.items[line->spans.count++] =
            (open_span){le64toh(words[own.index]), line->time - own.before_end, 0};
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

static NEVER_INLINE bool meet_record(block_builder *builder, struct met_record *met) {
    site_encoder *sites = &builder->sites;
    record event;
    layout own;
    met->block = 0;
    int token = record_of_head(&met->head, &event, &own)
                    ? site_token(sites, &builder->parts[PART_SITES], &event)
                    : -1;
    if (token < 0) return false;
    *met = (struct met_record){met->head, builder->block,
                               &sites->layouts[sites->layout_of[event.type] - 1], (uint16_t)token,
                               sites->keys[token].values};
    return true;
}

/* NULL if the head is not valid. */
static ALWAYS_INLINE const struct met_record *site_of(block_builder *builder, record_head head) {
    struct met_record *met =
        &builder->met[spread((head.first >> LABELLED_SHIFT) + head.frame, MET_BITS)];
    if (LIKELY(!((met->head.first ^ head.first) | (met->head.frame ^ head.frame) |
                 (met->head.packed[0] ^ head.packed[0]) | (met->head.packed[1] ^ head.packed[1]) |
                 (met->block ^ builder->block))))
        return met;
    met->head = head;
    return meet_record(builder, met) ? met : NULL;
}

static ALWAYS_INLINE bool add_long_record(block_builder *builder, cursor *in) {
    track *line = builder->line;
    uint64_t time = line->time;
    const struct met_record *met = site_of(builder, record_decode_head(in, &time));
    if (!met) return false;
    const layout *fields = met->fields;
    uint32_t kind = fields->kind;
    cursor values = record_values(in, fields);
    if (in->failed || (kind == TB_ENTER && !has_room_for_spans(builder, 1))) return false;
    add_event(builder, met->token, time);
    builder->stack_frames += values_encode(builder->parts, &builder->stacks, fields, values,
                                           builder->sites.last_values + met->last_values);
    builder->values += fields->count;
    if (kind == TB_DROP) {
        apply_drop(builder, values);
    } else if (TB_HAS_DURATION(kind)) {
        note_time(&builder->run, saturating_add(time, cursor_fixed(&values, WORD)));
    }
    if (kind == TB_ENTER) {
        const site_key *key = &builder->sites.keys[met->token];
        line->spans.items[line->spans.count++] =
            span_labelled((label_kind)key->labelled, key->label, time);
    }
    if (kind == TB_EXIT) close_span(builder);
    return true;
}

size_t builder_add(block_builder *builder, track *line, const uint64_t *words, size_t length) {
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

/* In strides of a fixed length, which compilers turn into vector code; the part has room for the
 * last one to run over. */
static void narrow_tokens(uint8_t *tokens, size_t count) {
    for (size_t i = 0; i < count; i += TOKEN_STRIDE) {
        uint8_t wide[TOKEN_STRIDE][2];
        memcpy(wide, tokens + 2 * i, sizeof wide);
        for (size_t k = 0; k < TOKEN_STRIDE; k++) tokens[i + k] = wide[k][0];
    }
}

sink builder_finish(block_builder *builder) {
    sink *out = &builder->payload;
    if (sink_size(out)) return *out;
    builder_end_run(builder);
    size_t width = token_width(builder->sites.count);
    if (width == 1) narrow_tokens(builder->parts[PART_TOKENS].start, builder->events);
    builder->parts[PART_TOKENS].at += builder->events * width;
    builder->parts[PART_DELTAS].at += builder->events;
    usual_encode(&builder->parts[PART_USUAL], &builder->parts[PART_DELTAS]);
    directory_encode(out, &(directory){.kinds = builder->sites.kinds,
                                       .values = builder->values,
                                       .stack_frames = builder->stack_frames,
                                       .runs = sink_contents(&builder->runs)});
    size_t count = PART_COUNT;
    while (!sink_size(&builder->parts[count - 1])) count--;
    for (size_t i = 0; i < count; i++)
        part_encode(&builder->packing, out, sink_contents(&builder->parts[i]),
                    i == PART_DELTAS || i == PART_USUAL ? PART_NOISE
                    : i == PART_TOKENS                  ? PART_PHRASES
                                                        : PART_MIXED);
    return *out;
}
