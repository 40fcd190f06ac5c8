#include "record/sample/events.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "containers/id_map.h"

/* Numbers from <asm/perf_regs.h>. */
#if defined __x86_64__
#define STACK_POINTER_MASK (UINT64_C(1) << 7)
#elif defined __aarch64__
#define STACK_POINTER_MASK (UINT64_C(1) << 31)
#else
#define STACK_POINTER_MASK 0
#endif

enum { MOST_LISTINGS = 16 };

typedef struct {
    event_set *events;
    const sampling *what;
    bool at_exec, paused;
} plan;

static struct perf_event_attr attributes_of(const plan *job, event_role role) {
    bool sees_kernel = job->events->sees_kernel && role != ROLE_STACKS;
    struct perf_event_attr event = {
        .size = sizeof event,
        .type = PERF_TYPE_SOFTWARE,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CALLCHAIN |
                       (STACK_POINTER_MASK != 0 ? PERF_SAMPLE_REGS_USER : 0U),
        .sample_regs_user = STACK_POINTER_MASK,
        .read_format = job->events->counts_lost ? PERF_FORMAT_LOST : 0,
        .disabled = true,
        .enable_on_exec = job->at_exec && !(job->paused && role == ROLE_SAMPLES),
        .inherit = !job->what->all_cpus,
        .exclude_kernel = !sees_kernel,
        .exclude_callchain_kernel = !sees_kernel, /* or newer kernels refuse ordinary users */
        .exclude_hv = true,
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC};
    switch (role) {
    case ROLE_SAMPLES:
        event.type = job->what->event.type;
        event.config = job->what->event.config;
        event.sample_type |= PERF_SAMPLE_PERIOD;
        event.freq = true;
        event.sample_freq = job->what->frequency;
        event.exclude_idle = job->what->all_cpus && event.type == PERF_TYPE_SOFTWARE;
        break;
    case ROLE_TASKS:
        event.config = PERF_COUNT_SW_DUMMY;
        event.mmap = event.mmap2 = event.comm = event.comm_exec = event.task = true;
        event.build_id = job->events->has_build_ids;
        break;
    case ROLE_STACKS:
        event.config = PERF_COUNT_SW_PAGE_FAULTS;
        event.sample_type |= PERF_SAMPLE_ADDR; /* with PERIOD, every fault would be sampled */
        event.sample_period = FAULTS_PER_PROBE;
        /* The kernel refuses more than its own limit, which 0 stands for. */
        if (kernel_setting("perf_event_max_stack") > PROBE_FRAMES)
            event.sample_max_stack = PROBE_FRAMES;
        event.mmap_data = event.mmap2 = true;
        break;
    }
    return event;
}

