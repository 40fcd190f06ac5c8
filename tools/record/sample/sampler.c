#include "record/sample/sampler.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "record/faults.h"
#include "record/sample/rings.h"
#include "record/sample/tasks.h"
#include "record/shared/facts.h"

enum { MAX_FRAMES = 4096 };

struct sampler {
    event_set events;
    ring_set rings;
    task_table tasks;
    sample_totals totals;
    pid_t target;
    tb_name event_name;
    tb_stream *losses;
    uint64_t homeless;           /* samples that got no stream, and are in no drop yet */
    uint64_t kernel_stack_limit; /* the most frames that it gives */
    uint64_t clock_offset, drained_until, last_sample_time;
    uint64_t frames[MAX_FRAMES];
};

/* The bodies of the kernel's records, as <linux/perf_event.h> describes them. */
typedef struct {
    pid_t pid, thread;
    uint64_t time;
    uint64_t event, weight; /* not in a probe */
    uint64_t chain_length;
    uint64_t chain[]; /* then the ABI of the registers, and unless that is 0 the stack pointer */
} sample_record;

typedef struct {
    pid_t pid, thread;
    uint64_t start, length, file_offset;
    union {
        struct {
            uint64_t device, inode, generation;
        } file;
        struct {
            uint8_t size, reserved[3];
            char bytes[20];
        } build_id;
    };
    uint32_t protection, flags;
    char path[];
} mapping_record;

typedef struct {
    pid_t pid, thread;
    char name[];
} name_record;

typedef struct {
    pid_t pid, parent_pid, thread, parent_thread;
} task_record;

typedef struct {
    uint64_t id, count;
} lost_record;

/* Code without frame pointers makes the kernel follow garbage. */
static bool could_be_user_code(uint64_t address) {
    return address >= 4096 && address >> 57 == 0;
}

static tb_stack stack_of(sampler *self, const sample_record *sample) {
    tb_stack stack = {self->frames, 0, TB_STACK_EXACT};
    bool in_user = false, starts_context = false;
    for (uint64_t i = 0; i < sample->chain_length; i++) {
        uint64_t frame = sample->chain[i];
        if (frame >= PERF_CONTEXT_MAX && !in_user) {
            in_user = frame == PERF_CONTEXT_USER;
            starts_context = true;
            continue;
        }
        if (stack.count == MAX_FRAMES || (in_user && !could_be_user_code(frame))) {
            stack.flags |= TB_STACK_CUT;
            break;
        }
        /* Readers step back from a return address, but the kernel was entered exactly here. */
        self->frames[stack.count] = frame + (starts_context && stack.count);
        stack.count++;
        starts_context = false;
    }
    if (stack.count >= self->kernel_stack_limit) stack.flags |= TB_STACK_CUT;
    return stack;
}

/* The kernel does not say whose samples it lost, so the drops have a stream of their own. */
static void write_loss(sampler *self, uint64_t count, uint64_t time, tb_drop_cause cause) {
    tb_stream_options options = {
        .size = sizeof options, .name = "lost samples", .flags = TB_NOT_A_THREAD};
    if (!self->losses) self->losses = tb_stream_open_with(self->tasks.writer, &options, NULL);
    write_drop(self->losses, self->last_sample_time, time, count, cause);
}

static void take_loss(sampler *self, uint64_t count, uint64_t time) {
    write_loss(self, count, time, TB_DROP_UPSTREAM);
    self->totals.lost += count;
    self->tasks.last_loss = time;
}

static void write_homeless(sampler *self) {
    if (self->homeless) write_loss(self, self->homeless, self->drained_until, TB_DROP_NO_ROOM);
    if (self->losses) self->homeless = 0;
}

static void write_sample(sampler *self, task *sampled, uint64_t time, tb_stack stack,
                         uint64_t weight) {
    tb_stream *stream = task_stream(&self->tasks, sampled);
    self->homeless += !stream;
    self->totals.samples +=
        tb_sample(stream, time / SAMPLE_TICK, self->event_name, stack, weight) == TB_OK;
    self->last_sample_time = time;
    task_write_stack(&self->tasks, sampled, sampled->high_water_written / 2);
}

static void take_sample(sampler *self, const struct perf_event_header *record, uint64_t time,
                        const ring *from) {
    const sample_record *sample = (const void *)(record + 1);
    if (sample->thread < 0) return; /* the kernel has already released its id */
    task *sampled = tasks_find(&self->tasks, sample->pid, sample->thread, time);
    if (self->target && !task_follows_event(sampled, from->cpu, self->events.cpus, sample->event))
        return;
    tb_stack stack = stack_of(self, sample);
    const uint64_t *registers = sample->chain + sample->chain_length;
    if ((const char *)(registers + 2) <= (const char *)record + record->size)
        stack_observe(&sampled->stack, &sampled->process->stacks, sample->pid, registers[1],
                      from->of_stacks ? &stack : NULL);
    if (!from->of_stacks) write_sample(self, sampled, time, stack, sample->weight);
}

