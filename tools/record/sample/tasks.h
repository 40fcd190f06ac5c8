/* The threads and process images that are sampled, as the kernel tells of them. */
#ifndef TOOLS_RECORD_SAMPLE_TASKS_H
#define TOOLS_RECORD_SAMPLE_TASKS_H

#include <sys/queue.h>

#include "record/sample/stacks.h"
#include "record/shared/board.h"
#include "record/shared/keyed.h"

/* Samples count microseconds: an interrupt takes longer, so finer times would store its jitter. */
enum { SAMPLE_CLOCK = 1, SAMPLE_TICK = 1000 };

/* A process from a fork or an exec on. */
typedef struct {
    uint64_t pid;
    uint32_t id; /* 0 while the writer has no room for it */
    size_t threads, running;
    uint64_t maps_read; /* when /proc was last asked what it has mapped */
    stack_areas stacks;
    char name[16];
} process_image;

typedef struct task {
    uint64_t thread;
    process_image *process;
    tb_stream *stream; /* opened by its first sample */
    uint64_t ended, size_written, high_water_written;
    uint64_t *event_on_cpu; /* see task_follows_event */
    stack_use stack;
    char name[16];
    TAILQ_ENTRY(task) link;
} task;

typedef TAILQ_HEAD(task_list, task) task_list;

typedef struct {
    tb_writer *writer;
    keyed_set processes, threads;
    task_list running, ended; /* samples still come while the kernel takes a thread apart */
    uint64_t last_loss;       /* mappings from before this time may have been missed */
    fault_note suspect;       /* the last thread that ended with its stack running out */
    uint32_t suspect_process;
} task_table;

void tasks_open(task_table *table, tb_writer *writer);

/* Asks /proc about a thread that was never announced. */
task *tasks_find(task_table *table, pid_t pid, pid_t thread, uint64_t time);

/* Reads from /proc what existed before sampling began: one process, or all if `pid` is 0. */
void tasks_adopt(task_table *table, pid_t pid);

void tasks_fork(task_table *table, const task *parent, pid_t pid, pid_t thread, uint64_t time);
void tasks_exec(task_table *table, pid_t pid, const char *name, uint64_t time);
void tasks_rename(task_table *table, task *named, const char *name);
void tasks_exit(task_table *table, pid_t thread, uint64_t time);

void tasks_map(task_table *table, const process_image *process, uint64_t time, const mapping *code);

/* A thread that was born during an attach may both inherit events and get its own. On each CPU,
 * only the first that samples it counts. */
bool task_follows_event(task *sampled, int cpu, int cpus, uint64_t event);

/* NULL if the writer has no room for it, or for its process. */
tb_stream *task_stream(task_table *table, task *sampled);

/* Writes the stack's size and high-water mark, if that has grown by more than `slack`. */
void task_write_stack(const task_table *table, task *owner, uint64_t slack);

/* Forgets the threads that ended before `time`. */
void tasks_sweep(task_table *table, uint64_t time);

void tasks_close(task_table *table);

#endif
