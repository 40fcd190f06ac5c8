#include "record/options.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/tool.h"

enum {
    DEFAULT_FREQUENCY = 999, /* not in step with timers that fire every millisecond */
    DEFAULT_MEMORY = 32 << 20
};

enum {
    OPTION_SAMPLE = 0x100,
    OPTION_MEMORY,
    OPTION_CALLS,
    OPTION_INCLUDE,
    OPTION_EXCLUDE,
    OPTION_MPI,
    OPTION_DATA_LIMIT,
    OPTION_START_PAUSED,
    OPTION_NO_FINALIZE,
    OPTION_APPEND,
    OPTION_KILL
};

static const struct argp_option option_table[] = {
    {"output", 'o', "DIR", 0, "Write the result to this directory (default: result)", 0},
    {"append", OPTION_APPEND, 0, 0, "Add to a result that holds another run", 0},
    {"no-finalize", OPTION_NO_FINALIZE, 0, 0, "Leave binding addresses to tbfinalize", 0},
    {"quiet", 'q', 0, 0, "Print only problems", 0},
    {0, 0, 0, 0, "Sampling call stacks (the default):", 1},
    {"sample", OPTION_SAMPLE, 0, 0, "Sample also with --calls or --mpi, as -F and -e do", 0},
    {"frequency", 'F', "HZ", 0, "Samples a second of each running thread (default 999)", 0},
    {"event", 'e', "NAME", 0, "What to sample (default cpu-clock); 'list' names the others", 0},
    {"pid", 'p', "PID", 0, "Sample this running process, not the command", 0},
    {"all-cpus", 'a', 0, 0, "Sample the whole machine", 0},
    {"memory", OPTION_MEMORY, "SIZE", 0, "Limit for all kernel buffers together (default 32M)", 0},
    {0, 0, 0, 0, "Tracing:", 2},
    {"calls", OPTION_CALLS, 0, 0, "Trace every call in code built with -finstrument-functions", 0},
    {"include", OPTION_INCLUDE, "PATTERN", 0, "Trace only functions that match; repeatable", 0},
    {"exclude", OPTION_EXCLUDE, "PATTERN", 0, "Leave out functions that match; repeatable", 0},
    {"mpi", OPTION_MPI, 0, 0, "Trace MPI calls and messages", 0},
    {0, 0, 0, 0, "Limits (the command runs on after them):", 3},
    {"duration", 'd', "TIME", 0, "Stop after recording this long, like 30s", 0},
    {"data-limit", OPTION_DATA_LIMIT, "SIZE", 0, "Stop once the result is this large", 0},
    {"start-paused", OPTION_START_PAUSED, 0, 0, "Record nothing until 'tbrecord resume'", 0},
    {"kill", OPTION_KILL, 0, 0, "Send the command SIGTERM when recording stops", 0},
    {0}};

static uint64_t above_zero(struct argp_state *state, const char *option, uint64_t value) {
    if (!value) argp_error(state, "%s must be above zero", option);
    return value;
}

static void add_pattern(struct argp_state *state, char sign, const char *pattern) {
    record_options *options = state->input;
    size_t room = sizeof options->patterns - 1 - options->pattern_bytes;
    size_t size = strlen(pattern) + 2;
    if (size > room) argp_error(state, "the patterns exceed %d KiB", MAX_PATTERN_BYTES >> 10);
    snprintf(options->patterns + options->pattern_bytes, room, "%c%s", sign, pattern);
    options->pattern_bytes += size;
}

static void choose_event(struct argp_state *state, sampling *what, const char *name) {
    if (strcmp(name, "list") == 0) {
        events_list();
        exit(tool_finish(0));
    }
    if (!event_named(name, &what->event))
        argp_error(state, "there is no event '%s'; '--event list' names them", name);
}

static error_t parse_sampling(int key, char *text, struct argp_state *state) {
    record_options *options = state->input;
    sampling *what = &options->sampling;
    switch (key) {
    case OPTION_SAMPLE: break;
    case 'F': what->frequency = above_zero(state, "--frequency", parse_count(state, text)); break;
    case 'e': choose_event(state, what, text); break;
    case 'a': what->all_cpus = true; break;
    case 'p': {
        uint64_t pid = parse_count(state, text);
        if (!pid || pid > INT_MAX) argp_error(state, "'%s' is not a process id", text);
        what->pid = (pid_t)pid;
        break;
    }
    default: return ARGP_ERR_UNKNOWN;
    }
    options->sample = true;
    return 0;
}

static void check_together(struct argp_state *state, record_options *options) {
    const sampling *what = &options->sampling;
    bool traced = options->calls || options->mpi;
    if (!traced) options->sample = true;
    if (what->pid && what->all_cpus) argp_error(state, "give --pid or --all-cpus, not both");
    if (traced && what->pid)
        argp_error(state, "--calls and --mpi cannot attach; they must start the command");
    if (!options->command && (traced || !(what->pid || what->all_cpus)))
        argp_error(state, "name a command to run, like: tbrecord -o result -- ./app");
    if (options->pattern_bytes && !options->calls)
        argp_error(state, "--include and --exclude need --calls");
    if (options->kill && !options->command) argp_error(state, "--kill needs a command");
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    record_options *options = state->input;
    switch (key) {
    case 'o': options->result = text; break;
    case 'q': options->quiet = true; break;
    case 'd':
        options->duration = above_zero(state, "--duration", parse_duration(state, text));
        break;
    case OPTION_DATA_LIMIT:
        options->data_limit = above_zero(state, "--data-limit", parse_size(state, text));
        break;
    case OPTION_MEMORY: options->sampling.memory = parse_size(state, text); break;
    case OPTION_CALLS: options->calls = true; break;
    case OPTION_INCLUDE: add_pattern(state, '+', text); break;
    case OPTION_EXCLUDE: add_pattern(state, '-', text); break;
    case OPTION_MPI: options->mpi = true; break;
    case OPTION_START_PAUSED: options->start_paused = true; break;
    case OPTION_NO_FINALIZE: options->no_finalize = true; break;
    case OPTION_APPEND: options->append = true; break;
    case OPTION_KILL: options->kill = true; break;
    case ARGP_KEY_ARG: /* the rest is the command's, options and all */
        options->command = state->argv + state->next - 1;
        state->next = state->argc;
        break;
    case ARGP_KEY_END: check_together(state, options); break;
    default: return parse_sampling(key, text, state);
    }
    return 0;
}

static const struct argp parser = {
    .options = option_table,
    .parser = parse_option,
    .args_doc = "[--] COMMAND [ARGUMENT...]\n--pid PID\n--all-cpus\n"
                "pause|resume|stop|status RESULT",
    .doc = "Record a program into a result that survives any kill or crash.\v"
           "Examples:\n"
           "  tbrecord -o result -- ./app            sample call stacks\n"
           "  tbrecord -o result -p 4242 -d 10s      sample a running process\n"
           "  tbrecord --calls -o result -- ./app    trace every call\n"
           "  mpirun -n 4 tbrecord --mpi -o result -- ./app\n"
           "  tbrecord pause result                  from another console\n\n"
           "The exit status is the command's, or 128 plus the signal that ended it; 125 if "
           "tbrecord itself failed, 126 or 127 if the command could not be started, and 16 for "
           "wrong usage."};

void options_parse(record_options *options, int argc, char **argv) {
    options->result = "result";
    options->sampling = (sampling){.frequency = DEFAULT_FREQUENCY, .memory = DEFAULT_MEMORY};
    event_named("cpu-clock", &options->sampling.event);
    tool_parse(&parser, argc, argv, ARGP_IN_ORDER, options);
}
