/* The slow path of a write: finding a slot with room, waiting for one, or counting a drop. */
#include "base/error.h"
#include "write/writer.h"

enum { WAKE_AT_QUEUED = 8 };

static bool may_block(const tb_stream *stream) {
    return !(stream->options.flags & TB_SIGNAL_SAFE);
}

void stream_count_drop(tb_stream *stream, uint64_t time, uint64_t count, tb_drop_cause cause) {
    stream->limit = 0;
    journal_file *journal = &stream->bound->journal;
    if (!stream->dropped.count) {
        stream->dropped.from = stream->dropped.to = time;
        stream->dropped.cause = cause;
        stream->dropped.depth_before = stream->dropped.lowest_depth = stream->depth;
        journal_store(journal, stream->home->area, SLOT_DROPPED, guard(0));
        journal_store(journal, stream->home->area, SLOT_DROP_NUMBER,
                      guard(stream_next_number(stream)));
    }
    if (cause != TB_DROP_REFUSED) stream->dropped.cause = cause;
    stream->dropped.to = greater(stream->dropped.to, time);
    stream->dropped.count =
        lesser(stream->dropped.count + count, UINT64_MAX >> (16 + DROP_CAUSE_BITS));
    journal_store(journal, stream->home->area, SLOT_DROPPED,
                  guard(stream->dropped.count << DROP_CAUSE_BITS | stream->dropped.cause));
}

static slot_start next_start(const tb_stream *stream, uint64_t time) {
    bool after_drops = stream->dropped.count;
    uint64_t number = stream_next_number(stream);
    return (slot_start){stream->id, stream->options.clock, number,
                        number        ? stream->time
                        : after_drops ? stream->dropped.from
                                      : time,
                        after_drops ? stream->dropped.depth_before : stream->depth};
}

bool stream_drop_record(tb_stream *stream, record_sink *out, slot_start *start) {
    if (!stream->dropped.count) return false;
    const tb_value values[DROP_FIELDS] = {
        [DROP_DURATION].u = stream->dropped.to - stream->dropped.from,
        [DROP_COUNT].u = stream->dropped.count,
        [DROP_CAUSE].u = stream->dropped.cause,
        [DROP_CLOSED].u = stream->dropped.depth_before - stream->dropped.lowest_depth,
        [DROP_OPENED].u = stream->depth - stream->dropped.lowest_depth};
    *start = next_start(stream, 0);
    record_encode_drop(out, stream->dropped.from, start->time, values);
    return true;
}

/* Ends any attempt of the lane to take the slot back; if it has taken it, lets go. */
static void assert_tenure(tb_stream *stream) {
    if (atomic_exchange(&stream->tenure, TENURE_HELD) == TENURE_TAKEN) stream->current = NULL;
}

void stream_hand_over(tb_stream *stream) {
    assert_tenure(stream);
    stream->limit = 0;
    slot *full = stream->current;
    if (!full) return;
    full->last_commit = stream->commit;
    lane_enqueue(stream->sealer, full);
    stream->current = NULL;
}

static slot *free_home(const tb_stream *stream, size_t words) {
    slot *home = stream->home->owner ? stream->second_home : stream->home;
    return home && !home->owner && words <= home->capacity ? home : NULL;
}

/* A stream that has just filled a slot is busy, and gets a large one if there is any. */
static slot *find_slot(tb_stream *stream, size_t words, bool is_busy) {
    slot_pool *pool = &stream->bound->pool;
    slot *found = is_busy ? NULL : free_home(stream, words);
    while (!found && !(found = pool_take(pool)) && may_block(stream) && pool_grow(pool)) continue;
    return found ? found : free_home(stream, words);
}

static void ask_for_slots(tb_stream *stream, uint32_t releases) {
    session *open = stream->bound;
    open->starved_at = releases + UINT64_C(1);
    for (size_t i = 0; i < open->lane_count; i++) lane_wake(&open->lanes[i], may_block(stream));
}

typedef struct {
    size_t words;
    bool is_busy, is_first; /* in the queue */
    uint64_t waited;
} request;

/* False if no slot will come free in reasonable time. */
static bool wait_for_release(tb_stream *stream, request *wanted, uint32_t releases) {
    session *open = stream->bound;
    if (wanted->words > stream->home->capacity && !pool_reach(&open->pool)) return false;
    if (!may_block(stream)) {
        if (open->starved_at != releases + UINT64_C(1)) ask_for_slots(stream, releases);
        return false;
    }
    if (tb_now() < open->retry_at || open->stalled_at == releases + UINT64_C(1)) return false;
    if (wanted->waited >= writer_patience(stream->writer) &&
        !(stream->writer->options.flags & TB_NEVER_DROP)) {
        open->stalled_at = releases + UINT64_C(1);
        return false;
    }
    /* Not for good: a signal handler may have jumped out of the write that was first. */
    if (!wanted->is_first && (wanted->is_first = os_lock_in_time(&open->queue))) return true;
    uint64_t start = tb_now();
    open->waiters++;
    ask_for_slots(stream, releases);
    os_wait(&open->releases, releases, LONGEST_NAP);
    open->waiters--;
    wanted->waited = open->releases == releases ? wanted->waited + nap_length(start) : 0;
    return true;
}

