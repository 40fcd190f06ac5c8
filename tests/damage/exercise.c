#include "damage/exercise.h"

#include <xxhash.h>

#include "base/memory.h"
#include "damage/image.h"
#include "support/specimen.h"

#define REQUIRE(condition, promise)                                                                \
    if (!(condition)) return promise

enum { EVENTS_NAMED = 2000, MEMORY = 128 << 20 };

static void take_problem(void *context, const tb_problem *problem) {
    reading *got = context;
    if (!*problem->message || !problem->remedy || !*problem->remedy || !*problem->path)
        got->broken = "a problem lacks its file, cause or remedy";
}

static void take_row(void *context, const tb_field *fields, const tb_value *values,
                     uint32_t count) {
    reading *got = context;
    for (size_t i = 0; i < count; i++) {
        uint8_t type = (uint8_t)fields[i].type;
        got->text +=
            strlen(fields[i].name) +
            specimen_digest_values(&(tb_site){.field_types = &type, .field_count = 1}, &values[i]);
    }
}

static void count_event(reading *got, uint64_t stream, uint64_t number, uint64_t time,
                        const tb_site *site, const tb_value *values) {
    uint64_t facts[] = {stream, number, time, site->type, specimen_digest_values(site, values)};
    got->digest += XXH3_64bits(facts, sizeof facts);
    got->events += site->kind != TB_DROP;
}

static void name_event(reading *got, const tb_event *event) {
    const tb_stream_info *stream = event->stream;
    got->text += strlen(tb_event_name(event)) + strlen(tb_type_name(stream->file, &event->site)) +
                 strlen(stream->name) + strlen(stream->process_name) + strlen(stream->host);
    for (uint32_t i = 0; i < event->site.field_count; i++) {
        got->text += strlen(tb_field_name(stream->file, &event->site, i));
        const tb_stack *stack = &event->values[i].stack;
        if (event->site.field_types[i] == TB_STACK && stack->count)
            got->text += strlen(
                tb_resolve(stream->file, stream->process, event->time, stack->frames[0])->name);
    }
}

static void read_events(reading *got, tb_reader *reader, bool with_names) {
    budget memory = {.limit = SIZE_MAX};
    map next_of = {0};
    for (const tb_event *event; (event = tb_reader_next(reader));) {
        uint64_t stream = (uint64_t)event->stream->file_index << 32 | event->stream->id;
        if (event->number < map_get(&next_of, stream))
            got->broken = "an event came twice or out of order";
        map_put(&memory, &next_of, stream, event->number + 1);
        count_event(got, event->stream->id, event->number, event->time, &event->site,
                    event->values);
        uint32_t count;
        const tb_open_span *open = tb_reader_open_spans(reader, &count);
        if (count) got->text += open[0].time + open[count - 1].time;
        if (with_names && got->events < EVENTS_NAMED) name_event(got, event);
    }
    map_free(&memory, &next_of);
}

static void read_batches(reading *got, tb_reader *reader) {
    for (const tb_batch *batch; (batch = tb_reader_next_batch(reader));) {
        const tb_value *values = batch->values;
        for (uint32_t i = 0; i < batch->count; i++) {
            if (batch->site_of[i] >= batch->site_count) {
                got->broken = "an event has no site";
                return;
            }
            const tb_site *site = &batch->sites[batch->site_of[i]];
            count_event(got, batch->stream->id, batch->first_number + i, batch->times[i], site,
                        values);
            values += site->field_count;
        }
        for (uint32_t i = 0; i < batch->open_count; i++) got->text += batch->open[i].time;
    }
}

static void read_sections(reading *got, tb_file *file) {
    for (uint32_t section = 0; section <= TB_SECTION_FOOTER; section++) {
        tb_inspect(file, section, take_row, got);
        for (tb_definition found = {0}; tb_lookup_next(file, section, found.id, &found);)
            got->text += specimen_digest_definition(&found);
    }
    got->text += tb_file_report(file)->events + !tb_lookup_stream(file, 1) +
                 !tb_lookup_property(file, 0, 0, "command");
}

static const char *check(const char *path, uint32_t flags, bool repair, tb_report *sum) {
    reading got = {0};
    tb_check_options options = {sizeof options, MEMORY,          NULL,
                                flags,          .context = &got, .on_problem = take_problem};
    tb_error error;
    tb_status status = (repair ? tb_repair : tb_check)(path, &options, sum, &error);
    REQUIRE(status == sum->failure, "the status and the report disagree");
    REQUIRE(!status || *error.message, "a failure has no message");
    REQUIRE(status != TB_LOST, "a file that nobody changes is said to change");
    return got.broken;
}

static reading read_by_check(const char *path) {
    tb_report sum;
    const char *broken = check(path, 0, false, &sum);
    return (reading){sum.failure, sum.events, sum.lost_events, sum.verdict, broken};
}

reading exercise_read(const char *path, tb_reader_options options, manner how) {
    if (how == CHECK) return read_by_check(path);
    reading got = {0};
    options.size = sizeof options;
    if (!options.memory) options.memory = MEMORY;
    options.context = &got;
    options.on_problem = take_problem;
    tb_error error;
    tb_reader *reader = tb_reader_open(path, &options, &error);
    for (size_t i = 0; how == SECTIONS && tb_reader_file(reader, i); i++)
        read_sections(&got, tb_reader_file(reader, i));
    if (how == BATCHES)
        read_batches(&got, reader);
    else if (how != SECTIONS)
        read_events(&got, reader, how == NAMED_EVENTS);
    got.status = reader ? tb_reader_close(reader, &error) : error.status;
    if (got.status && !*error.message) got.broken = "a failure has no message";
    return got;
}

