#include "formats/perf/samples.h"

#include "formats/draft.h"
#include "formats/perf/unwind.h"

/* Values of a call chain from here up say whose frames follow. */
static const uint64_t FIRST_MARKER = (uint64_t)PERF_CONTEXT_MAX;

typedef struct {
    tb_name name;
    tb_type type;
    uint32_t field_count;
} written_event;

struct sample_writer {
    const perf_layout *layout;
    format_pass *pass;
    task_table *tasks;
    unwinder *unwinder; /* NULL until a sample needs it */
    uint32_t guest;     /* the location of all code in a virtual machine */
    frame_list stack;
    written_event events[MOST_EVENTS];
};

sample_writer *samples_open(const perf_layout *layout, task_table *tasks) {
    sample_writer *out = tool_need(calloc(1, sizeof *out));
    out->layout = layout;
    out->pass = layout->pass;
    out->tasks = tasks;
    return out;
}

void samples_close(sample_writer *out) {
    if (out->unwinder) unwinder_close(out->unwinder);
    free(out);
}

static const written_event *define_event(sample_writer *out, const perf_event *event) {
    static const tb_field fields[] = {{"cpu", TB_UNSIGNED}, {"address", TB_ADDRESS}};
    size_t index = (size_t)(event - out->layout->events.items);
    written_event *defined = &out->events[index];
    if (defined->name) return defined;
    char name[1024];
    event_name(out->layout, index, name, sizeof name);
    uint32_t has_cpu = (event->sample_type & PERF_SAMPLE_CPU) != 0;
    uint32_t count = has_cpu + ((event->sample_type & PERF_SAMPLE_ADDR) != 0);
    defined->name = import_name(out->pass, (tb_bytes){name, strlen(name)});
    defined->field_count = 3 + count;
    defined->type =
        count ? tb_define_type(out->pass->writer, "sample", TB_SAMPLE, fields + !has_cpu, count)
              : TB_SAMPLE;
    return defined;
}

/* A guest's addresses would be taken for the host's. */
static void add_guest_frame(sample_writer *out) {
    tb_definition entry = {.section = TB_SECTION_LOCATIONS, .location.function = "[guest]"};
    if (!out->guest) out->guest = import_define(out->pass, &entry);
    out->stack.frames[out->stack.count++] = TB_LOCATION_FRAME(out->guest);
}

/* Each context starts with the instruction that it was at. For the sample's own context that is
 * the leaf, which the sample has more precisely. True if the chain has user frames. */
static bool add_chain(sample_writer *out, const perf_record *record, uint64_t leaf_context) {
    byte_cursor in = cursor_over(record->sample.chain, out->layout->big_endian);
    uint64_t context = leaf_context;
    uint32_t depth = 0;
    bool starts_context = true, has_user_frames = false;
    while (bytes_left(&in) && !out->stack.is_cut) {
        uint64_t value = take_u64(&in);
        if (value >= FIRST_MARKER) {
            context = value;
            starts_context = true;
            continue;
        }
        bool is_host = context == PERF_CONTEXT_KERNEL || context == PERF_CONTEXT_USER;
        bool is_leaf = !depth++ && context == leaf_context;
        has_user_frames |= context == PERF_CONTEXT_USER;
        if (is_host && !is_leaf && value) frames_add(&out->stack, value, starts_context);
        out->stack.is_cut |= !is_host;
        starts_context = false;
    }
    out->stack.is_cut |= depth >= record->event->deepest_stack;
    return has_user_frames;
}

static tb_stack build_stack(sample_writer *out, const perf_record *record, const process *owner) {
    const perf_sample *sample = &record->sample;
    unsigned mode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
    bool in_kernel = mode == PERF_RECORD_MISC_KERNEL;
    frame_list *list = &out->stack;
    list->count = list->is_cut = 0;
    if (!is_host_mode(mode)) {
        add_guest_frame(out);
    } else if (record->event->sample_type & PERF_SAMPLE_IP) {
        frames_add(list, sample->ip, true);
        bool is_whole = add_chain(out, record, in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER);
        bool is_dwarf =
            sample->registers.size && (record->event->sample_type & PERF_SAMPLE_STACK_USER);
        if (is_dwarf && !is_whole && !list->is_cut) {
            if (!out->unwinder) out->unwinder = unwinder_open(out->layout);
            unwind_sample(out->unwinder, owner, record, !in_kernel, list);
        }
    }
    return (tb_stack){list->frames, list->count,
                      TB_STACK_EXACT | (list->is_cut ? TB_STACK_CUT : 0)};
}

static void count_omissions(format_pass *pass, uint64_t type) {
    static const struct {
        uint64_t fields;
        const char *what;
    } kinds[] = {{PERF_SAMPLE_RAW, "raw payloads of samples (tracepoint arguments)"},
                 {PERF_SAMPLE_BRANCH_STACK, "branch stacks"},
                 {PERF_SAMPLE_READ, "counter readings of samples"},
                 {PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR, "register dumps"},
                 {PERF_SAMPLE_AUX, "hardware trace snapshots of samples"},
                 {PERF_SAMPLE_CGROUP, "cgroup ids of samples"},
                 {PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC |
                      PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE |
                      PERF_SAMPLE_CODE_PAGE_SIZE,
                  "details of memory accesses"}};
    if (type & PERF_SAMPLE_STACK_USER) type &= ~(uint64_t)PERF_SAMPLE_REGS_USER; /* unwound */
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (type & kinds[i].fields) pass_omit(pass, kinds[i].what, 1);
}

void samples_write(sample_writer *out, const perf_record *record) {
    const perf_sample *sample = &record->sample;
    const written_event *event = define_event(out, record->event);
    task *thread = task_of(out->tasks, sample->pid, sample->tid);
    task *speaker = task_speaker(out->tasks, thread);
    bool has_cpu = record->event->sample_type & PERF_SAMPLE_CPU;
    tb_value values[] = {{.stack = build_stack(out, record, thread->owner)},
                         {.u = sample->period},
                         {.u = speaker == thread ? 0 : thread->tid},
                         {.u = has_cpu ? sample->cpu : sample->address},
                         {.u = sample->address}};
    pass_wrote(out->pass, tb_write(speaker->stream, record->time, event->type, event->name, values,
                                   event->field_count));
    count_omissions(out->pass, record->event->sample_type);
}
