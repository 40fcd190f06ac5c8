#include "convert/traces.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/harness.h"

enum { THREADS = 3, SHALLOW = 12, DEEPEST = 300, FUNCTIONS = 9, TURNS = 8 };

/* Perfetto reads the microseconds of JSON as doubles and rounds down; eighths stay exact. */
enum { TICK = 125 };

tb_writer *open_writer(const char *result) {
    tb_error error;
    tb_writer_options options = {.size = sizeof options, .flags = TB_NEVER_DROP};
    tb_writer *writer = tb_writer_open(result, &options, &error);
    cr_assert(writer, "%s", error.message);
    return writer;
}

void close_writer(tb_writer *writer) {
    tb_error error;
    cr_assert_eq(tb_writer_close(writer, &error), TB_OK, "%s", error.message);
}

tb_stream *open_thread(tb_writer *writer, const char *name, uint64_t thread) {
    tb_stream_options options = {.size = sizeof options, .name = name, .thread = thread};
    return tb_stream_open_with(writer, &options, NULL);
}

typedef struct {
    tb_stream *stream;
    uint64_t time;
    unsigned depth, complete_depth; /* of all open spans, and of the complete ones */
    struct {
        tb_name name;
        uint64_t time;
        bool complete;
    } open[DEEPEST];
} caller;

static void call(caller *self, tb_name name, bool complete) {
    self->open[self->depth].name = name;
    self->open[self->depth].time = self->time;
    self->open[self->depth++].complete = complete;
    self->complete_depth += complete;
    if (!complete) tb_enter(self->stream, self->time, name);
}

static void leave(caller *self) {
    uint64_t start = self->open[--self->depth].time;
    self->complete_depth -= self->open[self->depth].complete;
    if (!self->open[self->depth].complete)
        tb_exit(self->stream, self->time);
    else
        tb_write(self->stream, start, TB_SPAN, self->open[self->depth].name,
                 &(tb_value){self->time - start}, 1);
}

/* A pause, or a drop that hides one return and one call. */
static void write_gap(caller *self, uint64_t choice) {
    const uint64_t length = 6 * TICK;
    if (choice % 2) {
        tb_write(self->stream, self->time, TB_PAUSE, 0, NULL, 0);
        tb_write(self->stream, self->time + length, TB_RESUME, 0, NULL, 0);
    } else {
        tb_write(self->stream, self->time, TB_DROP, 0,
                 (tb_value[]){{length}, {2}, {TB_DROP_UPSTREAM}, {1}, {1}}, 5);
    }
    self->time += length;
}

static void step(caller *self, const tb_name *names, uint64_t *seed, unsigned flags) {
    uint64_t choice = next_random(seed) % 1000;
    uint64_t ticks = 1 + next_random(seed) % 15;
    self->time += TICK * (flags & WITH_COARSE_CLOCK ? ticks / 13 * 40 : ticks);
    bool deep = flags & WITH_DEEP_STACKS, returns = deep ? choice % 5 < 2 : choice % 2;
    if (choice < 8 && self->depth > 1 && (flags & WITH_GAPS) && !self->complete_depth)
        write_gap(self, choice);
    else if (choice < 50)
        tb_instant(self->stream, self->time, names[0]);
    else if (self->depth == (deep ? DEEPEST : SHALLOW) || (self->depth > 1 && returns))
        leave(self);
    else
        call(self, names[next_random(seed) % FUNCTIONS],
             (flags & WITH_COMPLETE_SPANS) && self->depth && choice % 3 == 0);
}

static void run_callers(tb_writer *writer, uint64_t seed, unsigned steps, unsigned flags) {
    caller callers[THREADS];
    tb_name names[FUNCTIONS];
    for (int i = 0; i < FUNCTIONS; i++)
        names[i] = tb_intern(writer, (char[]){'f', (char)('0' + i), 0});
    for (unsigned i = 0; i < THREADS; i++)
        callers[i] =
            (caller){.stream = open_thread(writer, (char[]){'t', (char)('0' + i), 0}, 100 + i),
                     .time = TRACE_START};
    for (unsigned turn = 0; turn < TURNS; turn++) {
        for (unsigned i = 0; i < steps / TURNS * THREADS; i++) {
            unsigned thread = i % THREADS;
            step(&callers[thread], names, &seed,
                 thread == THREADS - 1 ? flags : flags & ~WITH_COMPLETE_SPANS);
        }
        if (turn + 1 < TURNS) tb_sync(writer, NULL); /* ends the block */
    }
    for (unsigned i = 0; i < THREADS && !(flags & WITH_CRASH); i++)
        for (callers[i].time += TICK; callers[i].depth; callers[i].time += TICK) leave(&callers[i]);
}

void write_calls(const char *result, uint64_t seed, unsigned steps, unsigned flags) {
    pid_t child = fork();
    if (!child) {
        tb_writer_options options = {.size = sizeof options, .flags = TB_NEVER_DROP | TB_NO_THREAD};
        tb_writer *writer = tb_writer_open(result, &options, NULL);
        run_callers(writer, seed, steps, flags);
        _exit(flags & WITH_CRASH ? !writer : tb_writer_close(writer, NULL) != TB_OK);
    }
    int status;
    cr_assert(waitpid(child, &status, 0) == child && status == 0);
}

static uint32_t define_location(tb_writer *writer, const char *function, uint32_t line,
                                uint32_t inlined_into) {
    return tb_define(writer,
                     &(tb_definition){TB_SECTION_LOCATIONS,
                                      .location = {function, "solver.c", line, 0, inlined_into}},
                     NULL);
}