/* These happen only in the kernel, so that without it there would be no samples. */
static bool needs_kernel(const sampled_event *event) {
    return event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                 event->config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

/* Gives up one thing that an older or stricter kernel may refuse; false if none is left. */
static bool ask_for_less(const plan *job, event_role role, int refusal) {
    event_set *events = job->events;
    bool *wish = NULL;
    if (refusal == EACCES && !needs_kernel(&job->what->event)) wish = &events->sees_kernel;
    if (refusal == EINVAL && role == ROLE_SAMPLES) wish = &events->counts_lost;
    if (refusal == EINVAL && role == ROLE_TASKS) wish = &events->has_build_ids;
    if (!wish || !*wish) return false;
    *wish = false;
    return true;
}

/* Gives 0 or errno. */
static int open_one(const plan *job, event_role role, pid_t thread, int cpu) {
    int refusal;
    do {
        struct perf_event_attr event = attributes_of(job, role);
        long opened = syscall(SYS_perf_event_open, &event, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
        if (opened >= 0) {
            *ARRAY_PUSH(job->events->opened) = (open_event){(int)opened, cpu, role};
            return 0;
        }
        refusal = errno;
    } while (ask_for_less(job, role, refusal));
    return refusal;
}

static int open_on_all_cpus(const plan *job, pid_t thread) {
    size_t before = job->events->opened.count;
    for (int cpu = 0; cpu < job->events->cpus; cpu++) {
        int refusal = open_one(job, ROLE_SAMPLES, thread, cpu);
        if (refusal == ENODEV) continue; /* the CPU is offline */
        if (!refusal) refusal = open_one(job, ROLE_TASKS, thread, cpu);
        if (!refusal && job->at_exec && STACK_POINTER_MASK != 0)
            refusal = open_one(job, ROLE_STACKS, thread, cpu);
        if (refusal) return refusal;
    }
    return job->events->opened.count > before ? 0 : ENODEV;
}

static int open_on_new_threads(const plan *job, id_map *met) {
    id_list threads = list_tasks(job->what->pid);
    int refusal = 0;
    for (size_t i = 0; i < threads.count && !refusal; i++) {
        if (id_map_get(met, (uint64_t)threads.items[i])) continue;
        id_map_set(met, (uint64_t)threads.items[i], 1);
        refusal = open_on_all_cpus(job, threads.items[i]);
        if (refusal == ESRCH) refusal = 0; /* it has just ended */
    }
    free(threads.items);
    return refusal;
}

/* A thread inherits nothing from a creator that we have not reached yet, so the list is read again
 * until it has no news. If it always has, the last are heirs of threads that were reached. */
static int open_on_all_threads(const plan *job) {
    id_map met = {0};
    int refusal = 0;
    for (size_t listing = 0, known = SIZE_MAX;
         listing < MOST_LISTINGS && met.count != known && !refusal; listing++) {
        known = met.count;
        refusal = open_on_new_threads(job, &met);
    }
    id_map_clear(&met);
    return refusal || job->events->opened.count ? refusal : ESRCH;
}

static void explain_denial(const sampling *what) {
    long level = kernel_setting("perf_event_paranoid");
    int needed = what->all_cpus ? 0 : needs_kernel(&what->event) ? 1 : 2;
    if (level > needed)
        tool_say("the kernel refuses to sample, as kernel.perf_event_paranoid is %ld; run "
                 "'sysctl kernel.perf_event_paranoid=%d' as root, or grant CAP_PERFMON",
                 level, needed);
    else if (what->pid)
        tool_say("the kernel refuses to sample process %d; run as the user who owns it, or grant "
                 "CAP_PERFMON",
                 what->pid);
    else
        tool_say("perf_event_open is denied although kernel.perf_event_paranoid (%ld) allows it; "
                 "allow the call in the container's seccomp profile, or add CAP_PERFMON",
                 level);
}

static void explain(const sampling *what, int refusal) {
    long most = kernel_setting("perf_event_max_sample_rate");
    if (refusal == EACCES || refusal == EPERM)
        explain_denial(what);
    else if (refusal == ESRCH)
        tool_say("there is no process %d", what->pid);
    else if (refusal == EMFILE)
        tool_say("sampling needs descriptors for each thread on each CPU; raise ulimit -Hn");
    else if (refusal == ENOSYS)
        tool_say("this kernel lacks perf_event_open (CONFIG_PERF_EVENTS); --calls works without");
    else if (most > 0 && what->frequency > (uint64_t)most)
        tool_say("kernel.perf_event_max_sample_rate is %ld; lower --frequency, or run 'sysctl "
                 "kernel.perf_event_max_sample_rate=%" PRIu64 "' as root",
                 most, what->frequency);
    else
        tool_say("this machine cannot sample %s (%s); virtual machines often lack hardware "
                 "events, so try --event cpu-clock",
                 what->event.name, strerror(refusal));
}

static void allow_many_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

bool events_open(event_set *events, const sampling *what, pid_t command, bool paused) {
    /* The kernel marks a mapping's build id for all who listen after us, asked for or not, so it
     * is requested only for the command's own processes. */
    plan job = {events, what, !what->pid && !what->all_cpus, paused};
    *events = (event_set){.cpus = (int)sysconf(_SC_NPROCESSORS_CONF),
                          .sees_kernel = true,
                          .has_build_ids = job.at_exec,
                          .counts_lost = true};
    allow_many_descriptors();
    int refusal = what->pid ? open_on_all_threads(&job)
                            : open_on_all_cpus(&job, what->all_cpus ? -1 : command);
    if (refusal) explain(what, refusal);
    return !refusal;
}

void events_enable(const event_set *events, event_role role, bool enabled) {
    for (size_t i = 0; i < events->opened.count; i++)
        if (events->opened.items[i].role == role)
            ioctl(events->opened.items[i].descriptor,
                  enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

uint64_t events_lost(const event_set *events) {
    uint64_t lost = 0, counts[2];
    for (size_t i = 0; events->counts_lost && i < events->opened.count; i++) {
        const open_event *event = &events->opened.items[i];
        if (event->role == ROLE_SAMPLES &&
            read(event->descriptor, counts, sizeof counts) == sizeof counts)
            lost += counts[1];
    }
    return lost;
}

void events_close(event_set *events) {
    while (events->opened.count) close(events->opened.items[--events->opened.count].descriptor);
    free(events->opened.items);
}
