#include "cli/reading.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bind/search_dirs.h"
#include "cli/progress.h"
#include "containers/id_map.h"
#include "containers/numbers.h"
#include "formats/imports.h"

enum { MOST_PROBLEMS_TOLD = 20, MOST_RANGES = 1024 };

enum {
    OPTION_FROM = 0x1100,
    OPTION_TO,
    OPTION_RANK,
    OPTION_HOST,
    OPTION_PROCESS,
    OPTION_THREAD,
    OPTION_STREAM,
    OPTION_TYPE,
    OPTION_NAME,
    OPTION_MIN_DURATION
};

/* Adds a list like "0,4-7" to `set`. */
static void parse_ranges(struct argp_state *state, char *list, tb_range *store, tb_ranges *set) {
    set->ranges = store;
    for (char *item; (item = strsep(&list, ","));) {
        if (set->count == MOST_RANGES) argp_error(state, "a list holds at most 1024 ranges");
        uint64_t first = parse_count(state, strsep(&item, "-"));
        uint64_t last = item ? parse_count(state, item) : first;
        if (last < first) argp_error(state, "a range runs upward, like 4-7");
        store[set->count++] = (tb_range){first, last};
    }
}

static error_t parse_filter(int key, char *text, struct argp_state *state) {
    static tb_range ranks[MOST_RANGES], pids[MOST_RANGES], threads[MOST_RANGES];
    reading *job = state->input;
    tb_reader_options *options = &job->options;
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &job->inputs; break;
    case OPTION_FROM: options->from = parse_duration(state, text); break;
    case OPTION_TO:
        if (!(options->to = parse_duration(state, text))) argp_error(state, "--to must be above 0");
        break;
    case OPTION_RANK: parse_ranges(state, text, ranks, &options->ranks); break;
    case OPTION_PROCESS: parse_ranges(state, text, pids, &options->pids); break;
    case OPTION_THREAD: parse_ranges(state, text, threads, &options->threads); break;
    case OPTION_HOST: options->host = text; break;
    case OPTION_STREAM: options->stream = text; break;
    case OPTION_TYPE: options->type = text; break;
    case OPTION_NAME: options->name = text; break;
    case OPTION_MIN_DURATION: job->min_duration = parse_duration(state, text); break;
    case ARGP_KEY_END:
        if (options->to && options->to <= options->from)
            argp_error(state, "--to must be later than --from");
        if (options->from || options->to) options->flags |= TB_FROM_START;
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option filter_options[] = {
    {NULL, 0, NULL, 0, "Filters (a LIST is like 0,4-7; a PATTERN is like 'mpi_*'):", 5},
    {"from", OPTION_FROM, "TIME", 0, "Start this long after the first event, like 1.5s", 0},
    {"to", OPTION_TO, "TIME", 0, "Stop just before this time", 0},
    {"rank", OPTION_RANK, "LIST", 0, "Only these MPI ranks", 0},
    {"host", OPTION_HOST, "PATTERN", 0, "Only these hosts", 0},
    {"process", OPTION_PROCESS, "LIST", 0, "Only these process ids", 0},
    {"thread", OPTION_THREAD, "LIST", 0, "Only these thread ids", 0},
    {"stream", OPTION_STREAM, "PATTERN", 0, "Only streams with such a name", 0},
    {"type", OPTION_TYPE, "PATTERN", 0, "Only events of such a type: enter, sample, send...", 0},
    {"name", OPTION_NAME, "PATTERN", 0, "Only events with such a name", 0},
    {"min-duration", OPTION_MIN_DURATION, "TIME", 0, "Leave out shorter spans", 0},
    {0}};

static const struct argp_child children[] = {
    {&inputs_parser, 0, NULL, 0}, {&search_dirs_parser, 0, NULL, 0}, {0}};

const struct argp reading_parser = {
    .options = filter_options, .parser = parse_filter, .children = children};

bool matches_pattern(const char *pattern, const char *text) {
    return !pattern || (text && (!strcmp(pattern, text) || !fnmatch(pattern, text, 0)));
}

bool is_among(tb_ranges set, uint64_t number) {
    for (size_t i = 0; i < set.count; i++)
        if (number >= set.ranges[i].first && number <= set.ranges[i].last) return true;
    return !set.count;
}

void make_window_absolute(tb_reader_options *options, uint64_t start) {
    if (options->from) options->from = add_saturating(start, options->from);
    if (options->to) options->to = add_saturating(start, options->to);
    options->flags &= ~(uint32_t)TB_FROM_START;
    options->more_paths = NULL;
}

uint32_t kinds_to_read(tb_file *file, const char *type) {
    if (!type) return 0;
    uint32_t kinds = 1U << TB_DROP | 1U << TB_PAUSE | 1U << TB_RESUME;
    for (uint32_t kind = 1; tb_kind_name(kind); kind++)
        kinds |= (uint32_t)matches_pattern(type, tb_kind_name(kind)) << kind;
    for (tb_definition entry = {0}; tb_lookup_next(file, TB_SECTION_SCHEMAS, entry.id, &entry);)
        kinds |= (uint32_t)matches_pattern(type, entry.schema.name) << entry.schema.kind % 32;
    return kinds & 1U << TB_ENTER ? 0 : kinds;
}

const char *untied_boot(tb_file *file) {
    tb_definition entry = {0};
    while (tb_lookup_next(file, TB_SECTION_CLOCKS, entry.id, &entry))
        if (!entry.clock.clock) return NULL;
    bool known = tb_file_report(file)->events && tb_lookup(file, TB_SECTION_HEADER, 1, &entry);
    return known && *entry.header.boot_id ? entry.header.boot_id : NULL;
}

void tell_of_clocks(void) {
    tool_say("files come from different hosts or boots, and no clock pairs tie them: their times "
             "cannot be compared, so elapsed time, windows and order hold only within each");
}

void compare_clocks(tb_file *file, uint64_t *first_boot) {
    const char *boot = *first_boot == UINT64_MAX ? NULL : untied_boot(file);
    if (!boot) return;
    uint64_t id = id_of_bytes(0, boot, strlen(boot));
    if (*first_boot && *first_boot != id) tell_of_clocks(), id = UINT64_MAX;
    *first_boot = id;
}

void reading_tell(void *context, const tb_problem *problem) {
    reading *job = context;
    if (problem->status == TB_OK) return;
    if (!problem->repaired) job->status |= problem->status == TB_LOST ? STATUS_LOST : STATUS_FAILED;
    if (job->problems++ < MOST_PROBLEMS_TOLD)
        tool_say("%s: %s; %s", problem->path, problem->message, problem->remedy);
}

tb_reader *reading_open(reading *job) {
    tb_reader_options *options = &job->options;
    options->size = sizeof *options;
    options->context = job;
    if (!options->memory) options->memory = job->inputs.memory;
    if (!options->on_problem) options->on_problem = reading_tell;
    if (!options->on_progress) options->on_progress = progress_show;
    inputs_take_stdin(&job->inputs);
    imports_begin(job);
    options->more_paths = job->inputs.paths + 1;
    tb_error error;
    tb_reader *reader =
        job->inputs.count ? tb_reader_open(job->inputs.paths[0], options, &error) : NULL;
    if (reader) return reader;
    if (job->inputs.count && !job->problems) tool_say("%s", error.message);
    imports_end(job);
    job->status |= STATUS_FAILED;
    return NULL;
}

int reading_close(reading *job, tb_reader *reader) {
    tb_reader_close(reader, NULL); /* every failure has come as a problem */
    imports_end(job);
    if (job->problems > MOST_PROBLEMS_TOLD)
        tool_say("and %" PRIu64 " more problems; tbcheck --verbose lists them all",
                 job->problems - MOST_PROBLEMS_TOLD);
    return job->status;
}
