#include "read/problems.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "read/streams.h"
#include "read/tables.h"

#define REPAIR "run tbrepair"
#define REPAIR_KEEPS_REST "run tbrepair to record the loss and keep the rest"

static const struct {
    const char *cause, *remedy;
} rules[RULE_COUNT] = {
    [RULE_TRACEBOOK] = {"not a Tracebook file",
                        "check the path; a damaged trace needs a name that ends in .tb"},
    [RULE_VERSION] = {"written by a newer version of Tracebook",
                      "upgrade Tracebook; the file is left alone"},
    [RULE_HEADER] = {"no valid frame starts here", REPAIR},
    [RULE_LENGTH] = {"a frame is cut short, or claims an impossible length or offset", REPAIR},
    [RULE_CHECKSUM] = {"a frame fails its checksum", REPAIR},
    [RULE_OWN_FRAME] = {"frames of another file, or of an older state of this one", REPAIR},
    [RULE_IN_PLACE] = {"intact frames are not where they were written", REPAIR},
    [RULE_DECODES] = {"a frame has a good checksum, but contents that cannot be right", REPAIR},
    [RULE_INDEX] = {"the index does not match the frames", "run tbrepair to rebuild it"},
    [RULE_NO_GAP] = {"events are lost", REPAIR_KEEPS_REST},
    [RULE_NO_REPEAT] = {"events are stored twice, and read once", REPAIR},
    [RULE_DEFINED] = {"definitions are lost or out of range, and read as placeholders",
                      REPAIR_KEEPS_REST},
    [RULE_CLOSED] = {"the file was not closed", REPAIR},
    [RULE_END_PROVED] = {"what came after the last readable event is unknown", REPAIR_KEEPS_REST},
    [RULE_TOTALS] = {"the footer's totals do not match the frames", REPAIR},
    [RULE_JOURNAL] = {"the journal is not sound", REPAIR_KEEPS_REST},
};

const char *rule_cause(rule broken) {
    return rules[broken].cause;
}

tb_problem problem_at(rule broken, tb_status status, uint64_t offset) {
    return (tb_problem){
        .rule = broken, .status = status, .offset = offset, .from = TB_UNKNOWN, .to = TB_UNKNOWN};
}

void tell(tb_file *file, tb_problem problem, const char *format, ...) {
    shelf *owner = file->owner;
    char message[640];
    int length = problem.offset == TB_UNKNOWN
                     ? 0
                     : snprintf(message, sizeof message, "offset %" PRIu64 ": ", problem.offset);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - (size_t)length, format, arguments);
    va_end(arguments);
    problem.path = file->path;
    problem.message = message;
    if (problem.repaired) problem.remedy = "a repair has recorded this, and the rest is sound";
    if (!problem.remedy) problem.remedy = rules[problem.rule].remedy;
    bool is_worse =
        problem.status != TB_OK &&
        (!owner->worst.status || (owner->worst.status == TB_LOST && problem.status != TB_LOST));
    if (is_worse) {
        fail(&owner->worst, problem.status, "%s: %s; %s", file->path, message, problem.remedy);
        if (problem.status == TB_SYSTEM && file->loaded)
            owner->worst.system_error = file->loaded->failure_errno;
    }
    if (owner->on_problem) owner->on_problem(owner->context, &problem);
}

static void tell_system_failure(tb_file *file, int code, const char *subject) {
    tb_problem problem =
        problem_at(RULE_READABLE, code == ENOMEM ? TB_MEMORY : TB_SYSTEM, TB_UNKNOWN);
    char text[128];
    problem.remedy = system_remedy(code);
    if (code == ENOMEM) {
        problem.remedy = "allow more with --memory, or ask for less";
        tell(file, problem, "reading it needs more memory than is allowed");
    } else if (code == ENODATA) {
        problem.remedy = "name the directory that the profiler wrote to";
        tell(file, problem, "the directory holds no .tb file");
    } else if (code == ESPIPE) {
        problem.remedy = "save the trace to a file first";
        tell(file, problem, "not a regular file");
    } else {
        tell(file, problem, "cannot read %s: %s", subject ? subject : "it",
             strerror_r(code, text, sizeof text));
    }
}

