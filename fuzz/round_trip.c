/* The input is a list of calls to a writer. What they wrote is read back while the writer lives,
 * as a kill would leave it, after a repair of that, and once it is closed. */
#include <stdlib.h>

#include "format/kind.h"
#include "support/specimen.h"
#include "workplace.h"

enum { MOST_TYPES = 8, MOST_REPEATS = 4000, POOL_WORDS = TB_MAX_EVENT / 8 };

typedef struct {
    tb_stream *handle;
    uint64_t next, time;
    uint32_t id, depth;
    size_t known; /* the innermost of the open spans, whose enters are in `open` */
    uint32_t open[SPECIMEN_EVENTS];
} timeline;

typedef struct {
    cursor in;
    specimen *list;
    tb_writer *writer;
    tb_name names;
    size_t type_count;
    layout layouts[MOST_TYPES];
    tb_type types[MOST_TYPES];
    timeline lines[SPECIMEN_STREAMS];
} program;

static uint64_t pool[2 * POOL_WORDS]; /* what text and stacks point into */

static uint64_t next_byte(program *run) {
    return cursor_fixed(&run->in, 1);
}

/* Mostly small, but of any size and sign. */
static uint64_t next_number(program *run) {
    uint64_t first = next_byte(run);
    if (first < 0xe0) return first;
    uint64_t value = cursor_fixed(&run->in, 1 + first % 8);
    return first & 8 ? -value : first & 16 ? __builtin_bswap64(value) : value;
}

static void next_values(program *run, const layout *fields, tb_value *values) {
    size_t room = TB_MAX_EVENT;
    for (size_t i = 0; i < fields->count; i++) {
        uint64_t number = values[i].u = next_number(run);
        if (fields->types[i] == TB_NAME) values[i].u %= run->names + 1;
        if (fields->types[i] < TB_TEXT) continue;
        const uint64_t *start = pool + next_number(run) % POOL_WORDS;
        bool is_stack = fields->types[i] == TB_STACK;
        size_t count = number % (room / (is_stack ? 8 : 1) + 1);
        room -= count * (is_stack ? 8 : 1);
        if (is_stack)
            values[i].stack = (tb_stack){start, (uint32_t)count, next_byte(run) % 4};
        else
            values[i].bytes = (tb_bytes){(const char *)start, count};
    }
    if (fields->kind != TB_DROP) return;
    values[DROP_COUNT].u >>= 16;
    values[DROP_CLOSED].u %= 8;
    values[DROP_OPENED].u %= 8;
}

static void follow_spans(program *run, timeline *line, specimen_event *event,
                         const tb_value *values) {
    uint32_t kind = event->site.kind;
    if (kind == TB_ENTER) line->open[line->known++] = (uint32_t)run->list->count, line->depth++;
    if (kind == TB_EXIT) event->depth = line->depth -= line->depth > 0;
    if (kind == TB_EXIT && line->known) {
        const specimen_event *enter = &run->list->events[line->open[--line->known]];
        event->site.name = enter->site.name;
        event->site.frame = enter->site.frame;
        event->entered = enter->time;
    }
    if (kind != TB_DROP) return;
    line->depth -= (uint32_t)lesser(line->depth, values[DROP_CLOSED].u);
    line->known -= lesser(line->known, values[DROP_CLOSED].u);
    for (size_t i = 0; i < values[DROP_OPENED].u && line->known < SPECIMEN_EVENTS / 2; i++)
        line->open[line->known++] = (uint32_t)run->list->count; /* a drop has no label */
    line->depth += (uint32_t)values[DROP_OPENED].u;
    run->list->hides_enters |= values[DROP_OPENED].u > 0;
}

static void write_events(program *run, timeline *line, uint64_t code, size_t repeats) {
    size_t own = code - LAST_KIND - 1;
    bool is_custom = own < run->type_count;
    tb_type type = is_custom                   ? run->types[own]
                   : code && code <= LAST_KIND ? (tb_type)code
                                               : TB_ENTER + code % 2;
    const layout *fields = is_custom ? &run->layouts[own] : &kind_layouts[type];
    tb_site site = {0, fields->types, 0, type, fields->kind, fields->count};
    uint64_t step = next_number(run), label = next_number(run), stride = next_byte(run);
    tb_value values[TB_MAX_FIELDS] = {{0}};
    next_values(run, fields, values);
    for (; repeats-- && run->list->count < SPECIMEN_EVENTS / 2; label += stride / 2) {
        bool is_bare = site.kind == TB_EXIT || site.kind == TB_DROP;
        site.name = is_bare || stride % 2 ? 0 : (tb_name)(label % (run->names + 1));
        site.frame = is_bare || site.name ? 0 : label + (!label && site.kind == TB_ENTER);
        if (TB_IS_LOCATION(site.frame)) site.frame = TB_LOCATION_FRAME(1);
        line->time += step;
        specimen_event event = {line->id,
                                line->depth,
                                line->next++,
                                line->time,
                                line->time,
                                site,
                                specimen_digest_values(&site, values),
                                false};
        tb_status status = site.frame ? tb_write_frame(line->handle, line->time, type, site.frame,
                                                       values, site.field_count)
                                      : tb_write(line->handle, line->time, type, site.name, values,
                                                 site.field_count);
        require_kept(status ? "a valid event was refused" : NULL);
        follow_spans(run, line, &event, values);
        run->list->events[run->list->count++] = event;
        if (fields->count && repeats > 40) repeats = 40;
    }
}

