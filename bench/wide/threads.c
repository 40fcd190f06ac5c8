/* Many writing threads, a quiet program, a tiny run, and the slowest calls. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "support/barectf_file.h"
#include "wide/wide.h"

enum { ALL_EVENTS = 40000000, MOST_THREADS = 1000 };

typedef struct {
    pthread_t thread;
    tb_writer *writer; /* NULL for barectf */
    const call_trace *trace;
    size_t number, count;
    double seconds;
} worker;

static pthread_barrier_t ready;

static void *work(void *context) {
    worker *own = context;
    const call *calls = own->trace->calls;
    tb_stream *stream = own->writer ? tb_stream_open(own->writer, "worker") : NULL;
    ctf_file *file = stream ? NULL : calloc(1, sizeof *file);
    if (file) ctf_open(file, "theirs", own->number);
    pthread_barrier_wait(&ready);
    uint64_t time = 0;
    for (size_t i = 0, at = own->number * 9973; i < own->count; i++, at++) {
        if (at == own->trace->count) at = 0;
        time += calls[at].delta;
        if (!file)
            write_call(stream, time, &calls[at]);
        else if (file->now = time, calls[at].is_exit)
            barectf_default_trace_leave(&file->context, calls[at].function);
        else
            barectf_default_trace_enter(&file->context, calls[at].function);
    }
    if (file)
        ctf_close(file);
    else
        tb_stream_close(stream);
    free(file);
    own->seconds = cost_now().thread;
    return NULL;
}

static cost run_threads(const call_trace *trace, size_t count, bool is_ours) {
    static worker workers[MOST_THREADS];
    shell("rm -rf %s", is_ours ? "ours" : "theirs");
    cost start = cost_now();
    tb_writer *writer = is_ours ? open_writer("ours", trace->functions) : NULL;
    pthread_barrier_init(&ready, NULL, (unsigned)count);
    for (size_t i = 0; i < count; i++) {
        workers[i] =
            (worker){.writer = writer, .trace = trace, .number = i, .count = ALL_EVENTS / count};
        require(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0,
                "starting a thread");
    }
    double callers = 0;
    for (size_t i = 0; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        callers += workers[i].seconds;
    }
    if (writer) close_writer(writer);
    cost spent = cost_since(start);
    spent.thread += callers;
    return spent;
}

void bench_threads(const call_trace *trace) {
    static const size_t counts[] = {1, 2, 64, MOST_THREADS};
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){2 * MOST_THREADS, 2 * MOST_THREADS});
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        cost ours = {0}, theirs = {0};
        for (int round = 0; round < ROUNDS; round++) {
            cost_keep_best(&ours, run_threads(trace, counts[i], true));
            cost_keep_best(&theirs, run_threads(trace, counts[i], false));
        }
        require(count_events("ours", (tb_reader_options){0}) == ALL_EVENTS,
                "all events are read back");
        printf("%zu threads\n", counts[i]);
        print_ratio("  write, calling threads", "ns/event",
                    nanoseconds_each(ours.thread, ALL_EVENTS), "barectf",
                    nanoseconds_each(theirs.thread, ALL_EVENTS), 2);
        print_ratio("  write, all CPU", "ns/event", nanoseconds_each(ours.all, ALL_EVENTS),
                    "barectf", nanoseconds_each(theirs.all, ALL_EVENTS), 0);
        print_figure("  sustained", "M events/s", ALL_EVENTS / ours.wall / 1e6);
        if (counts[i] == 1)
            print_figure("  one sealer's ceiling", "M events/s",
                         ALL_EVENTS / (ours.all - ours.thread) / 1e6);
        print_ratio("  size", "B/event", shell_number("cat ours/* | wc -c") / ALL_EVENTS,
                    "barectf + zstd -3",
                    shell_number("cat theirs/* | zstd -3 | wc -c") / ALL_EVENTS, 2);
    }
}

/* The least that makes ten events durable under a new name. */
static void write_and_sync_plainly(void) {
    char bytes[160] = "";
    mkdir("theirs", 0700);
    int file = open("theirs/trace", O_WRONLY | O_CREAT, 0600), folder = open("theirs", O_RDONLY);
    require(write(file, bytes, sizeof bytes) > 0 && fdatasync(file) == 0 && fsync(folder) == 0,
            "a plain file");
    close(file);
    close(folder);
}

