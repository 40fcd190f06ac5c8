/* Memory is a setting, and no load within the limits costs an event. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "faults/script.h"
#include "faults/seam.h"

enum { BUDGET = 8 * MIB, A_STREAM = 8 * KIB, A_SPAN = 24 };

static pthread_barrier_t gathering;
static int own_pages;
static _Atomic uint64_t most_memory, journal_size;
static uint64_t memory_before;

/* The resident pages that are no file's. */
static uint64_t private_memory(void) {
    char text[128] = "", *rest;
    REQUIRE(pread(own_pages, text, sizeof text - 1, 0) > 0);
    uint64_t resident = strtoull(strchr(text, ' '), &rest, 10);
    return (resident - strtoull(rest, NULL, 10)) * (uint64_t)getpagesize();
}

/* At each append, when a builder is at its fullest. */
static void sample_memory(step kind, int descriptor) {
    if (kind != STEP_WRITE) return;
    if (is_journal(descriptor)) journal_size = (uint64_t)lseek(descriptor, 0, SEEK_END);
    uint64_t now = private_memory() + journal_size;
    if (now > most_memory) most_memory = now;
}

static void start_measuring(void) {
    own_pages = open("/proc/self/statm", O_RDONLY);
    memory_before = private_memory();
    seam = (struct seam){.skips_syncs = true, .watch = sample_memory};
}

static void require_memory_within(uint64_t allowed) {
    uint64_t used = most_memory - memory_before;
    printf("%" PRIu64 " KiB of %" PRIu64 "\n", used / KIB, allowed / KIB);
    REQUIRE(INSTRUMENTED || used <= allowed, "%" PRIu64 " KiB", used / KIB);
}

/* Before the measuring starts: the stack is the host's. */
__attribute__((noinline)) static void touch_the_stack(void) {
    volatile char stack[8 * KIB];
    for (size_t i = 0; i < sizeof stack; i += KIB) stack[i] = 0;
}

static void write_with_all_open(size_t index) {
    touch_the_stack();
    pthread_barrier_wait(&gathering);
    pthread_barrier_wait(&gathering);
    pen *own = pen_open(index, 0);
    pen_write(own);
    pthread_barrier_wait(&gathering);
    pen_write_many(own, script.most_calls);
    REQUIRE(tb_stream_close(own->stream) == TB_OK);
}

static void run_threads(size_t count, uint64_t calls) {
    setpriority(PRIO_PROCESS, 0, PRIO_MAX); /* so many threads would starve the other tests */
    script_reset(count, calls);
    pthread_barrier_init(&gathering, NULL, (unsigned)count + 1);
    crew *threads = crew_start(count, write_with_all_open);
    pthread_barrier_wait(&gathering);
    start_measuring();
    script_open((tb_writer_options){.stall_ms = UINT32_MAX});
    pthread_barrier_wait(&gathering);
    pthread_barrier_wait(&gathering);
    crew_join(threads);
    script_close();
    require_memory_within(BUDGET + count * A_STREAM);
    REQUIRE(script_calls() == count * calls && !script_dropped());
    script_require_whole(TB_CLEAN);
}

TRIAL(ten_thousand_threads) {
    run_threads(INSTRUMENTED ? 1000 : 10000, 40);
}

TRIAL(many_busy_threads) {
    run_threads(256, (INSTRUMENTED ? 3000 : 15000) * effort);
}