static void define_type(program *run) {
    if (run->type_count == MOST_TYPES) return;
    tb_field fields[TB_MAX_FIELDS];
    tb_schema schema = {"type", 1 + next_byte(run) % LAST_KIND, 0, fields};
    schema.field_count = next_byte(run) % (TB_MAX_FIELDS + 1 - kind_layouts[schema.kind].count);
    for (size_t i = 0; i < schema.field_count; i++)
        fields[i] = (tb_field){"field", 1 + next_byte(run) % TB_STACK};
    layout_of_schema(&schema, &run->layouts[run->type_count]);
    run->types[run->type_count++] =
        tb_define_type(run->writer, schema.name, schema.kind, fields, schema.field_count);
}

static void define_name(program *run) {
    specimen *list = run->list;
    tb_definition name = {TB_SECTION_STRINGS,
                          .string = {(const char *)pool, next_number(run) % (TB_MAX_TEXT + 1)}};
    if (list->definition_count == SPECIMEN_DEFINITIONS) return;
    name.id = tb_define(run->writer, &name, NULL);
    run->names = (tb_name)greater(run->names, name.id);
    list->definitions[list->definition_count++] =
        (specimen_definition){name.section, name.id, specimen_digest_definition(&name)};
}

static void make_call(program *run) {
    uint64_t call = next_byte(run);
    timeline *line = &run->lines[call % 4 % SPECIMEN_STREAMS];
    switch (call /= 4) {
    case 63: require_kept(tb_sync(run->writer, NULL) ? "a sync failed" : NULL); return;
    case 62: define_type(run); return;
    case 61: define_name(run); return;
    case 60: tb_stream_close(line->handle), line->handle = NULL; return;
    default: break;
    }
    if (!line->id) line->id = tb_stream_id(line->handle = tb_stream_open(run->writer, "stream"));
    size_t repeats = call == 59 ? next_number(run) % MOST_REPEATS : 1;
    if (line->handle)
        write_events(run, line, call == 59 ? next_byte(run) % 32 : call % 32, repeats);
}

static void read_back(const specimen *list, const char *path, tb_verdict verdict) {
    static specimen_reading reading;
    tb_report sum;
    if (!specimen_compare(list, path, &reading)) require_kept(reading.wrong);
    if (reading.status || reading.missing || reading.missing_definitions)
        require_kept("something is missing");
    if (tb_check(path, NULL, &sum, NULL) || sum.verdict != verdict ||
        sum.events != reading.events || sum.dropped_events != reading.dropped || sum.lost_events ||
        !sum.end_proved)
        require_kept("the check disagrees with what was written");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static program run;
    run = (program){cursor_over(data, size), specimen_new((specimen_plan){0}), .names = 0};
    for (size_t i = 0; i < COUNT_OF(pool) && !pool[COUNT_OF(pool) - 1]; i++)
        pool[i] =
            i < POOL_WORDS / 2 ? 0x1000 + i % 7 * (i % 61) : (i + 1) * UINT64_C(0x9e3779b97f4a7c15);
    const char *result = workplace_path("result"), *killed = workplace_path("killed.tb");
    tb_writer_options options = {sizeof options, 4 << 20, .codec = (tb_codec)(next_byte(&run) % 3),
                                 .flags = TB_NO_THREAD};
    run.writer = tb_writer_open(result, &options, NULL);
    tb_define(run.writer, &(tb_definition){TB_SECTION_LOCATIONS, .location = {.function = "f"}},
              NULL);
    while (cursor_left(&run.in)) make_call(&run);
    read_back(run.list, result, TB_LIVE);
    result_image left = result_load(result);
    result_save(killed, left.file, left.journal);
    result_free(&left);
    read_back(run.list, killed, TB_INTERRUPTED);
    tb_repair(killed, NULL, NULL, NULL);
    read_back(run.list, killed, TB_CLEAN);
    tb_writer_close(run.writer, NULL);
    read_back(run.list, result, TB_CLEAN);
    workplace_clear(result);
    specimen_free(run.list);
    return 0;
}
