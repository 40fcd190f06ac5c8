#include "read/filter.h"

#include <fnmatch.h>

#include "read/tables.h"

static bool matches(const char *pattern, const char *text) {
    return !pattern || fnmatch(pattern, text, 0) == 0 || strcmp(pattern, text) == 0;
}

static bool is_among(const tb_ranges *set, uint64_t number) {
    for (size_t i = 0; i < set->count; i++)
        if (number >= set->ranges[i].first && number <= set->ranges[i].last) return true;
    return !set->count;
}

stream_choice filter_stream(const filter *wanted, stream_state *stream) {
    const tb_reader_options *options = &wanted->options;
    const tb_stream_info *info = &stream->info;
    if (stream->choice) return stream->choice;
    bool passes = matches(options->stream, info->name) && matches(options->host, info->host) &&
                  is_among(&options->pids, info->pid) &&
                  (!options->ranks.count ||
                   (info->rank >= 0 && is_among(&options->ranks, (uint64_t)info->rank))) &&
                  (!options->accept_stream || options->accept_stream(options->context, info));
    return stream->choice = !passes                                     ? STREAM_REFUSED
                            : is_among(&options->threads, info->thread) ? STREAM_TAKEN
                                                                        : STREAM_SAMPLES_ONLY;
}

static void choose_streams(const filter *wanted, trace *source, file_filter *own) {
    const tb_reader_options *options = &wanted->options;
    own->streams = UINT64_MAX;
    if (!options->stream && !options->host && !options->ranks.count && !options->pids.count &&
        !options->threads.count && !options->accept_stream)
        return;
    uint64_t taken = 0;
    uint32_t count = 0;
    for (tb_definition found = {0};
         trace_lookup_next(source, TB_SECTION_STREAMS, found.id, &found);) {
        stream_state *stream = stream_state_of(source, found.id);
        stream_choice choice = stream ? filter_stream(wanted, stream) : STREAM_REFUSED;
        if (choice == STREAM_TAKEN) taken |= UINT64_C(1) << found.id % 64;
        own->has_sampling_streams |= choice == STREAM_SAMPLES_ONLY;
        count++;
    }
    if (count && count == source->account.highest[TB_SECTION_STREAMS]) own->streams = taken;
}

static uint32_t kinds_named(const char *pattern) {
    uint32_t kinds = pattern ? 0 : UINT32_MAX;
    for (uint32_t kind = 1; pattern && kind <= LAST_KIND; kind++)
        kinds |= (uint32_t)matches(pattern, tb_kind_name(kind)) << kind;
    return kinds;
}

file_filter filter_file(filter *wanted, trace *source) {
    const tb_reader_options *options = &wanted->options;
    file_filter own = {.kinds = kinds_named(options->type)};
    for (tb_definition found = {0};
         options->type && trace_lookup_next(source, TB_SECTION_SCHEMAS, found.id, &found);)
        if (matches(options->type, found.schema.name))
            own.kinds |= 1U << found.schema.kind % KIND_SLOTS;
    if (options->kinds) own.kinds &= options->kinds;
    choose_streams(wanted, source, &own);
    return own;
}

bool filter_is_selective(const filter *wanted, const run_cursor *at, const run_header *run) {
    const tb_reader_options *options = &wanted->options;
    return options->kinds || options->type || options->name || options->threads.count ||
           at->wanted > run->first || run->low < wanted->from || run->high > wanted->last;
}

static bool type_passes(filter *wanted, const trace *source, const tb_site *site) {
    struct name_verdict *known =
        &wanted->verdicts[spread(~(uint64_t)site->type, NAME_VERDICT_BITS)];
    if (known->serial != source->serial || known->type != site->type) {
        const char *pattern = wanted->options.type;
        bool passes = kinds_named(pattern) >> site->kind & 1 ||
                      matches(pattern, tb_type_name(source->file, site));
        *known =
            (struct name_verdict){.serial = source->serial, .type = site->type, .passes = passes};
    }
    return known->passes;
}