/* 0x1010 is "solve", with "dot" inlined at 0x1020; from 5 us on, a new module has "plugin" there.
 */
static void define_code(tb_writer *writer, uint32_t process) {
    tb_module module = {process, TB_MODULE_FILE, 0, 0x1000, 0x2000, 0, "/bin/solver", {"id", 2}};
    uint32_t solver =
        tb_define(writer, &(tb_definition){TB_SECTION_MODULES, .module = module}, NULL);
    module.time = TRACE_START + 5000;
    module.start = 0x1020;
    module.path = "/lib/plugin.so";
    uint32_t plugin =
        tb_define(writer, &(tb_definition){TB_SECTION_MODULES, .module = module}, NULL);
    uint32_t solve = define_location(writer, "solve", 10, 0);
    tb_symbol symbols[] = {{solver, 0x1010, solve, 0},
                           {solver, 0x1020, define_location(writer, "dot", 20, solve), 0},
                           {plugin, 0x1020, define_location(writer, "plugin", 30, 0), 0}};
    for (int i = 0; i < 3; i++)
        tb_define(writer, &(tb_definition){TB_SECTION_SYMBOLS, .symbol = symbols[i]}, NULL);
}

static void write_samples(tb_writer *writer, tb_stream *stream) {
    uint64_t frames[] = {0x1020, 0x1011,
                         TB_LOCATION_FRAME(define_location(writer, "script", 1, 0))};
    for (uint32_t i = 0; i < 10; i++)
        tb_sample(stream, TRACE_START + 1000 * i, tb_intern(writer, i % 5 ? "cycles" : "faults"),
                  (tb_stack){frames, 1 + i % 3, TB_STACK_EXACT}, 100 + i);
}

static void write_messages(tb_writer *writer, tb_stream *stream, int rank) {
    tb_name world = tb_intern(writer, "world"),
            name = tb_intern(writer, rank ? "MPI_Recv" : "MPI_Send");
    tb_enter(stream, TRACE_START + 3000, name);
    tb_write(stream, TRACE_START + 3000, rank ? TB_RECEIVE : TB_SEND, name,
             (tb_value[]){{500}, {.i = !rank}, {7}, {4096}, {world}}, 5);
    tb_exit(stream, TRACE_START + 3500);
    tb_write(stream, TRACE_START + 4000, TB_COLLECTIVE, tb_intern(writer, "MPI_Bcast"),
             (tb_value[]){{100}, {.i = 1}, {8}, {16}, {tb_intern(writer, "pair")}}, 5);
}

static void write_annotated(tb_writer *writer, tb_stream *stream) {
    const tb_field fields[] = {{"rows", TB_SIGNED}, {"ratio", TB_FLOAT}, {"table", TB_NAME},
                               {"sql", TB_TEXT},    {"key", TB_BYTES},   {"at", TB_ADDRESS}};
    tb_value values[] = {{.i = -3},
                         {.f = 0.5},
                         {tb_intern(writer, "users")},
                         {.bytes = {"a\"b\n\xff", 5}},
                         {.bytes = {"\x01\xfe", 2}},
                         {0xabc}};
    tb_write(stream, TRACE_START + 100, tb_define_type(writer, "query", TB_ENTER, fields, 6),
             tb_intern(writer, "select"), values, 6);
    tb_write(stream, TRACE_START + 200,
             tb_define_type(writer, "done", TB_EXIT, &(tb_field){"status", TB_UNSIGNED}, 1), 0,
             &(tb_value){42}, 1);
}

void write_everything(const char *result, int rank) {
    tb_writer *writer = open_writer(result);
    tb_set_property(writer, "rank", rank ? "1" : "0");
    tb_set_property(writer, "host", rank ? "node1" : "node0");
    tb_set_property(writer, "group.pair", "1,0");
    static char blob[200000] = "start of the blob";
    tb_attach(writer, "notes", blob, sizeof blob);
    uint32_t process = tb_define(
        writer, &(tb_definition){TB_SECTION_PROCESSES, .process = {.pid = 77, .name = "solver"}},
        NULL);
    define_code(writer, process);
    tb_stream_options options = {
        .size = sizeof options, .name = "main", .thread = 77, .process = process};
    tb_stream *stream = tb_stream_open_with(writer, &options, NULL);
    tb_define(writer,
              &(tb_definition){TB_SECTION_PROPERTIES,
                               .property = {0, tb_stream_id(stream), "stack.size", "8192"}},
              NULL);
    tb_enter_frame(stream, TRACE_START, 0x1010);
    write_annotated(writer, stream);
    tb_instant(stream, TRACE_START + 300, tb_intern(writer, "tick"));
    tb_counter(stream, TRACE_START + 400, tb_intern(writer, "heap"), -5);
    tb_write(stream, TRACE_START + 500, TB_GAUGE, tb_intern(writer, "load"), &(tb_value){.f = 1.5},
             1);
    for (tb_type kind = TB_ASYNC_BEGIN; kind <= TB_FLOW_END; kind++)
        tb_write(stream, TRACE_START + 100 * kind, kind,
                 tb_intern(writer, kind <= TB_ASYNC_END ? "request" : "handoff"),
                 &(tb_value){9 + rank}, 1);
    write_messages(writer, stream, rank);
    tb_exit(stream, TRACE_START + 9000);
    options.name = "sampled";
    options.thread = 78;
    write_samples(writer, tb_stream_open_with(writer, &options, NULL));
    close_writer(writer);
}
