#include "bind/finalize.h"

#include <inttypes.h>
#include <string.h>

#include "bind/bind.h"
#include "bind/search_dirs.h"
#include "cli/output.h"
#include "cli/progress.h"

enum { MOST_PROBLEMS_TOLD = 20, MOST_ORIGINS_TOLD = 20, MOST_STRIPPED_NAMED = 6 };
enum { OPTION_FORCE = 0x1400 };

struct finalizer {
    const finalize_options *options;
    origins origins;
    finalize_totals totals;
    uint64_t homeless, problems;
    ARRAY_OF(char *) clean_files;
    int status;
};

static error_t parse_option(int key, char *text, struct argp_state *state) {
    finalize_options *options = state->input;
    (void)text;
    switch (key) {
    case OPTION_FORCE: options->repair_flags |= TB_FORCE; return 0;
    case 'q': options->quiet = true; return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option option_table[] = {
    {"force", OPTION_FORCE, NULL, 0, "Go on where locks cannot show that the writer is gone", 0},
    {"quiet", 'q', NULL, 0, "Tell only failures, lost data and refused binaries", 0},
    {0}};

static const struct argp_child children[] = {{&search_dirs_parser, 0, NULL, 0}, {0}};

const struct argp finalize_parser = {
    .options = option_table, .parser = parse_option, .children = children};

finalizer *finalizer_open(const finalize_options *options) {
    finalizer *job = tool_need(calloc(1, sizeof *job));
    job->options = options;
    origins_open(&job->origins, search_dirs(), options->memory);
    return job;
}

static void tell_problem(void *context, const tb_problem *problem) {
    finalizer *job = context;
    if (problem->status == TB_OK || job->problems++ >= MOST_PROBLEMS_TOLD) return;
    if (problem->status == TB_LOST) /* its remedy is the repair that is under way */
        tool_say("%s: %s", problem->path, problem->message);
    else
        tool_say("%s: %s; %s", problem->path, problem->message, problem->remedy);
}

/* The repair holds the file's lock during this call, so binding comes later. */
static void note_file(void *context, const tb_report *report, tb_file *file) {
    finalizer *job = context;
    (void)file;
    if (report->failure != TB_OK) return;
    if (report->repaired) job->status |= STATUS_REPAIRED;
    if (report->unrepaired_loss) job->status |= STATUS_LOST;
    job->totals.repaired_files += report->repaired;
    if (report->events && !report->is_spare_copy)
        *ARRAY_PUSH(job->clean_files) = tool_need(strdup(report->path));
    job->totals.files++;
}

int finalize_path(finalizer *job, const char *path) {
    tb_check_options repair = {.size = sizeof repair,
                               .memory = job->options->memory,
                               .flags =
                                   job->options->repair_flags | TB_QUICK, /* binding decodes them */
                               .context = job,
                               .on_problem = tell_problem,
                               .on_file = note_file,
                               .on_progress = progress_show};
    tb_report sum;
    tb_error error;
    uint64_t earlier_problems = job->problems;
    job->status = 0;
    if (tb_repair(path, &repair, &sum, &error) != TB_OK) {
        if (job->problems == earlier_problems || job->problems > MOST_PROBLEMS_TOLD)
            tool_say("%s", error.message);
        job->status |= STATUS_FAILED;
    }
    for (size_t i = 0; i < job->clean_files.count; i++) {
        char *file = job->clean_files.items[i];
        tb_status status = bind_file(&job->origins, file, &job->totals, &job->homeless, &error);
        if (status != TB_OK) tool_say("%s", error.message);
        if (status != TB_OK)
            job->status |= status == TB_LOST ? STATUS_LOST | STATUS_NEEDS_REPAIR : STATUS_FAILED;
        free(file);
    }
    job->clean_files.count = 0;
    return job->status;
}

const finalize_totals *finalizer_totals(const finalizer *job) {
    return &job->totals;
}

static const char *addresses(uint64_t count) {
    return count == 1 ? "address" : "addresses";
}

static bool is_stripped(const origin *from) {
    return !from->trouble && from->kind != TB_MODULE_JIT && !from->has_debug_information;
}

static const char *why_unbound(const origin *from) {
    if (from->trouble) return from->trouble;
    return from->kind == TB_MODULE_JIT
               ? "it lists no function there, or several that replaced each other"
               : "no function of it lies there";
}

/* Most systems have many such libraries, so they share a line. */
static void tell_stripped(const origin *all, size_t count) {
    char list[1024] = "";
    size_t length = 0, named = 0;
    uint64_t total = 0;
    for (const origin *from = all; from < all + count; from++) {
        if (!from->unbound || !is_stripped(from)) continue;
        total += from->unbound;
        if (named > MOST_STRIPPED_NAMED) continue;
        length +=
            (size_t)snprintf(list + length, sizeof list - length, "%s%.100s", named ? ", " : "",
                             named < MOST_STRIPPED_NAMED ? basename(from->path) : "...");
        named++;
    }
    if (total)
        tool_say("%" PRIu64 " %s in stripped code (%s) not bound; install the debug files, or name "
                 "a directory that holds them with --search-dir",
                 total, addresses(total), list);
}

static bool has_own_line(const origin *from) {
    return (from->unbound && !is_stripped(from)) ||
           (from->unverified && from->kind == TB_MODULE_FILE);
}

static void tell_origin(const origin *from) {
    if (from->unbound && !is_stripped(from))
        tool_say("%s: %" PRIu64 " %s not bound: %s", from->path, from->unbound,
                 addresses(from->unbound), why_unbound(from));
    if (from->unverified && from->kind == TB_MODULE_FILE && from->found)
        tool_say("%s: names are unverified: no build id was recorded to prove that %s is what ran",
                 from->path, strcmp(from->path, from->found) == 0 ? "this file" : from->found);
}

static int most_pressing_first(const void *left, const void *right) {
    const origin *a = left, *b = right;
    if (a->refused != b->refused) return a->refused ? -1 : 1;
    if (a->unbound != b->unbound) return a->unbound > b->unbound ? -1 : 1;
    return strcmp(a->path, b->path);
}

static void tell_what_is_unbound(finalizer *job) {
    origin *all = job->origins.all.items;
    size_t count = job->origins.all.count, told = 0;
    if (count) qsort(all, count, sizeof *all, most_pressing_first);
    for (size_t i = 0; i < count; i++) {
        bool is_wanted = all[i].refused || !job->options->quiet;
        if (is_wanted && has_own_line(&all[i]) && (told++ < MOST_ORIGINS_TOLD || all[i].refused))
            tell_origin(&all[i]);
    }
    if (job->options->quiet) return;
    if (told > MOST_ORIGINS_TOLD)
        tool_say("more modules have unbound or unverified addresses; tbdump --section modules "
                 "lists all");
    if (count) tell_stripped(all, count);
    if (job->homeless)
        tool_say("%" PRIu64 " %s in no recorded module not bound; stacks get such frames from code "
                 "that was built without -fno-omit-frame-pointer",
                 job->homeless, addresses(job->homeless));
}

void finalizer_close(finalizer *job) {
    if (job->problems > MOST_PROBLEMS_TOLD)
        tool_say("and %" PRIu64 " more problems; tbcheck --verbose lists them all",
                 job->problems - MOST_PROBLEMS_TOLD);
    tell_what_is_unbound(job);
    origins_close(&job->origins);
    free(job->clean_files.items);
    free(job);
}

static void put_part(output *out, const char *before, uint64_t count, const char *after) {
    put(out, before);
    put_count(out, count);
    put(out, after);
}

void finalize_summary(const finalize_totals *totals) {
    output *out = standard_output();
    put_part(out, "Finalized ", totals->files, totals->files == 1 ? " file" : " files");
    if (totals->repaired_files) put_part(out, " (", totals->repaired_files, " repaired)");
    if (!totals->addresses) {
        put(out, ": there are no addresses to bind.\n");
        return;
    }
    put_part(out, ": ", totals->bound, " of ");
    put_part(out, "", totals->addresses, " addresses are bound");
    if (totals->added != totals->bound) put_part(out, ", ", totals->added, " by this run");
    if (totals->unverified) put_part(out, ", ", totals->unverified, " unverified");
    put(out, ".\n");
}
