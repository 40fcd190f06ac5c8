#include "record/result.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "containers/id_map.h"
#include "record/command_line.h"
#include "record/shared/facts.h"

#define OWN_FILE "recorder"

/* The ranks of a job must agree on it without talking, so it is a hash of the job's names. */
static uint64_t run_id(const run_identity *identity) {
    static const char *const variables[] = {"PMIX_NAMESPACE",
                                            "OMPI_MCA_orte_precondition_transports", "PMI_JOBID",
                                            "SLURM_JOB_ID", "SLURM_STEP_ID"};
    if (identity->rank < 0)
        return id_of_bytes(id_of_pair(tb_now(), (uint64_t)getpid()), identity->host,
                           strlen(identity->host));
    /* The first two come from mpirun, whose ranks may stand in different Slurm steps. */
    size_t count = getenv("OMPI_COMM_WORLD_RANK") ? 2 : sizeof variables / sizeof *variables;
    uint64_t id = (uint64_t)identity->world_size;
    for (size_t i = 0; i < count; i++) {
        const char *value = getenv(variables[i]);
        if (value) id = id_of_bytes(id, value, strlen(value));
    }
    return id;
}

static void identify(run_identity *identity) {
    char rank[24] = "";
    gethostname(identity->host, sizeof identity->host - 1);
    launcher_rank(&identity->rank, &identity->world_size);
    snprintf(identity->run, sizeof identity->run, "%08" PRIx32, (uint32_t)run_id(identity));
    if (identity->rank >= 0) snprintf(rank, sizeof rank, "rank%05d-", identity->rank);
    snprintf(identity->prefix, sizeof identity->prefix, "%.8s-%s%.*s-%d-", identity->run, rank,
             (int)strcspn(identity->host, "./"), identity->host, getpid());
}

static bool holds_another_run(const result *out) {
    path_list files = list_directory(out->directory, "", ".tb");
    bool found = false;
    for (size_t i = 0; i < files.count; i++)
        found |= strncmp(basename(files.items[i]), out->identity.run, 8) != 0;
    path_list_free(&files);
    return found;
}

static void write_platform(tb_writer *writer) {
    struct utsname system;
    uname(&system);
    char *os = text_of("%s %s", system.sysname, system.release);
    const char *model = line_after("/proc/cpuinfo", "model name");
    tb_set_property(writer, "cpu", *model ? model : system.machine);
    write_number(writer, 0, "cpus", (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
    tb_set_property(writer, "os", os);
    free(os);
}

/* With no command of its own, the run is about what it attached to. */
static char *subject_of(const record_options *options) {
    pid_t pid = options->sampling.pid;
    if (!pid) return options->command ? command_line_of(options->command) : text_of("(all CPUs)");
    char *path = text_of("/proc/%d/comm", pid);
    char *subject = text_of("%s (attached to process %d)", line_after(path, ""), pid);
    free(path);
    return subject;
}

static bool open_writer(result *out, const record_options *options) {
    tb_error error;
    char *prefix = text_of("%s" OWN_FILE, out->identity.prefix);
    tb_writer_options settings = {.size = sizeof settings,
                                  .memory = 4 << 20,
                                  .data_limit = options->data_limit,
                                  .file_prefix = prefix};
    out->writer = tb_writer_open(out->directory, &settings, &error);
    free(prefix);
    if (!out->writer) tool_say("%s", error.message);
    return out->writer;
}

bool result_open(result *out, const record_options *options) {
    identify(&out->identity);
    out->created = mkdir(options->result, 0700) == 0;
    if ((!out->created && errno != EEXIST) || !(out->directory = realpath(options->result, NULL))) {
        tool_say("cannot create %s: %s; choose another place with -o", options->result,
                 strerror(errno));
        return false;
    }
    if (!options->append && holds_another_run(out)) {
        tool_say("%s already holds a run; remove it, choose another -o, or give --append",
                 options->result);
        return false;
    }
    if (!open_writer(out, options)) return false;
    tb_set_property(out->writer, "run", out->identity.run);
    write_rank(out->writer, out->identity.rank, out->identity.world_size);
    char *subject = subject_of(options);
    tb_set_property(out->writer, "command", subject);
    free(subject);
    write_platform(out->writer);
    return true;
}

path_list result_files(const result *out) {
    return list_directory(out->directory, out->identity.prefix, ".tb");
}

char *result_own_file(const result *out) {
    char *start = text_of("%s" OWN_FILE, out->identity.prefix);
    path_list files = list_directory(out->directory, start, ".tb");
    char *path = files.count ? files.items[--files.count] : NULL;
    path_list_free(&files);
    free(start);
    return path;
}

uint64_t result_size(const char *directory, const char *start) {
    path_list files = list_directory(directory, start, ".tb");
    uint64_t size = 0;
    struct stat facts;
    for (size_t i = 0; i < files.count; i++)
        if (stat(files.items[i], &facts) == 0) size += (uint64_t)facts.st_size;
    path_list_free(&files);
    return size;
}

bool result_close(result *out) {
    tb_error error;
    bool closed = tb_writer_close(out->writer, &error) == TB_OK;
    out->writer = NULL;
    if (!closed) tool_say("%s", error.message);
    return closed;
}

void result_discard(result *out) {
    if (out->writer && result_close(out)) {
        char *path = result_own_file(out);
        if (path) unlink(path);
        free(path);
    }
    /* Other ranks may be about to use the directory. */
    if (out->created && out->directory && out->identity.world_size <= 1) rmdir(out->directory);
}
