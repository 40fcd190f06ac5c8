/* The page's timeline and message matrix. Where there are too many streams or ranks to draw,
 * neighbours share a lane or a cell. */
#include <inttypes.h>

#include "report/views.h"

enum { MOST_LANES = 200, MOST_MATRIX_SIDE = 64, MOST_LANE_NAME = 200 };

typedef struct {
    char *name; /* of its first stream */
    uint64_t streams, events, cut, earliest_end, latest_end;
    uint64_t columns[TIMELINE_COLUMNS];
    bool gaps[TIMELINE_COLUMNS];
} lane;

/* A column is ' ' if it has no event, '!' at a gap, and from 'A' on the logarithm of its events. */
static void put_lane(const summary *s, lane *l, output *out) {
    put(out, "{\"name\":");
    put_json(out, (tb_bytes){l->name, strnlen(l->name, MOST_LANE_NAME)});
    put_format(out,
               ",\"streams\":%" PRIu64 ",\"events\":%" PRIu64 ",\"cut\":%" PRIu64
               ",\"ends\":[%" PRIu64 ",%" PRIu64 "],\"columns\":\"",
               l->streams, l->events, l->cut,
               l->earliest_end - smaller(l->earliest_end, s->frame.origin),
               l->latest_end - smaller(l->latest_end, s->frame.origin));
    for (int i = 0; i < TIMELINE_COLUMNS; i++) {
        uint64_t level = l->columns[i] ? 63 - (uint64_t)__builtin_clzll(l->columns[i]) : 0;
        put_char(out, (char)(l->gaps[i] ? '!' : l->columns[i] ? 'A' + smaller(level, 25) : ' '));
    }
    put(out, "\"}");
    free(l->name);
    *l = (lane){0};
}

static void add_stream(lane *l, const row *stream) {
    tb_bytes fields = row_fields(stream);
    uint64_t end = stream->values[STREAM_LAST];
    if (!l->streams++) {
        l->name = owner_title(take_owner(&fields), BY_THREAD);
        l->earliest_end = end;
    }
    l->events += stream->values[STREAM_EVENTS];
    l->cut += stream->values[STREAM_CUT];
    l->earliest_end = smaller(l->earliest_end, end);
    l->latest_end = larger(l->latest_end, end);
}

/* False if the row is of a later stream. */
static bool add_activity(lane *l, const row *stream, const row *activity) {
    tb_bytes prefix = row_fields(stream), fields = row_fields(activity);
    if (bytes_compare(take_bytes(&fields, prefix.size), prefix)) return false;
    uint64_t column = smaller(take_number(&fields), TIMELINE_COLUMNS - 1);
    l->columns[column] += activity->values[0];
    l->gaps[column] |= activity->values[1] != 0;
    return true;
}

void put_timeline(const summary *s, output *out) {
    put_format(out, ",\n\"timeline\":{\"from\":%" PRIu64 ",\"column\":%" PRIu64 ",\"lanes\":[\n",
               s->frame.from - s->frame.origin, s->frame.column_width);
    row *activity = first_row(s->findings, ACTIVITY);
    uint64_t per_lane = (s->streams + MOST_LANES - 1) / MOST_LANES;
    lane l = {0};
    for (row *stream = first_row(s->findings, STREAMS); stream; stream = next_row(stream)) {
        if (l.streams && l.streams == per_lane) {
            put_lane(s, &l, out);
            put(out, ",\n");
        }
        add_stream(&l, stream);
        while (activity && add_activity(&l, stream, activity)) activity = next_row(activity);
    }
    if (l.streams) put_lane(s, &l, out);
    put(out, "]}");
    rows_stop(activity);
}

static uint64_t count_peers(const summary *s) {
    uint64_t ranks = 0;
    for (row *r = first_row(s->findings, MESSAGES); r; r = next_row(r))
        for (tb_bytes fields = row_fields(r); fields.size;)
            ranks = larger(ranks, take_number(&fields));
    return ranks;
}

/* Each cell is [row, column, messages, bytes, time at both ends]. */
void put_matrix(const summary *s, output *out) {
    uint64_t ranks = count_peers(s), per_cell = ranks ? (ranks - 1) / MOST_MATRIX_SIDE + 1 : 1;
    uint64_t(*cells)[TRAFFIC_VALUES] =
        tool_need(calloc((size_t)MOST_MATRIX_SIDE * MOST_MATRIX_SIDE, sizeof *cells));
    for (row *r = first_row(s->findings, MESSAGES); r; r = next_row(r)) {
        tb_bytes fields = row_fields(r);
        uint64_t sender = take_number(&fields), receiver = take_number(&fields);
        if (!sender || !receiver) continue;
        uint64_t *sums =
            cells[(sender - 1) / per_cell * MOST_MATRIX_SIDE + (receiver - 1) / per_cell];
        const uint64_t *sent = r->values, *received = sent + TRAFFIC_VALUES;
        sums[TRAFFIC_COUNT] += larger(sent[TRAFFIC_COUNT], received[TRAFFIC_COUNT]);
        sums[TRAFFIC_BYTES] += larger(sent[TRAFFIC_BYTES], received[TRAFFIC_BYTES]);
        sums[TRAFFIC_TIME] += sent[TRAFFIC_TIME] + received[TRAFFIC_TIME];
    }
    put_format(out, ",\n\"matrix\":{\"ranks\":%" PRIu64 ",\"per_cell\":%" PRIu64 ",\"cells\":[",
               ranks, per_cell);
    const char *separator = "";
    for (int i = 0; i < MOST_MATRIX_SIDE * MOST_MATRIX_SIDE; i++) {
        if (!cells[i][TRAFFIC_COUNT]) continue;
        put_format(out, "%s[%d,%d,%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]", separator,
                   i / MOST_MATRIX_SIDE, i % MOST_MATRIX_SIDE, cells[i][TRAFFIC_COUNT],
                   cells[i][TRAFFIC_BYTES], cells[i][TRAFFIC_TIME]);
        separator = ",";
    }
    put(out, "]}");
    free(cells);
}
