#include "report/gather.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "check/findings.h"
#include "cli/progress.h"

enum { LEAST_THREAD_MEMORY = 32 << 20, THREAD_STACK = 1 << 20 };

/* Each thread looks up all names again. For less of a trace than this, that outweighs its help. */
enum { LEAST_THREAD_BYTES = 1 << 20 };

typedef struct {
    const source *source;
    uint32_t parts;
    reading_way way;
    _Atomic reading_way needed;
} planned_file;

typedef struct {
    planned_file *file;
    uint32_t part;
} share;

typedef struct {
    const survey *survey;
    time_frame frame;
    planned_file *files;
    ARRAY_OF(share) shares;
    size_t threads, thread_memory;
    uint64_t bytes;
    atomic_size_t next_share;
    uint64_t bytes_done;
} plan;

typedef struct {
    plan *plan;
    pthread_t thread;
    bool running;
    table *findings;
    share share;
    tally tally;
    uint64_t bytes_done, problems; /* of the share */
} worker;

static bool is_my_stream(void *context, const tb_stream_info *stream) {
    const worker *w = context;
    return stream->id % w->share.file->parts == w->share.part;
}

static void keep_problem(void *context, const tb_problem *problem) {
    worker *w = context;
    w->problems++;
    if (problem->lost)
        id_map_set(&w->tally.holes, id_of_pair(problem->stream, problem->first), true);
    findings_add_problem(w->findings, problem);
}

static void show_progress(void *context, uint64_t done, uint64_t total) {
    worker *w = context;
    const planned_file *file = w->share.file;
    double fraction = done < total ? (double)done / (double)total : 1;
    uint64_t bytes = (uint64_t)(fraction * (double)file->source->report.bytes / file->parts);
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    w->plan->bytes_done += bytes - w->bytes_done;
    progress_show(NULL, w->plan->bytes_done, w->plan->bytes);
    pthread_mutex_unlock(&lock);
    w->bytes_done = bytes;
}

static tb_reader_options options_for(worker *w) {
    const planned_file *file = w->share.file;
    tb_reader_options options = w->plan->survey->asked.reading.options;
    options.size = sizeof options;
    options.memory = w->plan->thread_memory / (w->plan->survey->asked.reading.min_duration ? 4 : 2);
    options.kinds = file->source->kinds;
    options.type = options.name = NULL;
    make_window_absolute(&options, w->plan->frame.origin);
    options.context = w;
    options.on_problem = keep_problem;
    options.on_progress = show_progress;
    if (file->way == WAY_BLOCKS) {
        options.part = w->share.part;
        options.parts = file->parts;
    } else if (file->parts > 1) {
        options.accept_stream = is_my_stream;
    }
    return options;
}

static void add_file_facts(table *found, tb_file *file) {
    const char *names[] = {"command", "cpu", "cpus", "os", "world_size", NULL}, *value;
    for (const char **name = names; *name; name++)
        if ((value = tb_lookup_property(file, 0, 0, *name))) findings_add_fact(found, *name, value);
    if ((value = untied_boot(file))) findings_add_fact(found, "boot", value);
    file_facts facts;
    file_facts_read(&facts, file);
    findings_add_ranks_fact(found, "end", facts.end, facts.rank);
    findings_add_ranks_fact(found, "fault", facts.fault, facts.rank);
    findings_add_fact(found, "state", verdict_name(tb_file_report(file)->verdict));
}

static void tally_file(worker *w, tb_reader *reader) {
    planned_file *file = w->share.file;
    tally *t = &w->tally;
    if (!w->share.part) add_file_facts(w->findings, tb_reader_file(reader, 0));
    tally_start(t);
    for (const tb_batch *batch; file->needed == t->way && (batch = tb_reader_next_batch(reader));) {
        tally_batch(t, batch);
        if (t->needed != t->way) file->needed = t->needed;
    }
    tally_finish(t);
}

static void read_share(worker *w) {
    const planned_file *file = w->share.file;
    tb_reader_options options = options_for(w);
    uint64_t minimum = w->plan->survey->asked.reading.min_duration;
    w->tally = (tally){.asked = &w->plan->survey->asked,
                       .path = file->source->path,
                       .file_id = file->source->report.file_id,
                       .frame = w->plan->frame,
                       .way = file->way,
                       .memory = w->plan->thread_memory / 12,
                       .findings = w->findings,
                       .filters = &options};
    tb_reader *reader = tb_reader_open(file->source->path, &options, NULL);
    if (!reader && !w->problems) tool_need(NULL); /* any other failure comes as a problem */
    if (reader) w->tally.long_only = long_spans_open(file->source->path, &options, minimum);
    if (reader) tally_file(w, reader);
    long_spans_close(w->tally.long_only);
    tb_reader_close(reader, NULL);
    id_map_clear(&w->tally.holes);
}

