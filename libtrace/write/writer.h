/* How the parts of a writer fit together.
 *
 *   tb_stream --fills--> slot --queued on--> lane --block--> appender --> file
 *
 * A tb_writer holds what outlives a fork; its session is one file with its journal and threads.
 * Locks are taken in this order: lifecycle, adoption, the queue, a lane, the writer, the appender,
 * the journal. */
#ifndef WRITE_WRITER_H
#define WRITE_WRITER_H

#include "format/block_builder.h"
#include "write/pool.h"
#include "write/registry.h"

typedef struct session session;

/* Seals the streams that are assigned to it. */
typedef struct {
    session *owner;
    _Atomic(slot *) queue;        /* handed over, newest first */
    _Atomic(tb_stream *) leaving; /* closed, and not dismissed yet; linked by next_in_writer */
    _Atomic uint32_t queued, wakeups, thread_state;
    _Atomic bool in_use; /* it has had a stream */
    _Atomic bool asleep;
    pthread_t thread;

    pthread_mutex_t turnstile, lock; /* the rest is under `lock` */
    budget memory;
    block_builder *builder;
    slot *backlog; /* taken from the queue, oldest first */
    slot *held;    /* have records in the builder */
    uint32_t held_large, held_count;
    tb_stream *streams, *closed;
    uint64_t next_reclaim;
} lane;

enum { THREAD_NONE, THREAD_STARTING, THREAD_RUNNING, THREAD_STOPPED };

struct session {
    tb_writer *writer;
    _Atomic uint32_t *gate; /* all ones while this process may write; 0 after fork or finish */
    char *path;
    os_file file;
    os_lock file_lock;
    budget memory;
    ledger account;
    size_t closed_tallies; /* since `account` last forgot them; under the appender's lock */
    appender out;
    journal_file journal;
    slot_pool pool;
    lane *lanes;
    uint32_t lane_count;
    pthread_t keeper;
    _Atomic uint32_t keeper_state;

    _Atomic uint32_t releases; /* moves whenever slots come free, or a try at that fails */
    pthread_mutex_t queue;     /* writes that lack a slot wait here, so a release wakes only one */
    _Atomic uint32_t waiters;
    _Atomic uint64_t starved_at; /* `releases` plus one, when a wait last began, */
    _Atomic uint64_t stalled_at; /* and when one last ran out */
    _Atomic uint64_t retry_at;   /* after a failed append: until then, nobody waits */
};

/* Whether a lane may take a large slot back from its stream; see reclaim() in lane.c. */
enum { TENURE_HELD, TENURE_ASKED, TENURE_TAKEN };

struct tb_stream {
    /* The hot path reads only these. Limits of ids are brought up to date by the slow path. */
    uint64_t *records;
    _Atomic(_Atomic uint32_t *) gate;
    uint64_t time, commit, seed;
    uint32_t used;
    _Atomic uint32_t limit; /* for `used`; 0 sends the next write down the slow path */
    uint32_t depth;
    id_limits highest;
    _Atomic bool busy;
    const layout *layouts; /* the writer's */
    uint32_t type_limit;

    uint64_t number_bias; /* the next event's number, less `used` */
    _Atomic(slot *) current;
    uint64_t turn;
    uint64_t join_at;     /* in a forked child that failed to join: the time of the next try */
    _Atomic bool retired; /* its thread has seen the finish, and changes nothing any more */
    _Atomic uint32_t tenure;
    _Atomic uint64_t interrupted; /* calls refused where they could not be counted below */
    struct {
        uint64_t count, from, to;
        uint32_t cause, depth_before, lowest_depth;
    } dropped;

    tb_writer *writer;
    tb_stream_options options;
    tb_stream *next_in_writer, **link_in_writer;
    session *bound; /* NULL in a forked child, until the stream joins its file */
    uint32_t id;
    slot *home, *second_home; /* a signal-safe stream cannot wait while its home is sealed */
    lane *sealer;

    /* The lane's, kept off the cache lines that the writing thread uses. */
    _Alignas(64) track line;
    uint64_t turns_sealed;
    bool free_when_closed;
    tb_stream *next_in_lane, **link_in_lane;
};

