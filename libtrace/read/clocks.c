/* Turns the ticks of a stream's clock into nanoseconds (spec/definitions.md). */
#include "base/vectors.h"
#include "format/kind.h"
#include "read/tables.h"

/* From a pair on, time runs at whole + fraction / 2^64 nanoseconds a tick. */
typedef struct {
    uint64_t ticks, nanoseconds, whole, fraction;
} segment;

typedef struct {
    ARRAY_OF(segment) segments;
    size_t last_used;
} clock_map;

struct clocks {
    clock_map maps[TB_MAX_CLOCKS];
};

static void add_pair(void *context, const tb_definition *definition) {
    trace *source = context;
    if (!definition) return;
    segment added = {definition->clock.ticks, definition->clock.nanoseconds, 1, 0};
    (void)ARRAY_PUSH(source->memory, &source->clocks->maps[definition->clock.clock].segments,
                     added);
}

static int by_ticks(const void *left, const void *right) {
    const segment *a = left, *b = right;
    int order = compare_numbers(a->ticks, b->ticks);
    return order ? order : compare_numbers(a->nanoseconds, b->nanoseconds);
}

/* Pairs that would make time stand or run back are left out. */
static void join_pairs(clock_map *own) {
    ARRAY_SORT(&own->segments, by_ticks);
    size_t kept = own->segments.count > 0;
    for (size_t i = 1; i < own->segments.count; i++) {
        segment *last = &own->segments.items[kept - 1], next = own->segments.items[i];
        if (next.ticks == last->ticks || next.nanoseconds <= last->nanoseconds) continue;
        uint64_t ticks = next.ticks - last->ticks,
                 nanoseconds = next.nanoseconds - last->nanoseconds;
        next.whole = last->whole = nanoseconds / ticks;
        next.fraction = last->fraction =
            (uint64_t)((((uint128)(nanoseconds % ticks) << 64) + ticks - 1) / ticks);
        own->segments.items[kept++] = next;
    }
    own->segments.count = kept;
}

static clock_map *map_of(trace *source, uint32_t clock) {
    if (!source->clocks) {
        if (!(source->clocks = budget_take(source->memory, sizeof *source->clocks))) return NULL;
        section_each(source, TB_SECTION_CLOCKS, add_pair, source);
        for (size_t i = 0; i < TB_MAX_CLOCKS; i++) join_pairs(&source->clocks->maps[i]);
    }
    clock_map *own = &source->clocks->maps[clock];
    return own->segments.count ? own : NULL;
}

static NEVER_INLINE void seek_segment(clock_map *own, uint64_t ticks) {
    size_t low = 0;
    for (size_t high = own->segments.count; low + 1 < high;) {
        size_t middle = (low + high) / 2;
        if (own->segments.items[middle].ticks <= ticks)
            low = middle;
        else
            high = middle;
    }
    own->last_used = low;
}

static uint64_t convert(clock_map *own, uint64_t ticks) {
    if (!own) return ticks;
    const segment *from = &own->segments.items[own->last_used];
    if (UNLIKELY(ticks < from->ticks ||
                 (own->last_used + 1 < own->segments.count && ticks >= from[1].ticks))) {
        seek_segment(own, ticks);
        from = &own->segments.items[own->last_used];
    }
    uint64_t distance = ticks < from->ticks ? from->ticks - ticks : ticks - from->ticks;
    uint128 wide = (uint128)distance * from->whole + ((uint128)distance * from->fraction >> 64);
    uint64_t elapsed = wide >> 64 ? UINT64_MAX : (uint64_t)wide;
    return ticks < from->ticks ? from->nanoseconds - lesser(elapsed, from->nanoseconds)
                               : saturating_add(from->nanoseconds, elapsed);
}

uint64_t trace_nanoseconds(trace *source, uint32_t clock, uint64_t ticks) {
    if (clock) ticks = convert(map_of(source, clock), ticks);
    return convert(map_of(source, 0), ticks);
}

