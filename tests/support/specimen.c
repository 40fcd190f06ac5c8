#include "support/specimen.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "format/kind.h"

enum { START = 1000000, CODE = 0x400000, CUSTOM_KIND = LAST_KIND + 1, WRONG_CALL, STEPS };

typedef struct {
    tb_stream *handle;
    uint32_t id, depth;
    uint64_t next, scale;
    bool owes_drop;
    specimen_event open[SPECIMEN_DEPTH];
} timeline;

typedef struct {
    specimen *list;
    tb_writer *writer;
    uint64_t random, ticks;
    timeline lines[SPECIMEN_STREAMS];
    tb_type custom;
    tb_name names[2];
    uint32_t process, location;
} writing;

static const tb_field custom_fields[] = {
    {"count", TB_UNSIGNED},  {"offset", TB_SIGNED}, {"ratio", TB_FLOAT}, {"label", TB_NAME},
    {"pointer", TB_ADDRESS}, {"note", TB_TEXT},     {"blob", TB_BYTES},  {"origin", TB_STACK}};

static uint64_t draw(writing *job, uint64_t below) {
    job->random = job->random * 6364136223846793005U + 1442695040888963407U;
    return (job->random >> 24) % below;
}

static uint32_t note_definition(specimen *list, tb_definition definition) {
    if (definition.id && list->definition_count < SPECIMEN_DEFINITIONS)
        list->definitions[list->definition_count++] = (specimen_definition){
            definition.section, definition.id, specimen_digest_definition(&definition)};
    return definition.id;
}

static uint32_t define(writing *job, tb_definition definition) {
    definition.id = tb_define(job->writer, &definition, NULL);
    return note_definition(job->list, definition);
}

#define DEFINE(job, which, ...) define(job, (tb_definition){TB_SECTION_##which, __VA_ARGS__})

static void define_all(writing *job) {
    job->process = DEFINE(job, PROCESSES, .process = {4242, "specimen", 0, 0});
    DEFINE(job, PROPERTIES, .property = {0, 0, "command", "specimen --seeded"});
    DEFINE(job, PROPERTIES, .property = {job->process, 0, "rank", "3"});
    DEFINE(job, CLOCKS, .clock = {1, 0, 0});
    DEFINE(job, CLOCKS, .clock = {1, START, SPECIMEN_TICK * START});
    uint32_t module = DEFINE(job, MODULES,
                             .module = {job->process,
                                        TB_MODULE_FILE,
                                        0,
                                        CODE,
                                        2 * CODE,
                                        0,
                                        "/opt/specimen",
                                        {"\x01\x02\x03\x04", 4}});
    uint32_t outer = DEFINE(job, LOCATIONS, .location = {"outer", "main.c", 10, 0, 0});
    job->location = DEFINE(job, LOCATIONS, .location = {"inner", "main.c", 20, 0, outer});
    DEFINE(job, SYMBOLS, .symbol = {module, CODE + 16, job->location, 0});
    DEFINE(job, ATTACHMENTS, .attachment = {"notes", 1, 0, 5, {"hello", 5}});
    uint32_t schema = DEFINE(
        job, SCHEMAS, .schema = {"custom", TB_INSTANT, COUNT_OF(custom_fields), custom_fields});
    job->custom = schema ? TB_SCHEMA_TYPE(schema) : 0;
}

static void open_streams(writing *job) {
    static const char *const names[SPECIMEN_STREAMS] = {"main", "device", "helper"};
    for (uint32_t i = 0; i < SPECIMEN_STREAMS; i++) {
        bool clocked = i + 1 == SPECIMEN_CLOCKED_STREAM;
        tb_stream_options options = {sizeof options, names[i], 100 + i, job->process,
                                     .clock = clocked};
        tb_stream *handle = tb_stream_open_with(job->writer, &options, NULL);
        job->lines[i] =
            (timeline){handle, tb_stream_id(handle), .scale = clocked ? SPECIMEN_TICK : 1};
        if (job->process)
            note_definition(job->list, (tb_definition){TB_SECTION_STREAMS, job->lines[i].id,
                                                       .stream = {names[i], job->process, clocked,
                                                                  options.thread, 0}});
    }
}

