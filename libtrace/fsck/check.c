#include "fsck/check.h"

#include <errno.h>

#include "base/error.h"
#include "read/problems.h"

static void audit(trace *source, bool decode, tb_report *report) {
    if (trace_is_readable(source)) audit_whole(source, decode);
    trace_report(source, report);
}

void check_file(tb_file *file, check_depth depth, tb_report *report) {
    trace *source = trace_of(file);
    if (!source) {
        *report = (tb_report){
            .path = file->path, .files = 1, .verdict = TB_UNSUPPORTED, .failure = TB_MEMORY};
        tell_failure(file);
        return;
    }
    source->told_lost_sections = UINT32_MAX; /* tell_everything tells them, once */
    audit(source, depth == CHECK_DECODED, report);
    if (depth == CHECK_DECODED_UNLESS_CLEAN && report->verdict != TB_CLEAN)
        audit(source, true, report);
    tell_everything(source);
}

static void check_as_asked(tb_file *file, const tb_check_options *options, tb_report *report) {
    check_file(file, options->flags & TB_QUICK ? CHECK_CHECKSUMS : CHECK_DECODED, report);
}

void tb_report_add(tb_report *sum, const tb_report *own) {
    sum->end_proved |= !sum->files;
    sum->files += own->files;
    sum->bytes += own->bytes;
    sum->tail_bytes += own->tail_bytes;
    sum->repaired |= own->repaired;
    if (own->verdict > sum->verdict) sum->verdict = own->verdict;
    if (!sum->failure) sum->failure = own->failure;
    if (own->is_spare_copy) return;
    if (own->events) {
        sum->start = sum->events ? lesser(sum->start, own->start) : own->start;
        sum->end = greater(sum->end, own->end);
    }
    sum->streams += own->streams;
    sum->events += own->events;
    sum->lost_events = saturating_add(sum->lost_events, own->lost_events);
    sum->dropped_events = saturating_add(sum->dropped_events, own->dropped_events);
    sum->journal_events += own->journal_events;
    sum->end_proved &= own->end_proved;
    sum->unrepaired_loss |= own->unrepaired_loss;
}

tb_status each_file(const char *path, const tb_check_options *options, file_job *job,
                    tb_report *sum, tb_error *error) {
    tb_report total = {0};
    shelf *owner = shelf_new(options->memory);
    if (!owner || !shelf_list(owner, path, options->more_paths)) {
        shelf_free(owner);
        if (sum) sum->failure = TB_MEMORY;
        return fail_system(error, ENOMEM, path, "list its files");
    }
    owner->context = options->context;
    owner->on_problem = options->on_problem;
    owner->on_progress = options->on_progress;
    for (size_t i = 0; i < owner->files.count; i++) {
        tb_file *file = &owner->files.items[i];
        tb_report report;
        job(file, options, &report);
        report.is_spare_copy = file->is_spare_copy;
        tb_report_add(&total, &report);
        if (options->on_file)
            options->on_file(options->context, &report,
                             report.verdict == TB_UNSUPPORTED ? NULL : file);
        trace_unload(file);
        owner->bytes_done += file->size;
    }
    if (sum) *sum = total;
    if (error && total.failure)
        *error = owner->worst;
    else
        succeed(error);
    shelf_free(owner);
    return total.failure;
}

tb_status accept_job(const char *path, tb_check_options *options, const tb_check_options *given,
                     tb_report *sum, tb_error *error) {
    if (sum) *sum = (tb_report){.verdict = TB_UNSUPPORTED, .failure = TB_INVALID};
    if (!path) return fail(error, TB_INVALID, "no result is named");
    if (!options_adopt(options, sizeof *options, given, error)) return TB_INVALID;
    if (options->flags & ~(uint32_t)(TB_QUICK | TB_TRUNCATE_BAD_TAIL | TB_FORCE))
        return fail(error, TB_INVALID,
                    "a flag is not one of check or repair; see tb_check_options");
    return TB_OK;
}

tb_status tb_check(const char *path, const tb_check_options *given, tb_report *sum,
                   tb_error *error) {
    PROTECT_HOST;
    tb_check_options options = {0};
    if (accept_job(path, &options, given, sum, error)) return TB_INVALID;
    return each_file(path, &options, check_as_asked, sum, error);
}
