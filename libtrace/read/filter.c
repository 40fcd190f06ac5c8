#include "read/filter.h"

#include <fnmatch.h>

#include "base/error.h"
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

uint8_t filter_checks(const filter *wanted, const run_cursor *at, const run_header *run) {
    const tb_reader_options *options = &wanted->options;
    bool is_cut = at->wanted > run->first || run->low < wanted->from || run->high > wanted->last;
    return (is_cut || options->threads.count ? CHECK_PLACE : 0) |
           (options->kinds || options->type ? CHECK_TYPE : 0) | (options->name ? CHECK_NAME : 0);
}

static bool place_passes(const filter *wanted, const run_cursor *at, const tb_event *event) {
    uint32_t kind = event->site.kind;
    uint64_t duration = TB_HAS_DURATION(kind) ? event->values[0].u : 0;
    uint64_t sampled = kind == TB_SAMPLE ? event->values[SAMPLE_THREAD].u : 0;
    return event->number >= at->wanted &&
           filter_overlaps(wanted, event->time,
                           saturating_add(event->time, duration - (duration > 0))) &&
           is_among(&wanted->options.threads, sampled ? sampled : at->stream->info.thread);
}

static NEVER_INLINE bool judge_type(const filter *wanted, const run_cursor *at, const tb_site *site,
                                    type_verdict *known) {
    PROTECT_ERRNO;
    const tb_reader_options *options = &wanted->options;
    bool passes = (!options->kinds || options->kinds >> site->kind & 1) &&
                  (kinds_named(options->type) >> site->kind & 1 ||
                   matches(options->type, tb_type_name(at->stream->info.file, site)));
    *known = (type_verdict){at->file_serial, site->type, (uint8_t)site->kind, passes};
    return passes;
}

static ALWAYS_INLINE bool type_passes(filter *wanted, const run_cursor *at, const tb_site *site) {
    type_verdict *known = &wanted->types[site->type % COUNT_OF(wanted->types)];
    if (LIKELY(known->serial == at->file_serial && known->type == site->type &&
               known->kind == site->kind))
        return known->passes;
    return judge_type(wanted, at, site, known);
}

static NEVER_INLINE bool judge_name(const filter *wanted, const run_cursor *at,
                                    const tb_event *event, name_verdict *known) {
    PROTECT_ERRNO;
    const tb_stream_info *stream = &at->stream->info;
    const tb_site *label = &event->site;
    tb_place place = {.until = UINT64_MAX, .name = tb_name_text(stream->file, label->name)};
    if (label->frame)
        place = *tb_resolve(stream->file, stream->process, event->entered, label->frame);
    *known = (name_verdict){at->file_serial,
                            label->frame,
                            place.from,
                            place.until,
                            stream->process,
                            label->name,
                            matches(wanted->options.name, place.name)};
    return known->passes;
}

static ALWAYS_INLINE bool name_passes(filter *wanted, const run_cursor *at, const tb_event *event) {
    const tb_site *label = &event->site;
    name_verdict *known =
        &wanted->names[spread(label->frame + label->name + at->file_serial, NAME_VERDICT_BITS)];
    if (LIKELY(known->serial == at->file_serial && known->frame == label->frame &&
               known->name == label->name &&
               (!label->frame || (known->process == at->stream->info.process &&
                                  event->entered >= known->from && event->entered < known->until))))
        return known->passes;
    return judge_name(wanted, at, event, known);
}

static ALWAYS_INLINE bool event_passes(filter *wanted, const run_cursor *at,
                                       const tb_event *event) {
    return (!(at->checks & CHECK_PLACE) || place_passes(wanted, at, event)) &&
           (!(at->checks & CHECK_TYPE) || type_passes(wanted, at, &event->site)) &&
           (!(at->checks & CHECK_NAME) || name_passes(wanted, at, event));
}

bool filter_passes(filter *wanted, const run_cursor *at, const tb_event *event) {
    return event_passes(wanted, at, event);
}

bool filter_next(filter *wanted, run_cursor *at, tb_event *event) {
    while (at->next < at->count)
        if (event_passes(wanted, at, run_step(at, event))) return true;
    return false;
}

void run_catch_up(run_cursor *at) {
    for (tb_event unused; at->lent && at->next<at->count; at->lent -= at->lent> 0)
        run_step(at, &unused);
}

/* How many events from the next one on pass, without stepping over them. An exit passes with
 * the name of its enter: one among these events, or an open span. */
static uint32_t count_passing(filter *wanted, const run_cursor *at, uint64_t until) {
    const tb_open_span *above = at->above;
    tb_open_span entered = {0};
    tb_event event = {.values = at->values};
    uint32_t i = at->next;
    for (size_t nested = 0; i < at->count && at->times[i] <= until; i++) {
        if (!at->checks) continue;
        event.time = at->times[i];
        event.number = at->first_number + i;
        event.site = at->sites[at->tokens[i]];
        tb_open_span label = {event.time, event.site.frame, event.site.name};
        if (event.site.kind == TB_ENTER)
            entered = label, nested++;
        else if (event.site.kind == TB_EXIT && nested)
            label = entered, nested--;
        else if (event.site.kind == TB_EXIT)
            label = above == at->open ? (tb_open_span){0} : *--above;
        run_label(&event, &label);
        if (!event_passes(wanted, at, &event)) break;
        event.values += event.site.field_count;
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
                        .depth = at->depth};
    batch->open = run_open_spans(at, &batch->open_count);
    return true;
}

bool filter_batch(filter *wanted, run_cursor *at, uint64_t until, tb_batch *batch) {
    if (at->next + at->lent == at->count) return false;
    run_catch_up(at);
    if (!at->checks && until == UINT64_MAX) return lend(wanted, at, at->count - at->next, batch);
    for (tb_event unused; at->next < at->count && at->times[at->next] <= until;) {
        uint32_t count = count_passing(wanted, at, until);
        if (count) return lend(wanted, at, count, batch);
        bool leaves_window = run_since(at) <= wanted->last && at->times[at->next] > wanted->last;
        if (leaves_window && at->depth && at->first_number + at->next >= at->wanted &&
            !at->told_window_end) {
            at->told_window_end = true;
            return lend(wanted, at, 0, batch);
        }
        run_step(at, &unused);
    }
    return false;
}
