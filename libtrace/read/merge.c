/* Time order. A first pass lists each stream's runs; then a tournament merges the streams. Each
 * holds a copy of only a piece of its run, so that memory does not grow with their number. */
#include "base/error.h"
#include "read/problems.h"
#include "read/reader.h"

enum { BUDGET_SHARE = 3, MOST_AHEAD = 32, AHEAD_SHARE = 8 };

typedef struct {
    run_choice choice;
    size_t next; /* of its stream, plus one */
} listed_run;

typedef struct {
    tb_event *ready, *ready_end; /* stepped over, and not yet delivered */
    run_cursor at;
    size_t run, last_run; /* plus one */
    uint32_t events_copied;
    size_t values_copied;
    ARRAY_OF(uint64_t) piece;
} strand;

typedef struct {
    uint64_t time;
    size_t strand;
} contender;

static const contender FINISHED = {UINT64_MAX, SIZE_MAX};

struct merge {
    ARRAY_OF(listed_run) runs;
    ARRAY_OF(strand) strands;
    /* Node n is the earlier of 2n and 2n + 1. Strand s is at the number of strands plus s. */
    contender *tree;
    tb_event *ahead; /* `most_ahead` for each strand */
    size_t most_ahead;
    bool steps_singly; /* whoever asks for open spans once will ask again */
    size_t piece_size;
    strand *last_used;
    uint32_t renumbered[MAX_BLOCK_SITES]; /* plus one */
    uint16_t sites_used[MAX_BLOCK_SITES];
};

/* Without a branch: which of two streams is earlier cannot be predicted. */
static ALWAYS_INLINE contender earlier(contender a, contender b) {
    uint64_t is_a =
        -(uint64_t)(((uint128)a.time << 64 | a.strand) < ((uint128)b.time << 64 | b.strand));
    return (contender){lesser(a.time, b.time), b.strand ^ ((a.strand ^ b.strand) & is_a)};
}

static ALWAYS_INLINE void enter_contender(struct merge *order, size_t index, contender winner) {
    contender *tree = order->tree;
    size_t node = order->strands.count + index;
    for (; node > 1; node /= 2) {
        tree[node] = winner;
        winner = earlier(winner, tree[node ^ 1]);
    }
    tree[1] = winner;
}

/* The time of the earliest strand but the winner. */
static uint64_t runner_up(const struct merge *order) {
    uint64_t time = UINT64_MAX;
    for (size_t node = order->strands.count + order->tree[1].strand; node > 1; node /= 2)
        time = lesser(time, order->tree[node ^ 1].time);
    return time;
}

static bool list_run(struct merge *order, budget *memory, const run_choice *choice) {
    if (!ARRAY_PUSH(memory, &order->runs, ((listed_run){*choice, 0}))) return false;
    size_t run = order->runs.count;
    if (choice->stream->strand) {
        strand *own = &order->strands.items[choice->stream->strand - 1];
        own->last_run = order->runs.items[own->last_run - 1].next = run;
        return true;
    }
    if (!ARRAY_PUSH(memory, &order->strands,
                    ((strand){.at.memory = memory, .run = run, .last_run = run})))
        return false;
    choice->stream->strand = (uint32_t)order->strands.count;
    return true;
}

