#include "format/block.h"

#include "format/times.h"
#include "format/tokens.h"
#include "format/usual.h"
#include "format/values.h"

typedef struct {
    block *out;
    budget *memory;
    directory head;
    cursor parts[PART_COUNT];
    size_t events, open_spans;
    uint64_t last_escape;
    label_history open_labels;
    bool has_names_or_durations;
} decoding;

static void refer(block *out, tb_section section, uint64_t id) {
    out->highest[section] = (uint32_t)greater(out->highest[section], id);
}

static void refer_to_frame(block *out, uint64_t code) {
    if (TB_IS_LOCATION(code)) refer(out, TB_SECTION_LOCATIONS, (uint32_t)code);
}

static bool read_directory(decoding *job) {
    block *out = job->out;
    out->runs.count = 0;
    while (directory_next(&job->head)) {
        job->events += job->head.run.count;
        job->open_spans += job->head.run.open_count;
        refer(out, TB_SECTION_STREAMS, job->head.run.stream);
        if (greater(job->events, job->open_spans) > MAX_BLOCK_ITEMS ||
            !ARRAY_PUSH(job->memory, &out->runs, (block_run){.header = job->head.run}))
            return false;
    }
    return cursor_finished(&job->head.runs);
}

static bool unpack_parts(decoding *job, unpacker *with, uint8_t codec) {
    cursor *in = &job->head.parts;
    part packed[PART_COUNT];
    size_t total = 0;
    for (size_t i = 0; i < PART_COUNT; i++) {
        packed[i] = cursor_left(in) ? part_next(in, MAX_BLOCK_DECODED - total)
                                    : (part){0, cursor_over(NULL, 0)};
        total += packed[i].size;
    }
    /* Parts after those that we know belong to a later version. */
    if (in->failed ||
        !ARRAY_RESERVE(job->memory, &job->out->decoded, total + job->events + USUAL_STRIDE))
        return false;
    uint8_t *at = job->out->decoded.items;
    for (size_t i = 0; i < PART_COUNT; i++) {
        if (!part_decode(with, codec, packed[i], at)) return false;
        job->parts[i] = (cursor){at, at + packed[i].size, false};
        at += packed[i].size;
    }
    if (!packed[PART_USUAL].size) return packed[PART_DELTAS].size == job->events;
    bool valid = usual_decode(&job->parts[PART_USUAL], &job->parts[PART_DELTAS], at, job->events);
    job->parts[PART_DELTAS] = cursor_over(at, job->events);
    return valid;
}

static bool decode_sites(decoding *job) {
    block *out = job->out;
    if (!sites_decode(&out->sites, job->memory, &job->parts[PART_SITES]) ||
        out->sites.kinds != job->head.kinds ||
        !ARRAY_RESERVE(job->memory, &out->last_values_of, out->sites.sites.count))
        return false;
    size_t values = 0;
    for (size_t i = 0; i < out->sites.sites.count; i++) {
        const tb_site *site = &out->sites.sites.items[i];
        out->last_values_of.items[i] = (uint32_t)values;
        values += site->field_count;
        refer(out, TB_SECTION_STRINGS, site->name);
        refer_to_frame(out, site->frame);
        if (site->type >= KIND_SLOTS)
            refer(out, TB_SECTION_SCHEMAS, site->type - TB_SCHEMA_TYPE(0));
    }
    for (size_t i = 0; i < out->sites.layouts.count; i++) {
        const tb_site *own = &out->sites.layouts.items[i];
        job->has_names_or_durations |=
            TB_HAS_DURATION(own->kind) || memchr(own->field_types, TB_NAME, own->field_count);
    }
    if (values > job->head.values || !ARRAY_RESERVE(job->memory, &out->last_values, values))
        return false;
    memset(out->last_values.items, 0, values * sizeof(uint64_t));
    return true;
}

/* Takes deltas from `i` on, a word at a time, and stops at the word that has an escape. */
static ALWAYS_INLINE size_t add_small_deltas(uint64_t *restrict times, const uint8_t *deltas,
                                             size_t i, size_t count, uint64_t *time) {
    for (uint64_t word; count - i >= sizeof word; i += sizeof word) {
        memcpy(&word, deltas + i, sizeof word);
        if (has_escape(word)) break;
#pragma GCC unroll 8
        for (size_t k = 0; k < sizeof word; k++) times[i + k] = *time += deltas[i + k];
    }
    return i;
}

/* Only a huge delta steps back, so the bounds need a check only on either side of one. */
static NEVER_INLINE bool decode_times(decoding *job, const block_run *run) {
    const size_t count = run->header.count;
    const uint8_t *deltas = cursor_child(&job->parts[PART_DELTAS], count).at;
    uint64_t *times = run->times, time = run->header.since;
    uint64_t low = run->header.low, span = run->header.high - low;
    uint64_t last_escape = job->last_escape;
    cursor tops = job->parts[PART_ESCAPE_TOPS], rests = job->parts[PART_ESCAPE_RESTS];
    bool outside = false;
    for (size_t i = 0; (i = add_small_deltas(times, deltas, i, count, &time)) < count;)
        for (size_t end = lesser(i + sizeof(uint64_t), count); i < end; i++) {
            uint64_t delta = deltas[i];
            if (delta >= FIRST_ESCAPE) {
                delta = last_escape = escape_decode(&tops, &rests, last_escape, delta);
                if (UNLIKELY(delta > UINT32_MAX))
                    outside |= (i && time - low > span) || time + delta - low > span;
            }
            times[i] = time += delta;
        }
    job->last_escape = last_escape;
    job->parts[PART_ESCAPE_TOPS] = tops;
    job->parts[PART_ESCAPE_RESTS] = rests;
    return !outside && times[0] - low <= span && time == run->header.last;
}

