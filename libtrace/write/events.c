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

static ALWAYS_INLINE uint64_t commit_after(const tb_stream *stream, const record_sink *written) {
    return commit_with(stream->commit, written->hash, written->used - stream->used);
}

static ALWAYS_INLINE void advance(tb_stream *stream, const record_sink *written, uint64_t time,
                                  uint64_t commit) {
    stream->commit = commit;
    stream->time = time;
    stream->number_bias -= written->used - stream->used - 1;
    stream->used = (uint32_t)written->used;
}

bool stream_commit(tb_stream *stream, const record_sink *written, uint64_t time) {
    journal_file *journal = &stream->bound->journal;
    journal_area area = stream->current->area;
    uint64_t commit = commit_after(stream, written);
    if (!journal_mirror(journal, area, SLOT_HEADER_WORDS + stream->used,
                        written->used - stream->used) ||
        !journal_store(journal, area, SLOT_COMMIT, commit))
        return false;
    advance(stream, written, time, commit);
    return true;
}

static tb_status store_slowly(tb_stream *stream, const record *event) {
    record_sink out = stream_sink(stream);
    bool is_valid = record_encode(&out, event, stream->time, stream->highest);
    if (is_valid && stream_commit(stream, &out, event->time)) return TB_OK;
    stream_count_drop(stream, event->time, 1, is_valid ? TB_DROP_NO_ROOM : TB_DROP_REFUSED);
    return is_valid ? TB_DROPPED : TB_INVALID;
}

