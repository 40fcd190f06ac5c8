/* A stream's life: opened, joined to its process's file, and closed. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "write/writer.h"

static _Atomic uint32_t closed_gate;

static int define_stream(tb_stream *stream) {
    tb_writer *writer = stream->writer;
    const tb_stream_options *options = &stream->options;
    bool is_thread = !(options->flags & TB_NOT_A_THREAD);
    pthread_mutex_lock(&writer->lock);
    tb_definition start = {
        .section = TB_SECTION_STREAMS,
        .stream = {options->name, options->process ? options->process : writer_own_process(writer),
                   options->clock,
                   options->thread || !is_thread ? options->thread : (uint64_t)gettid(),
                   options->flags & TB_NOT_A_THREAD}};
    /* The tally comes first: recovery takes a defined stream without one to be complete. */
    session *open = writer->current;
    pthread_mutex_lock(&open->out.lock);
    bool counted = ledger_tally(&open->account, writer->names.highest[TB_SECTION_STREAMS] + 1);
    pthread_mutex_unlock(&open->out.lock);
    bool is_ready = counted && start.stream.process &&
                    (options->clock != TB_TICKS_CLOCK || ticks_start(writer));
    stream->id = is_ready ? registry_define(&writer->names, &start) : 0;
    int code = stream->id ? 0 : counted ? writer->names.failure : ENOMEM;
    pthread_mutex_unlock(&writer->lock);
    return code;
}

void stream_return_homes(tb_stream *stream, session *open) {
    journal_return_home(&open->journal, stream->home);
    journal_return_home(&open->journal, stream->second_home);
}

int stream_join(tb_stream *stream, session *open) {
    bool is_signal_safe = stream->options.flags & TB_SIGNAL_SAFE;
    stream->home = stream->second_home = NULL;
    int code = journal_take_home(&open->journal, &stream->home);
    if (!code && is_signal_safe) code = journal_take_home(&open->journal, &stream->second_home);
    if (!code) code = define_stream(stream);
    stream->sealer = &open->lanes[(stream->id - 1) % open->lane_count];
    slot_start start = {.stream = stream->id, .clock = stream->options.clock};
    if (!code && !slot_begin(&open->journal, stream->home, &start)) code = ENOSPC;
    if (!code && !lane_admit(stream->sealer, stream)) code = ENOMEM;
    if (code) return stream_return_homes(stream, open), code;
    /* A write must not have to start the thread, and a signal-safe one cannot grow the pool. */
    lane_start_thread(stream->sealer);
    while (is_signal_safe && pool_grow(&open->pool)) continue;
    stream->bound = open;
    stream->gate = open->gate;
    return 0;
}

void stream_forget_parent(tb_stream *stream) {
    *stream = (tb_stream){.gate = &closed_gate,
                          .depth = stream->depth,
                          .writer = stream->writer,
                          .options = stream->options,
                          .next_in_writer = stream->next_in_writer,
                          .link_in_writer = stream->link_in_writer};
}

void stream_free(tb_stream *stream) {
    ARRAY_FREE(&(budget){.used = SIZE_MAX}, &stream->line.spans);
    free((void *)stream->options.name);
    free(stream);
}

static void unlist(tb_stream *stream) {
    pthread_mutex_lock(&stream->writer->lock);
    *stream->link_in_writer = stream->next_in_writer;
    if (stream->next_in_writer) stream->next_in_writer->link_in_writer = stream->link_in_writer;
    pthread_mutex_unlock(&stream->writer->lock);
}

static tb_stream *open_stream(tb_writer *writer, const tb_stream_options *options,
                              tb_error *error) {
    session *open = writer_session(writer, error);
    if (!open) return NULL;
    if (options->flags & ~(uint32_t)(TB_SIGNAL_SAFE | TB_NOT_A_THREAD) || options->reserved ||
        options->clock >= TB_MAX_CLOCKS ||
        options->process > writer->names.highest[TB_SECTION_PROCESSES] ||
        (options->name && strlen(options->name) > TB_MAX_TEXT))
        return fail(error, TB_INVALID,
                    "%s: a stream's flag, clock or process does not exist, or its name is over 60 "
                    "KiB; see tb_stream_options",
                    open->path),
               NULL;
    tb_stream *stream = aligned_alloc(_Alignof(tb_stream), sizeof *stream);
    if (stream) {
        *stream = (tb_stream){.gate = &closed_gate, .writer = writer, .options = *options};
        stream->options.name = strdup(options->name ? options->name : "");
    }
    int code = stream && stream->options.name ? stream_join(stream, open) : ENOMEM;
    if (code && stream) stream_free(stream);
    if (code) return fail_system(error, code, open->path, "open a stream"), NULL;
    succeed(error);
    pthread_mutex_lock(&writer->lock);
    stream->next_in_writer = writer->streams;
    if (writer->streams) writer->streams->link_in_writer = &stream->next_in_writer;
    *(stream->link_in_writer = &writer->streams) = stream;
    pthread_mutex_unlock(&writer->lock);
    return stream;
}

