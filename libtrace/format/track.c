#include "format/track.h"

enum { MOST_UNKNOWN_LISTED = 4096 };

void track_open_unknown(track *line, budget *memory, uint64_t count) {
    size_t listed = lesser(count, MOST_UNKNOWN_LISTED);
    if (listed && !ARRAY_RESERVE(memory, &line->spans, line->spans.count + listed)) listed = 0;
    if (listed < count) {
        line->hidden += line->spans.count + count - listed;
        line->spans.count = 0;
    }
    while (listed--)
        line->spans.items[line->spans.count++] = span_labelled(LABEL_NONE, 0, line->time);
}

void track_restart(track *line, budget *memory, const slot_start *start) {
    line->stream = start->stream;
    line->clock = start->clock;
    line->next = start->first;
    line->time = start->time;
    line->hidden = line->spans.count = 0;
    track_open_unknown(line, memory, start->depth);
}