/* `event` has no fields if its type is not known. */
static NEVER_INLINE tb_status write_slowly(tb_stream *stream, const record *event, bool is_wrong) {
    PROTECT_ERRNO;
    const _Atomic uint32_t *highest = stream->writer->names.highest;
    stream->highest = (id_limits){highest[TB_SECTION_STRINGS], highest[TB_SECTION_LOCATIONS]};
    size_t size = is_wrong ? 0 : record_bound(event, stream->highest);
    tb_status status = stream_make_room(stream, event->time, size);
    if (RELAXED(stream->retired)) return release(stream), status;
    if (size && status == TB_OK) status = store_slowly(stream, event);
    uint32_t kind = event->fields ? event->fields->kind : 0;
    if (kind == TB_DROP && size && status == TB_DROPPED && stream->dropped.count &&
        event->values[DROP_COUNT].u)
        stream_count_drop(stream, event->time, event->values[DROP_COUNT].u - 1, TB_DROP_REFUSED);
    if (kind != TB_DROP || (size && status == TB_OK))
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
static ALWAYS_INLINE tb_status write_long(tb_stream *stream, const record event, bool is_wrong) {
    size_t size = is_wrong ? 0 : record_bound(&event, stream->highest);
    record_sink out = stream_sink(stream);
    if (UNLIKELY(!size || out.used + size > limit_of(stream) ||
                 !record_encode(&out, &event, stream->time, stream->highest))) {
        const record copy = event; /* so that `event` itself can stay in registers */
        return write_slowly(stream, &copy, is_wrong);
    }
    uint64_t commit = commit_after(stream, &out);
    publish(out.records, commit);
    advance(stream, &out, event.time, commit);
    stream->depth = depth_after(stream->depth, event.fields->kind, event.values);
    release(stream);
    return TB_OK;
}

static NEVER_INLINE tb_status enter_long(tb_stream *stream, uint64_t time, uint64_t label,
                                         label_kind labelled) {
    static const layout fields = {.kind = TB_ENTER};
    return write_long(stream, (record){time, label, labelled, TB_ENTER, &fields, NULL}, !label);
}

static NEVER_INLINE tb_status exit_long(tb_stream *stream, uint64_t time) {
    static const layout fields = {.kind = TB_EXIT};
    return write_long(stream, (record){time, 0, LABEL_NONE, TB_EXIT, &fields, NULL}, false);
}

/* The stream is claimed. False if the record has to be a long one, or there is no room. */
static ALWAYS_INLINE bool write_short(tb_stream *stream, uint64_t time, unsigned tag,
                                      uint64_t label) {
    uint64_t delta = time - stream->time;
    uint32_t limit = limit_of(stream);
    if (UNLIKELY(stream->used >= limit || delta >= DELTA_LIMIT)) return false;
    stream->time = time;
    record_sink out = stream_sink(stream);
    stream->depth = depth_after(stream->depth, tag == TAG_EXIT ? TB_EXIT : TB_ENTER, NULL);
    record_put(&out, short_record(tag, label, delta));
    publish(out.records, stream->commit = commit_with(stream->commit, out.hash, 1));
    stream->used = (uint32_t)out.used;
    release(stream);
    return true;
}

tb_status tb_enter(tb_stream *stream, uint64_t time, tb_name name) {
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    bool is_short =
        LIKELY(name - 1 < stream->highest.name) && write_short(stream, time, TAG_ENTER_ID, name);
    return LIKELY(is_short) ? TB_OK : enter_long(stream, time, name, LABEL_NAME);
}

tb_status tb_enter_frame(tb_stream *stream, uint64_t time, uint64_t code) {
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    bool is_short =
        LIKELY(code - 1 < (UINT64_C(1) << SHORT_LABEL_BITS) - 1)
            ? write_short(stream, time, TAG_ENTER_ADDRESS, code)
            : TB_IS_LOCATION(code) && frame_exists(code, stream->highest) &&
                  write_short(stream, time, TAG_ENTER_ID, SHORT_LOCATION | (uint32_t)code);
    return LIKELY(is_short) ? TB_OK : enter_long(stream, time, code, LABEL_FRAME);
}

tb_status tb_exit(tb_stream *stream, uint64_t time) {
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    return LIKELY(write_short(stream, time, TAG_EXIT, 0)) ? TB_OK : exit_long(stream, time);
}

tb_status tb_instant(tb_stream *stream, uint64_t time, tb_name name) {
    static const layout fields = {.kind = TB_INSTANT};
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    return write_long(stream, (record){time, name, LABEL_NAME, TB_INSTANT, &fields, NULL}, !name);
}

tb_status tb_counter(tb_stream *stream, uint64_t time, tb_name name, int64_t value) {
    static const layout fields = {.kind = TB_COUNTER, .count = 1, .types = {TB_SIGNED}};
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    const tb_value own = {.i = value};
    return write_long(stream, (record){time, name, LABEL_NAME, TB_COUNTER, &fields, &own}, !name);
}

static ALWAYS_INLINE const layout *layout_of(const tb_writer *writer, tb_type type) {
    if (type - 1 < LAST_KIND) return &kind_layouts[type];
    bool exists =
        type - KIND_SLOTS < atomic_load_explicit(&writer->type_count, memory_order_acquire);
    return exists ? &writer->layouts[type - KIND_SLOTS] : NULL;
}

static ALWAYS_INLINE tb_status write_any(tb_stream *stream, uint64_t time, tb_type type,
                                         label_kind labelled, uint64_t label,
                                         const tb_value *values, size_t count) {
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    const layout *fields = layout_of(stream->writer, type);
    bool is_wrong = !fields || count != fields->count || (count && !values) ||
                    (!label && fields->kind == TB_ENTER);
    if (!is_wrong && fields->kind == TB_EXIT) label = 0;
    return write_long(stream,
                      (record){time, label, label ? labelled : LABEL_NONE, type, fields, values},
                      is_wrong);
}

tb_status tb_write(tb_stream *stream, uint64_t time, tb_type type, tb_name name,
                   const tb_value *values, size_t count) {
    if (type == TB_ENTER && !count) return tb_enter(stream, time, name);
    if (type == TB_EXIT && !count) return tb_exit(stream, time);
    return write_any(stream, time, type, LABEL_NAME, name, values, count);
}

tb_status tb_write_frame(tb_stream *stream, uint64_t time, tb_type type, uint64_t code,
                         const tb_value *values, size_t count) {
    if (type == TB_ENTER && !count) return tb_enter_frame(stream, time, code);
    if (type == TB_EXIT && !count) return tb_exit(stream, time);
    return write_any(stream, time, type, LABEL_FRAME, code, values, count);
}

tb_status tb_sample(tb_stream *stream, uint64_t time, tb_name name, tb_stack stack,
                    uint64_t weight) {
    return tb_write(stream, time, TB_SAMPLE, name,
                    (tb_value[]){{.stack = stack}, {.u = weight}, {.u = 0}}, 3);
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