TRIAL(idle_streams_give_their_slots_back) {
    enum { IDLE = 100, MOST_CALLS = 100000 };
    seam.skips_syncs = true;
    for (unsigned round = 0; round < 2; round++) {
        trying("round %u", round);
        script_reset(IDLE + 1, MOST_CALLS);
        script_open((tb_writer_options){.flags = TB_NEVER_DROP | (round ? TB_NO_THREAD : 0)});
        for (size_t i = 0; i < IDLE; i++) pen_write_many(pen_open(i, 0), PAST_A_HOME);
        /* These fit only in large slots, so the trial hangs if none comes back. */
        tb_stream *needy = tb_stream_open(script.writer, "needy");
        static uint64_t frames[4 * KIB];
        for (size_t i = 0; i < 20; i++)
            REQUIRE(tb_sample(needy, i, 0, (tb_stack){frames, 4 * KIB, 0}, 1) == TB_OK);
        for (size_t i = 0; i < IDLE; i++) pen_write_many(&script.pens[i], PAST_A_HOME);
        script_close();
        tb_report report = check_result();
        REQUIRE(report.verdict == TB_CLEAN && report.events == script_calls() + 20);
    }
}

/* They fill their slots all at once, as samplers at one rate do. The syncs stand in for the time
 * between samples. */
TRIAL(many_signal_safe_streams_drop_nothing) {
    enum { STREAMS = 200, ROUNDS = 40, CALLS_A_ROUND = 50 };
    seam.skips_syncs = true;
    script_reset(STREAMS, ROUNDS * CALLS_A_ROUND);
    script_open((tb_writer_options){0});
    for (size_t i = 0; i < STREAMS; i++) pen_open(i, TB_SIGNAL_SAFE);
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < STREAMS; i++) pen_write_many(&script.pens[i], CALLS_A_ROUND);
        REQUIRE(script_sync() == TB_OK);
    }
    script_close();
    REQUIRE(!script_dropped(), "%" PRIu64, script_dropped());
    script_require_whole(TB_CLEAN);
}

static tb_writer *open_measured(size_t memory) {
    start_measuring();
    tb_writer_options options = {.size = sizeof options, .memory = memory, .flags = TB_NEVER_DROP};
    return tb_writer_open(RESULT, &options, NULL);
}

TRIAL(ten_million_strings) {
    const uint64_t count = INSTRUMENTED ? 200000 : effort > 1 ? 10000000 : 2000000;
    char text[SCRIPT_NAME];
    tb_writer *writer = open_measured(0);
    tb_stream *stream = tb_stream_open(writer, "main");
    for (uint64_t i = 0; i < count; i++) {
        script_name(i, text);
        REQUIRE(tb_instant(stream, i, tb_intern(writer, text)) == TB_OK);
    }
    REQUIRE(tb_writer_close(writer, NULL) == TB_OK);
    require_memory_within(BUDGET);
    tb_reader *reader = tb_reader_open(RESULT, NULL, NULL);
    uint64_t read = 0;
    for (const tb_event *event; (event = tb_reader_next(reader)); read++) {
        script_name(read, text);
        REQUIRE(event->time == read && strcmp(tb_event_name(event), text) == 0);
    }
    REQUIRE(tb_reader_close(reader, NULL) == TB_OK && read == count);
}

enum { DEPTH = 100000, DEEP_EVENTS = 2 * DEPTH - 10, SYNC_EVERY = 33000 };

static void descend_and_return(void) {
    tb_writer *writer = open_measured(0);
    tb_stream *stream = tb_stream_open(writer, "main");
    for (uint64_t i = 0; i < DEEP_EVENTS; i++) {
        REQUIRE((i < DEPTH ? tb_enter_frame(stream, i, 1 + i) : tb_exit(stream, i)) == TB_OK);
        if (i % SYNC_EVERY == 0) REQUIRE(tb_sync(writer, NULL) == TB_OK);
    }
    require_memory_within(BUDGET + DEPTH * A_SPAN);
}

TRIAL(depth_of_100000) {
    REQUIRE(await_child(start_child(descend_and_return)) == 0);
    tb_reader *reader = tb_reader_open(RESULT, NULL, NULL);
    uint64_t read = 0;
    for (const tb_event *event; (event = tb_reader_next(reader)); read++) {
        uint64_t depth = read < DEPTH ? read : 2 * DEPTH - 1 - read;
        REQUIRE(event->time == read && event->depth == depth);
        REQUIRE(event->site.frame == 1 + depth && (read < DEPTH || event->entered == depth),
                "event %" PRIu64 " is not paired", read);
    }
    REQUIRE(tb_reader_close(reader, NULL) == TB_OK && read == DEEP_EVENTS);
}

