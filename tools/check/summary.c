#include "check/summary.h"

#include <inttypes.h>

static void put_loss(output *out, const tb_report *sum) {
    if (sum->lost_events) {
        put_counted(out, sum->end_proved ? "" : "at least ", sum->lost_events, "event");
        put(out, " lost");
    } else if (sum->end_proved) {
        put(out, sum->dropped_events ? "nothing written is lost" : "nothing lost");
    } else {
        put(out, "loss unknown");
    }
}

void put_headline(output *out, const findings_style *style, const tally_of_files *tally) {
    const tb_report *sum = &tally->sum;
    put_text(out,
             text_bytes(style->output && sum->repaired ? style->output : style->given->paths[0]));
    if (style->given->count > 1) put_format(out, " and %zu more", style->given->count - 1);
    put_format(out, sum->repaired ? ": repaired (was %s), " : ": %s, ", verdict_name(sum->verdict));
    put_loss(out, sum);
    put_counted(out, "\n  ", sum->events, "event");
    if (sum->streams) put_counted(out, " in ", sum->streams, "stream");
    if (sum->end > sum->start) put(out, " over "), put_duration(out, sum->end - sum->start);
    put_counted(out, "; ", sum->files, "file");
    put(out, ", ");
    put_size(out, sum->bytes);
    const char *separator = ": ";
    for (tb_verdict verdict = TB_CLEAN; sum->files > 1 && verdict <= TB_UNSUPPORTED; verdict++) {
        if (!tally->by_verdict[verdict] || tally->by_verdict[TB_CLEAN] == sum->files) continue;
        put(out, separator);
        put_count(out, tally->by_verdict[verdict]);
        put_format(out, " %s", verdict_name(verdict));
        separator = ", ";
    }
    put_char(out, '\n');
    if (sum->dropped_events) {
        put_counted(out, "  ", sum->dropped_events, "event");
        put(out, " dropped while recording; tbdump --type drop shows where\n");
    }
    if (style->flags & TB_QUICK) put(out, "  Only checksums were verified.\n");
    if (style->clean_means)
        put_format(out, "  This format has no checksums: %s.\n", style->clean_means);
}

static void put_plan(output *out, const findings_style *style, const tb_report *report) {
    bool is_done = report->repaired;
    if (report->tail_bytes) {
        bool cuts = style->flags & TB_TRUNCATE_BAD_TAIL;
        put_format(out, "; %s a bad tail of ",
                   cuts      ? is_done ? "removed" : "would remove"
                   : is_done ? "kept"
                             : "would keep");
        put_size(out, report->tail_bytes);
    }
    if (report->journal_events) {
        put_counted(out, is_done ? "; added " : "; would add ", report->journal_events, "event");
        put(out, " from the journal");
    }
    if (!style->clean_means)
        put(out, is_done ? "; wrote a new index" : "; would write a new index");
}

void put_file_line(output *out, const findings_style *style, const tb_report *report) {
    put(out, "  ");
    put_text(out, text_bytes(report->path));
    put_format(out, ": %s", verdict_name(report->verdict));
    if (report->is_spare_copy) put(out, ", a spare copy that is not counted");
    if (style->verbose && !report->failure) put_counted(out, ", ", report->events, "event");
    if (report->repaired ||
        (style->job == JOB_PLAN && report->verdict > TB_LIVE && !report->failure))
        put_plan(out, style, report);
    else if (report->journal_events && !style->verbose)
        put_counted(out, "; its journal holds ", report->journal_events, "more event");
    put_char(out, '\n');
}

void put_next_step(output *out, const findings_style *style, const tally_of_files *tally) {
    if (style->job == JOB_REPAIR ||
        !(tally->by_verdict[TB_INTERRUPTED] + tally->by_verdict[TB_DAMAGED]))
        return;
    put(out, style->job == JOB_PLAN ? "Nothing was changed. Next: " : "Next: ");
    if (style->next_step) {
        put_format(out, "%s\n", style->next_step);
        return;
    }
    bool cuts =
        style->job == JOB_PLAN ? style->flags & TB_TRUNCATE_BAD_TAIL : tally->sum.tail_bytes > 0;
    put(out, cuts ? "tbrepair --truncate-bad-tail" : "tbrepair");
    if (style->output) put(out, " -o "), put_shell_word(out, style->output);
    for (size_t i = 0; i < style->given->count; i++) {
        put_char(out, ' ');
        put_shell_word(out, style->given->paths[i]);
    }
    put_char(out, '\n');
}
