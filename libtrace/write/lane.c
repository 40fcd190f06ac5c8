/* Sealing: committed records go from slots into a block, and the block into the file. A slot is
 * free again only once its last record is in a frame. */
#include <errno.h>

#include "write/writer.h"

enum {
    MOST_HELD_LARGE = 16,
    MOST_HELD = 512,
    MOST_CLOSED_TALLIES = 512,
    RECLAIM_DELAY = 50 * MILLISECOND
};

void lane_lock(lane *sealer) {
    lock_in_turn(&sealer->turnstile, &sealer->lock);
}

void lane_unlock(lane *sealer) {
    pthread_mutex_unlock(&sealer->lock);
}

void lane_enqueue(lane *sealer, slot *full) {
    if (slot_is_large(full)) sealer->owner->pool.sealing++;
    sealer->queued++;
    slot *newest = sealer->queue;
    do full->next = newest;
    while (!atomic_compare_exchange_weak(&sealer->queue, &newest, full));
}

void lane_enqueue_closed(lane *sealer, tb_stream *stream) {
    tb_stream *newest = sealer->leaving;
    do stream->next_in_writer = newest;
    while (!atomic_compare_exchange_weak(&sealer->leaving, &newest, stream));
}

static void close_tallies(lane *sealer) {
    session *open = sealer->owner;
    for (const tb_stream *stream = sealer->closed; stream; stream = stream->next_in_lane) {
        ledger_close(&open->account, stream->id, stream_next_number(stream));
        open->closed_tallies++;
    }
    if (open->closed_tallies < greater(MOST_CLOSED_TALLIES, open->account.tallies.count / 2))
        return;
    ledger_forget_closed(&open->account);
    open->closed_tallies = 0;
}

/* Lets recovery count what was acknowledged, even if the end of the file is lost. */
static void mark_sealed(lane *sealer) {
    session *open = sealer->owner;
    journal_file *journal = &open->journal;
    journal_store(journal, journal->header, JOURNAL_UPDATING, guard(1));
    for (const slot *held = sealer->held; held; held = held->sealing.next_held)
        journal_store(journal, held->area, SLOT_SEALED, guard(held->sealing.events_added));
    close_tallies(sealer);
    journal_store(journal, journal->header, JOURNAL_EVENTS, guard(ledger_numbered(&open->account)));
    journal_store(journal, journal->header, JOURNAL_UPDATING, guard(0));
}

static void release_slots(lane *sealer) {
    session *open = sealer->owner;
    for (slot *held = sealer->held, *next; held; held = next) {
        next = held->sealing.next_held;
        held->sealing.held = false;
        if (!held->sealing.finished) continue;
        held->sealing = (struct slot_progress){0};
        held->owner = NULL;
        if (!slot_is_large(held)) continue;
        open->pool.sealing--;
        pool_return(&open->pool, held);
    }
    for (tb_stream *stream = sealer->closed, *next; stream; stream = next) {
        next = stream->next_in_lane;
        stream_return_homes(stream, open);
        ARRAY_FREE(&sealer->memory, &stream->line.spans);
        if (stream->free_when_closed) stream_free(stream);
    }
    sealer->held = NULL;
    sealer->closed = NULL;
    sealer->held_large = sealer->held_count = 0;
}

static int flush(lane *sealer) {
    session *open = sealer->owner;
    if (!sealer->builder || (!sealer->held_count && builder_is_empty(sealer->builder))) return 0;
    bool has_block = !builder_is_empty(sealer->builder);
    sink payload = has_block ? builder_finish(sealer->builder) : (sink){0};
    int code = writer_flush_definitions(open->writer, has_block);
    pthread_mutex_lock(&open->out.lock);
    frame_header kind = {.section = TB_SECTION_EVENTS,
                         .codec = (uint8_t)open->writer->options.codec};
    if (!code && has_block) code = appender_add(&open->out, kind, payload, NULL);
    if (!code) mark_sealed(sealer);
    pthread_mutex_unlock(&open->out.lock);
    if (!code) {
        builder_end_run(sealer->builder);
        builder_reset(sealer->builder);
        release_slots(sealer);
    }
    open->retry_at = code ? tb_now() + RETRY_DELAY : 0;
    if (code && !open->waiters) return code;
    open->releases++;
    if (open->waiters) os_wake(&open->releases);
    return code;
}