void merge_start(tb_reader *reader) {
    budget *memory = &reader->files->memory;
    struct merge *order = reader->merge = budget_take(memory, sizeof *order);
    if (!order) return;
    for (run_choice choice; source_next(reader, &choice);) list_run(order, memory, &choice);
    order->piece_size = (memory->limit - memory->used) / BUDGET_SHARE / (order->strands.count + 1);
    size_t count = order->strands.count;
    order->most_ahead = lesser(MOST_AHEAD, order->piece_size / AHEAD_SHARE / sizeof(tb_event) + 1);
    order->ahead = budget_take(memory, count * order->most_ahead * sizeof(tb_event));
    if (!order->ahead) return;
    contender *tree = order->tree = budget_take(memory, (2 * count + 2) * sizeof *tree);
    if (!tree) return;
    tree[1] = FINISHED;
    for (size_t i = 0; i < count; i++)
        tree[count + i] =
            (contender){order->runs.items[order->strands.items[i].run - 1].choice.low, i};
    for (size_t i = count; i-- > 1;) tree[i] = earlier(tree[2 * i], tree[2 * i + 1]);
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
static NEVER_INLINE bool refill(tb_reader *reader, strand *own) {
    PROTECT_ERRNO;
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

/* Many streams outgrow the caches. So a strand steps over several events in one go, and asks for
 * what the next go needs in the two turns before it. */
static ALWAYS_INLINE void prefetch_next_go(const strand *own) {
    enum { TIMES_IN_A_LINE = 8 };
    const run_cursor *at = &own->at;
    size_t turns = (size_t)(own->ready_end - own->ready);
    if (turns > 2) {
        __builtin_prefetch(own->ready + 1);
        return;
    }
    size_t end = lesser(at->count, at->next + MOST_AHEAD);
    for (size_t i = at->next; turns == 1 && i < end; i++)
        __builtin_prefetch(at->sites + at->tokens[i]);
    if (turns != 2) return;
    for (size_t i = at->next; i < end; i += TIMES_IN_A_LINE) __builtin_prefetch(at->times + i);
    __builtin_prefetch(at->times + end);
    __builtin_prefetch(at->tokens + at->next);
    __builtin_prefetch(at->tokens + end);
    __builtin_prefetch(at->above);
}

/* Makes the strand's cursor stand just after the last event that was delivered. */
static run_cursor *take_back(strand *own) {
    while (own->ready != own->ready_end) run_step_back(&own->at, --own->ready_end);
    return &own->at;
}

/* Gives the tournament the time of the winner's next event, or failing that loads its next piece.
 * False if it was up to date. */
static bool update_winner(tb_reader *reader, strand *own) {
    struct merge *order = reader->merge;
    contender top = order->tree[1];
    run_cursor *at = &own->at;
    if (at->lent) run_catch_up(at);
    if (at->next < at->count) {
        if (top.time == at->times[at->next]) return false;
        enter_contender(order, top.strand, (contender){at->times[at->next], top.strand});
    } else if (!refill(reader, own)) {
        free_strand(own);
        enter_contender(order, top.strand, FINISHED);
    }
    return true;
}

/* The strand whose next event is the earliest, or NULL. */
static ALWAYS_INLINE strand *earliest(tb_reader *reader) {
    struct merge *order = reader->merge;
    while (order->tree && order->tree[1].strand != FINISHED.strand) {
        strand *own = &order->strands.items[order->tree[1].strand];
        if (own->ready != own->ready_end || !update_winner(reader, own))
            return order->last_used = own;
    }
    return order->last_used = NULL;
}

const tb_event *merge_next_event(tb_reader *reader) {
    struct merge *order = reader->merge;
    for (strand *own; (own = earliest(reader));) {
        size_t index = order->tree[1].strand;
        if (own->ready == own->ready_end) {
            own->ready = order->ahead + index * order->most_ahead;
            own->ready_end =
                run_step_ahead(&own->at, own->ready, order->steps_singly ? 1 : order->most_ahead);
        }
        const tb_event *event = own->ready++;
        if (own->ready != own->ready_end)
            enter_contender(order, index, (contender){own->ready->time, index});
        prefetch_next_go(own);
        if (!own->at.checks || filter_passes(&reader->wanted, &own->at, event)) return event;
    }
    return NULL;
}

bool merge_next_batch(tb_reader *reader) {
    for (strand *own; (own = earliest(reader));)
        if (filter_batch(&reader->wanted, take_back(own), runner_up(reader->merge), &reader->batch))
            return true;
    return false;
}

const run_cursor *merge_last_used(struct merge *order) {
    order->steps_singly = true;
    return order->last_used ? take_back(order->last_used) : NULL;
}

void merge_free(tb_reader *reader) {
    struct merge *order = reader->merge;
    budget *memory = &reader->files->memory;
    if (!order) return;
    for (size_t i = 0; i < order->strands.count; i++) free_strand(&order->strands.items[i]);
    ARRAY_FREE(memory, &order->runs);
    ARRAY_FREE(memory, &order->strands);
    budget_give(memory, order->tree);
    budget_give(memory, order->ahead);
    budget_give(memory, order);
}