tb_stream *tb_stream_open_with(tb_writer *writer, const tb_stream_options *given, tb_error *error) {
    PROTECT_HOST;
    tb_stream_options options;
    if (!writer) return writer_refuse_null(error), NULL;
    if (!options_adopt(&options, sizeof options, given, error)) return NULL;
    pthread_rwlock_rdlock(&writer->lifecycle);
    tb_stream *stream = open_stream(writer, &options, error);
    pthread_rwlock_unlock(&writer->lifecycle);
    return stream;
}

tb_stream *tb_stream_open(tb_writer *writer, const char *name) {
    return tb_stream_open_with(
        writer, &(tb_stream_options){.size = sizeof(tb_stream_options), .name = name}, NULL);
}

/* Its last record goes into a block, and its end is defined. The caller holds its lane's lock. */
int stream_leave(tb_stream *stream) {
    tb_writer *writer = stream->writer;
    uint64_t interrupted = atomic_exchange(&stream->interrupted, 0);
    if (interrupted) stream_count_drop(stream, stream->time, interrupted, TB_DROP_REFUSED);
    stream_hand_over(stream);
    int code = lane_dismiss(stream->sealer, stream);
    if (code) return code;
    stream->gate = &closed_gate;
    stream->bound = NULL;
    tb_definition end = {.section = TB_SECTION_ENDS,
                         .end = {stream->id, stream_next_number(stream)}};
    pthread_mutex_lock(&writer->lock);
    registry_define(&writer->names, &end); /* without it, a loss here could not be placed */
    pthread_mutex_unlock(&writer->lock);
    return 0;
}

static bool discard_if_unbound(tb_stream *stream) {
    tb_writer *writer = stream->writer;
    pthread_mutex_lock(&writer->adoption);
    bool is_unbound = !stream->bound;
    if (is_unbound) unlist(stream), stream_free(stream);
    pthread_mutex_unlock(&writer->adoption);
    return is_unbound;
}

/* A busy stream has slots to be sealed, and its thread need not wait for that, unless it has
 * refusals that the journal does not know of. */
static bool leave_to_sealer(tb_stream *stream) {
    lane *sealer = stream->sealer;
    if (stream->turn <= 1 || stream->interrupted || sealer->thread_state != THREAD_RUNNING ||
        sealer->owner->retry_at)
        return false;
    stream->busy = true; /* as in a write: the lane must not take the slot back meanwhile */
    stream_hand_over(stream);
    unlist(stream);
    stream->free_when_closed = true;
    lane_enqueue_closed(sealer, stream);
    lane_wake(sealer, true);
    return true;
}

/* A stream that cannot leave now, because the disk is full, stays until its writer finishes. */
static tb_status close_stream(tb_stream *stream) {
    if (stream->writer->finished || discard_if_unbound(stream)) return TB_OK;
    if (!*stream->gate) return TB_INVALID;
    if (leave_to_sealer(stream)) return TB_OK;
    lane *sealer = stream->sealer;
    lane_lock(sealer);
    int code = stream_leave(stream);
    if (!code) unlist(stream), stream->free_when_closed = true;
    lane_unlock(sealer);
    return code == ENOMEM ? TB_MEMORY : code ? TB_SYSTEM : TB_OK;
}

tb_status tb_stream_close(tb_stream *stream) {
    PROTECT_HOST;
    if (!stream) return TB_INVALID;
    tb_writer *writer = stream->writer;
    pthread_rwlock_rdlock(&writer->lifecycle);
    tb_status status = close_stream(stream);
    pthread_rwlock_unlock(&writer->lifecycle);
    return status;
}

uint32_t tb_stream_id(tb_stream *stream) {
    PROTECT_HOST;
    if (!stream) return 0;
    pthread_rwlock_rdlock(&stream->writer->lifecycle);
    session *open = writer_session(stream->writer, NULL);
    pthread_mutex_lock(&stream->writer->adoption);
    uint32_t id = open && (stream->bound || stream_join(stream, open) == 0) ? stream->id : 0;
    pthread_mutex_unlock(&stream->writer->adoption);
    pthread_rwlock_unlock(&stream->writer->lifecycle);
    return id;
}