static uint64_t pick(uint64_t *choice, uint64_t among) {
    uint64_t picked = *choice % among;
    *choice /= among;
    return picked;
}

static tb_reader_options pick_filter(uint64_t *choice) {
    static const tb_range some = {3, 100};
    tb_reader_options options = {0};
    for (size_t i = 0; i < 2; i++) {
        switch (pick(choice, 11)) {
        case 0: options.flags = TB_FROM_START, options.from = 1000 * pick(choice, 500); break;
        case 1: options.to = 1000000 + 1000 * pick(choice, 2000); break;
        case 2: options.kinds = 1U << pick(choice, 32); break;
        case 3: options.type = pick(choice, 2) ? "c*" : "exit"; break;
        case 4: options.name = "*n*"; break;
        case 5: options.stream = "main", options.host = "*"; break;
        case 6: options.threads = (tb_ranges){&some, 1}; break;
        case 7: *(pick(choice, 2) ? &options.ranks : &options.pids) = (tb_ranges){&some, 1}; break;
        case 8: options.tail = 1 + pick(choice, 20); break;
        case 9: options.parts = 2, options.part = (uint32_t)pick(choice, 2); break;
        default: options.memory = 8192 << pick(choice, 8);
        }
    }
    return options;
}

static bool agree(const reading *a, const reading *b) {
    return a->events == b->events && a->digest == b->digest;
}

/* A forged footer can leave blocks out of both its index and its totals. Only a check, which reads
 * every frame, can see through that; a reader still owes all that the footer counts. */
static bool is_hidden_by_footer(const char *path, const reading *got, const tb_report *checked) {
    if (checked->verdict != TB_DAMAGED || got->events >= checked->events) return false;
    tb_reader *reader = tb_reader_open(path, NULL, NULL);
    bool is_hidden = tb_file_report(tb_reader_file(reader, 0))->events == got->events;
    tb_reader_close(reader, NULL);
    return is_hidden;
}

const char *exercise_reader(const char *path, uint64_t choice) {
    reading plain = exercise_read(path, (tb_reader_options){0}, NAMED_EVENTS);
    reading sections = exercise_read(path, (tb_reader_options){0}, SECTIONS);
    bool is_filtered = pick(&choice, 3);
    tb_reader_options options = is_filtered ? pick_filter(&choice) : (tb_reader_options){0};
    options.flags |= pick(&choice, 2) ? TB_TIME_ORDER : 0;
    reading other = exercise_read(path, options, pick(&choice, 2) ? BATCHES : EVENTS);
    tb_report sum, quick;
    const char *broken[] = {plain.broken, sections.broken, other.broken,
                            check(path, 0, false, &sum), check(path, TB_QUICK, false, &quick)};
    for (size_t i = 0; i < COUNT_OF(broken); i++) REQUIRE(!broken[i], broken[i]);
    if (sum.failure || plain.status == TB_MEMORY || other.status == TB_MEMORY) return NULL;
    REQUIRE(plain.status || plain.events >= sum.events || is_hidden_by_footer(path, &plain, &sum),
            "a partial reading passed as whole");
    if (sum.verdict != TB_CLEAN) return NULL;
    REQUIRE(plain.events == sum.events, "a clean file does not give the events that were counted");
    REQUIRE(is_filtered || agree(&plain, &other), "two ways to read a clean file disagree");
    return NULL;
}

static const char *judge_repair(const char *path, uint32_t flags, const tb_report *before,
                                const reading *earlier, image bytes) {
    tb_report after, again;
    check(path, 0, false, &after);
    if (after.failure == TB_MEMORY) return NULL;
    REQUIRE(after.verdict == TB_CLEAN, "a repaired file is not clean");
    REQUIRE(after.events == before->events, "repair changed the number of events");
    REQUIRE(after.lost_events == before->lost_events && after.end_proved == before->end_proved,
            "repair changed the account of what is lost");
    reading later = exercise_read(path, (tb_reader_options){0}, EVENTS);
    if (later.status == TB_MEMORY) return NULL;
    REQUIRE(later.events == after.events,
            "a repaired file does not give the events that were counted");
    /* Of two forged frames with one number, the index and a scan may take different ones. */
    REQUIRE(earlier->status || before->unrepaired_loss || agree(earlier, &later),
            "repair changed the events without a word");
    check(path, flags, true, &again);
    image last = image_load(path);
    bool is_same = image_equals(last, bytes);
    image_free(&last);
    REQUIRE(is_same && !again.repaired && !again.failure, "a second repair changed the file");
    return NULL;
}

const char *exercise_repair(const char *path, uint32_t flags) {
    reading earlier = exercise_read(path, (tb_reader_options){0}, EVENTS);
    image original = image_load(path);
    tb_report before, during;
    const char *broken = check(path, 0, false, &before);
    if (is_hidden_by_footer(path, &earlier, &before)) earlier.status = TB_LOST;
    if (!broken) broken = check(path, flags, true, &during);
    image bytes = image_load(path);
    size_t kept = original.size - (flags & TB_TRUNCATE_BAD_TAIL ? before.tail_bytes : 0);
    if (!broken && !image_equals((image){original.bytes, kept},
                                 (image){bytes.bytes, lesser(kept, bytes.size)}))
        broken = "repair changed bytes that were there";
    if (!broken && before.failure && !image_equals(original, bytes))
        broken = "repair changed a file that it cannot read";
    if (!broken && !during.failure) broken = judge_repair(path, flags, &before, &earlier, bytes);
    image_free(&original);
    image_free(&bytes);
    return broken;
}
