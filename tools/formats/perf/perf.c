#include "formats/perf/perf.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "formats/perf/import.h"
#include "formats/perf/rewrite.h"
#include "formats/window.h"

enum { MOST_PARTS = 65536 };

/* The directory form has the header in `data`, and one stream of records in each `data.N`. */
typedef struct {
    const char *directory; /* NULL for a single file */
    char main[PATH_MAX];
    unsigned part_count;
} recording;

static bool recognise(const format_candidate *candidate) {
    if (!candidate->directory) return !candidate->gzip && has_perf_magic(candidate->head);
    char path[PATH_MAX];
    window in;
    snprintf(path, sizeof path, "%s/data", candidate->path);
    if (!window_open(&in, path, PIPE_HEADER_SIZE, 0)) return false;
    bool has_magic = has_perf_magic(window_peek(&in, PIPE_HEADER_SIZE));
    window_close(&in);
    return has_magic;
}

static uint64_t size_of(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 ? (uint64_t)facts.st_size : TB_UNKNOWN;
}

static const char *part_path(const char *directory, unsigned part, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/data.%u", directory, part);
    return path;
}

static void list_files(format_pass *pass, recording *files) {
    DIR *listing = opendir(pass->path);
    snprintf(files->main, sizeof files->main, "%s%s", pass->path, listing ? "/data" : "");
    if (!listing) return;
    files->directory = pass->path;
    pass->live |= is_being_written(files->main);
    pass->report.bytes = size_of(files->main);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char path[PATH_MAX];
        const char *name = entry->d_name;
        unsigned long part =
            strncmp(name, "data.", 5) == 0 ? strtoul(name + 5, NULL, 10) : ULONG_MAX;
        if (part < MOST_PARTS &&
            strcmp(basename(part_path(pass->path, (unsigned)part, path)), name) == 0) {
            if (part >= files->part_count) files->part_count = (unsigned)part + 1;
            pass->report.bytes += size_of(path);
        } else if (*name != '.' && strcmp(name, "data") != 0) {
            pass_omit(pass, "other entries of the directory", 1);
        }
    }
    closedir(listing);
}

static void read_part(perf_walk *walk, const recording *files, unsigned part) {
    char path[PATH_MAX];
    if (size_of(part_path(files->directory, part, path)) != TB_UNKNOWN) {
        walk_part(walk, path);
        return;
    }
    if (walk->sink && walk->sink->on_loss) walk->sink->on_loss(walk->sink->context);
    pass_flaw(walk->layout->pass, (flaw){FLAW_EVENTS_LOST, NULL, TB_UNKNOWN, 0, TB_UNKNOWN},
              "data.%u is missing", part);
}

static void read_all(perf_layout *layout, const recording *files, const record_sink *sink) {
    perf_walk walk = {.layout = layout, .sink = sink};
    walk_main_file(&walk, files->main);
    for (unsigned part = 0; part < files->part_count && !pass_failed(layout->pass); part++)
        read_part(&walk, files, part);
    id_map_clear(&walk.threads);
}

static void repair(perf_layout *layout, const recording *files) {
    format_pass *pass = layout->pass;
    char path[PATH_MAX];
    if (files->directory && mkdir(pass->output, 0700) != 0) {
        pass_fail(pass, TB_SYSTEM, "cannot create the repaired copy");
        return;
    }
    snprintf(path, sizeof path, "%s%s", pass->output, files->directory ? "/data" : "");
    record_sink sink = {rewrite_open(layout, path, true), rewrite_record, NULL};
    perf_walk walk = {.layout = layout, .sink = &sink};
    if (sink.context) walk_main_file(&walk, files->main);
    rewrite_close(sink.context);
    for (unsigned part = 0; part < files->part_count && !pass_failed(pass); part++) {
        sink.context = rewrite_open(layout, part_path(pass->output, part, path), false);
        if (sink.context) read_part(&walk, files, part);
        rewrite_close(sink.context);
    }
    id_map_clear(&walk.threads);
}

/* Build ids are needed before the mappings. A pipe has them among its records, and where the
 * header is wrong only a walk finds the features. */
static void survey(perf_layout *layout, const recording *files) {
    format_pass *pass = layout->pass;
    format_pass silent = *pass;
    silent.options.on_problem = NULL;
    layout->pass = &silent;
    perf_walk walk = {.layout = layout};
    walk_main_file(&walk, files->main);
    id_map_clear(&walk.threads);
    layout->pass = pass;
    if (!layout->is_pipe) return;
    layout->events.count = 0; /* the next walk meets them again */
    id_map_clear(&layout->event_of_id);
}

static void import(perf_layout *layout, const recording *files) {
    if (!layout->is_end_verified) survey(layout, files);
    /* Rounds order the records of one file only. */
    record_sink sink = import_open(layout, files->part_count == 0);
    read_all(layout, files, &sink);
    import_close(sink.context);
}

static void read_recording(perf_layout *layout, const recording *files) {
    format_pass *pass = layout->pass;
    if (layout->is_promised[FEATURE_DIRECTORY] && !files->directory) {
        pass_fail(pass, TB_FOREIGN, "it is one file of perf's directory form; name the directory");
        return;
    }
    if (layout->is_promised[FEATURE_DIRECTORY] && !files->part_count)
        pass_flaw(pass, (flaw){FLAW_EVENTS_LOST, NULL, TB_UNKNOWN, 0, TB_UNKNOWN},
                  "all data.N files are missing");
    if (pass->output)
        repair(layout, files);
    else if (pass->writer)
        import(layout, files);
    else
        read_all(layout, files, NULL);
}

static void scan(format_pass *pass) {
    recording files = {0};
    perf_layout *layout = tool_need(malloc(sizeof *layout));
    list_files(pass, &files);
    if (layout_open(layout, pass, files.main)) read_recording(layout, &files);
    if (pass->output && !layout->events.count)
        pass_fail(pass, TB_LOST, "it does not say what was sampled, so nothing can be salvaged");
    layout_close(layout);
    free(layout);
}

const trace_format perf_format = {
    .name = "perf.data",
    .clean_means = "clean means that its records are well formed and lead from one to the next; a "
                   "changed value, or a pipe cut between records, goes unseen",
    .recognise = recognise,
    .scan = scan};