bool summary_times(trace *source, const summary *contents, tb_range *times) {
    *times = (tb_range){UINT64_MAX, 0};
    for (uint32_t clock = 0; clock < TB_MAX_CLOCKS; clock++) {
        if (!summary_has(contents, CLOCK_RANGES + clock)) continue;
        tb_range ticks = contents->ranges[CLOCK_RANGES + clock];
        times->first = lesser(times->first, trace_nanoseconds(source, clock, ticks.first));
        times->last = greater(times->last, trace_nanoseconds(source, clock, ticks.last));
    }
    return times->first <= times->last;
}

/* `convert` for times less than 2^32 ticks after `from`, which is `rest` / 2^64 ns later than it
 * says. Vectors multiply only halves of words. */
static ALWAYS_INLINE uint64_t convert_near(segment from, uint64_t rest, uint64_t ticks) {
    uint64_t distance = (uint32_t)(ticks - from.ticks);
    uint64_t low = distance * (uint32_t)from.fraction + (uint32_t)rest;
    uint64_t high = distance * (from.fraction >> 32) + (rest >> 32) + (low >> 32);
    return from.nanoseconds + distance * (uint32_t)from.whole + (high >> 32);
}

/* Gives how many are done. */
static ALWAYS_INLINE size_t convert_laps_plainly(uint64_t *times, size_t count, segment from,
                                                 uint64_t rest) {
    size_t i = 0;
    for (; i + LAP <= count; i += LAP)
        for (size_t k = 0; k < LAP; k++) times[i + k] = convert_near(from, rest, times[i + k]);
    return i;
}

VECTORIZED(size_t, convert_laps, (uint64_t * times, size_t count, segment from, uint64_t rest),
           (times, count, from, rest))

/* Nearly all busy runs are short, and lie in one segment. */
static void convert_times(clock_map *own, const run_header *run, uint64_t *times) {
    uint64_t last = convert(own, run->high), first = convert(own, run->low);
    const segment *place = &own->segments.items[own->last_used];
    uint64_t until = own->last_used + 1 < own->segments.count ? place[1].ticks : UINT64_MAX;
    size_t i = 0;
    if (run->low >= place->ticks && run->high < until && last < UINT64_MAX &&
        greater(run->high - run->low, place->whole) <= UINT32_MAX)
        i = convert_laps(times, run->count,
                         (segment){run->low, first, place->whole, place->fraction},
                         (run->low - place->ticks) * place->fraction);
    for (; i < run->count; i++) times[i] = convert(own, times[i]);
}

static void convert_run(clock_map *own, const block *decoded, block_run *run) {
    if (!own) return;
    run_header *header = &run->header;
    tb_value *values = run->values;
    for (size_t i = 0; decoded->values.count && i < header->count; i++) {
        const tb_site *site = &decoded->sites.sites.items[run->tokens[i]];
        if (TB_HAS_DURATION(site->kind))
            values->u = convert(own, saturating_add(run->times[i], values->u)) -
                        convert(own, run->times[i]);
        values += site->field_count;
    }
    convert_times(own, header, run->times);
    for (size_t i = 0; i < header->open_count; i++)
        run->open[i].time = convert(own, run->open[i].time);
    header->since = convert(own, header->since);
    header->low = convert(own, header->low);
    header->high = convert(own, header->high);
    header->last = convert(own, header->last);
}

void block_to_nanoseconds(trace *source, block *decoded) {
    for (size_t i = 0; i < decoded->runs.count; i++) {
        block_run *run = &decoded->runs.items[i];
        if (run->header.clock) convert_run(map_of(source, run->header.clock), decoded, run);
        convert_run(map_of(source, 0), decoded, run);
    }
}

void clocks_free(trace *source) {
    for (size_t i = 0; source->clocks && i < TB_MAX_CLOCKS; i++)
        ARRAY_FREE(source->memory, &source->clocks->maps[i].segments);
    budget_give(source->memory, source->clocks);
}
