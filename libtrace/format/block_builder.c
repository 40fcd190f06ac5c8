#include "format/block_builder.h"

#include "base/os.h"
#include "format/sites.h"
#include "format/values.h"

/* The builder is full at these marks. One more slot of records always fits behind them. */
enum {
    SLOT_WORDS = LARGE_SLOT / WORD,
    ENOUGH_EVENTS = (1 << 17) - SLOT_WORDS,
    ENOUGH_ITEMS = 1 << 17,
    ENOUGH_BYTES = 256 << 10,
    PART_CAPACITY = ENOUGH_BYTES + SLOT_WORDS * (VARINT_MAX_SIZE + 2),
    CACHE_BITS = 14,
    MET_BITS = 10,
    LEAST_OPEN_LISTED = 64,
    SPAN_HEADROOM = 64,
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

    uint64_t cache[1 << CACHE_BITS]; /* short records, with their token in place of the delta */
    struct met_record {              /* the head of a long record that has been checked */
        uint64_t header, label, block;
        const layout *fields;
        uint16_t token, last_values;
    } met[1 << MET_BITS];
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
    builder->cache[0] = UINT64_MAX; /* a zero word hashes here, and must not match */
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
    for (size_t i = 0; i < builder->sites.count; i++) {
        const site_key *key = &builder->sites.keys[i];
        builder->cache[cache_position(short_record(TAG_EXIT + key->labelled, key->label, 0))] = 0;
    }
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
    uint64_t cached = builder->cache[cache_position(word)];
    if ((cached ^ word) < DELTA_LIMIT) return cached % DELTA_LIMIT;
    unsigned tag = record_tag(word);
    tb_type type = tag == TAG_EXIT ? TB_EXIT : TB_ENTER;
    uint64_t label = word >> LABEL_SHIFT;
    if (tag == TAG_EXIT) label = 0;
    if (tag == TAG_ENTER_NAME) label &= UINT32_MAX;
    record event = {0, label, (label_kind)(tag - TAG_EXIT), type, &kind_layouts[type], NULL};
    int token = site_token(&builder->sites, &builder->parts[PART_SITES], &event);
    cached = short_record(tag, label, (uint64_t)token);
    builder->cache[cache_position(cached)] = cached;
    return (uint16_t)token;
}

/* Most of the cost of sealing: takes short records up to the first unusual one. Enters and exits
 * come in no order that a processor can predict, so both take the same path: each is stored above
 * the open spans, and only an enter keeps it. */
