/* Time order. A first pass lists each stream's runs; then a heap merges the streams. Each holds
 * a copy of only a piece of its run, so that memory does not grow with their number. */
#include "read/problems.h"
#include "read/reader.h"

enum { BUDGET_SHARE = 3 };

typedef struct {
    run_choice choice;
    size_t next; /* of its stream, plus one */
} listed_run;

typedef struct {
    run_cursor at;
    size_t run, last_run; /* plus one */
    uint32_t events_copied;
    size_t values_copied;
    ARRAY_OF(uint64_t) piece;
} strand;

typedef struct {
    uint64_t time;
    size_t strand;
} heap_item;

struct merge {
    ARRAY_OF(listed_run) runs;
    ARRAY_OF(strand) strands;
    ARRAY_OF(heap_item) heap;
    size_t piece_size;
    const run_cursor *last_used;
    uint32_t renumbered[MAX_BLOCK_SITES]; /* plus one */
    uint16_t sites_used[MAX_BLOCK_SITES];
};

/* One comparison without a branch: which of two streams is earlier cannot be predicted. */
static bool is_before(heap_item a, heap_item b) {
    return ((uint128)a.time << 64 | a.strand) < ((uint128)b.time << 64 | b.strand);
}

/* An item that has just moved on belongs near the bottom, so the hole goes all the way down
 * first, and the item then climbs. */
