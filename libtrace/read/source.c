/* Picks the runs that a reader needs, file by file, and tells of the loss that touches them. */
#include "read/problems.h"
#include "read/reader.h"

static bool loss_is_wanted(tb_reader *reader, trace *source, const loss *gap) {
    stream_state *stream = stream_state_of(source, gap->stream);
    if (stream && filter_stream(&reader->wanted, stream) == STREAM_REFUSED) return false;
    return filter_overlaps(
        &reader->wanted,
        gap->from == TB_UNKNOWN ? 0 : trace_nanoseconds(source, gap->clock, gap->from),
        gap->to == TB_UNKNOWN ? UINT64_MAX : trace_nanoseconds(source, gap->clock, gap->to));
}

/* When a file is begun, and again whenever a scan has found more. */
static void tell_news(tb_reader *reader, trace *source) {
    bool is_first = source->told_generation == 0;
    if (source->account_generation != source->generation) audit_whole(source, false);
    source->told_generation = source->generation;
    if (!trace_is_readable(source)) return;
    bool touches = !trace_end_is_proved(source) || !source->account.sums.lost;
    for (size_t i = 0; !touches && i < source->account.losses.count; i++)
        touches = loss_is_wanted(reader, source, &source->account.losses.items[i]);
    if (touches) tell_faults(source);
    for (size_t i = 0; i < source->account.losses.count; i++) {
        const loss *gap = &source->account.losses.items[i];
        uint64_t key = checksum(cursor_over(gap, offsetof(loss, from)));
        if (map_get(&source->told_losses, key) || !loss_is_wanted(reader, source, gap)) continue;
        map_put(source->memory, &source->told_losses, key, 1);
        tell_loss(source, gap);
    }
    tell_unplaced_loss(source);
    if (is_first) tell_unproved_end(source);
}

static void tell_if_rescanned(tb_reader *reader, trace *source) {
    if (source->told_generation && source->told_generation != source->generation)
        tell_news(reader, source);
}

static bool entry_is_wanted(void *context, const index_entry *entry) {
    tb_reader *reader = context;
    run_source *own = &reader->source;
    const summary *contents = &entry->contents;
    tb_range times;
    bool may_sample = own->in_file.has_sampling_streams && contents->kinds >> TB_SAMPLE & 1;
    bool wanted =
        contents->kinds & own->in_file.kinds &&
        (contents->streams & own->in_file.streams || may_sample) &&
        (!reader->wanted.has_window || (summary_times(own->current, contents, &times) &&
                                        filter_overlaps(&reader->wanted, times.first, times.last)));
    bool is_filtered = reader->wanted.has_window || ~own->in_file.kinds || ~own->in_file.streams;
    own->skipped |= is_filtered && !wanted && contents->kinds;
    return wanted;
}

static void begin_file(tb_reader *reader, tb_file *file) {
    run_source *own = &reader->source;
    trace *source = trace_of(file);
    if (!source) {
        tell_failure(file);
        return;
    }
    file->pinned = true;
    *own =
        (run_source){.next_file = own->next_file,
                     .current = source,
                     .walk = {.view.source = source, .wanted = entry_is_wanted, .context = reader}};
    if (!trace_is_readable(source)) return;
    own->in_file = filter_file(&reader->wanted, source);
    if (!own->in_file.streams && !own->in_file.has_sampling_streams) return;
    trace_nanoseconds(source, 0, 0); /* loading the clocks in the midst of a walk could end it */
    if (reader->wanted.options.tail) audit_whole(source, false);
    tell_news(reader, source);
}

void source_end_file(tb_reader *reader) {
    run_source *own = &reader->source;
    if (!own->current) return;
    tb_file *file = own->current->file;
    walker_free(&own->walk);
    own->current = NULL;
    own->head = (directory){0};
    reader->files->bytes_done += file->size;
    if (reader->merge) return;
    tell_failure(file);
    file->pinned = false;
    trace_unload(file);
}

/* An index with good checksums that leaves frames out shows only in the count. */
static void check_count(tb_reader *reader) {
    run_source *own = &reader->source;
    trace *source = own->current;
    tell_if_rescanned(reader, source);
    if (own->skipped || !trace_is_readable(source) ||
        own->events_seen >= source->account.sums.events)
        return;
    tell(source->file, problem_at(RULE_INDEX, TB_LOST, source->end.position),
         "the footer counts events that its index does not lead to");
}