static void hold(lane *sealer, slot *source) {
    if (source->sealing.held) return;
    source->sealing.held = true;
    source->sealing.next_held = sealer->held;
    sealer->held = source;
    sealer->held_count++;
    sealer->held_large += slot_is_large(source);
}

static int flush_if_full(lane *sealer) {
    bool full = builder_is_full(sealer->builder) || sealer->held_count >= MOST_HELD ||
                sealer->held_large >= lesser(MOST_HELD_LARGE, sealer->owner->pool.size / 2);
    return full ? flush(sealer) : 0;
}

static void continue_track(lane *sealer, track *line, const slot_start *start) {
    if (line->stream && line->next == start->first) return;
    builder_end_run(sealer->builder);
    track_restart(line, &sealer->memory, start);
}

/* Adds the records up to `commit`. Any that fail their hash are left out, which leaves a gap in
 * the event numbers: the host has written over them. */
static int consume(lane *sealer, slot *source, uint64_t commit) {
    struct slot_progress *done = &source->sealing;
    track *line = &source->owner->line;
    const uint64_t *records = slot_records(source);
    if (!done->begun) {
        continue_track(sealer, line, &source->start);
        done->verified = commit_empty(source->seed);
        done->begun = true;
    }
    size_t length = lesser(commit & COMMIT_LENGTH, source->capacity);
    if (commit_extend(done->verified, source->seed, records, length) == commit)
        done->verified = commit;
    length = done->verified & COMMIT_LENGTH;
    while (done->words_added < length && !done->spoiled) {
        int code = flush_if_full(sealer);
        if (code) return code;
        hold(sealer, source);
        sealer->memory.exhausted = false;
        size_t taken = builder_add(sealer->builder, line, records + done->words_added,
                                   length - done->words_added);
        if (!taken && sealer->memory.exhausted) {
            sealer->owner->retry_at = tb_now() + RETRY_DELAY;
            return ENOMEM;
        }
        done->spoiled = !taken;
        done->words_added += taken;
        done->events_added = line->next - source->start.first;
    }
    return 0;
}

static int drain(lane *sealer) {
    slot *oldest_first = NULL, **end = &sealer->backlog;
    sealer->queued = 0;
    for (slot *full = atomic_exchange(&sealer->queue, NULL), *next; full; full = next) {
        next = full->next;
        full->next = oldest_first;
        oldest_first = full;
    }
    while (*end) end = &(*end)->next;
    *end = oldest_first;
    for (slot *full; (full = sealer->backlog);) {
        int code = consume(sealer, full, full->last_commit);
        if (code) return code;
        sealer->backlog = full->next;
        hold(sealer, full);
        full->sealing.finished = true;
        full->owner->turns_sealed++;
        if ((code = flush_if_full(sealer))) return code;
    }
    return 0;
}

/* The slot that a stream is filling, if all its earlier ones have been consumed. */
static slot *slot_in_turn(const tb_stream *stream) {
    slot *current = stream->current;
    return current && current->owner == stream && current->turn == stream->turns_sealed ? current
                                                                                        : NULL;
}

static uint64_t commit_of(const slot *filling) {
    return le64toh(__atomic_load_n(&filling->area.words[SLOT_COMMIT], __ATOMIC_ACQUIRE));
}

/* `busy` is read again, because a signal handler can clear the limit in the midst of a write. */
static bool is_shut_out(const tb_stream *stream) {
    bool seems_so = stream->tenure == TENURE_ASKED && !stream->busy && !stream->limit;
    return seems_so && !stream->busy;
}

/* Takes large slots back from streams that are not in a write, so that idle threads cannot starve
 * busy ones. A write marks its stream busy and then reads its limit; here the limit is cleared and
 * then the mark is read. The fence makes one side see the other, at no cost to the hot path. */
