/* Events of other shapes than enter and exit, against barectf. The values are made from the
 * captured calls, so they are as irregular as a real program. */
#include <stdlib.h>
#include <string.h>

#include "support/barectf_file.h"
#include "wide/wide.h"

typedef enum { FIELDS, TEXT, COUNTERS, MESSAGES, STACKS, NAMES, IRREGULAR, SHAPES } shape;
enum { STACK_DEPTH = 200, OWN_FRAMES = 12, TEXTS = 4096, MILLION = 1000000 };

static const struct {
    const char *name;
    size_t large;
} shapes[SHAPES] = {{"3 fields", 4000000},       {"inline text", 4000000},
                    {"counters", 4000000},       {"messages", 4000000},
                    {"stacks 200 deep", 100000}, {"a million names", 2000000},
                    {"irregular times", 4000000}};

static char texts[TEXTS][64];
static uint64_t frames[STACK_DEPTH];

static inline uint64_t noise(size_t i) {
    uint64_t mixed = i * UINT64_C(0x9e3779b97f4a7c15);
    return (mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 32;
}

/* Irregular gaps run from nanoseconds to milliseconds, evenly in their logarithm. */
static inline uint64_t gap(shape which, const call *own, size_t i) {
    return which == IRREGULAR ? noise(i) >> (10 + noise(~i) % 18) : own->delta;
}

static inline const uint64_t *stack_of(const call *own) {
    for (size_t k = 0; k < OWN_FRAMES; k++) frames[k] = 0x400000 + 64 * (uint64_t)own[k].function;
    return frames;
}

/* With no writer, each call is refused at once. */
static inline __attribute__((always_inline)) void
write_events(tb_writer *writer, shape which, const call_trace *trace, size_t count) {
    static const tb_field fields[] = {
        {"size", TB_UNSIGNED}, {"ratio", TB_FLOAT}, {"address", TB_ADDRESS}};
    tb_stream *stream = tb_stream_open(writer, "main");
    tb_type type = which == TEXT
                       ? tb_define_type(writer, "log", TB_INSTANT, &(tb_field){"text", TB_TEXT}, 1)
                       : tb_define_type(writer, "probe", TB_INSTANT, fields, 3);
    uint64_t time = FIRST_TIME, total = 0;
    char name[32];
    for (size_t i = 0; i < count; i++) {
        const call *own = &trace->calls[i];
        uint32_t id = own->function;
        time += gap(which, own, i);
        if (which == FIELDS)
            tb_write(stream, time, type, id + 1,
                     (tb_value[]){
                         {.u = noise(i) % 4096}, {.f = id / 8.0}, {.u = 0x7f0000000000 + 16 * i}},
                     3);
        if (which == TEXT)
            tb_write(
                stream, time, type, 0,
                &(tb_value){.bytes = {texts[noise(i) % TEXTS], strlen(texts[noise(i) % TEXTS])}},
                1);
        if (which == COUNTERS) tb_counter(stream, time, id % 8 + 1, (int64_t)(total += own->delta));
        if (which == MESSAGES)
            tb_write(
                stream, time, TB_SEND, 0,
                (tb_value[]){
                    {.u = noise(i) % 2000}, {.i = id % 64}, {.i = id % 4}, {.u = 8 * id}, {.u = 1}},
                5);
        if (which == STACKS)
            tb_sample(stream, time, 1, (tb_stack){stack_of(own), STACK_DEPTH, 0}, 1);
        if (which == NAMES && i % 2 == 0) snprintf(name, sizeof name, "request-%zu", i / 2);
        if (which == NAMES)
            i % 2 ? tb_exit(stream, time) : tb_enter(stream, time, tb_intern(writer, name));
        if (which == IRREGULAR) write_call(stream, time, own);
    }
}

/* barectf has no names, so each distinct one goes inline. */
static inline __attribute__((always_inline)) void write_theirs(shape which, const call_trace *trace,
                                                               size_t count) {
    static ctf_file file;
    struct barectf_default_ctx *to = &file.context;
    uint64_t total = 0;
    char name[32];
    file.now = FIRST_TIME;
    ctf_open(&file, "theirs", 0);
    for (size_t i = 0; i < count; i++) {
        const call *own = &trace->calls[i];
        uint32_t id = own->function;
        tb_value ratio = {.f = id / 8.0}; /* the generated call takes its bits */
        file.now += gap(which, own, i);
        if (which == FIELDS)
            barectf_default_trace_fields(to, id, noise(i) % 4096, ratio.u, 0x7f0000000000 + 16 * i);
        if (which == TEXT) barectf_default_trace_text(to, texts[noise(i) % TEXTS]);
        if (which == COUNTERS) barectf_default_trace_counter(to, id % 8, total += own->delta);
        if (which == MESSAGES)
            barectf_default_trace_send(to, (uint32_t)(noise(i) % 2000), id % 64, id % 4, 8 * id, 1);
        if (which == STACKS) barectf_default_trace_sample(to, STACK_DEPTH, stack_of(own));
        if (which == NAMES && i % 2 == 0) snprintf(name, sizeof name, "request-%zu", i / 2);
        if (which == NAMES)
            i % 2 ? barectf_default_trace_leave(to, 0) : barectf_default_trace_text(to, name);
        if (which == IRREGULAR)
            own->is_exit ? barectf_default_trace_leave(to, id)
                         : barectf_default_trace_enter(to, id);
    }
    ctf_close(&file);
}

static inline __attribute__((always_inline)) void
compare_shape(shape which, const call_trace *trace, size_t count) {
    cost ours = {0}, empty = {0}, theirs = {0}, read = {0};
    for (int round = 0; round < ROUNDS; round++) {
        shell("rm -rf ours theirs");
        cost start = cost_now();
        tb_writer *writer = open_writer("ours", trace->functions);
        write_events(writer, which, trace, count);
        close_writer(writer);
        cost_keep_best(&ours, cost_since(start));
        start = cost_now();
        write_events(NULL, which, trace, count);
        cost_keep_best(&empty, cost_since(start));
        start = cost_now();
        write_theirs(which, trace, count);
        cost_keep_best(&theirs, cost_since(start));
        start = cost_now();
        require(count_events("ours", (tb_reader_options){0}) == count, "all events are read back");
        cost_keep_best(&read, cost_since(start));
    }
    printf("%s, %zu events\n", shapes[which].name, count);
    print_ratio("  write, calling thread", "ns/event", nanoseconds_each(ours.thread, count),
                "barectf", nanoseconds_each(theirs.thread, count), 2);
    print_figure("  the loop with empty calls, as a floor", "ns/event",
                 nanoseconds_each(empty.thread, count));
    print_ratio("  write, all CPU", "ns/event", nanoseconds_each(ours.all, count), "barectf",
                nanoseconds_each(theirs.all, count), 0);
    print_ratio("  size", "B/event", shell_number("cat ours/* | wc -c") / (double)count,
                "barectf + zstd -3", shell_number("cat theirs/* | zstd -3 | wc -c") / (double)count,
                2);
    print_figure("  read with tb_reader_next", "ns/event", nanoseconds_each(read.all, count));
}

void bench_shapes(const call_trace *trace) {
    for (size_t i = 0; i < TEXTS; i++)
        snprintf(texts[i], sizeof texts[i], "SELECT name FROM table_%zu WHERE id = %lu", i % 16,
                 noise(i) % MILLION);
    for (size_t i = 0; i < STACK_DEPTH; i++) frames[i] = 0x500000 + 48 * i;
    for (size_t share = 1; share <= 100; share *= 100) {
#pragma GCC unroll 8
        for (shape which = 0; which < SHAPES; which++)
            compare_shape(which, trace, shapes[which].large / share);
    }
}
