/* Time order, each filter, and repair. libotf2 has no filters, so it reads everything. No peer
 * repairs; the baseline is the least that rebuilding an OTF2 archive takes: a synced copy. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/otf2_archive.h"
#include "wide/wide.h"

enum { STREAMS = 1000, RANKS = 10 };

/* Each stream replays another stretch of the calls, from the same moment on. */
static void write_streams(const call_trace *trace, size_t each) {
    OTF2_Archive *archive = archive_open("theirs");
    tb_writer *writer = NULL;
    for (uint32_t i = 0; i < STREAMS; i++) {
        char text[32];
        if (i % (STREAMS / RANKS) == 0) {
            if (writer) close_writer(writer);
            snprintf(text, sizeof text, "%u", i / (STREAMS / RANKS));
            tb_set_property(writer = open_writer("ours", trace->functions), "rank", text);
        }
        tb_stream *stream = tb_stream_open_with(
            writer,
            &(tb_stream_options){
                .size = sizeof(tb_stream_options), .name = "worker", .thread = i + 1},
            NULL);
        OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(archive, i);
        uint64_t time = FIRST_TIME;
        for (const call *own = trace->calls + i * each, *end = own + each; own < end; own++) {
            write_call(stream, time += own->delta, own);
            (own->is_exit ? OTF2_EvtWriter_Leave : OTF2_EvtWriter_Enter)(events, NULL, time,
                                                                         own->function);
        }
        OTF2_Archive_CloseEvtWriter(archive, events);
        tb_stream_close(stream);
    }
    close_writer(writer);
    archive_close(archive, STREAMS, (uint32_t)trace->functions, 2 * FIRST_TIME);
}

static uint64_t read_otf2_in_time_order(void) {
    OTF2_Reader *reader = OTF2_Reader_Open("theirs/traces.otf2");
    uint64_t count = 0;
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    for (uint32_t i = 0; i < STREAMS; i++) OTF2_Reader_SelectLocation(reader, i);
    OTF2_Reader_OpenEvtFiles(reader);
    for (uint32_t i = 0; i < STREAMS; i++) OTF2_Reader_GetEvtReader(reader, i);
    OTF2_Reader_ReadAllGlobalEvents(reader, OTF2_Reader_GetGlobalEvtReader(reader), &count);
    OTF2_Reader_Close(reader);
    return count;
}

static void compare_time_order(const call_trace *trace, size_t each) {
    shell("rm -rf ours theirs");
    write_streams(trace, each);
    size_t count = each * STREAMS;
    cost ours = {0}, theirs = {0};
    for (int round = 0; round < 3; round++) {
        cost start = cost_now();
        require(count_events("ours", (tb_reader_options){.flags = TB_TIME_ORDER}) == count,
                "all events come");
        cost_keep_best(&ours, cost_since(start));
        start = cost_now();
        require(read_otf2_in_time_order() == count, "libotf2 gives all events");
        cost_keep_best(&theirs, cost_since(start));
    }
    char title[64];
    snprintf(title, sizeof title, "time order, 1000 streams of %zu", each);
    print_ratio(title, "ns/event", nanoseconds_each(ours.all, count), "libotf2",
                nanoseconds_each(theirs.all, count), 2);
}

static void compare_filters(const call_trace *trace) {
    /* A fixed window could lie where the captured program was not running. */
    uint64_t middle = FIRST_TIME;
    for (size_t i = 0; i < trace->count / 2; i++) middle += trace->calls[i].delta;
    const struct {
        const char *title, *directory;
        tb_reader_options options;
    } filters[] = {{"filter: a window of 1 ms", "single", {.from = middle, .to = middle + 1000000}},
                   {"filter: the last 10 events", "single", {.tail = 10}},
                   {"filter: one kind", "single", {.kinds = 1 << TB_ENTER}},
                   {"filter: a type pattern", "single", {.type = "en*"}},
                   {"filter: a name pattern", "single", {.name = "function_1?"}},
                   {"filter: one rank of 10", "ours", {.ranks = {&(tb_range){3, 3}, 1}}},
                   {"filter: one thread of 1000", "ours", {.threads = {&(tb_range){333, 333}, 1}}}};
    write_tracebook(trace, "single");
    write_otf2(trace, "otf2");
    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++) {
        cost ours = {0}, theirs = {0};
        for (int round = 0; round < 3; round++) {
            cost start = cost_now();
            require(count_events(filters[i].directory, filters[i].options) > 0, filters[i].title);
            cost_keep_best(&ours, cost_since(start));
            start = cost_now();
            read_otf2("otf2");
            cost_keep_best(&theirs, cost_since(start));
        }
        print_ratio(filters[i].title, "ms", ours.all * 1e3, "libotf2, all events", theirs.all * 1e3,
                    2);
    }
    shell("rm -rf single otf2");
}

static cost copy_archive(const call_trace *trace) {
    shell("rm -rf theirs");
    cost start = cost_now();
    read_otf2("otf2");
    write_otf2(trace, "theirs");
    int events = open("theirs/traces/0.evt", O_RDONLY);
    require(events >= 0 && fsync(events) == 0 && close(events) == 0, "syncing the copy");
    return cost_since(start);
}

static void compare_repair(const call_trace *trace, size_t count) {
    const call_trace part = {trace->calls, count, trace->functions};
    cost best = {0}, theirs = {0};
    write_otf2(&part, "otf2");
    for (int round = 0; round < ROUNDS; round++) {
        shell("rm -rf ours");
        pid_t child = fork();
        if (child == 0) {
            tb_stream *stream = tb_stream_open(open_writer("ours", trace->functions), "main");
            for (uint64_t i = 0, time = 0; i < count; i++)
                write_call(stream, time += trace->calls[i].delta, &trace->calls[i]);
            raise(SIGKILL);
        }
        waitpid(child, NULL, 0);
        tb_report report;
        cost start = cost_now();
        tb_repair("ours", NULL, &report, NULL);
        cost_keep_best(&best, cost_since(start));
        require(report.repaired && report.events == count, "a repair brings back all events");
        cost_keep_best(&theirs, copy_archive(&part));
    }
    char title[64];
    snprintf(title, sizeof title, "repair of a killed run of %zu, elapsed", count);
    print_ratio(title, "ms", best.wall * 1e3, "libotf2, a synced copy", theirs.wall * 1e3, 2);
    shell("rm -rf otf2");
}

void bench_reading(const call_trace *trace) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){2 * STREAMS, 2 * STREAMS});
    compare_time_order(trace, 100);
    compare_time_order(trace, trace->count / STREAMS);
    compare_filters(trace);
    compare_repair(trace, 10000);
    compare_repair(trace, trace->count);
}