void tell_failure(tb_file *file) {
    trace *source = file->loaded;
    if (source && (trace_is_readable(source) || source->told_failure)) return;
    if (source) source->told_failure = true;
    if (!source || source->failure_rule == RULE_READABLE) {
        tell_system_failure(file, source ? source->failure_errno : ENOMEM,
                            source ? source->failure_detail : NULL);
        return;
    }
    tb_problem problem =
        problem_at(source->failure_rule, source->failure, source->failure_position);
    const char *cause = source->failure_detail ? source->failure_detail : rules[problem.rule].cause;
    if (source->failure_detail) problem.remedy = "unpack it first";
    if (problem.rule == RULE_INDEX) {
        cause = "the file changed while it was being read";
        problem.remedy = "try again";
    }
    tell(file, problem, "%s", cause);
}

static bool costs_data(const trace *source) {
    return (source->account.sums.lost && !trace_loss_is_recorded(source)) ||
           (!source->end.closed && !trace_end_is_proved(source));
}

void tell_faults(trace *source) {
    const survey *scanned = &source->scanned;
    for (size_t i = 0; i < scanned->faults.count; i++) {
        fault found = scanned->faults.items[i];
        bool is_tail = found.size && found.position >= scanned->valid_end;
        if (source->live && is_tail) continue; /* a frame on its way */
        bool loses = costs_data(source) && found.broken != RULE_IN_PLACE;
        tb_problem problem = problem_at(found.broken, loses ? TB_LOST : TB_OK, found.position);
        problem.length = found.size;
        if (is_tail) problem.remedy = "run tbrepair --truncate-bad-tail";
        if (!found.size)
            tell(source->file, problem, "%s", rules[found.broken].cause);
        else
            tell(source->file, problem, "%s (%" PRIu64 " bytes%s)", rules[found.broken].cause,
                 found.size, is_tail ? ", to the end of the file" : "");
    }
    if (scanned->fault_count > scanned->faults.count)
        tell(source->file, problem_at(RULE_HEADER, TB_OK, TB_UNKNOWN),
             "%" PRIu64 " more bad stretches", scanned->fault_count - scanned->faults.count);
}

static tb_problem loss_problem(const trace *source, uint64_t count) {
    tb_problem problem = problem_at(RULE_NO_GAP, TB_LOST, TB_UNKNOWN);
    problem.lost = count;
    problem.repaired = trace_loss_is_recorded(source);
    return problem;
}

/* From the file's first event, as the tools count time. */
static void describe_time(trace *source, char *text, size_t size, const char *word, uint64_t time) {
    *text = 0;
    if (time == TB_UNKNOWN) return;
    time -= lesser(time, trace_times(source).first);
    snprintf(text, size, " %s %" PRIu64 ".%09" PRIu64 " s", word, time / SECOND, time % SECOND);
}

void tell_loss(trace *source, const loss *gap) {
    tb_problem problem = loss_problem(source, gap->count);
    const stream_state *stream = stream_state_of(source, gap->stream);
    if (!stream) {
        tell(source->file, problem, "%" PRIu64 " events are lost from the ends of streams",
             gap->count);
        return;
    }
    problem.stream = gap->stream;
    problem.first = gap->first;
    if (gap->from != TB_UNKNOWN) problem.from = trace_nanoseconds(source, gap->clock, gap->from);
    if (gap->to != TB_UNKNOWN) problem.to = trace_nanoseconds(source, gap->clock, gap->to);
    char from[48], to[48];
    describe_time(source, from, sizeof from, "after", problem.from);
    describe_time(source, to, sizeof to, "up to", problem.to);
    tell(source->file, problem,
         "stream %" PRIu32 " (%.200s) lost %" PRIu64 " events, numbers %" PRIu64 " to %" PRIu64
         "%s%s%s",
         gap->stream, stream->info.name, gap->count, gap->first, gap->first + gap->count - 1,
         *from || *to ? "," : "", from, to);
}

void tell_unplaced_loss(trace *source) {
    uint64_t left = source->account.sums.lost;
    for (size_t i = 0; i < source->account.losses.count; i++)
        left -= lesser(left, source->account.losses.items[i].count);
    if (left)
        tell(source->file, loss_problem(source, left),
             "%" PRIu64 " more events are lost, in gaps that are not listed", left);
}

static const char *why_unproved(const trace *source) {
    if (source->end.closed) return "the run's end was never seen";
    switch (source->journal.state) {
    case RECOVERY_NO_JOURNAL: return "the file has no end, and no journal (.tbj) beside it";
    case RECOVERY_OTHER_FILES:
        return "the file has no end, and its journal belongs to another file";
    case RECOVERY_UNUSABLE: return "the file has no end, and its journal is empty or damaged";
    case RECOVERY_HARMED: return "the file has no end, and its journal is damaged or out of date";
    default: return "the journal was written on another machine or before a restart";
    }
}

