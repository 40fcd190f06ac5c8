#include "formats/perf/walk.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "formats/perf/framing.h"
#include "formats/perf/inflate.h"

enum { PROGRESS_STEP = 4 << 20, UPDATE_NAME = 2 };

typedef struct {
    perf_walk *walk;
    perf_layout *layout;
    format_pass *pass;
    framing from;
    inflater inflater;
    record_source source;
    uint64_t orphans, first_orphan; /* compressed records that depend on a lost one */
    bool is_tail_bad;
} walker;

static uint64_t total_loss(const kernel_losses *losses) {
    return losses->discarded +
           (losses->overflowed > losses->summed_up ? losses->overflowed : losses->summed_up);
}

uint64_t count_kernel_loss(kernel_losses *losses, const perf_record *record, bool big_endian) {
    uint64_t before = total_loss(losses), count = lost_count(record, big_endian);
    if (record->header.type == PERF_RECORD_LOST)
        losses->overflowed += count;
    else if (record->time)
        losses->discarded += count;
    else if (!(record->header.misc & MISC_FILTERED_OUT))
        losses->summed_up += count;
    return total_loss(losses) - before;
}

static void count_sample(walker *state, const perf_record *record) {
    tb_report *report = &state->pass->report;
    perf_walk *walk = state->walk;
    if (!report->events++ || record->time < report->start) report->start = record->time;
    if (record->time > report->end) report->end = record->time;
    if (record->sample.tid == walk->last_thread && report->streams) return;
    walk->last_thread = record->sample.tid;
    if (walk->threads.count < state->pass->memory / 16 / ID_MAP_COST)
        id_map_set(&walk->threads, record->sample.tid, 1);
    report->streams = walk->threads.count;
}

static void update_event(perf_layout *layout, byte_cursor in) {
    uint64_t what = take_u64(&in), event = id_map_get(&layout->event_of_id, take_u64(&in));
    tb_bytes name = take_string(&in);
    if (what == UPDATE_NAME && event && !in.failed) event_name_set(layout, event - 1, name);
}

static void take_definition(perf_layout *layout, const perf_record *record) {
    byte_cursor in = record_body(record, layout->big_endian);
    uint32_t type = record->header.type;
    /* A later event would change how the earlier samples are read. */
    if (type == RECORD_ATTR && layout->is_pipe && !layout->pass->report.events)
        layout_add_event(layout, in);
    if (type == RECORD_BUILD_ID) build_id_parse(layout, record->header.misc, in);
    if (type == RECORD_EVENT_UPDATE) update_event(layout, in);
    if (type != RECORD_FEATURE) return;
    uint64_t feature = take_u64(&in);
    feature_parse(layout, feature, in);
}

static void deliver(walker *state, const perf_record *record) {
    perf_walk *walk = state->walk;
    if (record->header.type == PERF_RECORD_SAMPLE)
        count_sample(state, record);
    else if (record->header.type < RECORD_ATTR)
        state->pass->report.dropped_events +=
            count_kernel_loss(&walk->losses, record, state->layout->big_endian);
    else
        take_definition(state->layout, record);
    if (walk->sink) walk->sink->on_record(walk->sink->context, record, &state->source);
}

/* In the directory form, the message says which file it is about. */
__attribute__((format(printf, 3, 4))) static void tell(const walker *state, flaw found,
                                                       const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    bool is_within = strcmp(state->source.path, state->pass->path) != 0;
    pass_flaw(state->pass, found, "%s%s%s", is_within ? basename(state->source.path) : "",
              is_within ? ": " : "", message);
}

static flaw loss_at(walker *state, flaw_kind kind, uint64_t offset, uint64_t length) {
    const record_sink *sink = state->walk->sink;
    bool is_growing = kind == FLAW_NO_END && state->pass->live;
    if (sink && sink->on_loss && !is_growing) sink->on_loss(sink->context);
    return (flaw){kind, NULL, offset, length, kind == FLAW_NO_END ? 0 : TB_UNKNOWN};
}

static void inflate_piece(walker *state, tb_bytes piece) {
    uint64_t offset = state->source.offset;
    if (!inflater_feed(&state->inflater, piece, state->pass->memory)) {
        if (!state->orphans++) state->first_orphan = offset;
        return;
    }
    perf_record record;
    state->source.was_compressed = true;
    while (!pass_failed(state->pass) && inflater_next(&state->inflater, state->layout, &record))
        deliver(state, &record);
    state->source.was_compressed = false;
    if (state->inflater.is_too_wide)
        pass_fail(state->pass, TB_MEMORY, "its zstd window is too large; raise --memory");
    else if (state->inflater.is_broken)
        tell(state, loss_at(state, FLAW_EVENTS_LOST, offset, piece.size),
             "the compressed record at byte %" PRIu64 " does not decode to records", offset);
}

