#include "events/balanced.h"

#include "cli/progress.h"
#include "events/balancer.h"

typedef struct {
    reading *job;
    balancer balancer;
    size_t files;
} file_reading;

static void note_problem(void *context, const tb_problem *problem) {
    file_reading *self = context;
    self->job->options.on_problem(self->job, problem);
    if (problem->status == TB_LOST) balancer_note_loss(&self->balancer, problem);
}

static void show_progress(void *context, uint64_t done, uint64_t total) {
    enum { STEPS = 1000 };
    const file_reading *self = context;
    uint64_t within = total ? (uint64_t)((double)done / (double)total * STEPS) : 0;
    progress_show(NULL, self->balancer.source.index * STEPS + within, self->files * STEPS);
}

static void read_batches(balancer *self, tb_reader *reader, size_t memory) {
    source_file *source = &self->source;
    source->labels = labels_open(source->file, &source->options, memory);
    self->sink->begin_file(self->sink, source);
    balancer_start(self, memory / 4);
    for (const tb_batch *batch; (batch = tb_reader_next_batch(reader));) balancer_add(self, batch);
    balancer_finish(self);
    labels_close(source->labels);
}

/* A reader for each file, so that a file can still be asked for names after its last event. */
static void read_file(reading *job, event_sink *sink, source_file source, size_t files) {
    file_reading self = {job, {source, sink, .long_only = NULL}, files};
    tb_reader_options options = source.options;
    /* Spans can be balanced only if all their events are seen; the balancer applies these. */
    options.type = options.name = NULL;
    options.context = &self;
    options.on_problem = note_problem;
    options.on_progress = show_progress;
    tb_error error;
    tb_reader *reader = tb_reader_open(source.path, &options, &error);
    if (!reader && !(job->status & STATUS_FAILED)) tool_say("%s", error.message);
    self.balancer.source.file = tb_reader_file(reader, 0);
    if (reader) self.balancer.long_only = long_spans_open(source.path, &options, job->min_duration);
    if (!reader)
        job->status |= STATUS_FAILED;
    else
        read_batches(&self.balancer, reader, job->inputs.memory / 16);
    long_spans_close(self.balancer.long_only);
    tb_reader_close(reader, NULL);
}

int read_balanced(reading *job, event_sink *sink) {
    enum { LEAST_READER_MEMORY = 16 << 20 };
    size_t share = job->inputs.memory / 8;
    job->options.memory = share > LEAST_READER_MEMORY ? share : LEAST_READER_MEMORY;
    tb_reader *result = reading_open(job);
    if (!result) return job->status;
    size_t files = 0;
    while (tb_reader_file(result, files)) files++;
    source_file source = {.options = job->options};
    tb_reader_extent(result, &source.start, NULL);
    make_window_absolute(&source.options, source.start);
    source.options.on_problem = NULL; /* only the main reading of each file tells */
    source.options.on_progress = NULL;
    uint64_t boot = 0;
    for (; source.index < files && !(job->status & STATUS_FAILED); source.index++) {
        tb_file *file = tb_reader_file(result, source.index);
        compare_clocks(file, &boot);
        source.path = tb_file_path(file);
        source.options.kinds = kinds_to_read(file, source.options.type);
        if (!sink->take_whole || !sink->take_whole(sink, source.path))
            read_file(job, sink, source, files);
    }
    return reading_close(job, result);
}
