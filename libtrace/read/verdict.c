/* What the findings about a file add up to (spec/rules.md). */
#include "read/trace.h"

bool trace_end_is_proved(const trace *source) {
    if (source->end.closed) return source->end.end_proved;
    return source->live || source->journal.state == RECOVERY_COMPLETE;
}

bool trace_loss_is_recorded(const trace *source) {
    return source->end.closed && source->account.sums.lost <= source->end.recorded.lost;
}

static bool ends_with_closing_footer(const trace *source) {
    return source->end.closed && source->end.closing_sequence + 1 == source->scanned.next_sequence;
}

bool fault_is_crash_tail(const trace *source, const fault *found) {
    return found->broken >= RULE_HEADER && found->broken <= RULE_OWN_FRAME &&
           found->position >= source->scanned.synced && !ends_with_closing_footer(source);
}

static bool has_unrepaired_loss(const trace *source) {
    recovery_state journal = source->journal.state;
    bool has_no_end = !source->end.closed && journal < RECOVERY_OTHER_BOOT &&
                      (source->size || journal == RECOVERY_HARMED);
    return source->account.sums.lost > source->end.recorded.lost || (has_no_end && !source->live);
}

static bool is_harmed(const trace *source) {
    const totals *sums = &source->account.sums, *recorded = &source->end.recorded;
    for (size_t i = 0; i < source->scanned.faults.count; i++)
        if (!fault_is_crash_tail(source, &source->scanned.faults.items[i])) return true;
    return sums->lost_definitions > recorded->lost_definitions ||
           (source->account.repeated && !source->end.by_repair) ||
           (source->end.closed && !totals_agree(sums, recorded));
}

static tb_verdict verdict_of(const trace *source) {
    if (source->failure) return TB_UNSUPPORTED;
    recovery_state journal = source->journal.state;
    bool is_complete = ends_with_closing_footer(source) &&
                       (journal == RECOVERY_NO_JOURNAL || journal == RECOVERY_OTHER_FILES);
    if (source->live && !is_complete) return TB_LIVE;
    if (has_unrepaired_loss(source) || is_harmed(source)) return TB_DAMAGED;
    return is_complete ? TB_CLEAN : TB_INTERRUPTED;
}

tb_range trace_times(trace *source) {
    trace_nanoseconds(source, 0, 0); /* loading the clocks can replace the roots */
    if (source->times_generation == source->generation) return source->times;
    source->times_generation = source->generation;
    summary whole, part_of;
    summary_clear(&whole);
    cursor roots = cursor_over(source->roots.items, source->roots.count);
    for (index_entry entry; cursor_left(&roots) && index_entry_decode(&roots, &entry);)
        summary_merge(&whole, &entry.contents);
    for (size_t i = 0; i < source->journal.frames.count; i++)
        if (summary_of_frame(&part_of, &source->journal.frames.items[i]))
            summary_merge(&whole, &part_of);
    if (!summary_times(source, &whole, &source->times)) source->times = (tb_range){0, 0};
    return source->times;
}

void trace_report(trace *source, tb_report *report) {
    *report = (tb_report){.path = source->file->path, .files = 1, .bytes = source->size};
    tb_range times = trace_is_readable(source) ? trace_times(source) : (tb_range){0, 0};
    if (source->account_generation != source->generation) audit_whole(source, false);
    trace_is_readable(source);
    report->verdict = verdict_of(source);
    report->failure = source->failure;
    if (source->failure) return;
    const totals *sums = &source->account.sums;
    report->file_id = source->id;
    report->start = times.first;
    report->end = times.last;
    report->streams = source->account.highest[TB_SECTION_STREAMS];
    report->events = sums->events - sums->drop_records;
    report->lost_events = sums->lost;
    report->dropped_events = sums->dropped;
    report->journal_events = source->journal.events;
    report->tail_bytes = source->live ? 0 : source->size - source->scanned.valid_end;
    report->end_proved = trace_end_is_proved(source);
    report->unrepaired_loss = has_unrepaired_loss(source);
}
