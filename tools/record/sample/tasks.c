#include "record/sample/tasks.h"

#include <string.h>

#include "record/shared/facts.h"

void tasks_open(task_table *table, tb_writer *writer) {
    *table = (task_table){.writer = writer};
    TAILQ_INIT(&table->running);
    TAILQ_INIT(&table->ended);
}

/* What the writer refuses is read again from /proc, like what the kernel loses. */
static void note_refusal(task_table *table, uint64_t time) {
    table->last_loss = time + 1;
}

static void define_process(task_table *table, process_image *process, const process_image *parent,
                           uint64_t time) {
    tb_process facts = {process->pid, process->name, parent ? parent->id : 0, parent ? time : 0};
    process->id = write_process(table->writer, facts);
    if (!process->id) note_refusal(table, time);
}

void tasks_map(task_table *table, const process_image *process, uint64_t time,
               const mapping *code) {
    if (!process->id || !module_write(table->writer, process->id, time, code))
        note_refusal(table, time);
}

static process_image *add_process(task_table *table, pid_t pid, const char *name,
                                  const process_image *parent, uint64_t time) {
    process_image *process = tool_need(calloc(1, sizeof *process));
    process->pid = (uint64_t)pid;
    snprintf(process->name, sizeof process->name, "%s", name);
    define_process(table, process, parent, time);
    if (parent) {
        process->stacks.main_top = parent->stacks.main_top;
        process->stacks.main_limit = parent->stacks.main_limit;
        process->maps_read = parent->maps_read;
    }
    return tool_need(keyed_put(&table->processes, process));
}

static void end_task(task_table *table, task *leaving, uint64_t time) {
    if (leaving->ended) return;
    leaving->ended = time ? time : 1;
    leaving->process->running--;
    TAILQ_REMOVE(&table->running, leaving, link);
    TAILQ_INSERT_TAIL(&table->ended, leaving, link);
}

static task *add_task(task_table *table, process_image *process, pid_t thread, const char *name) {
    task *former = keyed_find(&table->threads, (uint64_t)thread);
    if (former) end_task(table, former, 0);
    task *added = tool_need(calloc(1, sizeof *added));
    added->thread = (uint64_t)thread;
    added->process = process;
    snprintf(added->name, sizeof added->name, "%s", name);
    process->threads++;
    process->running++;
    TAILQ_INSERT_TAIL(&table->running, added, link);
    return tool_need(keyed_put(&table->threads, added));
}

static void read_maps(task_table *table, process_image *process, uint64_t time) {
    char *path = text_of("/proc/%d/maps", (pid_t)process->pid);
    FILE *maps = fopen(path, "re");
    free(path);
    process->maps_read = time;
    if (!process->id) define_process(table, process, NULL, time);
    if (!maps) return;
    stack_area guard = {0};
    for (mapping next; mapping_read(maps, &next);) {
        tasks_map(table, process, time, &next);
        stacks_note_mapping(&process->stacks, &guard, &next);
    }
    fclose(maps);
    stacks_read_limit(&process->stacks, (pid_t)process->pid);
}

static const char *name_in_proc(pid_t pid, pid_t thread) {
    char *path = text_of("/proc/%d/task/%d/comm", pid, thread);
    const char *name = pid ? line_after(path, "") : "idle";
    free(path);
    return name;
}

task *tasks_find(task_table *table, pid_t pid, pid_t thread, uint64_t time) {
    task *found = keyed_find(&table->threads, (uint64_t)thread);
    if (!found || found->process->pid != (uint64_t)pid) {
        process_image *process = keyed_find(&table->processes, (uint64_t)pid);
        if (!process) {
            process = add_process(table, pid, name_in_proc(pid, pid), NULL, time);
            read_maps(table, process, time);
        }
        found = add_task(table, process, thread, name_in_proc(pid, thread));
    }
    uint64_t read = found->process->maps_read;
    if (read < table->last_loss && (!read || time > read + SECOND))
        read_maps(table, found->process, time);
    return found;
}

static void adopt_process(task_table *table, pid_t pid) {
    id_list threads = list_tasks(pid);
    for (size_t i = 0; i < threads.count; i++) tasks_find(table, pid, threads.items[i], 0);
    free(threads.items);
}

void tasks_adopt(task_table *table, pid_t pid) {
    if (pid) {
        adopt_process(table, pid);
        return;
    }
    id_list processes = list_tasks(0);
    for (size_t i = 0; i < processes.count; i++) adopt_process(table, processes.items[i]);
    free(processes.items);
}