static void draw_values(writing *job, const tb_site *site, uint64_t frames[3], tb_value *values) {
    static const char text[] = "tab\t\"quote\" \xff\xf7TBK";
    frames[0] = CODE + 16 * draw(job, 3);
    frames[1] = TB_LOCATION_FRAME(job->location);
    frames[2] = CODE + 4096;
    for (size_t i = 0; i < site->field_count; i++) {
        switch (site->field_types[i]) {
        case TB_SIGNED: values[i].i = (int64_t)draw(job, 2000) - 1000; break;
        case TB_FLOAT: values[i].f = (double)draw(job, 1000) / 8; break;
        case TB_NAME: values[i].u = job->names[draw(job, 2)]; break;
        case TB_TEXT:
        case TB_BYTES: values[i].bytes = (tb_bytes){text, draw(job, sizeof text)}; break;
        case TB_STACK:
            values[i].stack = (tb_stack){frames, (uint32_t)draw(job, 4), (uint32_t)draw(job, 4)};
            break;
        default: values[i].u = draw(job, 1000);
        }
    }
    if (site->kind == TB_SAMPLE) values[SAMPLE_THREAD].u = 0;
    if (site->kind != TB_DROP) return;
    values[DROP_CAUSE].u = TB_DROP_UPSTREAM;
    values[DROP_CLOSED].u = values[DROP_OPENED].u = 0;
}

/* Mostly short steps, but also long ones and steps back. No two events have the same time. */
static uint64_t draw_time(writing *job) {
    uint64_t shape = draw(job, 16);
    if (job->list->plan.coarse_clock && shape > 1) return job->ticks += 20 + shape % 3 * 10;
    job->ticks += 2 + 2 * draw(job, shape ? 100 : 100000);
    return shape == 1 && !job->list->plan.coarse_clock ? job->ticks - 501 : job->ticks;
}

static tb_site draw_site(writing *job, uint32_t step, layout *fields) {
    bool is_custom = step == CUSTOM_KIND && job->custom;
    uint32_t kind = step > LAST_KIND ? TB_INSTANT : step;
    *fields = kind_layouts[kind];
    for (size_t i = 0; is_custom && i < COUNT_OF(custom_fields); i++)
        fields->types[fields->count++] = (uint8_t)custom_fields[i].type;
    tb_site site = {0, fields->types, 0, is_custom ? job->custom : kind, kind, fields->count};
    uint64_t label = draw(job, 4);
    if (label < 2) site.name = job->names[label];
    if (!site.name) site.frame = label == 2 ? TB_LOCATION_FRAME(job->location) : CODE + 16;
    if (kind == TB_DROP || kind == TB_EXIT) site.frame = site.name = 0;
    return site;
}

static void write_event(writing *job, timeline *line, uint32_t step) {
    specimen *list = job->list;
    if (list->count + 1 >= SPECIMEN_EVENTS) return;
    if (step == TB_ENTER && line->depth == SPECIMEN_DEPTH) step = TB_EXIT;
    if (step == WRONG_CALL && line->owes_drop) step = TB_INSTANT;
    layout fields;
    tb_site site = draw_site(job, step == WRONG_CALL ? TB_DROP : step, &fields);
    uint64_t frames[3], ticks = draw_time(job), time = ticks * line->scale;
    tb_value values[TB_MAX_FIELDS] = {{0}};
    draw_values(job, &site, frames, values);
    specimen_event event = {line->id, line->depth, line->next, time,
                            time,     site,        0,          step == WRONG_CALL};
    if (TB_HAS_DURATION(site.kind)) values[0].u *= line->scale;
    event.digest = specimen_digest_values(&site, values);
    if (TB_HAS_DURATION(site.kind)) values[0].u /= line->scale;
    event.site.field_types = NULL;
    if (step == TB_ENTER) line->open[line->depth++] = event;
    if (step == TB_EXIT && line->depth) {
        const specimen_event *enter = &line->open[event.depth = --line->depth];
        event.site.name = enter->site.name;
        event.site.frame = enter->site.frame;
        event.entered = enter->time;
    }
    list->events[list->count] = event;
    list->writing = true;
    bool accepted =
        event.is_refusal ? tb_instant(line->handle, ticks, UINT32_MAX) == TB_INVALID && line->handle
        : site.frame
            ? !tb_write_frame(line->handle, ticks, site.type, site.frame, values, site.field_count)
            : !tb_write(line->handle, ticks, site.type, site.name, values, site.field_count);
    list->count += accepted;
    list->refused += !accepted;
    list->writing = false;
    line->next += accepted;
    line->owes_drop = event.is_refusal;
}