struct tb_writer {
    tb_writer_options options; /* its strings are the writer's own */
    char *directory;
    pthread_rwlock_t lifecycle; /* written only by finish */
    tb_error outcome;           /* of finish */
    tb_writer *next;

    pthread_mutex_t adoption; /* held while a forked child's streams are joined for them */
    pthread_mutex_t turnstile, lock;
    _Atomic(session *) current;
    session *inherited; /* the parent's, in a forked child that has no file yet */
    _Atomic bool forked, finished;
    registry names;
    uint32_t own_process, parent_process;
    uint64_t fork_time;
    uint64_t first_tie, next_tie; /* see ticks.c */
    tb_stream *streams;
    layout *layouts;             /* by type */
    _Atomic uint32_t type_count; /* of those that were defined */
};

/* The turnstile keeps a busy holder from taking the lock again before a waiter has had it. */
static inline void lock_in_turn(pthread_mutex_t *turnstile, pthread_mutex_t *lock) {
    pthread_mutex_lock(turnstile);
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(turnstile);
}

/* Naps are counted and not the clock, which also runs while the process is stopped. */
enum { LONGEST_NAP = 20 * MILLISECOND };
static inline uint64_t nap_length(uint64_t start) {
    return lesser(tb_now() - start, 2 * LONGEST_NAP);
}

static inline uint64_t writer_patience(const tb_writer *writer) {
    return (uint64_t)writer->options.stall_ms * MILLISECOND;
}

/* writer.c. The session of this process, which a forked child starts here; NULL if there can be
 * none. The caller holds no lock but `lifecycle`. */
session *writer_session(tb_writer *writer, tb_error *error);
tb_status writer_refuse_null(tb_error *error);

/* define.c. The caller holds the writer's lock. */
uint32_t writer_own_process(tb_writer *writer);
int writer_flush_definitions(tb_writer *writer, bool before_block); /* takes the lock itself */

/* ticks.c. The caller holds the writer's lock. */
bool ticks_start(tb_writer *writer);
void ticks_keep_tied(tb_writer *writer, bool before_block);

/* fork.c */
void writer_init_locks(tb_writer *writer);
void writers_add(tb_writer *writer);
void writers_remove(tb_writer *writer);

/* session.c */
session *session_open(tb_writer *writer, tb_error *error);
int session_sync(session *open);
int session_complete(session *open);
void session_free(session *open, bool remove_files);

/* threads.c */
int keeper_start(session *open);
void lane_start_thread(lane *sealer);
void threads_stop(session *open);

/* Gets a lane to work: by its thread or, if it has none and `may_block`, here and now. */
void lane_wake(lane *sealer, bool may_block);

/* lane.c. Those that give an int give 0 or an errno, and can be tried again. */
void lane_enqueue(lane *sealer, slot *full);
void lane_enqueue_closed(lane *sealer, tb_stream *stream);
void lane_work(lane *sealer);
int lane_seal_all(lane *sealer);
bool lane_admit(lane *sealer, tb_stream *stream);
int lane_dismiss(lane *sealer, tb_stream *stream);
void lane_lock(lane *sealer);
void lane_unlock(lane *sealer);

/* room.c. The caller has the stream to itself. */
tb_status stream_make_room(tb_stream *stream, uint64_t time, size_t words);
void stream_count_drop(tb_stream *stream, uint64_t time, uint64_t count, tb_drop_cause cause);
void stream_hand_over(tb_stream *stream);

/* Encodes the record of the drops so far, if there were any, and says where it starts from. */
bool stream_drop_record(tb_stream *stream, record_sink *out, slot_start *start);

static ALWAYS_INLINE record_sink stream_sink(const tb_stream *stream) {
    return (record_sink){stream->records + stream->used, 0,
                         commit_hash_from(stream->seed, stream->used)};
}

static inline uint64_t stream_next_number(const tb_stream *stream) {
    return stream->number_bias + stream->used;
}

/* stream.c. Those that give an int give 0 or an errno. */
int stream_join(tb_stream *stream, session *open);
int stream_leave(tb_stream *stream);
void stream_forget_parent(tb_stream *stream);
void stream_return_homes(tb_stream *stream, session *open);
void stream_free(tb_stream *stream);

/* events.c. Commits the long record that stands after the committed ones. */
bool stream_commit(tb_stream *stream, const record_sink *written, uint64_t time);

#endif