static void *work(void *context) {
    worker *w = context;
    for (size_t i; (i = w->plan->next_share++) < w->plan->shares.count;) {
        w->share = w->plan->shares.items[i];
        w->bytes_done = w->problems = 0;
        read_share(w);
        show_progress(w, 1, 1);
    }
    return NULL;
}

/* If a thread cannot start, the others do its work. */
static table *read_all(plan *p) {
    worker *workers = tool_need(calloc(p->threads, sizeof *workers));
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK);
    p->next_share = 0;
    p->bytes_done = 0;
    for (size_t i = 0; i < p->threads; i++) {
        worker *w = &workers[i];
        *w = (worker){.plan = p, .findings = findings_table(p->thread_memory / 4)};
        w->running = i && !pthread_create(&w->thread, &attributes, work, w);
    }
    pthread_attr_destroy(&attributes);
    work(workers);
    table *found = workers->findings;
    for (size_t i = 1; i < p->threads; i++) {
        if (workers[i].running) pthread_join(workers[i].thread, NULL);
        table_absorb(found, workers[i].findings);
    }
    free(workers);
    return found;
}

/* Shares of blocks are right only if they fit together: no event or time is between two, or in
 * both. A hole, time that steps back, or a file that grew meanwhile can break that. Nor does a
 * share know that it is the last, whose open spans last as long as any event. */
static void check_fit(plan *p, table *found) {
    for (row *r = first_row(found, STREAMS); r; r = next_row(r)) {
        const uint64_t *v = r->values;
        if (v[STREAM_NUMBERS] == v[STREAM_NEXT] &&
            (!v[STREAM_CUT] || v[STREAM_LAST] == v[STREAM_CLOCK]) &&
            (!v[STREAM_NESTS] || v[STREAM_COVERED] == v[STREAM_CLOCK] - ~v[STREAM_NOT_FIRST]))
            continue;
        tb_bytes fields = row_fields(r);
        take_owner(&fields);
        uint64_t file_id = take_number(&fields);
        for (size_t i = 0; i < p->survey->sources.count && p->files[i].parts > 1; i++)
            if (p->files[i].source->report.file_id == file_id && p->files[i].needed == WAY_BLOCKS)
                p->files[i].needed = WAY_STREAMS;
    }
}

static bool choose_slower_ways(plan *p) {
    bool changed = false;
    for (size_t i = 0; i < p->survey->sources.count; i++) {
        changed |= p->files[i].way != p->files[i].needed;
        p->files[i].way = p->files[i].needed;
    }
    return changed;
}

static int largest_first(const void *a, const void *b) {
    uint64_t first = ((const source *)a)->report.bytes, second = ((const source *)b)->report.bytes;
    return (first < second) - (first > second);
}

uint64_t usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : (uint64_t)CPU_COUNT(&cores);
}

static size_t count_threads(const request *asked, uint64_t bytes) {
    uint64_t threads =
        asked->jobs ? asked->jobs : smaller(usable_cores(), bytes / LEAST_THREAD_BYTES);
    return larger(1, smaller(threads, asked->reading.inputs.memory / LEAST_THREAD_MEMORY));
}

/* A file is shared out if it is more than half of one thread's work. */
static void share_out(plan *p) {
    const reading *job = &p->survey->asked.reading;
    bool needs_order =
        job->options.from || job->options.to || job->min_duration || job->options.threads.count;
    for (size_t i = 0; i < p->survey->sources.count; i++) {
        planned_file *file = &p->files[i];
        file->source = &p->survey->sources.items[i];
        uint64_t parts = file->source->report.bytes / (p->bytes / (2 * p->threads) + 1) + 1;
        file->parts = (uint32_t)smaller(parts, p->threads);
        file->needed = file->way =
            file->parts > 1 && !needs_order && !file->source->kinds ? WAY_BLOCKS : WAY_STREAMS;
        for (uint32_t part = 0; part < file->parts; part++)
            *ARRAY_PUSH(p->shares) = (share){file, part};
    }
}

void gather(survey *s) {
    if (!s->sources.count) return;
    plan p = {.survey = s, .frame = survey_frame(s)};
    p.files = tool_need(calloc(s->sources.count, sizeof *p.files));
    qsort(s->sources.items, s->sources.count, sizeof(source), largest_first);
    for (size_t i = 0; i < s->sources.count; i++) p.bytes += s->sources.items[i].report.bytes;
    p.threads = count_threads(&s->asked, p.bytes);
    p.thread_memory = s->asked.reading.inputs.memory / 4 * 3 / p.threads;
    share_out(&p);
    table *found = NULL;
    do {
        table_free(found);
        found = read_all(&p);
        check_fit(&p, found);
    } while (choose_slower_ways(&p));
    table_absorb(found, s->findings);
    s->findings = found;
    free(p.shares.items);
    free(p.files);
    progress_clear();
}
