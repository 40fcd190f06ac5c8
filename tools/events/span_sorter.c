#include "events/span_sorter.h"

void sort_pair(void *sorting, const trace_event *first, const trace_event *last) {
    size_t words = event_words(first) + (last ? event_words(last) : 0);
    uint64_t *room = sorter_append_numbered(sorting, first->track->index, first->time,
                                            ~pair_end(first, last), words * sizeof *room);
    room = event_save(room, first);
    if (last) event_save(room, last);
}

void replay_sorted(sorter *sorting, track *const *tracks, pair_callback *take, void *context) {
    sort_scan *scan = sort_scan_open(sorting, 0);
    for (const sort_record *pair; (pair = sort_scan_next(scan));) {
        loaded_event first, last;
        track *owner = tracks[sorted_track(pair)];
        const uint64_t *rest = event_load(record_data(pair), owner, &first);
        bool paired = rest < record_data(pair) + whole_words(pair->data_size);
        if (paired) event_load(rest, owner, &last);
        take(context, &first.event, paired ? &last.event : NULL);
    }
    sort_scan_close(scan);
    sorter_free(sorting);
}
