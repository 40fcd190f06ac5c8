#include "formats/perf/import.h"

#include "formats/draft.h"
#include "formats/perf/modules.h"
#include "formats/perf/order.h"
#include "formats/perf/samples.h"

typedef struct {
    const perf_layout *layout;
    format_pass *pass;
    bool has_rounds;
    time_queue *queue;
    task_table tasks;
    sample_writer *samples;
    tb_stream *losses; /* NULL until there is one */
    kernel_losses kernel;
    uint64_t read_time;    /* of the last record that was read */
    uint64_t written_time; /* the highest so far */
    uint64_t early_damage; /* before any record with a time */
    uint64_t early_drops;
    size_t events_seen;
    bool needs_unwinding;
} importer;

static void write_drop(importer *job, uint64_t count, tb_drop_cause cause) {
    if (!job->losses)
        job->losses = import_stream(
            job->pass, import_process(job->pass, (tb_process){.name = "perf"}), 0, "losses");
    tb_value values[5] = {[1].u = count, [2].u = cause};
    pass_wrote(job->pass, tb_write(job->losses, job->written_time, TB_DROP, 0, values,
                                   sizeof values / sizeof *values));
}

/* A loss at time 0 would stretch the trace back to the boot, so it waits for a time. */
static void write_early_losses(importer *job) {
    if (job->early_damage) write_drop(job, 0, TB_DROP_DAMAGE);
    if (job->early_drops) write_drop(job, job->early_drops, TB_DROP_UPSTREAM);
    job->early_damage = job->early_drops = 0;
}

static bool needs_unwinding(importer *job) {
    for (; job->events_seen < job->layout->events.count; job->events_seen++)
        if (job->layout->events.items[job->events_seen].sample_type & PERF_SAMPLE_STACK_USER)
            job->needs_unwinding = true;
    return job->needs_unwinding;
}

static void write_mapping(importer *job, const perf_record *record, uint32_t pid, uint32_t tid) {
    tb_definition entry = {.section = TB_SECTION_MODULES};
    if (!module_of_record(job->layout, record, &entry.module)) {
        pass_omit(job->pass, "mappings of data or of guests", 1);
        return;
    }
    if (entry.module.kind != TB_MODULE_KERNEL) {
        process *owner = task_of(&job->tasks, pid, tid)->owner;
        if (!(entry.module.process = process_id(&job->tasks, owner))) return;
        if (entry.module.kind == TB_MODULE_FILE && needs_unwinding(job))
            process_map(&job->tasks, owner, &entry.module);
    }
    import_define(job->pass, &entry);
}

static void write_side_record(importer *job, const perf_record *record) {
    byte_cursor in = record_body(record, job->layout->big_endian);
    task_table *tasks = &job->tasks;
    uint32_t type = record->header.type, pid = take_u32(&in), second = take_u32(&in);
    if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) {
        write_mapping(job, record, pid, second);
    } else if (type == PERF_RECORD_COMM) {
        task *thread = task_of(tasks, pid, second);
        if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC) task_exec(tasks, thread);
        task_rename(tasks, thread, take_string(&in));
    } else if (type == PERF_RECORD_FORK) {
        uint32_t tid = take_u32(&in), parent_tid = take_u32(&in);
        uint64_t time = record->time ? record->time : take_u64(&in);
        task_fork(tasks, pid, tid, task_of(tasks, second, parent_tid), time);
    } else if (type == PERF_RECORD_EXIT) {
        if (record->time) task_end(tasks, task_of(tasks, pid, take_u32(&in)));
    } else {
        job->early_drops += count_kernel_loss(&job->kernel, record, job->layout->big_endian);
    }
}

