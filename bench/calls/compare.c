/* Replays a captured call trace into Tracebook and its peers, in turns, and prints the ratios.
 * Usage: compare CAPTURE TITLE, in an empty directory and with the tools on PATH. */
#include "calls/calls.h"
#include "support/measure.h"

enum { ROUNDS = 9, SLOW_ROUNDS = 3 };

static call_trace trace;
static answer truth;

static double per_event(double seconds) {
    return seconds * 1e9 / (double)trace.count;
}

static void time_writing(cost *best, replay *write, const char *directory) {
    shell("rm -rf %s", directory);
    cost start = cost_now();
    write(&trace, directory);
    cost_keep_best(best, cost_since(start));
}

static void time_lttng(cost *best) {
    shell("rm -rf lttng");
    lttng_start("lttng");
    double daemons = lttng_daemon_seconds();
    cost start = cost_now();
    write_lttng(&trace, "lttng");
    cost own = cost_since(start);
    own.all += lttng_daemon_seconds() - daemons;
    lttng_stop();
    cost_keep_best(best, own);
}

static void compare_writing(void) {
    cost ours = {0}, zlib = {0}, clocked = {0}, ticks = {0}, otf2 = {0}, barectf = {0}, lttng = {0};
    double before = memory_kib("VmHWM");
    for (int round = 0; round < ROUNDS; round++) {
        time_writing(&ours, write_tracebook, "tracebook");
        if (!round) print_figure("writer's memory", "MiB", (memory_kib("VmHWM") - before) / 1024);
        time_writing(&barectf, write_barectf, "barectf");
        time_writing(&otf2, write_otf2, "otf2");
        if (round >= SLOW_ROUNDS) continue;
        time_writing(&zlib, write_tracebook_zlib, "zlib");
        time_writing(&clocked, write_tracebook_with_clock, "clocked");
        time_writing(&ticks, write_tracebook_with_ticks, "ticks");
        time_lttng(&lttng);
    }
    const char *unit = "ns/event";
    print_ratio("write, calling thread", unit, per_event(ours.thread), "barectf",
                per_event(barectf.thread), 2);
    print_ratio("write, calling thread", unit, per_event(ours.thread), "OTF2",
                per_event(otf2.thread), 2);
    print_ratio("write, all CPU", unit, per_event(ours.all), "barectf", per_event(barectf.all), 1);
    print_ratio("write, elapsed (only we sync)", unit, per_event(ours.wall), "barectf",
                per_event(barectf.wall), 0);
    print_ratio("write reading tb_now, all CPU", unit, per_event(clocked.all), "LTTng-UST",
                per_event(lttng.all), 4);
    print_ratio("write reading tb_ticks, all CPU", unit, per_event(ticks.all), "LTTng-UST",
                per_event(lttng.all), 4);
    print_ratio("write with zlib, calling thread", unit, per_event(zlib.thread), "barectf",
                per_event(barectf.thread), 2);
    print_figure("write with zlib, all CPU", unit, per_event(zlib.all));
}

static double size_of(const char *directory, const char *filter) {
    return shell_number("find %s -type f -exec cat {} + | %s | wc -c", directory, filter) /
           (double)trace.count;
}

static void compare_sizes(void) {
    double ours = size_of("tracebook", "cat"), barectf = size_of("barectf", "zstd -3");
    double otf2 = size_of("otf2", "zstd -3");
    print_ratio("size", "B/event", ours, "barectf + zstd -3", barectf, 8);
    print_ratio("size", "B/event", ours, "OTF2 + zstd -3", otf2, 8);
    print_ratio("size with the clock read", "B/event", size_of("clocked", "cat"), "LTTng + zstd -3",
                size_of("lttng", "zstd -3"), 0);
    print_ratio("size with zlib", "B/event", size_of("zlib", "cat"), "barectf + zstd -3", barectf,
                2);
}

static void time_reading(cost *best, reading *read, const char *directory) {
    cost start = cost_now();
    answer got = read(directory);
    cost_keep_best(best, cost_since(start));
    require(got.events == truth.events && got.sum == truth.sum, "a reader gave another answer");
}

static void time_tool(cost *best, const char *command) {
    cost start = cost_now();
    shell("exec %s >/dev/null 2>&1", command);
    cost_keep_best(best, cost_since(start));
}

static void compare_reading(void) {
    cost batches = {0}, events = {0}, zlib = {0}, otf2 = {0}, check = {0}, silent = {0}, dump = {0},
         print = {0};
    for (int round = 0; round < ROUNDS; round++) {
        time_reading(&batches, read_batches, "tracebook");
        time_reading(&events, read_events, "tracebook");
        time_reading(&zlib, read_batches, "zlib");
        time_reading(&otf2, read_otf2, "otf2");
        time_tool(&check, "tbcheck tracebook");
        time_tool(&silent, "otf2-print --silent otf2/traces.otf2");
        if (round >= SLOW_ROUNDS) continue;
        time_tool(&dump, "tbdump tracebook");
        time_tool(&print, "otf2-print otf2/traces.otf2");
    }
    const char *unit = "ns/event";
    print_ratio("read in batches", unit, per_event(batches.all), "libotf2", per_event(otf2.all),
                10);
    print_ratio("read with tb_reader_next", unit, per_event(events.all), "libotf2",
                per_event(otf2.all), 4);
    print_ratio("read in batches, zlib", unit, per_event(zlib.all), "libotf2", per_event(otf2.all),
                2);
    print_ratio("tbcheck", unit, per_event(check.all), "otf2-print --silent", per_event(silent.all),
                10);
    print_ratio("tbdump", unit, per_event(dump.all), "otf2-print", per_event(print.all), 5);
}

int main(int argc, char **argv) {
    require(argc == 3, "usage: compare CAPTURE TITLE");
    trace = load_calls(argv[1], &truth);
    print_heading(argv[2]);
    compare_writing();
    compare_sizes();
    compare_reading();
    return 0;
}
