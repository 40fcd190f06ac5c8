/* The calls that write events. The hot path has no system call, lock, atomic read-modify-write
 * or allocation; whatever is unusual is left to room.c. */
#include "base/error.h"
#include "write/writer.h"

#define RELAXED(field) atomic_load_explicit(&(field), memory_order_relaxed)

/* Only a signal handler can find a stream busy, so ordering against the compiler is enough. */
static ALWAYS_INLINE bool claim(tb_stream *stream) {
    if (UNLIKELY(RELAXED(stream->busy))) return false;
    atomic_store_explicit(&stream->busy, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

static ALWAYS_INLINE void release(tb_stream *stream) {
    atomic_store_explicit(&stream->busy, false, memory_order_release);
}

static ALWAYS_INLINE uint32_t limit_of(tb_stream *stream) {
    return RELAXED(stream->limit) & RELAXED(*RELAXED(stream->gate));
}

/* With this one store the event survives the process. */
static ALWAYS_INLINE void publish(uint64_t *records, uint64_t commit) {
    __atomic_store_n(records + SLOT_COMMIT - SLOT_HEADER_WORDS, htole64(commit), __ATOMIC_RELEASE);
}

static ALWAYS_INLINE uint64_t commit_after(const tb_stream *stream, size_t words) {
    uint64_t sum = 0;
    const uint64_t *records = stream->records + stream->used;
#pragma GCC unroll 4
    for (size_t i = 0; i < words; i++)
        sum += commit_term(stream->seed, stream->used + i, le64toh(records[i]));
    return stream->commit + (sum << COMMIT_LENGTH_BITS) + words;
}

static ALWAYS_INLINE void advance(tb_stream *stream, size_t words, uint64_t time, uint64_t commit) {
    stream->commit = commit;
    stream->time = time;
    stream->used += (uint32_t)words;
    stream->number_bias -= words - 1;
}

bool stream_commit(tb_stream *stream, size_t words, uint64_t time) {
    journal_file *journal = &stream->bound->journal;
    journal_area area = stream->current->area;
    uint64_t commit = commit_after(stream, words);
    if (!journal_mirror(journal, area, SLOT_HEADER_WORDS + stream->used, words) ||
        !journal_store(journal, area, SLOT_COMMIT, commit))
        return false;
    advance(stream, words, time, commit);
    return true;
}

static ALWAYS_INLINE size_t checked_size(const record *event, uint32_t highest_name) {
    bool named = event->labelled != LABEL_NAME || event->label <= highest_name;
    bool labelled = event->labelled != LABEL_NONE || event->fields->kind != TB_ENTER;
    return named && labelled ? record_size(event, highest_name) : 0;
}

static NEVER_INLINE tb_status write_slowly(tb_stream *stream, const record *event) {
    PROTECT_ERRNO;
    stream->highest_name = stream->writer->names.highest[TB_SECTION_STRINGS];
    size_t size = event->fields ? checked_size(event, stream->highest_name) : 0;
    tb_status status = stream_make_room(stream, event->time, size);
    if (RELAXED(stream->retired)) return release(stream), status;
    if (status == TB_OK) {
        record_encode(stream->records + stream->used, size, event);
        if (!stream_commit(stream, size, event->time)) {
            stream_count_drop(stream, event->time, 1, TB_DROP_NO_ROOM);
            status = TB_DROPPED;
        }
    }
    uint32_t kind = event->fields ? event->fields->kind : 0;
    if (kind == TB_DROP && status == TB_DROPPED && stream->dropped.count &&
        event->values[DROP_COUNT].u)
        stream_count_drop(stream, event->time, event->values[DROP_COUNT].u - 1, TB_DROP_REFUSED);
    if (kind != TB_DROP || status == TB_OK)
        stream->depth = depth_after(stream->depth, kind, event->values);
    stream->dropped.lowest_depth = (uint32_t)lesser(stream->dropped.lowest_depth, stream->depth);
    release(stream);
    return status;
}

static NEVER_INLINE tb_status refuse_reentry(tb_stream *stream) {
    if (!stream) return TB_INVALID;
    stream->interrupted++;
    stream->limit = 0;
    return TB_DROPPED;
}

/* The stream is claimed. */
static ALWAYS_INLINE tb_status write_long(tb_stream *stream, const record event) {
    size_t size = checked_size(&event, stream->highest_name);
    if (UNLIKELY(!size || stream->used + size > limit_of(stream))) {
        const record copy = event; /* so that `event` itself can stay in registers */
        return write_slowly(stream, &copy);
    }
    uint64_t *records = stream->records;
    record_encode(records + stream->used, size, &event);
    uint64_t commit = commit_after(stream, size);
    publish(records, commit);
    advance(stream, size, event.time, commit);
    stream->depth = depth_after(stream->depth, event.fields->kind, event.values);
    release(stream);
    return TB_OK;
}

static ALWAYS_INLINE record make_record(uint64_t time, tb_type type, const layout *fields,
                                        label_kind labelled, uint64_t label,
                                        const tb_value *values) {
    bool bare = !label || (fields && fields->kind == TB_EXIT);
    return (record){time, bare ? 0 : label, bare ? LABEL_NONE : labelled, type, fields, values};
}

static NEVER_INLINE tb_status enter_long(tb_stream *stream, uint64_t time, uint64_t label,
                                         label_kind labelled) {
    static const layout fields = {.kind = TB_ENTER};
    return write_long(stream, make_record(time, TB_ENTER, &fields, labelled, label, NULL));
}

static NEVER_INLINE tb_status exit_long(tb_stream *stream, uint64_t time) {
    static const layout fields = {.kind = TB_EXIT};
    return write_long(stream, make_record(time, TB_EXIT, &fields, LABEL_NONE, 0, NULL));
}

static ALWAYS_INLINE tb_status write_span_edge(tb_stream *stream, uint64_t time, unsigned tag,
                                               uint64_t label) {
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    uint64_t delta = time - stream->time;
    uint32_t used = stream->used;
    uint64_t labels =
        tag == TAG_ENTER_NAME ? stream->highest_name : (UINT64_C(1) << SHORT_LABEL_BITS) - 1;
    if (UNLIKELY(used >= limit_of(stream) || delta >= DELTA_LIMIT ||
                 (tag != TAG_EXIT && label - 1 >= labels)))
        return tag == TAG_EXIT ? exit_long(stream, time)
                               : enter_long(stream, time, label, (label_kind)(tag - TAG_EXIT));
    uint64_t word = short_record(tag, label, delta), *records = stream->records;
    stream->time = time;
    stream->depth = depth_after(stream->depth, tag == TAG_EXIT ? TB_EXIT : TB_ENTER, NULL);
    records[used] = htole64(word);
    publish(records, stream->commit = commit_add(stream->commit, stream->seed, used, word));
    stream->used = used + 1;
    release(stream);
    return TB_OK;
}

tb_status tb_enter(tb_stream *stream, uint64_t time, tb_name name) {
    return write_span_edge(stream, time, TAG_ENTER_NAME, name);
}

tb_status tb_enter_frame(tb_stream *stream, uint64_t time, uint64_t code) {
    return write_span_edge(stream, time, TAG_ENTER_FRAME, code);
}

tb_status tb_exit(tb_stream *stream, uint64_t time) {
    return write_span_edge(stream, time, TAG_EXIT, 0);
}

tb_status tb_instant(tb_stream *stream, uint64_t time, tb_name name) {
    static const layout fields = {.kind = TB_INSTANT};
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    return write_long(stream, make_record(time, TB_INSTANT, &fields, LABEL_NAME, name, NULL));
}

tb_status tb_counter(tb_stream *stream, uint64_t time, tb_name name, int64_t value) {
    static const layout fields = {.kind = TB_COUNTER, .count = 1, .types = {TB_SIGNED}};
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    return write_long(
        stream, make_record(time, TB_COUNTER, &fields, LABEL_NAME, name, &(tb_value){.i = value}));
}

static tb_status write_any(tb_stream *stream, uint64_t time, tb_type type, label_kind labelled,
                           uint64_t label, const tb_value *values) {
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    const tb_writer *writer = stream->writer;
    const layout *fields = type && type <= LAST_KIND ? &kind_layouts[type] : NULL;
    if (type - KIND_SLOTS < atomic_load_explicit(&writer->type_count, memory_order_acquire))
        fields = &writer->layouts[type - KIND_SLOTS];
    record event = make_record(time, type, fields, labelled, label, values);
    return fields ? write_long(stream, event) : write_slowly(stream, &event);
}

tb_status tb_write(tb_stream *stream, uint64_t time, tb_type type, tb_name name,
                   const tb_value *values) {
    if (type == TB_ENTER) return tb_enter(stream, time, name);
    if (type == TB_EXIT) return tb_exit(stream, time);
    return write_any(stream, time, type, LABEL_NAME, name, values);
}

tb_status tb_write_frame(tb_stream *stream, uint64_t time, tb_type type, uint64_t code,
                         const tb_value *values) {
    if (type == TB_ENTER) return tb_enter_frame(stream, time, code);
    if (type == TB_EXIT) return tb_exit(stream, time);
    return write_any(stream, time, type, LABEL_FRAME, code, values);
}

tb_status tb_sample(tb_stream *stream, uint64_t time, tb_name name, tb_stack stack,
                    uint64_t weight) {
    const tb_value values[] = {{.stack = stack}, {.u = weight}, {.u = 0}};
    return write_any(stream, time, TB_SAMPLE, LABEL_NAME, name, values);
}

uint32_t tb_depth(const tb_stream *stream) {
    return stream ? stream->depth : 0;
}

tb_status tb_unwind(tb_stream *stream, uint64_t time, uint32_t depth) {
    if (!stream) return TB_INVALID;
    tb_status worst = TB_OK;
    for (uint32_t open = stream->depth; open > depth; open--) {
        tb_status status = tb_exit(stream, time);
        if (status != TB_OK) worst = status;
    }
    return worst;
}
