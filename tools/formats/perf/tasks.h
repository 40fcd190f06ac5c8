/* The threads and processes of a recording, as its records start, name and end them. */
#ifndef TOOLS_FORMATS_PERF_TASKS_H
#define TOOLS_FORMATS_PERF_TASKS_H

#include "formats/pass.h"

enum { TASK_NAME_SIZE = 32, LINGERING_TASKS = 1024, RECENT_TASKS = 256 };

/* A file that a process has mapped. A child shares the list that it inherited. */
typedef struct mapping {
    struct mapping *older;
    unsigned users;
    tb_module module; /* its texts follow */
} mapping;

/* One program image: exec starts another. */
typedef struct {
    uint32_t pid, id; /* `id` is 0 until the result needs it */
    uint32_t parent;
    uint64_t fork_time;
    char name[TASK_NAME_SIZE];
    unsigned users;
    mapping *mappings;    /* newest first; kept only for unwinding */
    uint64_t version;     /* changes with them, and is never another process's */
    struct task *speaker; /* a thread of it that has a stream */
} process;

typedef struct task {
    uint32_t tid;
    process *owner;
    char name[TASK_NAME_SIZE];
    tb_stream *stream;
    size_t slot; /* in `with_streams` */
    bool has_ended;
} task;

typedef struct {
    format_pass *pass;
    void *tree; /* of tsearch(3), by tid */
    task *recent[RECENT_TASKS];
    size_t memory_used;
    uint64_t versions;
    task **with_streams;
    size_t stream_count, most_streams, next_evicted;
    uint32_t ended[LINGERING_TASKS]; /* samples still come while a thread exits */
    size_t ended_count;
} task_table;

void perf_tasks_open(task_table *table, format_pass *pass);
void perf_tasks_close(task_table *table);

/* A thread that no record has announced is made up. */
task *task_of(task_table *table, uint32_t pid, uint32_t tid);

/* A `time` of 0 is that of a thread which ran before the recording, and inherits no modules. */
void task_fork(task_table *table, uint32_t pid, uint32_t tid, task *parent, uint64_t time);
void task_exec(task_table *table, task *thread);
void task_rename(task_table *table, task *thread, tb_bytes name);
void task_end(task_table *table, task *thread);

/* 0 after a failure. */
uint32_t process_id(task_table *table, process *owner);
void process_map(task_table *table, process *owner, const tb_module *module);

/* Its own stream; or, when too many are open, that of another thread of its process. */
task *task_speaker(task_table *table, task *thread);

#endif