static void come_and_go(uint64_t count, uint64_t calls) {
    tb_writer *writer = open_measured(4 * MIB);
    for (uint64_t i = 0; i < count; i++) {
        tb_stream *stream = tb_stream_open(writer, "task");
        for (uint64_t k = 0; k < calls; k++)
            REQUIRE((k % 2 ? tb_exit(stream, k) : tb_enter_frame(stream, k, 1)) == TB_OK);
        REQUIRE(tb_stream_close(stream) == TB_OK);
    }
    REQUIRE(tb_writer_close(writer, NULL) == TB_OK);
    require_memory_within(BUDGET);
    tb_report report = check_result();
    REQUIRE(report.verdict == TB_CLEAN && report.events == count * calls);
}

/* A million is as many as a check takes in its default memory. */
TRIAL(streams_that_come_and_go) {
    come_and_go(INSTRUMENTED ? 20000 : effort > 1 ? 1000000 : 300000, 1);
}

/* Each outgrows its home, and so leaves its last slots to the sealer. */
TRIAL(busy_streams_that_come_and_go) {
    come_and_go((INSTRUMENTED ? 1000 : 20000) * effort, 601);
}

static tb_writer *varied_writer;
static uint64_t noise[60 * KIB / 8];

/* Each phase fills other parts of a block, with values that do not compress. */
static void write_varied(size_t index) {
    static const tb_field fields[] = {{"text", TB_BYTES}};
    tb_stream *stream = tb_stream_open(varied_writer, "varied");
    tb_type text = tb_define_type(varied_writer, "text", TB_INSTANT, fields, 1);
    tb_name level = tb_intern(varied_writer, "level");
    uint64_t time = 0, chance = index;
    for (unsigned phase = 0; phase < 16 * effort; phase++) {
        for (size_t i = 0; i < (phase % 8 < 2 ? 150000 : 30000); i++) {
            chance = mix(chance);
            const uint64_t *some = noise + chance % 4096;
            tb_value value = {.bytes = {(const char *)some, chance % 200}};
            char name[SCRIPT_NAME];
            switch (phase % 8) {
            case 0: tb_enter_frame(stream, time += chance % 200, 1 + chance % 4000); break;
            case 1: tb_enter_frame(stream, time += chance % 16000, chance >> 20); break;
            case 2: tb_counter(stream, time += chance >> 30, level, (int64_t)chance); break;
            case 3: tb_write(stream, time, TB_GAUGE, 0, &(tb_value){.u = chance}, 1); break;
            case 4: tb_write(stream, time, text, 0, &value, 1); break;
            case 5: tb_sample(stream, time, 0, (tb_stack){some, chance % 40, 0}, chance); break;
            case 6: script_name(chance, name), tb_intern(varied_writer, name); break;
            default: tb_write_frame(stream, time, TB_SPAN, chance, &(tb_value){.u = i}, 1);
            }
            tb_unwind(stream, time, 0);
        }
        tb_attach(varied_writer, "noise", noise, sizeof noise);
    }
}

static void vary_within(size_t memory) {
    for (size_t i = 0; i < sizeof noise / sizeof *noise; i++) noise[i] = mix(i);
    varied_writer = open_measured(memory);
    crew_join(crew_start(2, write_varied));
    REQUIRE(tb_writer_close(varied_writer, NULL) == TB_OK);
    require_memory_within(memory);
    tb_report report = check_result();
    REQUIRE(report.verdict == TB_CLEAN && !report.dropped_events);
}

TRIAL(varied_run_in_the_default_memory) {
    vary_within(BUDGET);
}

TRIAL(varied_run_in_the_least_memory) {
    vary_within(4 * MIB);
}
