#include "formats/perf/tasks.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/tool.h"
#include "formats/draft.h"

enum { STREAM_COST = 10 << 10, TASK_COST = sizeof(task) + sizeof(process) + 96 };

void perf_tasks_open(task_table *table, format_pass *pass) {
    *table = (task_table){.pass = pass, .most_streams = pass->memory / 4 / STREAM_COST};
    table->with_streams = tool_need(calloc(table->most_streams, sizeof(task *)));
}

static void charge(task_table *table, size_t size) {
    table->memory_used += size;
    if (table->memory_used > table->pass->memory / 4)
        pass_fail(table->pass, TB_MEMORY,
                  "too many threads and mappings are alive at once; "
                  "raise --memory");
}

static size_t mapping_size(const tb_module *module) {
    return sizeof(mapping) + module->build_id.size + strlen(module->path) + 1;
}

static void close_stream(task_table *table, task *thread) {
    if (!thread->stream) return;
    tb_stream_close(thread->stream);
    thread->stream = NULL;
    task *last = table->with_streams[thread->slot] = table->with_streams[--table->stream_count];
    last->slot = thread->slot;
    if (thread->owner->speaker == thread) thread->owner->speaker = NULL;
}

static void leave_process(task_table *table, task *thread) {
    process *owner = thread->owner;
    close_stream(table, thread);
    thread->owner = NULL;
    if (--owner->users) return;
    for (mapping *next, *each = owner->mappings; each && !--each->users; each = next) {
        next = each->older;
        table->memory_used -= mapping_size(&each->module);
        free(each);
    }
    free(owner);
}

static void join_process(task_table *table, task *thread, process *owner) {
    owner->users++;
    if (thread->owner) leave_process(table, thread);
    thread->owner = owner;
    thread->has_ended = false;
}

static process *new_process(task_table *table, uint32_t pid, const char *name) {
    process *created = tool_need(malloc(sizeof *created));
    *created = (process){.pid = pid, .version = ++table->versions};
    memcpy(created->name, name, TASK_NAME_SIZE);
    return created;
}

static int by_tid(const void *left, const void *right) {
    const task *a = left, *b = right;
    return (a->tid > b->tid) - (a->tid < b->tid);
}

static task *find_task(task_table *table, uint32_t tid) {
    task **recent = &table->recent[tid % RECENT_TASKS];
    if (*recent && (*recent)->tid == tid) return *recent;
    task **found = tfind(&(task){.tid = tid}, &table->tree, by_tid);
    return found ? *recent = *found : NULL;
}

/* Its `owner` is NULL if it is new. */
static task *find_or_add_task(task_table *table, uint32_t tid) {
    task *thread = find_task(table, tid);
    if (thread) return thread;
    thread = tool_need(malloc(sizeof *thread));
    *thread = (task){.tid = tid};
    tool_need(tsearch(thread, &table->tree, by_tid));
    charge(table, TASK_COST);
    return thread;
}

static void remove_task(task_table *table, task *thread) {
    table->recent[thread->tid % RECENT_TASKS] = NULL;
    table->memory_used -= TASK_COST;
    tdelete(thread, &table->tree, by_tid);
    leave_process(table, thread);
    free(thread);
}

void perf_tasks_close(task_table *table) {
    while (table->tree) remove_task(table, *(task **)table->tree);
    free(table->with_streams);
}

task *task_of(task_table *table, uint32_t pid, uint32_t tid) {
    task *thread = find_or_add_task(table, tid);
    if (thread->owner && thread->owner->pid == pid) return thread;
    process *owner = pid == tid ? NULL : task_of(table, pid, pid)->owner;
    snprintf(thread->name, sizeof thread->name, "%s", owner ? owner->name : pid ? "" : "swapper");
    join_process(table, thread, owner ? owner : new_process(table, pid, thread->name));
    return thread;
}

uint32_t process_id(task_table *table, process *owner) {
    tb_process entry = {owner->pid, owner->name, owner->parent, owner->fork_time};
    if (!owner->id) owner->id = import_process(table->pass, entry);
    return owner->id;
}

void task_fork(task_table *table, uint32_t pid, uint32_t tid, task *parent, uint64_t time) {
    process *owner = parent->owner;
    if (tid == parent->tid || (!time && find_task(table, tid))) return;
    if (pid != owner->pid && pid != tid) {
        owner = task_of(table, pid, pid)->owner;
    } else if (pid != owner->pid) {
        owner = new_process(table, pid, parent->name);
        owner->fork_time = time;
        owner->parent = time ? process_id(table, parent->owner) : 0;
        owner->mappings = time ? parent->owner->mappings : NULL;
        if (owner->mappings) owner->mappings->users++;
    }
    task *child = find_or_add_task(table, tid);
    memcpy(child->name, parent->name, sizeof child->name);
    join_process(table, child, owner);
}

void task_exec(task_table *table, task *thread) {
    join_process(table, thread, new_process(table, thread->owner->pid, thread->name));
}

void task_rename(task_table *table, task *thread, tb_bytes name) {
    process *owner = thread->owner;
    snprintf(thread->name, sizeof thread->name, "%.*s", (int)name.size, name.data);
    name.size = strlen(thread->name);
    if (thread->stream) import_property(table->pass, 0, tb_stream_id(thread->stream), "name", name);
    if (thread->tid != owner->pid) return;
    memcpy(owner->name, thread->name, sizeof owner->name);
    if (owner->id) import_property(table->pass, owner->id, 0, "name", name);
}

void task_end(task_table *table, task *thread) {
    uint32_t *slot = &table->ended[table->ended_count++ % LINGERING_TASKS];
    uint32_t tid = thread->tid;
    task *oldest = table->ended_count > LINGERING_TASKS ? find_task(table, *slot) : NULL;
    thread->has_ended = true;
    /* A first thread that has ended still leads to its process while others run. */
    if (oldest && oldest->has_ended &&
        (oldest->tid != oldest->owner->pid || oldest->owner->users == 1))
        remove_task(table, oldest);
    *slot = tid;
}

void process_map(task_table *table, process *owner, const tb_module *module) {
    size_t size = mapping_size(module), id_size = module->build_id.size;
    mapping *added = tool_need(malloc(size));
    char *texts = (char *)(added + 1);
    *added = (mapping){owner->mappings, 1, *module};
    if (id_size) memcpy(texts, module->build_id.data, id_size);
    added->module.build_id.data = texts;
    added->module.path = memcpy(texts + id_size, module->path, strlen(module->path) + 1);
    owner->mappings = added;
    owner->version = ++table->versions;
    charge(table, size);
}

task *task_speaker(task_table *table, task *thread) {
    if (thread->stream) return thread;
    if (table->stream_count == table->most_streams) {
        if (thread->owner->speaker) return thread->owner->speaker;
        close_stream(table, table->with_streams[table->next_evicted++ % table->stream_count]);
    }
    uint32_t owner = process_id(table, thread->owner);
    if (!(thread->stream = import_stream(table->pass, owner, thread->tid, thread->name)))
        return thread;
    thread->slot = table->stream_count++;
    table->with_streams[thread->slot] = thread->owner->speaker = thread;
    return thread;
}