static void take_mapping(sampler *self, const struct perf_event_header *record, uint64_t time,
                         bool of_stacks) {
    const mapping_record *body = (const void *)(record + 1);
    mapping next = {.start = body->start,
                    .end = body->start + body->length,
                    .file_offset = body->file_offset,
                    .inode = body->file.inode,
                    .protection = body->protection,
                    .path = body->path};
    task *mapper = tasks_find(&self->tasks, body->pid, body->thread, time);
    if (of_stacks) {
        stacks_note_mapping(&mapper->process->stacks, &mapper->stack.guard, &next);
        return;
    }
    if (self->events.has_build_ids && (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) &&
        body->build_id.size <= sizeof body->build_id.bytes)
        next.build_id = (tb_bytes){body->build_id.bytes, body->build_id.size};
    tasks_map(&self->tasks, mapper->process, time, &next);
}

static void take_name(sampler *self, const struct perf_event_header *record, uint64_t time) {
    const name_record *body = (const void *)(record + 1);
    if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
        tasks_exec(&self->tasks, body->pid, body->name, time);
    else
        tasks_rename(&self->tasks, tasks_find(&self->tasks, body->pid, body->thread, time),
                     body->name);
}

static void take_fork(sampler *self, const task_record *body, uint64_t time) {
    const task *parent = tasks_find(&self->tasks, body->parent_pid, body->parent_thread, time);
    tasks_fork(&self->tasks, parent, body->pid, body->thread, time);
}

static void take_record(void *context, const struct perf_event_header *record, const ring *from) {
    sampler *self = context;
    const void *body = record + 1;
    uint64_t time = (from->time + self->clock_offset) / SAMPLE_TICK * SAMPLE_TICK;
    if (record->type == PERF_RECORD_SAMPLE) take_sample(self, record, time, from);
    if (record->type == PERF_RECORD_MMAP2) take_mapping(self, record, time, from->of_stacks);
    if (from->of_stacks) return;
    switch (record->type) {
    case PERF_RECORD_COMM: take_name(self, record, time); break;
    case PERF_RECORD_FORK: take_fork(self, body, time); break;
    case PERF_RECORD_EXIT:
        tasks_exit(&self->tasks, ((const task_record *)body)->thread, time);
        break;
    case PERF_RECORD_LOST: take_loss(self, ((const lost_record *)body)->count, time); break;
    case PERF_RECORD_THROTTLE: self->totals.throttled++; break;
    default: break;
    }
}

/* In a time namespace tb_now is shifted, and the times of samples are not. */
static uint64_t namespace_clock_offset(void) {
    char *rest;
    long long seconds = strtoll(line_after("/proc/self/timens_offsets", "monotonic"), &rest, 10);
    return (uint64_t)seconds * SECOND + strtoull(rest, NULL, 10);
}

static bool define_clock(tb_writer *writer) {
    bool defined = write_clock_pair(writer, (tb_clock_pair){SAMPLE_CLOCK, 0, 0}) &&
                   write_clock_pair(writer, (tb_clock_pair){SAMPLE_CLOCK, 1, SAMPLE_TICK});
    if (!defined)
        tool_say("%s takes no more data; free space on its disk, or choose another place with -o",
                 tb_writer_path(writer));
    return defined;
}

sampler *sampler_open(tb_writer *writer, const sampling *what, pid_t command, bool paused,
                      int wakeups) {
    sampler *self = tool_need(calloc(1, sizeof *self));
    tasks_open(&self->tasks, writer);
    if (!define_clock(writer) || !events_open(&self->events, what, command, paused) ||
        !rings_open(&self->rings, &self->events, what->memory, wakeups)) {
        sampler_close(self);
        return NULL;
    }
    self->target = what->pid;
    self->event_name = tb_intern(writer, what->event.name);
    self->kernel_stack_limit = (uint64_t)kernel_setting("perf_event_max_stack");
    self->clock_offset = namespace_clock_offset();
    self->last_sample_time = tb_now();
    tb_set_property(writer, "sampling.event", what->event.name);
    write_number(writer, 0, "sampling.frequency", what->frequency);
    tb_set_property(writer, "sampling.kernel", self->events.sees_kernel ? "yes" : "no");
    if (self->events.sees_kernel) modules_write_kernel(writer);
    if (what->pid || what->all_cpus) {
        events_enable(&self->events, ROLE_TASKS, true);
        tasks_adopt(&self->tasks, what->pid);
        sampler_enable(self, !paused);
    }
    return self;
}

void sampler_enable(sampler *self, bool enabled) {
    events_enable(&self->events, ROLE_SAMPLES, enabled);
}

void sampler_drain(sampler *self) {
    self->drained_until = tb_now();
    rings_drain(&self->rings, self->drained_until - self->clock_offset, take_record, self);
    write_homeless(self);
    tasks_sweep(&self->tasks, self->drained_until - SECOND / 4);
}

bool sampler_target_has_ended(const sampler *self) {
    const process_image *target = keyed_find(&self->tasks.processes, (uint64_t)self->target);
    return !target || !target->running || (kill(self->target, 0) != 0 && errno == ESRCH);
}

bool sampler_write_overflow(sampler *self, int signal) {
    if (!self->tasks.suspect.overflow) return false;
    self->tasks.suspect.signal = signal;
    fault_write(self->tasks.writer, self->tasks.suspect_process, &self->tasks.suspect);
    return true;
}

sample_totals sampler_close(sampler *self) {
    /* The kernel reports a loss with the next record, and after the last there is none. */
    uint64_t lost = events_lost(&self->events);
    if (lost > self->totals.lost) take_loss(self, lost - self->totals.lost, self->drained_until);
    sample_totals totals = self->totals;
    tasks_close(&self->tasks);
    rings_close(&self->rings);
    events_close(&self->events);
    free(self);
    return totals;
}