static slot *obtain_slot(tb_stream *stream, request wanted, tb_drop_cause *cause) {
    session *open = stream->bound;
    uint64_t data_limit = stream->writer->options.data_limit;
    slot *found = NULL;
    for (;;) {
        uint32_t releases = open->releases, sealing = open->pool.sealing;
        *cause = open->out.end >= data_limit ? TB_DROP_DATA_LIMIT : TB_DROP_NO_ROOM;
        if (*cause == TB_DROP_DATA_LIMIT) break;
        /* Near the limit, see first what the slots on their way add up to. */
        bool near_limit =
            may_block(stream) && open->out.end + (uint64_t)sealing * LARGE_SLOT >= data_limit;
        found = near_limit ? NULL : find_slot(stream, wanted.words, wanted.is_busy);
        if (found || !wait_for_release(stream, &wanted, releases)) break;
    }
    if (wanted.is_first) pthread_mutex_unlock(&open->queue);
    return found;
}

static bool change_slot(tb_stream *stream, uint64_t time, size_t words, tb_drop_cause *cause) {
    session *open = stream->bound;
    bool is_busy = stream->current;
    stream_hand_over(stream);
    if (is_busy && (stream->sealer->queued >= WAKE_AT_QUEUED || pool_is_low(&open->pool)))
        lane_wake(stream->sealer, may_block(stream));
    slot *fresh = obtain_slot(stream, (request){.words = words, .is_busy = is_busy}, cause);
    if (!fresh) return false;
    slot_start start = next_start(stream, time);
    if (!slot_begin(&open->journal, fresh, &start)) {
        if (slot_is_large(fresh)) pool_return(&open->pool, fresh);
        return false;
    }
    /* Fetches the slot's lines from a sealer's cache at once; writes would wait for each. */
    if (is_busy) memset(slot_records(fresh), 0, fresh->capacity * WORD);
    fresh->turn = stream->turn++;
    fresh->owner = stream;
    stream->records = slot_records(fresh);
    stream->seed = fresh->seed;
    stream->commit = commit_empty(fresh->seed);
    stream->time = start.time;
    stream->number_bias = start.first;
    stream->used = 0;
    stream->current = fresh;
    return true;
}

static bool record_drops(tb_stream *stream) {
    slot_start start;
    record_sink out = stream_sink(stream);
    if (!stream_drop_record(stream, &out, &start)) return true;
    if (!stream_commit(stream, &out, stream->dropped.from)) return false;
    stream->dropped.count = 0;
    return true;
}

static bool join_after_fork(tb_stream *stream) {
    if (!may_block(stream) || tb_now() < stream->join_at) return false;
    session *own = writer_session(stream->writer, NULL);
    if (own && stream_join(stream, own) == 0) return true;
    stream->join_at = tb_now() + RETRY_DELAY;
    return false;
}

/* `words` is 0 for a call that is wrong. */
static tb_status make_room(tb_stream *stream, uint64_t time, size_t words) {
    if (!*stream->gate) {
        if (stream->writer->finished) {
            stream->retired = true;
            return TB_INVALID;
        }
        if (!join_after_fork(stream)) {
            stream->interrupted++;
            return TB_DROPPED;
        }
    }
    uint64_t interrupted = stream->interrupted ? atomic_exchange(&stream->interrupted, 0) : 0;
    if (interrupted) stream_count_drop(stream, time, interrupted, TB_DROP_REFUSED);
    if (!words) return stream_count_drop(stream, time, 1, TB_DROP_REFUSED), TB_INVALID;

    assert_tenure(stream);
    if (stream->dropped.count) words += MOST_DROP_WORDS;
    tb_drop_cause cause = TB_DROP_NO_ROOM;
    bool fits = stream->current && stream->used + words <= stream->current->capacity;
    if ((!fits && !change_slot(stream, time, words, &cause)) || !record_drops(stream))
        return stream_count_drop(stream, time, 1, cause), TB_DROPPED;
    stream->limit = stream->bound->journal.mirrored ? 0 : stream->current->capacity;
    return TB_OK;
}

tb_status stream_make_room(tb_stream *stream, uint64_t time, size_t words) {
    if (!may_block(stream)) return make_room(stream, time, words);
    PROTECT_HOST;
    return make_room(stream, time, words);
}