static void reclaim(lane *sealer) {
    for (tb_stream *stream = sealer->streams; stream; stream = stream->next_in_lane) {
        const slot *current = stream->current;
        if (!current || !slot_is_large(current)) continue;
        atomic_compare_exchange_strong(&stream->tenure, &(uint32_t){TENURE_HELD}, TENURE_ASKED);
        stream->limit = 0;
    }
    if (!os_fence_all_threads()) return;
    int code = drain(sealer);
    for (tb_stream *stream = sealer->streams; stream && !code; stream = stream->next_in_lane) {
        slot *idle = is_shut_out(stream) ? slot_in_turn(stream) : NULL;
        if (!idle || !atomic_compare_exchange_strong(&stream->tenure, &(uint32_t){TENURE_ASKED},
                                                     TENURE_TAKEN))
            continue;
        /* Straight to the backlog: the stream may queue its next slot at any moment. */
        idle->last_commit = commit_of(idle);
        idle->next = NULL;
        sealer->backlog = idle;
        sealer->owner->pool.sealing += slot_is_large(idle);
        code = drain(sealer);
    }
}

static int drain_and_dismiss(lane *sealer) {
    tb_stream *closed = atomic_exchange(&sealer->leaving, NULL);
    int code = drain(sealer);
    for (tb_stream *next; closed; closed = next) {
        next = closed->next_in_writer;
        if (code || (code = stream_leave(closed))) lane_enqueue_closed(sealer, closed);
    }
    return code;
}

void lane_work(lane *sealer) {
    session *open = sealer->owner;
    lane_lock(sealer);
    if (drain_and_dismiss(sealer) == 0 && !sealer->queue) {
        if (pool_is_hoarded(&open->pool) && tb_now() >= sealer->next_reclaim) {
            reclaim(sealer);
            sealer->next_reclaim = tb_now() + RECLAIM_DELAY;
        }
        if (open->starved_at == open->releases + UINT64_C(1) || pool_is_low(&open->pool))
            flush(sealer);
    }
    lane_unlock(sealer);
}

/* Each slot that was being filled at the start is in turn after the first drain, or is queued by
 * the second. So the work is bounded, however busy the streams are. */
int lane_seal_all(lane *sealer) {
    lane_lock(sealer);
    int code = drain_and_dismiss(sealer);
    for (tb_stream *stream = sealer->streams; stream && !code; stream = stream->next_in_lane) {
        slot *current = slot_in_turn(stream);
        if (current) code = consume(sealer, current, commit_of(current));
    }
    if (!code) code = drain(sealer);
    if (!code) code = flush(sealer);
    lane_unlock(sealer);
    return code;
}

bool lane_admit(lane *sealer, tb_stream *stream) {
    lane_lock(sealer);
    if (!sealer->builder)
        sealer->builder = builder_new(&sealer->memory, stream->writer->options.codec);
    bool admitted = sealer->builder;
    if (admitted) {
        sealer->in_use = true;
        stream->next_in_lane = sealer->streams;
        if (sealer->streams) sealer->streams->link_in_lane = &stream->next_in_lane;
        *(stream->link_in_lane = &sealer->streams) = stream;
    }
    lane_unlock(sealer);
    return admitted;
}

/* The last drops need no slot, so that they are recorded even past the data limit. */
static int add_last_drops(lane *sealer, tb_stream *stream) {
    uint64_t words[MOST_DROP_WORDS];
    record_sink out = {.words = words};
    slot_start start;
    if (!stream_drop_record(stream, &out, &start)) return 0;
    continue_track(sealer, &stream->line, &start);
    if (!builder_add(sealer->builder, &stream->line, words, out.count)) return ENOMEM;
    stream->dropped.count = 0;
    stream->number_bias++;
    return 0;
}

/* The caller holds the lane's lock. The stream is let go at the next flush. */
int lane_dismiss(lane *sealer, tb_stream *stream) {
    int code = drain(sealer);
    if (!code) code = flush_if_full(sealer);
    if (!code) code = add_last_drops(sealer, stream);
    if (code) return code;
    builder_end_run(sealer->builder);
    *stream->link_in_lane = stream->next_in_lane;
    if (stream->next_in_lane) stream->next_in_lane->link_in_lane = stream->link_in_lane;
    stream->next_in_lane = sealer->closed;
    sealer->closed = stream;
    sealer->held_count++;
    return 0;
}
