/* The calls that write events. The hot path has no system call, lock, atomic read-modify-write
 * or allocation; whatever is unusual is left to room.c. */
#include "base/error.h"
#include "write/writer.h"

#define RELAXED(field) atomic_load_explicit(&(field), memory_order_relaxed)

static const tb_value no_values[1];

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

/* Only after the commit: a signal handler may jump out of a write, and then close the writer. */
static ALWAYS_INLINE void advance(tb_stream *stream, size_t words, uint64_t commit) {
    stream->commit = commit;
    stream->number_bias -= words - 1;
    stream->used += (uint32_t)words;
}

/* With the first store the event survives the process. */
static ALWAYS_INLINE void publish(tb_stream *stream, const record_sink *written) {
    uint64_t commit = commit_with(stream->commit, written->hash, written->count);
    __atomic_store_n(stream->records + SLOT_COMMIT - SLOT_HEADER_WORDS, htole64(commit),
                     __ATOMIC_RELEASE);
    advance(stream, written->count, commit);
}

/* The same for a journal of any kind. */
bool stream_commit(tb_stream *stream, const record_sink *written, uint64_t time) {
    journal_file *journal = &stream->bound->journal;
    journal_area area = stream->current->area;
    uint64_t commit = commit_with(stream->commit, written->hash, written->count);
    if (!journal_mirror(journal, area, SLOT_HEADER_WORDS + stream->used, written->count) ||
        !journal_store(journal, area, SLOT_COMMIT, commit))
        return false;
    stream->time = time;
    advance(stream, written->count, commit);
    return true;
}

static tb_status store_slowly(tb_stream *stream, const record *event) {
    record_sink out = stream_sink(stream);
    bool is_valid = record_encode(&out, event, stream->time, stream->highest);
    if (is_valid && stream_commit(stream, &out, event->time)) return TB_OK;
    stream_count_drop(stream, event->time, 1, is_valid ? TB_DROP_NO_ROOM : TB_DROP_REFUSED);
    return is_valid ? TB_DROPPED : TB_INVALID;
}

static void refresh_limits(tb_stream *stream) {
    const tb_writer *writer = stream->writer;
    const _Atomic uint32_t *highest = writer->names.highest;
    stream->highest = (id_limits){highest[TB_SECTION_STRINGS], highest[TB_SECTION_LOCATIONS]};
    stream->layouts = writer->layouts;
    stream->type_limit = KIND_SLOTS + writer->type_count;
}