static NEVER_INLINE size_t add_usual_records(block_builder *builder, const uint64_t *words,
                                             size_t length) {
    static const ptrdiff_t steps[] = {0, -(ptrdiff_t)sizeof(open_span), sizeof(open_span),
                                      sizeof(open_span)};
    track *line = builder->line;
    uint16_t *tokens = tokens_of(builder);
    uint8_t *deltas = deltas_of(builder);
    char *spans = (char *)line->spans.items;
    ptrdiff_t top = (ptrdiff_t)(line->spans.count * sizeof(open_span));
    const ptrdiff_t floor = builder->floor * (ptrdiff_t)sizeof(open_span);
    const uint64_t *cache = builder->cache;
    uint64_t time = line->time;
    size_t i = 0;
#pragma GCC unroll 2
    for (; i < length; i++) {
        uint64_t word = le64toh(words[i]), cached = cache[cache_position(word)];
        uint64_t delta = word - (cached & ~(uint64_t)(DELTA_LIMIT - 1)); /* huge after a miss */
        ptrdiff_t next = top + steps[record_tag(word)];
        if (UNLIKELY(delta >= DELTA_ESCAPE || next < floor)) break;
        tokens[i] = htole16((uint16_t)(cached % DELTA_LIMIT));
        deltas[i] = (uint8_t)delta;
        open_span *above = (open_span *)(void *)(spans + top);
        above->word = word;
        above->time = time += delta;
        top = next;
    }
    line->spans.count = (size_t)top / sizeof(open_span);
    line->time = time;
    line->next += i;
    builder->events += (uint32_t)i;
    return i;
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

static size_t add_short_records(block_builder *builder, const uint64_t *words, size_t length) {
    track *line = builder->line;
    size_t i = 0;
    for (uint64_t word; i < length && record_tag(word = le64toh(words[i])) != TAG_LONG;) {
        add_event(builder, short_token(builder, word), line->time + word % DELTA_LIMIT);
        if (record_tag(word) == TAG_EXIT)
            close_span(builder);
        else
            line->spans.items[line->spans.count++] = (open_span){word, line->time, 0};
        if (++i < length && le64toh(words[i]) % DELTA_LIMIT < DELTA_ESCAPE)
            i += add_usual_records(builder, words + i, length - i);
    }
    note_time(&builder->run, line->time);
    return i;
}

/* A drop ends its run, so that the next one can list the spans that are then open. */
static void apply_drop(block_builder *builder, const tb_value *values) {
    track *line = builder->line;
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

static NEVER_INLINE bool meet_record(block_builder *builder, const uint64_t *words, size_t length,
                                     struct met_record *met) {
    decoded_record decoded;
    site_encoder *sites = &builder->sites;
    int token = record_decode(words, length, &decoded)
                    ? site_token(sites, &builder->parts[PART_SITES], &decoded.event)
                    : -1;
    if (token < 0) return false;
    *met = (struct met_record){le64toh(words[0]) >> DELTA_BITS,
                               decoded.event.label,
                               builder->block,
                               &sites->layouts[sites->layout_of[decoded.event.type] - 1],
                               (uint16_t)token,
                               sites->keys[token].values};
    return true;
}

static ALWAYS_INLINE size_t add_long_record(block_builder *builder, const uint64_t *words,
                                            size_t length) {
    uint64_t header = le64toh(words[0]);
    size_t size = header % DELTA_LIMIT,
           head = LONG_HEADER_WORDS + (header >> 32 >= KIND_SLOTS) * (size_t)LAYOUT_WORDS;
    if (size < head || size > length) return 0;
    uint64_t time = le64toh(words[1]), label = le64toh(words[2]);
    struct met_record *met = &builder->met[spread(label + (header >> 16 << 24), MET_BITS)];
    bool is_met =
        met->header == header >> DELTA_BITS && met->label == label && met->block == builder->block;
    for (size_t i = LONG_HEADER_WORDS; is_met && i < head; i++)
        is_met = le64toh(words[i]) == met->fields->packed[i - LONG_HEADER_WORDS];
    if (!is_met && !meet_record(builder, words, length, met)) return 0;
    const layout *fields = met->fields;
    tb_value values[TB_MAX_FIELDS];
    if (!record_decode_values(cursor_over(words + head, (size - head) * WORD), fields, values))
        return 0;
    track *line = builder->line;
    add_event(builder, met->token, time);
    builder->stack_frames += values_encode(builder->parts, &builder->stacks, fields, values,
                                           builder->sites.last_values + met->last_values);
    builder->values += fields->count;
    if (fields->count && TB_HAS_DURATION(fields->kind))
        note_time(&builder->run, saturating_add(time, values[0].u));
    if (fields->kind == TB_ENTER)
        line->spans.items[line->spans.count++] =
            span_labelled((label_kind)(header >> LABEL_SHIFT & 3), label, time);
    if (fields->kind == TB_EXIT) close_span(builder);
    if (fields->count >= DROP_FIELDS && fields->kind == TB_DROP) apply_drop(builder, values);
    return size;
}

size_t builder_add(block_builder *builder, track *line, const uint64_t *words, size_t length) {
    if (builder->line != line) {
        builder_end_run(builder);
        begin_run(builder, line);
    }
    size_t taken = 0, step = 1;
    for (; taken < length && step && builder->line; taken += step) {
        size_t room = line->spans.capacity - line->spans.count;
        if (room < SPAN_HEADROOM) {
            if (!ARRAY_RESERVE(builder->memory, &line->spans,
                               line->spans.count + 2 * SPAN_HEADROOM))
                break;
            room = line->spans.capacity - line->spans.count;
        }
        step = record_tag(le64toh(words[taken])) == TAG_LONG
                   ? add_long_record(builder, words + taken, length - taken)
                   : add_short_records(builder, words + taken, lesser(length - taken, room));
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
    directory_encode(out, &(directory){.kinds = builder->sites.kinds,
                                       .values = builder->values,
                                       .stack_frames = builder->stack_frames,
                                       .runs = sink_contents(&builder->runs)});
    size_t count = PART_COUNT;
    while (!sink_size(&builder->parts[count - 1])) count--;
    for (size_t i = 0; i < count; i++)
        part_encode(&builder->packing, out, sink_contents(&builder->parts[i]),
                    i == PART_DELTAS   ? PART_NOISE
                    : i == PART_TOKENS ? PART_PHRASES
                                       : PART_MIXED);
    return *out;
}