void tasks_fork(task_table *table, const task *parent, pid_t pid, pid_t thread, uint64_t time) {
    process_image *process = parent->process;
    if (pid == thread) {
        stacks_read_limit(&process->stacks, (pid_t)process->pid); /* the child may be gone by now */
        process = add_process(table, pid, parent->name, process, time);
    }
    add_task(table, process, thread, parent->name);
}

void tasks_exec(task_table *table, pid_t pid, const char *name, uint64_t time) {
    const process_image *before = keyed_find(&table->processes, (uint64_t)pid);
    stack_areas limits = {.main_limit = before ? before->stacks.main_limit : 0};
    if (!before) stacks_read_limit(&limits, 0); /* the command inherits the recorder's */
    stacks_read_limit(&limits, pid);
    process_image *process = add_process(table, pid, name, NULL, time);
    process->stacks = limits;
    add_task(table, process, pid, name);
}

void tasks_rename(task_table *table, task *named, const char *name) {
    snprintf(named->name, sizeof named->name, "%s", name);
    if (named->stream) write_text(table->writer, tb_stream_id(named->stream), "name", named->name);
}

static void suspect_overflow(task_table *table, const task *leaving, uint64_t time) {
    const stack_use *stack = &leaving->stack;
    fault_note *note = &table->suspect;
    *note = (fault_note){.time = time,
                         .instruction = stack->frames[0],
                         .stack_size = stack_size(stack),
                         .stack_used = stack_high_water(stack),
                         .thread = (int32_t)leaving->thread,
                         .overflow = true,
                         .frame_count = stack->frame_count,
                         .stack_flags = TB_STACK_EXACT | TB_STACK_CUT};
    memcpy(note->frames, stack->frames, sizeof stack->frames);
    memcpy(note->thread_name, leaving->name, sizeof note->thread_name);
    table->suspect_process = leaving->process->id;
}

void tasks_exit(task_table *table, pid_t thread, uint64_t time) {
    task *leaving = keyed_find(&table->threads, (uint64_t)thread);
    if (!leaving) return;
    if (stack_was_running_out(&leaving->stack)) suspect_overflow(table, leaving, time);
    end_task(table, leaving, time);
}

bool task_follows_event(task *sampled, int cpu, int cpus, uint64_t event) {
    if (!sampled->event_on_cpu)
        sampled->event_on_cpu = tool_need(calloc((size_t)cpus, sizeof event));
    if (!sampled->event_on_cpu[cpu]) sampled->event_on_cpu[cpu] = event;
    return sampled->event_on_cpu[cpu] == event;
}

tb_stream *task_stream(task_table *table, task *sampled) {
    if (sampled->stream || !sampled->process->id) return sampled->stream;
    tb_stream_options options = {.size = sizeof options,
                                 .name = sampled->name,
                                 .thread = sampled->thread,
                                 .process = sampled->process->id,
                                 .clock = SAMPLE_CLOCK,
                                 .flags = sampled->thread ? 0 : TB_NOT_A_THREAD};
    return sampled->stream = tb_stream_open_with(table->writer, &options, NULL);
}

void task_write_stack(const task_table *table, task *owner, uint64_t slack) {
    uint64_t high_water = stack_high_water(&owner->stack);
    if (!owner->stream || high_water <= owner->high_water_written + slack) return;
    uint64_t size = stack_size(&owner->stack);
    write_stack_use(table->writer, tb_stream_id(owner->stream),
                    size == owner->size_written ? 0 : size, high_water);
    owner->size_written = size;
    owner->high_water_written = high_water;
}

static void forget(task_table *table, task *gone) {
    process_image *process = gone->process;
    task_write_stack(table, gone, 0);
    if (gone->stream) tb_stream_close(gone->stream);
    keyed_remove(&table->threads, gone);
    free(gone->event_on_cpu);
    free(gone);
    if (--process->threads) return;
    keyed_remove(&table->processes, process);
    free(process->stacks.others.items);
    free(process);
}

void tasks_sweep(task_table *table, uint64_t time) {
    for (task *gone = TAILQ_FIRST(&table->ended), *next; gone && gone->ended < time; gone = next) {
        next = TAILQ_NEXT(gone, link);
        TAILQ_REMOVE(&table->ended, gone, link);
        forget(table, gone);
    }
}

void tasks_close(task_table *table) {
    TAILQ_CONCAT(&table->ended, &table->running, link);
    tasks_sweep(table, UINT64_MAX);
}