/* `event` has no fields if its type is not known. */
static NEVER_INLINE tb_status write_slowly(tb_stream *stream, const record *event, bool is_wrong) {
    PROTECT_ERRNO;
    refresh_limits(stream);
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

static ALWAYS_INLINE const layout *layout_of(const tb_writer *writer, tb_type type) {
    bool exists =
        type - 1 < LAST_KIND ||
        type - KIND_SLOTS < atomic_load_explicit(&writer->type_count, memory_order_acquire);
    return exists ? &writer->layouts[type] : NULL;
}

/* From here on the stream is claimed. There are three ways to write, each quicker and for fewer
 * events than the one before. This one takes any. */
static ALWAYS_INLINE tb_status write_any(tb_stream *stream, uint64_t time, tb_type type,
                                         label_kind labelled, uint64_t label,
                                         const tb_value *values, size_t count) {
    const layout *fields = layout_of(stream->writer, type);
    bool is_wrong = !fields || count != fields->count || (count && !values) ||
                    (!label && fields->kind == TB_ENTER);
    if (!is_wrong && fields->kind == TB_EXIT) label = 0;
    const record event = {time, label, label ? labelled : LABEL_NONE, type, fields, values};
    size_t size = is_wrong ? 0 : record_bound(&event, stream->highest);
    bool fits = size && stream->used + size <= limit_of(stream);
    record_sink out = fits ? stream_sink(stream) : (record_sink){0};
    if (UNLIKELY(!fits || !record_encode(&out, &event, stream->time, stream->highest))) {
        const record copy = event; /* so that `event` itself can stay in registers */
        return write_slowly(stream, &copy, is_wrong);
    }
    publish(stream, &out);
    stream->time = time;
    stream->depth = depth_after(stream->depth, fields->kind, values);
    release(stream);
    return TB_OK;
}

static NEVER_INLINE tb_status write_any_name(tb_stream *stream, uint64_t time, tb_type type,
                                             tb_name name, const tb_value *values, size_t count) {
    return write_any(stream, time, type, LABEL_NAME, name, values, count);
}

static NEVER_INLINE tb_status write_any_frame(tb_stream *stream, uint64_t time, tb_type type,
                                              uint64_t code, const tb_value *values, size_t count) {
    return write_any(stream, time, type, LABEL_FRAME, code, values, count);
}

/* For a plain layout, and an event that comes soon after the last. False if write_any has to look
 * at it. */
static ALWAYS_INLINE bool write_plain(tb_stream *stream, const record event) {
    uint64_t since = stream->time;
    if (UNLIKELY(event.time - since >= DELTA_LIMIT || !record_ids_exist(&event, stream->highest) ||
                 stream->used + record_fixed_words(&event) > limit_of(stream)))
        return false;
    record_sink out = stream_sink(stream);
    stream->time = event.time;
    record_put_head(&out, &event, since);
    for (size_t i = 0, count = event.fields->count; i < count; i++)
        record_put(&out, event.values[i].u);
    publish(stream, &out);
    release(stream);
    return true;
}

/* False if the record has to be a long one, or there is no room. */
static ALWAYS_INLINE bool write_short(tb_stream *stream, uint64_t time, unsigned tag,
                                      uint64_t label) {
    uint64_t delta = time - stream->time;
    uint32_t limit = limit_of(stream);
    if (UNLIKELY(stream->used >= limit || delta >= UINT64_C(1) << delta_bits(tag))) return false;
    stream->time = time;
    record_sink out = stream_sink(stream);
    stream->depth = depth_after(stream->depth, tag == TAG_EXIT ? TB_EXIT : TB_ENTER, NULL);
    record_put(&out, short_record(tag, label, delta));
    publish(stream, &out);
    release(stream);
    return true;
}

static ALWAYS_INLINE bool enter_short(tb_stream *stream, uint64_t time, label_kind labelled,
                                      uint64_t label) {
    if (labelled == LABEL_NAME)
        return LIKELY((uint32_t)label - 1 < stream->highest.name) &&
               write_short(stream, time, TAG_ENTER_ID, short_id((uint32_t)label, false));
    if (LIKELY(label - 1 < (UINT64_C(1) << SHORT_ADDRESS_BITS) - 1))
        return write_short(stream, time, TAG_ENTER_ADDRESS, label);
    return TB_IS_LOCATION(label) && frame_exists(label, stream->highest) &&
           write_short(stream, time, TAG_ENTER_ID, short_id((uint32_t)label, true));
}

/* The label may be one that was just defined. */
static NEVER_INLINE tb_status enter_again(tb_stream *stream, uint64_t time, uint64_t label,
                                          label_kind labelled) {
    refresh_limits(stream);
    if (enter_short(stream, time, labelled, label)) return TB_OK;
    return labelled == LABEL_NAME
               ? write_any_name(stream, time, TB_ENTER, (tb_name)label, no_values, 0)
               : write_any_frame(stream, time, TB_ENTER, label, no_values, 0);
}

tb_status tb_enter(tb_stream *stream, uint64_t time, tb_name name) {
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    return LIKELY(enter_short(stream, time, LABEL_NAME, name))
               ? TB_OK
               : enter_again(stream, time, name, LABEL_NAME);
}

tb_status tb_enter_frame(tb_stream *stream, uint64_t time, uint64_t code) {
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    return LIKELY(enter_short(stream, time, LABEL_FRAME, code))
               ? TB_OK
               : enter_again(stream, time, code, LABEL_FRAME);
}

tb_status tb_exit(tb_stream *stream, uint64_t time) {
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    return LIKELY(write_short(stream, time, TAG_EXIT, 0))
               ? TB_OK
               : write_any_name(stream, time, TB_EXIT, 0, no_values, 0);
}

static NEVER_INLINE tb_status write_named_slowly(tb_stream *stream, uint64_t time, tb_name name,
                                                 tb_type type, int64_t value) {
    const tb_value own = {.i = value};
    const layout *fields = &kind_layouts[type];
    return name ? write_any_name(stream, time, type, name, &own, fields->count)
                : write_slowly(stream, &(record){time, 0, LABEL_NAME, type, fields, &own}, true);
}

/* For a kind that needs a name, and has `count` numbers: one or none. */
static ALWAYS_INLINE tb_status write_named(tb_stream *stream, uint64_t time, tb_name name,
                                           tb_type type, uint8_t count, int64_t value) {
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    const record event = {time,
                          name,
                          LABEL_NAME,
                          type,
                          &(const layout){.count = count},
                          &(const tb_value){.i = value}};
    if (LIKELY(name) && write_plain(stream, event)) return TB_OK;
    return write_named_slowly(stream, time, name, type, value);
}

tb_status tb_instant(tb_stream *stream, uint64_t time, tb_name name) {
    return write_named(stream, time, name, TB_INSTANT, 0, 0);
}

tb_status tb_counter(tb_stream *stream, uint64_t time, tb_name name, int64_t value) {
    return write_named(stream, time, name, TB_COUNTER, 1, value);
}

static ALWAYS_INLINE bool write_if_plain(tb_stream *stream, uint64_t time, tb_type type,
                                         label_kind labelled, uint64_t label,
                                         const tb_value *values, size_t count) {
    if (UNLIKELY(type >= stream->type_limit || !values)) return false;
    const layout *fields = &stream->layouts[type];
    return fields->is_plain && LIKELY(count == fields->count) &&
           write_plain(stream,
                       (record){time, label, label ? labelled : LABEL_NONE, type, fields, values});
}

tb_status tb_write(tb_stream *stream, uint64_t time, tb_type type, tb_name name,
                   const tb_value *values, size_t count) {
    if (UNLIKELY(!count)) {
        if (type == TB_ENTER) return tb_enter(stream, time, name);
        if (type == TB_EXIT) return tb_exit(stream, time);
    }
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    if (LIKELY(write_if_plain(stream, time, type, LABEL_NAME, name, values, count))) return TB_OK;
    return write_any_name(stream, time, type, name, values, count);
}

tb_status tb_write_frame(tb_stream *stream, uint64_t time, tb_type type, uint64_t code,
                         const tb_value *values, size_t count) {
    if (UNLIKELY(!count)) {
        if (type == TB_ENTER) return tb_enter_frame(stream, time, code);
        if (type == TB_EXIT) return tb_exit(stream, time);
    }
    if (UNLIKELY(!stream || !claim(stream))) return refuse_reentry(stream);
    if (LIKELY(write_if_plain(stream, time, type, LABEL_FRAME, code, values, count))) return TB_OK;
    return write_any_frame(stream, time, type, code, values, count);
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