static bool name_passes(filter *wanted, const trace *source, uint32_t process,
                        const tb_open_span *label) {
    struct name_verdict *known =
        &wanted->verdicts[spread(label->frame + label->name + source->serial, NAME_VERDICT_BITS)];
    if (known->serial == source->serial && !known->type && known->frame == label->frame &&
        known->name == label->name && known->process == process && label->time >= known->from &&
        label->time < known->until)
        return known->passes;
    tb_place place = {.until = UINT64_MAX, .name = tb_name_text(source->file, label->name)};
    if (label->frame) place = *tb_resolve(source->file, process, label->time, label->frame);
    *known = (struct name_verdict){
        source->serial, label->frame, place.from, place.until,
        process,        label->name,  0,          matches(wanted->options.name, place.name)};
    return known->passes;
}

bool filter_event(filter *wanted, const run_cursor *at, uint64_t time, const tb_site *site,
                  const tb_value *values, const tb_open_span *label) {
    const tb_reader_options *options = &wanted->options;
    const tb_stream_info *stream = &at->stream->info;
    uint64_t duration = TB_HAS_DURATION(site->kind) ? values[0].u : 0;
    if (!filter_overlaps(wanted, time, saturating_add(time, duration - (duration > 0))))
        return false;
    if (options->kinds && !(options->kinds >> site->kind & 1)) return false;
    if (options->threads.count) {
        uint64_t sampled = site->kind == TB_SAMPLE ? values[SAMPLE_THREAD].u : 0;
        if (!is_among(&options->threads, sampled ? sampled : stream->thread)) return false;
    }
    const trace *source = stream->file->loaded;
    return (!options->type || type_passes(wanted, source, site)) &&
           (!options->name || name_passes(wanted, source, stream->process, label));
}

void run_catch_up(run_cursor *at) {
    for (tb_event unused; at->lent && at->next<at->count; at->lent -= at->lent> 0)
        run_step(at, &unused);
}

/* How many events from the next one on pass, without stepping over them. An exit passes with
 * the name of its enter: one among these events, or an open span. */
static uint32_t count_passing(filter *wanted, const run_cursor *at, uint64_t until) {
    if (at->first_number + at->next < at->wanted) return 0;
    const tb_value *values = at->values;
    size_t known = at->open.count, nested = 0;
    tb_open_span entered = {0};
    uint32_t i = at->next;
    for (; i < at->count && at->times[i] <= until; i++) {
        if (!at->selective) continue;
        const tb_site *site = &at->sites[at->tokens[i]];
        tb_open_span label = {at->times[i], site->frame, site->name};
        if (site->kind == TB_ENTER)
            entered = label, nested++;
        else if (site->kind == TB_EXIT && nested)
            label = entered, nested--;
        else if (site->kind == TB_EXIT)
            label = at->open.items[known - 1], known -= known > 1;
        if (!filter_event(wanted, at, at->times[i], site, values, &label)) break;
        values += site->field_count;
    }
    return i - at->next;
}

static bool lend(const filter *wanted, run_cursor *at, uint32_t count, tb_batch *batch) {
    uint64_t window_end = saturating_add(wanted->last, 1);
    uint64_t end = count ? at->times[at->next + count - 1] : window_end;
    *batch = (tb_batch){.stream = &at->stream->info,
                        .first_number = at->first_number + at->next,
                        .count = at->lent = count,
                        .site_count = at->site_count,
                        .times = at->times + at->next,
                        .site_of = at->tokens + at->next,
                        .sites = at->sites,
                        .values = at->values,
                        .block = at->block_serial,
                        .begin = lesser(greater(run_since(at), wanted->from), window_end),
                        .end = greater(end, wanted->from),
                        .depth = run_depth(at)};
    batch->open = run_open_spans(at, &batch->open_count);
    return true;
}

bool filter_batch(filter *wanted, run_cursor *at, uint64_t until, tb_batch *batch) {
    if (at->next + at->lent == at->count) return false;
    run_catch_up(at);
    if (!at->selective && until == UINT64_MAX) return lend(wanted, at, at->count - at->next, batch);
    for (tb_event unused; at->next < at->count && at->times[at->next] <= until;) {
        uint32_t count = count_passing(wanted, at, until);
        if (count) return lend(wanted, at, count, batch);
        bool leaves_window = run_since(at) <= wanted->last && at->times[at->next] > wanted->last;
        if (leaves_window && run_depth(at) && at->first_number + at->next >= at->wanted &&
            !at->told_window_end) {
            at->told_window_end = true;
            return lend(wanted, at, 0, batch);
        }
        run_step(at, &unused);
    }
    return false;
}
