#include "formats/otf2/chunk.h"

/* After damage, a run is believed once it has so many timestamps in order, or so many events. */
enum { CONFIRMING_STAMPS = 4, CONFIRMING_EVENTS = 64 };

/* A search gives up on a chunk once its attempts have read it so many times over. */
enum { MOST_REREADS = 16 };

/* Longer runs of zeros at a chunk's end count as padding only if no event is missing. */
enum { USUAL_PADDING = 128 };

/* Damage up to this size can be one wrong record, and what shares its timestamp. */
enum { USUAL_RECORDS = 128 };

typedef struct {
    const uint8_t *end;
    uint64_t events, time;
} run_end;

/* Sound records in a row. */
typedef struct {
    run_end last;               /* after its last event */
    run_end before_stamp;       /* without the events that have the last event's time */
    const uint8_t *last_event;  /* where that began, with its timestamp */
    const uint8_t *stop;        /* the first record that is not sound */
    uint64_t stamps, stop_time; /* `stop_time` is set if time went back there */
    size_t work;
    bool went_back;
} run;

static inline bool take_sound_record(byte_cursor *in, bool tolerant, size_t *work) {
    uint8_t type = take_u8(in);
    const otf2_event_type *known = &otf2_event_types[type];
    if (known->bare) {
        take_compressed(in, *known->layout == '8' ? 8 : 4);
        return !in->failed;
    }
    if (!known->layout && (!tolerant || type < EVENT_BUFFER_FLUSH)) return false;
    byte_cursor body = take_body(in);
    if (body.failed) return false;
    *work += bytes_left(&body);
    return otf2_fits(body, known->layout, !tolerant);
}

static inline bool take_sound_event(byte_cursor *in, bool tolerant, size_t *work) {
    if (*in->at == EVENT_ATTRIBUTES &&
        (!take_sound_record(in, tolerant, work) || !bytes_left(in) || *in->at == EVENT_ATTRIBUTES))
        return false;
    return take_sound_record(in, tolerant, work);
}

/* Follows records from a timestamp at `start`. A trial stops once it is convinced. */
static inline run follow(const otf2_chunk *chunk, const uint8_t *start, bool tolerant, bool trial) {
    run found = {.last = {start, 0, chunk->time}, .last_event = start};
    found.before_stamp = found.last;
    byte_cursor in = {start, chunk->bytes.end, chunk->bytes.big_endian, false};
    for (uint64_t time = chunk->time; found.stop = in.at, bytes_left(&in);) {
        if (trial && (found.stamps == CONFIRMING_STAMPS || found.last.events == CONFIRMING_EVENTS))
            break;
        if (*in.at == EVENT_TIMESTAMP) {
            in.at++;
            uint64_t stamp = take_u64(&in);
            if (in.failed) break;
            found.stop_time = stamp;
            if ((found.went_back = stamp < time)) break;
            time = stamp;
            found.stamps++;
            continue;
        }
        if (!found.stamps || !take_sound_event(&in, tolerant, &found.work)) break;
        if (time != found.last.time) found.before_stamp = found.last;
        found.last_event = found.last.end;
        found.last = (run_end){in.at, found.last.events + 1, time};
    }
    return found;
}

static run try_run(const otf2_chunk *chunk, const uint8_t *start) {
    return follow(chunk, start, chunk->tolerant, true);
}

static run whole_run(const otf2_chunk *chunk, const uint8_t *start, bool tolerant) {
    return follow(chunk, start, tolerant, false);
}

static bool only_zeros(const uint8_t *at, const uint8_t *end) {
    return at == end || (!*at && memcmp(at, at + 1, (size_t)(end - at - 1)) == 0);
}

static bool has_all_events(const otf2_chunk *chunk, const run *found) {
    return chunk->events + found->last.events == chunk->promised;
}

static bool stops_at_end_mark(const otf2_chunk *chunk, const run *found) {
    const uint8_t *at = found->stop, *end = chunk->bytes.end;
    if (at == end || *at != MARK_END_OF_FILE) return false;
    if (at + 1 == end) return true;
    return at[1] == MARK_END_OF_BUFFER && (has_all_events(chunk, found) || only_zeros(at + 2, end));
}

static bool stops_at_padding(const otf2_chunk *chunk, const run *found) {
    const uint8_t *end = chunk->bytes.end;
    bool uncountable = chunk->damage_end || chunk->promised == OTF2_UNDEFINED;
    return chunk->full &&
           (has_all_events(chunk, found) || (uncountable && end - found->stop < USUAL_PADDING)) &&
           only_zeros(found->stop, end);
}

static bool stops_well(const otf2_chunk *chunk, const run *found) {
    return stops_at_end_mark(chunk, found) || stops_at_padding(chunk, found);
}

static bool is_confirmed(const otf2_chunk *chunk, const run *found) {
    if (!found->last.events) return false;
    if (found->stamps == CONFIRMING_STAMPS || found->last.events == CONFIRMING_EVENTS) return true;
    bool broken_off = chunk->bytes.end - found->stop < TIMESTAMP_SIZE || !*found->stop;
    return (found->stamps > 1 && broken_off) || stops_well(chunk, found);
}