/* What a damaged compressed record still gives. True if only its size was wrong. */
static bool salvage_piece(walker *state, uint64_t length, bool has_resumed) {
    bool big_endian = state->layout->big_endian;
    tb_bytes bytes = framing_peek(&state->from, LARGEST_RECORD);
    record_header header = header_at(bytes.data, big_endian);
    if (bytes.size < RECORD_HEADER || !is_compressed(header.type)) return false;
    bool is_cut = !has_resumed && header.size > bytes.size;
    if (has_resumed && length <= bytes.size && length != header.size) {
        tb_bytes whole = {bytes.data, (size_t)length}, piece = piece_of(whole, big_endian);
        if (is_whole_blocks(piece)) {
            inflate_piece(state, piece);
            return true;
        }
    }
    if (header.size < bytes.size) bytes.size = header.size;
    size_t good = before_zeros(bytes, state->source.offset);
    if (is_cut || good + RECORD_HEADER <= bytes.size)
        inflate_piece(state, piece_of((tb_bytes){bytes.data, good}, big_endian));
    return false;
}

static void tell_bad_tail(walker *state, uint64_t start) {
    const framing *from = &state->from;
    uint64_t end = from->claimed_end > start ? from->claimed_end : from->limit;
    state->is_tail_bad = true;
    if (from->claimed_end > start && end <= from->limit)
        tell(state, loss_at(state, FLAW_EVENTS_LOST, start, end - start),
             "the last %" PRIu64 " bytes of records, from byte %" PRIu64 ", are damaged",
             end - start, start);
    else
        tell(state, loss_at(state, FLAW_NO_END, start, from->limit - start),
             "the records break off at byte %" PRIu64 ", and the %" PRIu64
             " bytes after it hold no whole one",
             start, from->limit - start);
}

static void skip_damage(walker *state) {
    framing *from = &state->from;
    uint64_t start = from->in.offset;
    uint32_t type =
        header_at(window_peek(&from->in, RECORD_HEADER).data, state->layout->big_endian).type;
    bool has_resumed = framing_resume(from), is_mended = false;
    uint64_t end = from->in.offset, length = end - start;
    if (is_compressed(type) && !state->inflater.is_broken) {
        window_seek(&from->in, start);
        is_mended = salvage_piece(state, length, has_resumed);
        window_seek(&from->in, end);
    }
    is_mended |= has_resumed && length == RECORD_HEADER; /* too short for a sample or a piece */
    if (is_mended) {
        tell(state, (flaw){FLAW_HARMLESS, NULL, start, RECORD_HEADER, 0},
             "the header of the record at byte %" PRIu64 " is damaged", start);
        return;
    }
    state->inflater.is_broken = true;
    if (!has_resumed)
        tell_bad_tail(state, start);
    else
        tell(state, loss_at(state, FLAW_EVENTS_LOST, start, length),
             "%" PRIu64 " bytes at byte %" PRIu64 " hold no valid record", length, start);
}

static bool is_at_end(walker *state) {
    framing *from = &state->from;
    uint64_t offset = from->in.offset;
    if (is_only_text_left(from, 0)) {
        tell(state, (flaw){FLAW_HARMLESS, NULL, offset, from->limit - offset, 0},
             "text follows the last record at byte %" PRIu64 "; perf's stderr was captured too",
             offset);
        return true;
    }
    return offset == from->claimed_end ||
           (from->has_features && features_start_at(state->layout, offset));
}

static void walk_records(walker *state) {
    framing *from = &state->from;
    perf_record record;
    for (uint64_t shown = 0; from->in.offset < from->limit && !pass_failed(state->pass);) {
        state->source.offset = from->in.offset;
        if (framing_accept(from, &record)) {
            if (is_compressed(record.header.type))
                inflate_piece(state, piece_of(record.bytes, state->layout->big_endian));
            else
                deliver(state, &record);
            window_skip(&from->in, record.header.size + record.payload);
        } else if (from->in.error || is_at_end(state)) {
            break;
        } else {
            skip_damage(state);
        }
        if (from->in.offset - shown < PROGRESS_STEP) continue;
        shown = from->in.offset;
        pass_progress(state->pass, state->walk->bytes_before + shown, state->pass->report.bytes);
    }
}