static void decode_open_spans(decoding *job, const block_run *run) {
    cursor *in = &job->parts[PART_OPEN];
    uint64_t time = run->header.since;
    for (size_t i = run->header.open_count; i--;) {
        tb_open_span *span = &run->open[i];
        label_decode(in, &job->open_labels, cursor_at_most(in, LABEL_FRAME), &span->name,
                     &span->frame);
        span->time = time = cursor_delta(in, time);
        refer(job->out, TB_SECTION_STRINGS, span->name);
        refer_to_frame(job->out, span->frame);
    }
}

static bool values_are_sensible(block *out, const block_run *run, size_t event, const tb_site *site,
                                const tb_value *values) {
    for (size_t i = 0; i < site->field_count; i++) {
        if (site->field_types[i] != TB_NAME) continue;
        if (values[i].u > UINT32_MAX) return false;
        refer(out, TB_SECTION_STRINGS, values[i].u);
    }
    if (!TB_HAS_DURATION(site->kind)) return true;
    const run_header *header = &run->header;
    return saturating_add(run->times[event], values[0].u) <= header->high &&
           (site->kind != TB_DROP ||
            (event + 1 == header->count && header->ends_in_drop && drop_is_valid(values) &&
             values[DROP_COUNT].u == header->dropped));
}

static bool decode_values(decoding *job, const block_run *run) {
    block *out = job->out;
    const tb_site *sites = out->sites.sites.items;
    const bool needs_care = job->has_names_or_durations;
    for (size_t i = 0; job->head.values && i < run->header.count; i++) {
        const tb_site *site = &sites[run->tokens[i]];
        if (!site->field_count) continue;
        if (site->field_count > job->head.values - out->values.count) return false;
        tb_value *values = out->values.items + out->values.count;
        values_decode(job->parts, &out->stacks, &out->blobs, site,
                      out->last_values.items + out->last_values_of.items[run->tokens[i]], values);
        out->values.count += site->field_count;
        if (needs_care && !values_are_sensible(out, run, i, site, values)) return false;
    }
    return !run->header.ends_in_drop || sites[run->tokens[run->header.count - 1]].kind == TB_DROP;
}

static bool decode_runs(decoding *job) {
    block *out = job->out;
    size_t event = 0, span = out->values.count = 0;
    for (size_t i = 0; i < out->runs.count; i++) {
        block_run *run = &out->runs.items[i];
        run->times = out->times.items + event;
        run->tokens = out->tokens.items + event;
        run->values = out->values.items + out->values.count;
        run->open = out->open.items + span;
        event += run->header.count;
        span += run->header.open_count;
        decode_open_spans(job, run);
        if (!decode_times(job, run) || !decode_values(job, run)) return false;
    }
    for (size_t i = 0; i < out->stacks.distinct.count; i++)
        refer_to_frame(out, out->stacks.distinct.items[i].frame);
    for (size_t i = 0; i < PART_COUNT; i++)
        if (!cursor_finished(&job->parts[i])) return false;
    return out->values.count == job->head.values;
}

bool block_decode(block *out, unpacker *with, const frame *source) {
    budget *memory = with->memory;
    decoding job = {.out = out, .memory = memory, .head = directory_open(source->payload)};
    memset(out->highest, 0, sizeof out->highest);
    out->blobs.memory = memory;
    out->blobs.known.count = 0;
    return read_directory(&job) && unpack_parts(&job, with, source->header.codec) &&
           decode_sites(&job) && ARRAY_RESERVE(memory, &out->tokens, job.events) &&
           tokens_decode(&job.parts[PART_TOKENS], out->tokens.items, job.events,
                         out->sites.sites.count) &&
           ARRAY_RESERVE(memory, &out->times, job.events) &&
           ARRAY_RESERVE(memory, &out->values, job.head.values) &&
           ARRAY_RESERVE(memory, &out->open, job.open_spans) &&
           stack_decoder_start(&out->stacks, memory, job.head.stack_frames) && decode_runs(&job);
}

void block_free(block *out, budget *memory) {
    ARRAY_FREE(memory, &out->runs);
    ARRAY_FREE(memory, &out->sites.sites);
    ARRAY_FREE(memory, &out->sites.layouts);
    ARRAY_FREE(memory, &out->decoded);
    ARRAY_FREE(memory, &out->tokens);
    ARRAY_FREE(memory, &out->times);
    ARRAY_FREE(memory, &out->values);
    ARRAY_FREE(memory, &out->open);
    ARRAY_FREE(memory, &out->last_values);
    ARRAY_FREE(memory, &out->last_values_of);
    ARRAY_FREE(memory, &out->blobs.known);
    stack_decoder_free(&out->stacks, memory);
}