void bench_quiet(const call_trace *trace) {
    enum { IDLE_SECONDS = 5, TINY_ROUNDS = 30 };
    tb_writer *writer = open_writer("ours", 1);
    tb_enter(tb_stream_open(writer, "main"), tb_now(), 1);
    tb_sync(writer, NULL);
    double size = shell_number("cat ours/*.tb | wc -c");
    cost start = cost_now();
    sleep(IDLE_SECONDS);
    print_figure("idle writer, CPU", "us/s", cost_since(start).all * 1e6 / IDLE_SECONDS);
    print_figure("idle writer, bytes appended", "B", shell_number("cat ours/*.tb | wc -c") - size);
    close_writer(writer);

    cost ours = {0}, otf2 = {0}, plain = {0};
    call_trace ten = {trace->calls, 10, 10};
    for (int round = 0; round < TINY_ROUNDS; round++) {
        shell("rm -rf ours theirs otf2");
        start = cost_now();
        write_tracebook(&ten, "ours");
        cost_keep_best(&ours, cost_since(start));
        start = cost_now();
        write_otf2(&ten, "otf2");
        cost_keep_best(&otf2, cost_since(start));
        start = cost_now();
        write_and_sync_plainly();
        cost_keep_best(&plain, cost_since(start));
    }
    print_ratio("open, ten events, close: CPU", "ms", ours.all * 1e3, "OTF2", otf2.all * 1e3, 2);
    print_ratio("open, ten events, close: elapsed", "ms", ours.wall * 1e3, "write and sync",
                plain.wall * 1e3, 0);
}

enum { BUCKET_NS = 50, BUCKETS = 1 << 16 };

typedef struct {
    uint64_t counts[BUCKETS], total, worst;
} delays;

static inline void note_delay(delays *all, uint64_t delay) {
    all->counts[delay / BUCKET_NS < BUCKETS ? delay / BUCKET_NS : BUCKETS - 1]++;
    all->total++;
    if (delay > all->worst) all->worst = delay;
}

static double percentile_us(const delays *all, double share) {
    uint64_t seen = 0, bucket = 0;
    while ((double)(seen += all->counts[bucket]) < share * (double)all->total) bucket++;
    return (double)(bucket + 1) * BUCKET_NS / 1e3;
}

/* Long enough for the kernel to write the journal's pages back. Both writers get each event. */
void bench_latency(const call_trace *trace) {
    enum { SECONDS = 45, BURST = 2000 };
    static delays ours, theirs, nothing;
    static ctf_file file;
    tb_writer *writer = open_writer("ours", trace->functions);
    tb_stream *stream = tb_stream_open(writer, "main");
    ctf_open(&file, "theirs", 0);
    for (uint64_t end = tb_now() + SECONDS * UINT64_C(1000000000), i = 0; file.now < end; i++) {
        const call *own = &trace->calls[i % trace->count];
        if (i % BURST == 0) nanosleep(&(struct timespec){0, 500000}, NULL);
        uint64_t before = tb_now(), start = file.now = tb_now();
        write_call(stream, start, own);
        uint64_t middle = tb_now();
        if (own->is_exit)
            barectf_default_trace_leave(&file.context, own->function);
        else
            barectf_default_trace_enter(&file.context, own->function);
        note_delay(&theirs, tb_now() - middle);
        note_delay(&ours, middle - start);
        note_delay(&nothing, start - before);
    }
    ctf_close(&file);
    close_writer(writer);
    print_figure("calls timed", "millions", (double)ours.total / 1e6);
    print_ratio("a write, 99.99th percentile", "us", percentile_us(&ours, 0.9999), "barectf",
                percentile_us(&theirs, 0.9999), 2);
    print_ratio("a write, slowest", "us", (double)ours.worst / 1e3, "barectf",
                (double)theirs.worst / 1e3, 2);
    print_figure("the slowest pair of clock reads, as a floor", "us", (double)nothing.worst / 1e3);
}