static void attach_noise(writing *job, size_t size) {
    uint8_t *noise = malloc(size);
    for (size_t i = 0; noise && i < size; i++) noise[i] = (uint8_t)draw(job, 256);
    if (noise) tb_attach(job->writer, "noise", noise, size);
    free(noise);
}

static void write_round(writing *job, uint32_t round, uint32_t streams) {
    const specimen_plan *plan = &job->list->plan;
    char text[32];
    job->names[1] = job->names[0];
    size_t size = (size_t)snprintf(text, sizeof text, "name %u", round);
    job->names[0] = DEFINE(job, STRINGS, .string = {text, size});
    if (plan->padding) attach_noise(job, plan->padding);
    for (uint32_t i = 0; i < plan->round_events; i++) {
        uint32_t step = i + 1 < STEPS ? i + 1 : 1 + (uint32_t)draw(job, 2 * (STEPS - 1));
        if (step >= STEPS) step = step % 3 ? TB_ENTER : TB_EXIT;
        write_event(job, &job->lines[draw(job, streams)], step);
    }
    /* A drop record is made with the next event, and only then can a sync keep it. */
    for (uint32_t i = 0; i < streams; i++)
        if (job->lines[i].owes_drop) write_event(job, &job->lines[i], TB_ENTER);
}

void specimen_write(specimen *list, const char *result) {
    const specimen_plan *plan = &list->plan;
    tb_error error;
    writing job = {list, tb_writer_open(result, &plan->options, &error), .random = plan->seed,
                   .ticks = START};
    list->closed = error.status;
    if (!job.writer) return;
    define_all(&job);
    open_streams(&job);
    for (uint32_t round = 0; round < plan->rounds; round++) {
        write_round(&job, round, plan->coarse_clock ? 1 : SPECIMEN_STREAMS - (round > 1));
        if (round == 1) tb_stream_close(job.lines[SPECIMEN_STREAMS - 1].handle);
        if (plan->after_round) plan->after_round(round);
        if (round + 1 == plan->rounds) break;
        tb_status status = tb_sync(job.writer, NULL);
        if (status)
            list->unsynced = status;
        else
            list->synced = list->count;
    }
    if (!plan->killed && !(list->closed = tb_writer_close(job.writer, NULL)))
        list->synced = list->count;
}

specimen *specimen_new(specimen_plan plan) {
    static const tb_header origin = {0, 0, "example", "", 4242, START, 1700000000000000000};
    specimen *list =
        mmap(NULL, sizeof *list, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (list == MAP_FAILED) abort();
    if (!plan.rounds) plan.rounds = 4;
    if (!plan.round_events) plan.round_events = 24;
    plan.options.size = sizeof plan.options;
    if (!plan.options.origin) plan.options.origin = &origin;
    if (!plan.options.file_prefix) plan.options.file_prefix = "specimen";
    list->plan = plan;
    return list;
}

void specimen_free(specimen *list) {
    munmap(list, sizeof *list);
}

bool specimen_is_child(void) {
    pid_t child = fork();
    int status = 0;
    if (child && (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || status)) abort();
    return !child;
}

specimen *specimen_make(specimen_plan plan, const char *result) {
    plan.options.flags |= TB_NO_THREAD;
    if (!plan.options.memory) plan.options.memory = 4 << 20; /* one lane, whatever the cores */
    specimen *list = specimen_new(plan);
    if (!plan.killed || specimen_is_child()) {
        specimen_write(list, result);
        if (plan.killed) _exit(0);
    }
    return list;
}