static void sift_down(struct merge *order, size_t top) {
    heap_item *heap = order->heap.items, moved = heap[top];
    size_t at = top, count = order->heap.count;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += is_before(heap[child + (child + 1 < count)], heap[child]);
        heap[at] = heap[child];
    }
    for (; at > top && is_before(moved, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = moved;
}

static bool list_run(struct merge *order, budget *memory, const run_choice *choice) {
    if (!ARRAY_PUSH(memory, &order->runs, ((listed_run){*choice, 0}))) return false;
    size_t run = order->runs.count;
    if (choice->stream->strand) {
        strand *own = &order->strands.items[choice->stream->strand - 1];
        own->last_run = order->runs.items[own->last_run - 1].next = run;
        return true;
    }
    heap_item first = {choice->low, order->strands.count};
    if (!ARRAY_PUSH(memory, &order->strands,
                    ((strand){.at.memory = memory, .run = run, .last_run = run})))
        return false;
    choice->stream->strand = (uint32_t)order->strands.count;
    return ARRAY_PUSH(memory, &order->heap, first);
}

void merge_start(tb_reader *reader) {
    budget *memory = &reader->files->memory;
    struct merge *order = reader->merge = budget_take(memory, sizeof *order);
    if (!order) return;
    for (run_choice choice; source_next(reader, &choice);) list_run(order, memory, &choice);
    order->piece_size = (memory->limit - memory->used) / BUDGET_SHARE / (order->strands.count + 1);
    for (size_t i = order->heap.count / 2; i--;) sift_down(order, i);
}

static size_t words_behind(uint8_t type, const tb_value *value) {
    return type == TB_STACK  ? value->stack.count
           : type >= TB_TEXT ? words_for(value->bytes.size)
                             : 0;
}

typedef struct {
    size_t events, values, sites, words;
} piece_size;

static piece_size measure_piece(struct merge *order, const strand *own, const block *decoded,
                                const block_run *run) {
    piece_size size = {0};
    const tb_value *values = run->values + own->values_copied;
    do {
        uint16_t token = run->tokens[own->events_copied + size.events++];
        const tb_site *site = &decoded->sites.sites.items[token];
        if (!order->renumbered[token]) {
            order->sites_used[size.sites++] = token;
            order->renumbered[token] = (uint32_t)size.sites;
            size.words += sizeof *site / WORD + words_for(site->field_count);
        }
        for (size_t i = 0; i < site->field_count; i++)
            size.words +=
                sizeof *values / WORD + words_behind(site->field_types[i], &values[size.values++]);
    } while (own->events_copied + size.events < run->header.count &&
             size.words * WORD + size.events * (WORD + sizeof(uint16_t)) < order->piece_size);
    size.words += size.events + words_for(size.events * sizeof(uint16_t));
    return size;
}

/* Copies bytes to the free end of a piece. */
static void *keep(uint64_t **room, const void *data, size_t size) {
    void *kept = *room;
    if (data) memcpy(kept, data, size);
    *room += words_for(size);
    return kept;
}

static void copy_piece(struct merge *order, strand *own, const block *decoded, const block_run *run,
                       piece_size size) {
    uint64_t *room = own->piece.items;
    run_cursor *at = &own->at;
    tb_site *sites = keep(&room, NULL, size.sites * sizeof *sites);
    for (size_t i = 0; i < size.sites; i++) {
        sites[i] = decoded->sites.sites.items[order->sites_used[i]];
        sites[i].field_types = keep(&room, sites[i].field_types, sites[i].field_count);
    }
    uint16_t *tokens = keep(&room, NULL, size.events * sizeof *tokens);
    tb_value *value = keep(&room, run->values + own->values_copied, size.values * sizeof *value);
    at->times = keep(&room, run->times + own->events_copied, size.events * WORD);
    at->sites = sites;
    at->site_count = (uint32_t)size.sites;
    at->tokens = tokens;
    at->values = value;
    at->next = 0;
    at->count = (uint32_t)size.events;
    for (size_t i = 0; i < size.events; i++) {
        tokens[i] = (uint16_t)(order->renumbered[run->tokens[own->events_copied + i]] - 1);
        const tb_site *site = &sites[tokens[i]];
        for (size_t field = 0; field < site->field_count; field++, value++) {
            if (site->field_types[field] == TB_STACK)
                value->stack.frames = keep(&room, value->stack.frames, value->stack.count * WORD);
            else if (site->field_types[field] >= TB_TEXT)
                value->bytes.data = keep(&room, value->bytes.data, value->bytes.size);
        }
    }
}

/* Loads the strand's next piece, if it can. False once it has no runs left. */
static bool refill(tb_reader *reader, strand *own) {
    struct merge *order = reader->merge;
    if (!own->run || own->at.memory->exhausted) return false;
    const listed_run *listed = &order->runs.items[own->run - 1];
    const block_run *run = source_decode(reader, &listed->choice);
    if (run && own->events_copied < run->header.count) {
        if (!own->events_copied)
            source_start_run(reader, &own->at, &listed->choice, run);
        else
            own->at.since = run->times[own->events_copied - 1];
        own->at.first_number = run->header.first + own->events_copied;
        piece_size size = measure_piece(order, own, &reader->decoded, run);
        own->at.next = own->at.count = 0;
        if (!own->at.memory->exhausted && ARRAY_RESERVE(own->at.memory, &own->piece, size.words))
            copy_piece(order, own, &reader->decoded, run, size);
        for (size_t i = 0; i < size.sites; i++) order->renumbered[order->sites_used[i]] = 0;
        own->at.block_serial = ++reader->blocks;
        own->events_copied += (uint32_t)size.events;
        own->values_copied += size.values;
        if (own->events_copied < run->header.count) return true;
    }
    own->run = listed->next;
    own->values_copied = own->events_copied = 0;
    return true;
}

static void free_strand(strand *own) {
    run_free(&own->at);
    ARRAY_FREE(own->at.memory, &own->piece);
}

/* The stream whose next event is the earliest, or NULL. */
static run_cursor *earliest(tb_reader *reader) {
    struct merge *order = reader->merge;
    order->last_used = NULL;
    while (order->heap.count) {
        heap_item *top = order->heap.items;
        strand *own = &order->strands.items[top->strand];
        run_cursor *at = &own->at;
        if (at->lent) run_catch_up(at);
        if (at->next < at->count) {
            if (top->time == at->times[at->next]) return (run_cursor *)(order->last_used = at);
            top->time = at->times[at->next];
            /* Many streams outgrow the cache; ask now for what this one's turn will need. */
            __builtin_prefetch(&at->sites[at->tokens[at->next]]);
        } else if (!refill(reader, own)) {
            free_strand(own);
            *top = order->heap.items[--order->heap.count];
        }
        sift_down(order, 0);
    }
    return NULL;
}

bool merge_next_event(tb_reader *reader) {
    for (run_cursor *at; (at = earliest(reader));) {
        reader->event.stream = &at->stream->info;
        if (filter_step(&reader->wanted, at, &reader->event)) return true;
    }
    return false;
}

bool merge_next_batch(tb_reader *reader) {
    const struct merge *order = reader->merge;
    for (run_cursor *at; (at = earliest(reader));) {
        uint64_t until = UINT64_MAX;
        for (size_t i = 1; i < lesser(3, order->heap.count); i++)
            until = lesser(until, order->heap.items[i].time);
        if (filter_batch(&reader->wanted, at, until, &reader->batch)) return true;
    }
    return false;
}

const run_cursor *merge_last_used(const struct merge *order) {
    return order->last_used;
}

void merge_free(tb_reader *reader) {
    struct merge *order = reader->merge;
    budget *memory = &reader->files->memory;
    if (!order) return;
    for (size_t i = 0; i < order->strands.count; i++) free_strand(&order->strands.items[i]);
    ARRAY_FREE(memory, &order->runs);
    ARRAY_FREE(memory, &order->strands);
    ARRAY_FREE(memory, &order->heap);
    budget_give(memory, order);
}