static void finish_stream(walker *state, bool is_cut) {
    const inflater *rest = &state->inflater;
    uint64_t end = state->from.in.offset;
    if (state->orphans)
        tell(state,
             loss_at(state, FLAW_EVENTS_LOST, state->first_orphan, end - state->first_orphan),
             "%" PRIu64 " compressed records from byte %" PRIu64 " on depend on the lost bytes",
             state->orphans, state->first_orphan);
    else if (!is_cut && !rest->is_broken && rest->start != rest->end)
        tell(state, loss_at(state, FLAW_NO_END, end, 0),
             "the compressed data ends within a record");
    errno = state->from.in.error;
    if (errno)
        pass_fail(state->pass, TB_SYSTEM, "cannot read past byte %" PRIu64 " of %s", end,
                  state->source.path);
    state->walk->bytes_before += state->from.in.file_size;
    inflater_close(&state->inflater);
    window_close(&state->from.in);
}

static bool start_stream(walker *state, perf_walk *walk, const char *path) {
    *state = (walker){walk, walk->layout, walk->layout->pass, .from.layout = walk->layout};
    /* A check looks at little of a sample that holds a copy of the stack. */
    if (!window_open(&state->from.in, path, FRAMING_WINDOW, walk->sink ? 0 : WINDOW_MAP))
        return pass_fail(state->pass, TB_SYSTEM, "cannot read %s", path);
    state->from.limit = state->from.in.file_size;
    state->source = (record_source){.path = path, .file = state->from.in.file};
    return true;
}

void walk_part(perf_walk *walk, const char *path) {
    walker state;
    if (!start_stream(&state, walk, path)) return;
    walk_records(&state);
    finish_stream(&state, state.is_tail_bad || !walk->layout->is_end_verified);
}

static void tell_lost_features(const walker *state, uint64_t offset) {
    const perf_layout *layout = state->layout;
    bool has_ids = !layout->is_promised[FEATURE_BUILD_IDS] || layout->is_intact[FEATURE_BUILD_IDS];
    if (layout->lost_features)
        tell(state, (flaw){FLAW_NAMES_LOST, NULL, offset, layout->file_size - offset, 0},
             "%u of the %u feature sections after byte %" PRIu64 " are cut or damaged%s",
             layout->lost_features, layout->promised_features, offset,
             has_ids ? "" : ", the build ids among them");
}

/* True if the records were cut short. */
static bool judge_end(walker *state) {
    perf_layout *layout = state->layout;
    uint64_t end = state->from.in.offset, claimed = layout->data_end;
    if (state->is_tail_bad && claimed && claimed <= end) end = claimed;
    bool has_table = end == claimed || features_start_at(layout, end);
    if (has_table && !layout->is_end_verified && !layout->lost_features) features_read(layout, end);
    if (has_table && end != claimed)
        tell(state, (flaw){FLAW_HARMLESS, NULL, 0, FILE_HEADER_SIZE, 0},
             "the header has the wrong data size: the records end at byte %" PRIu64, end);
    if (has_table)
        tell_lost_features(state, end);
    else if (!claimed)
        tell(state, loss_at(state, FLAW_NO_END, end, 0),
             "the header's data size is 0: perf record %s",
             state->pass->live ? "has not finished" : "was killed, or its disk was full");
    else if (!state->is_tail_bad)
        tell(state, loss_at(state, FLAW_NO_END, end, 0),
             "the file ends at byte %" PRIu64 ", but its header has records up to %" PRIu64, end,
             claimed);
    return !has_table;
}

void walk_main_file(perf_walk *walk, const char *path) {
    walker state;
    perf_layout *layout = walk->layout;
    if (!start_stream(&state, walk, path)) return;
    bool is_header_right = layout->is_end_verified && features_start_at(layout, layout->data_end);
    state.from.limit = is_header_right ? layout->data_end : layout->file_size;
    state.from.claimed_end = layout->data_end;
    state.from.has_features = !layout->is_pipe;
    window_seek(&state.from.in, layout->data_start);
    walk_records(&state);
    bool is_cut = state.is_tail_bad || state.pass->live;
    if (!layout->is_pipe && !pass_failed(state.pass) && !state.from.in.error)
        is_cut |= judge_end(&state);
    if (layout->is_pipe && state.pass->live && !state.is_tail_bad)
        tell(&state, (flaw){FLAW_UNCLOSED, NULL, state.from.limit, 0, 0},
             "perf record has not finished");
    else if (layout->is_pipe && !layout->events.count && !is_cut)
        tell(&state, loss_at(&state, FLAW_NO_END, state.from.limit, 0),
             "the file ends before it defines an event");
    finish_stream(&state, is_cut);
}