static bool next_frame(tb_reader *reader) {
    run_source *own = &reader->source;
    for (;;) {
        if (own->current && walker_next(&own->walk, &own->found)) {
            if (own->found.header.section != TB_SECTION_EVENTS) continue;
            tell_if_rescanned(reader, own->current);
            shelf_progress(own->current, own->found.position);
            own->head = directory_open(own->found.payload);
            own->run_index = 0;
            return true;
        }
        if (own->current) check_count(reader);
        source_end_file(reader);
        if (own->next_file == reader->files->files.count) return false;
        begin_file(reader, &reader->files->files.items[own->next_file++]);
    }
}

static bool is_in_part(const tb_reader *reader) {
    const tb_reader_options *options = &reader->wanted.options;
    const run_source *own = &reader->source;
    return options->parts < 2 ||
           (spread(own->found.header.sequence, 32) + own->current->file->index) % options->parts ==
               options->part;
}

static bool choose_run(tb_reader *reader, run_choice *choice) {
    run_source *own = &reader->source;
    trace *source = own->current;
    const run_header *run = &own->head.run;
    stream_state *stream = stream_state_of(source, run->stream);
    uint64_t end = run->first + run->count, tail = reader->wanted.options.tail;
    *choice = (run_choice){stream, own->found.position, run->first, 0, own->run_index++};
    if (!stream || end <= stream->next) return false;
    choice->wanted = greater(run->first, stream->next);
    own->events_seen += end - choice->wanted;
    stream->next = end;
    const tally *counted = tail ? ledger_find(&source->account, run->stream) : NULL;
    if (counted)
        choice->wanted =
            greater(choice->wanted, counted->last_end - lesser(tail, counted->last_end));
    stream_choice taken = filter_stream(&reader->wanted, stream);
    uint32_t kinds = taken == STREAM_TAKEN     ? UINT32_MAX
                     : taken == STREAM_REFUSED ? 0
                                               : 1U << TB_SAMPLE;
    choice->low = trace_nanoseconds(source, run->clock, run->low);
    return choice->wanted < end && own->head.kinds & own->in_file.kinds & kinds &&
           is_in_part(reader) &&
           filter_overlaps(&reader->wanted, trace_nanoseconds(source, run->clock, run_reach(run)),
                           trace_nanoseconds(source, run->clock, run->high));
}

bool source_next(tb_reader *reader, run_choice *choice) {
    run_source *own = &reader->source;
    do {
        while (own->current && trace_is_readable(own->current) && directory_next(&own->head))
            if (choose_run(reader, choice)) return true;
    } while (next_frame(reader));
    return false;
}

static bool decode_block(tb_reader *reader, trace *source, uint64_t position) {
    window view = {.source = source};
    frame found = reader->source.found;
    bool at_hand = source == reader->source.current && found.position == position;
    bool decoded = (at_hand || window_frame(&view, position, &found)) &&
                   block_decode(&reader->decoded, &reader->files->unpacking, &found);
    window_free(&view);
    return decoded;
}

/* If the file has its events a second time they are not lost, but this reading has passed them. */
static void tell_bad_block(tb_reader *reader, trace *source, uint64_t position) {
    if (trace_distrust(source, SURVEY_DECODED, position)) tell_news(reader, source);
    if (trace_is_readable(source) && !source->account.sums.lost)
        tell(source->file, problem_at(RULE_DECODES, TB_LOST, position),
             "%s; its events are left out", rule_cause(RULE_DECODES));
}

const block_run *source_decode(tb_reader *reader, const run_choice *choice) {
    trace *source = choice->stream->info.file->loaded;
    block *decoded = &reader->decoded;
    if (reader->decoded_from[0] != source->serial || reader->decoded_from[1] != choice->position) {
        reader->decoded_from[0] = source->serial;
        reader->decoded_from[1] = choice->position;
        reader->blocks++;
        if (!decode_block(reader, source, choice->position)) decoded->runs.count = 0;
        block_to_nanoseconds(source, decoded);
        if (!decoded->runs.count) tell_bad_block(reader, source, choice->position);
    }
    return choice->index < decoded->runs.count ? &decoded->runs.items[choice->index] : NULL;
}

void source_start_run(tb_reader *reader, run_cursor *at, const run_choice *choice,
                      const block_run *run) {
    at->memory = &reader->files->memory;
    at->stream = choice->stream;
    at->wanted = choice->wanted;
    at->file_serial = choice->stream->info.file->loaded->serial;
    at->block_serial = reader->blocks;
    run_start(at, &reader->decoded, run);
    at->checks = filter_checks(&reader->wanted, at, &run->header);
}