/* The next timestamp from `at` on that the records after it confirm, or NULL. */
static const uint8_t *search(const otf2_chunk *chunk, const uint8_t *at, size_t *work) {
    const uint8_t *end = chunk->bytes.end;
    for (; at < end && (at = memchr(at, EVENT_TIMESTAMP, (size_t)(end - at))); at++) {
        run found = try_run(chunk, at);
        if (is_confirmed(chunk, &found)) return at;
        *work += found.work;
        if (*work > MOST_REREADS * bytes_left(&chunk->bytes)) break;
    }
    return NULL;
}

static bool is_record_type(uint8_t type) {
    return type == EVENT_TIMESTAMP || otf2_event_types[type].layout;
}

static bool is_cut_record(const otf2_chunk *chunk, const uint8_t *at) {
    byte_cursor in = {at, chunk->bytes.end, chunk->bytes.big_endian, false};
    if (take_u8(&in) == EVENT_ATTRIBUTES && !take_body(&in).failed) take_u8(&in);
    return !chunk->full && take_body(&in).failed;
}

/* Whether the damage that stopped a run, and lasts until `resume`, may have begun inside its last
 * event. It has not if a timestamp follows that, or one record that is wrong or cut. */
static bool doubts_last_event(const otf2_chunk *chunk, const run *found, const uint8_t *resume) {
    const uint8_t *end = found->last.end;
    if (!found->last.events || found->stop != end || end == chunk->bytes.end ||
        *end == EVENT_TIMESTAMP)
        return false;
    const char *layout = otf2_event_types[end[-2]].layout;
    bool has_no_fields =
        layout && !*layout &&
        end - found->last_event == (*found->last_event == EVENT_TIMESTAMP ? TIMESTAMP_SIZE + 2 : 2);
    if (!*end) return !end[-1] && !has_no_fields;
    return !is_record_type(*end) || (resume - end > USUAL_RECORDS && !is_cut_record(chunk, end));
}

/* If time goes back by less than it last went forward, the wrong timestamp may be either one. */
static bool doubts_last_time(const otf2_chunk *chunk, const run *found, bool well) {
    bool goes_on = found->went_back && chunk->bytes.end - found->stop > TIMESTAMP_SIZE &&
                   is_record_type(found->stop[TIMESTAMP_SIZE]);
    uint64_t next = well ? chunk->next_time : goes_on ? found->stop_time : 0;
    return next && next < found->last.time && next >= found->before_stamp.time;
}

static void note_damage(otf2_chunk *chunk, const uint8_t *from, const uint8_t *to) {
    if (!chunk->damage_end) chunk->damage_start = (size_t)(from - chunk->bytes.at);
    chunk->damage_end = (size_t)(to - chunk->bytes.at);
}

/* Unknown records are no damage if, with them, the chunk is exactly what its header says. */
static run first_run(otf2_chunk *chunk, const uint8_t *start) {
    run found = whole_run(chunk, start, chunk->tolerant);
    if (chunk->tolerant || stops_well(chunk, &found)) return found;
    run other = whole_run(chunk, start, true);
    chunk->needed_tolerance = has_all_events(chunk, &other) && stops_well(chunk, &other);
    return chunk->needed_tolerance ? other : found;
}

/* Keeps what can be believed of the run at `start`, and gives where the next one starts, or NULL.
 */
static const uint8_t *take_run(otf2_chunk *chunk, const uint8_t *start, size_t *work) {
    const uint8_t *base = chunk->bytes.at, *end = chunk->bytes.end;
    run found =
        chunk->damage_end ? whole_run(chunk, start, chunk->tolerant) : first_run(chunk, start);
    bool well = stops_well(chunk, &found), wrong_time = doubts_last_time(chunk, &found, well);
    run_end kept = wrong_time ? found.before_stamp : found.last;
    chunk->ended = stops_at_end_mark(chunk, &found);
    chunk->time = kept.time;
    const uint8_t *next = well || found.stop == end ? NULL : search(chunk, found.stop + 1, work);
    if (!well && !wrong_time && doubts_last_event(chunk, &found, next ? next : end))
        kept = (run_end){found.last_event, kept.events - 1, kept.time};
    chunk->events += kept.events;
    if (kept.events)
        *ARRAY_PUSH(chunk->stretches) =
            (otf2_stretch){(uint32_t)(start - base), (uint32_t)(kept.end - base)};
    if (!well || wrong_time) note_damage(chunk, kept.end, next ? next : end);
    return next;
}

void otf2_examine_chunk(otf2_chunk *chunk) {
    const uint8_t *base = chunk->bytes.at, *start;
    size_t work = 0;
    chunk->stretches.count = chunk->damage_end = 0;
    chunk->events = 0;
    chunk->ended = chunk->needed_tolerance = false;
    if (chunk->promised == OTF2_UNDEFINED) {
        start = search(chunk, base, &work);
        note_damage(chunk, base, start ? start : chunk->bytes.end);
    } else {
        start = base + CHUNK_HEADER;
    }
    while (start) start = take_run(chunk, start, &work);
}