void tell_unproved_end(trace *source) {
    if (trace_end_is_proved(source)) return;
    tb_problem problem = problem_at(RULE_END_PROVED, TB_LOST, source->scanned.valid_end);
    problem.lost = TB_UNKNOWN;
    problem.repaired = source->end.closed;
    if (problem.repaired) problem.offset = TB_UNKNOWN;
    if (source->account.sums.events) problem.from = trace_times(source).last;
    char last[48];
    describe_time(source, last, sizeof last, "; the trace reaches", problem.from);
    tell(source->file, problem, "%s: %s%s", why_unproved(source), rules[RULE_END_PROVED].cause,
         last + (*last == ' '));
}

static tb_problem definition_problem(const trace *source, uint64_t position) {
    tb_problem problem = problem_at(RULE_DEFINED, TB_LOST, position);
    uint64_t recorded = source->end.recorded.lost_definitions;
    problem.repaired = recorded && source->account.sums.lost_definitions <= recorded;
    return problem;
}

void tell_lookup_failed(trace *source, uint32_t section, uint32_t id) {
    if (source->told_lost_sections >> section & 1 || !trace_is_readable(source)) return;
    source->told_lost_sections |= 1U << section;
    tell(source->file, definition_problem(source, TB_UNKNOWN), "%s, entry %" PRIu32 ": %s",
         tb_section_name(section), id, rules[RULE_DEFINED].cause);
}

static void tell_lost_definitions(void *context, uint32_t section, tb_range ids,
                                  uint64_t position) {
    trace *source = context;
    tb_problem problem = definition_problem(source, position);
    if (position != TB_UNKNOWN)
        tell(source->file, problem,
             "%s: %" PRIu64 " entries of this table do not decode, and read as placeholders",
             tb_section_name(section), ids.last);
    else
        tell(source->file, problem, "%s, entries %" PRIu64 " to %" PRIu64 ": %s",
             tb_section_name(section), ids.first, ids.last, rules[RULE_DEFINED].cause);
}

static void tell_state(trace *source) {
    const recovery *journal = &source->journal;
    const ending *end = &source->end;
    tb_problem problem = problem_at(RULE_CLOSED, TB_OK, source->scanned.valid_end);
    if (!end->closed && journal->state >= RECOVERY_HARMED)
        tell(source->file, problem, "%s; its journal holds %" PRIu64 " more events",
             rules[RULE_CLOSED].cause, journal->events);
    else if (!end->closed || end->closing_sequence + 1 != source->scanned.next_sequence ||
             journal->state >= RECOVERY_UNUSABLE)
        tell(source->file, problem, "%s",
             end->closed ? "closing, repairing or finalizing it was cut short"
                         : rules[RULE_CLOSED].cause);
    if (!end->closed &&
        (journal->state == RECOVERY_HARMED || journal->state == RECOVERY_UNUSABLE) &&
        journal->flaw_position != TB_UNKNOWN)
        tell(source->file, problem_at(RULE_JOURNAL, TB_LOST, TB_UNKNOWN),
             "%s, from its offset %" PRIu64, rules[RULE_JOURNAL].cause, journal->flaw_position);
    if (source->account.repeated && !end->by_repair)
        tell(source->file, problem_at(RULE_NO_REPEAT, TB_OK, TB_UNKNOWN), "%" PRIu64 " %s",
             source->account.repeated, rules[RULE_NO_REPEAT].cause);
    if (end->closed && source->account.sums.lost <= end->recorded.lost &&
        !totals_agree(&source->account.sums, &end->recorded))
        tell(source->file, problem_at(RULE_TOTALS, TB_OK, end->position), "%s",
             rules[RULE_TOTALS].cause);
}

void tell_everything(trace *source) {
    if (trace_is_readable(source)) {
        source->told_lost_sections = UINT32_MAX; /* all are told below, once */
        tell_faults(source);
        if (!source->live) tell_state(source);
        for (size_t i = 0; i < source->account.losses.count; i++)
            tell_loss(source, &source->account.losses.items[i]);
        tell_unplaced_loss(source);
        tell_unproved_end(source);
        each_lost_definition(source, tell_lost_definitions, source);
    }
    tell_failure(source->file);
}