/* An empty record marks damage. */
static void write_record(void *context, uint64_t time, tb_bytes bytes) {
    importer *job = context;
    perf_record record;
    if (pass_failed(job->pass)) return;
    if (!record_parse(job->layout, bytes, &record)) {
        job->early_damage++;
    } else if (record.header.type == PERF_RECORD_SAMPLE) {
        samples_write(job->samples, &record);
        if (time > job->written_time) job->written_time = time;
    } else {
        write_side_record(job, &record);
    }
    if (job->written_time) write_early_losses(job);
}

/* NULL for records that are imported, or only frame the others. */
static const char *omitted_as(uint32_t type) {
    switch (type) {
    case PERF_RECORD_SAMPLE:
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES: return NULL;
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE: return "throttling records";
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE: return "context switch records";
    case PERF_RECORD_KSYMBOL:
    case PERF_RECORD_BPF_EVENT: return "records of BPF programs and their names";
    case PERF_RECORD_AUX:
    case PERF_RECORD_ITRACE_START:
    case RECORD_AUXTRACE: return "records of hardware trace";
    case RECORD_STAT: return "counts of perf stat";
    default: return type < RECORD_ATTR || type > RECORD_COMPRESSED2 ? "other records" : NULL;
    }
}

static void take_record(void *context, const perf_record *record, const record_source *source) {
    importer *job = context;
    uint32_t type = record->header.type;
    const char *omitted = omitted_as(type);
    (void)source;
    if (omitted) {
        pass_omit(job->pass, omitted, 1);
    } else if (type < RECORD_ATTR) {
        /* perf's closing sum of losses has no time, but must come after those that it sums. */
        bool is_sum = type == PERF_RECORD_LOST_SAMPLES && !record->time;
        queue_add(job->queue, is_sum ? UINT64_MAX : record->time, record->bytes);
        if (record->time) job->read_time = record->time;
    } else if (type == RECORD_FINISHED_ROUND && job->has_rounds) {
        queue_end_round(job->queue);
    }
}

static void take_loss(void *context) {
    importer *job = context;
    queue_add(job->queue, job->read_time, (tb_bytes){"", 0});
}

static void write_properties(const perf_layout *layout) {
    static const char *const keys[FEATURE_EVENT_NAMES] = {[FEATURE_HOST] = "host",
                                                          [FEATURE_OS] = "os",
                                                          [FEATURE_VERSION] = "perf.version",
                                                          [FEATURE_ARCHITECTURE] =
                                                              "perf.architecture",
                                                          [FEATURE_CPU_COUNT] = "cpus",
                                                          [FEATURE_CPU] = "cpu",
                                                          [FEATURE_COMMAND] = "command"};
    tb_set_property(layout->pass->writer, "imported_from", "perf.data");
    for (size_t i = 0; i < FEATURE_EVENT_NAMES; i++)
        if (keys[i] && layout->texts[i] && *layout->texts[i])
            tb_set_property(layout->pass->writer, keys[i], layout->texts[i]);
}

static const char *how_it_ended(const perf_layout *layout) {
    if (layout->pass->live) return "it was still being recorded";
    if (layout->is_pipe) return "unknown: perf's pipe form has no end mark";
    return layout->is_end_verified ? "perf record finished"
                                   : "unknown: perf record was killed, or its file was cut";
}

record_sink import_open(const perf_layout *layout, bool has_rounds) {
    importer *job = tool_need(malloc(sizeof *job));
    *job = (importer){.layout = layout, .pass = layout->pass, .has_rounds = has_rounds};
    job->queue = queue_open(job->pass->memory / 3, write_record, job);
    job->samples = samples_open(layout, &job->tasks);
    perf_tasks_open(&job->tasks, job->pass);
    write_properties(layout);
    return (record_sink){job, take_record, take_loss};
}

void import_close(void *context) {
    importer *job = context;
    queue_close(job->queue);
    if (!pass_failed(job->pass)) write_early_losses(job);
    tb_set_property(job->pass->writer, "end", how_it_ended(job->layout));
    if (job->losses) tb_stream_close(job->losses);
    samples_close(job->samples);
    perf_tasks_close(&job->tasks);
    free(job);
}
