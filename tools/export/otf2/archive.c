#include "export/otf2/archive.h"

#include <inttypes.h>
#include <libgen.h>
#include <sys/stat.h>

#include "export/text.h"

enum { DEFINITION_CHUNK = 2 << 20, LONGEST_STRING = 1 << 18, EMPTY_STRING = 0, MACHINE = 0 };

void archive_require(const otf2_archive *archive, OTF2_ErrorCode result) {
    if (result != OTF2_SUCCESS) export_fail(archive->job, OTF2_Error_GetDescription(result));
}

/* libotf2 goes on after some failed writes, and only this callback hears of them. */
static OTF2_ErrorCode on_error(void *archive, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list arguments) {
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (code > OTF2_SUCCESS) archive_require(archive, code);
    return code;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool last) {
    (void)context, (void)type, (void)location, (void)caller, (void)last;
    return OTF2_FLUSH;
}

/* Refusing a second chunk makes libotf2 flush the first; its own pool takes 128 MiB a writer. */
static void *allocate_one_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                void **chunk, uint64_t size) {
    (void)context, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = tool_need(malloc(size)));
}

static void free_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool last) {
    (void)context, (void)type, (void)location, (void)last;
    free(*chunk);
    *chunk = NULL;
}

/* OTF2 counts from 0, and a dictionary from 1. */
static bool is_new(dictionary *known, uint64_t key, uint32_t *reference) {
    bool added = dictionary_add(known, key, reference);
    --*reference;
    return added;
}

OTF2_StringRef archive_string(otf2_archive *archive, tb_bytes text) {
    OTF2_StringRef string;
    if (text.size > LONGEST_STRING) text.size = LONGEST_STRING;
    if (is_new(&archive->strings, id_of_text(text), &string))
        archive_require(archive, OTF2_GlobalDefWriter_WriteString(archive->definitions, string,
                                                                  valid_text(text).data));
    return string;
}

static OTF2_StringRef literal(otf2_archive *archive, const char *text) {
    return archive_string(archive, text_bytes(text));
}

static void define_region(void *context, uint32_t number, const source_position *position) {
    otf2_archive *archive = context;
    OTF2_StringRef name = archive_string(archive, position->function);
    OTF2_Paradigm paradigm =
        strncmp(position->function.data, "MPI_", 4) ? OTF2_PARADIGM_USER : OTF2_PARADIGM_MPI;
    archive_require(archive,
                    OTF2_GlobalDefWriter_WriteRegion(
                        archive->definitions, number - 1, name, name, EMPTY_STRING,
                        OTF2_REGION_ROLE_FUNCTION, paradigm, OTF2_REGION_FLAG_NONE,
                        archive_string(archive, position->file), position->line, position->line));
}

static OTF2_Archive *create_files(const char *path) {
    char *directory = tool_need(strdup(path)), *name = tool_need(strdup(strrchr(path, '/') + 1));
    *strrchr(name, '.') = '\0';
    OTF2_Archive *files =
        OTF2_Archive_Open(dirname(directory), name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          DEFINITION_CHUNK, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    free(directory);
    free(name);
    return tool_need(files);
}

void archive_open(otf2_archive *archive, const export_job *job) {
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {allocate_one_chunk, free_chunk};
    dictionary large = {.memory = job->input->inputs.memory / 32}, whole = {.memory = SIZE_MAX};
    *archive = (otf2_archive){.job = job,
                              .strings = large,
                              .hosts = whole,
                              .processes = whole,
                              .attributes = large,
                              .metrics = large,
                              .contexts = large,
                              .generators = large,
                              .groups = whole,
                              .frames = {archive, define_region, .positions = large},
                              .start = UINT64_MAX};
    umask(umask(0) | 077); /* as private as the trace that it comes from */
    OTF2_Error_RegisterCallback(on_error, archive);
    OTF2_Archive *files = archive->files = create_files(job->path);
    archive_require(archive, OTF2_Archive_SetFlushCallbacks(files, &flushing, NULL));
    archive_require(archive, OTF2_Archive_SetMemoryCallbacks(files, &memory, NULL));
    archive_require(archive, OTF2_Archive_SetSerialCollectiveCallbacks(files));
    archive_require(archive, OTF2_Archive_SetCreator(files, "Tracebook " TB_VERSION));
    archive_require(archive, OTF2_Archive_OpenEvtFiles(files));
    archive_require(archive, OTF2_Archive_OpenDefFiles(files));
    archive->definitions = tool_need(OTF2_Archive_GetGlobalDefWriter(files));
    literal(archive, "");
    OTF2_StringRef machine = literal(archive, "machine");
    archive_require(archive, OTF2_GlobalDefWriter_WriteSystemTreeNode(
                                 archive->definitions, MACHINE, machine, machine,
                                 OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    archive_require(archive, OTF2_GlobalDefWriter_WriteParameter(
                                 archive->definitions, INSTANT_PARAMETER,
                                 literal(archive, "instant"), OTF2_PARAMETER_TYPE_STRING));
}

static OTF2_LocationGroupRef define_process(otf2_archive *archive, const tb_stream_info *info) {
    uint64_t host_key = id_of_text(text_bytes(info->host));
    uint32_t host, process;
    if (dictionary_add(&archive->hosts, host_key, &host)) {
        OTF2_StringRef name = literal(archive, info->host);
        archive_require(
            archive, OTF2_GlobalDefWriter_WriteSystemTreeNode(archive->definitions, host, name,
                                                              literal(archive, "node"), MACHINE));
    }
    uint64_t key = info->rank >= 0 ? (uint64_t)info->rank : id_of_pair(host_key, info->pid);
    if (!is_new(&archive->processes, key, &process)) return process;
    char name[512];
    if (info->rank >= 0)
        snprintf(name, sizeof name, "MPI Rank %" PRId64, info->rank);
    else
        snprintf(name, sizeof name, "%.400s (pid %" PRIu64 ")", info->process_name, info->pid);
    archive_require(archive,
                    OTF2_GlobalDefWriter_WriteLocationGroup(
                        archive->definitions, process, literal(archive, name),
                        OTF2_LOCATION_GROUP_TYPE_PROCESS, host, OTF2_UNDEFINED_LOCATION_GROUP));
    return process;
}

OTF2_EvtWriter *archive_open_location(otf2_archive *archive) {
    return tool_need(OTF2_Archive_GetEvtWriter(archive->files, archive->locations++));
}

void archive_close_location(otf2_archive *archive, const lane *on, OTF2_EvtWriter *writer) {
    OTF2_LocationRef location;
    uint64_t events;
    archive_require(archive, OTF2_EvtWriter_GetLocationID(writer, &location));
    archive_require(archive, OTF2_EvtWriter_GetNumberOfEvents(writer, &events));
    archive_require(archive, OTF2_Archive_CloseEvtWriter(archive->files, writer));
    /* Readers expect each location to have a file of definitions, even an empty one. */
    OTF2_DefWriter *local = tool_need(OTF2_Archive_GetDefWriter(archive->files, location));
    archive_require(archive, OTF2_Archive_CloseDefWriter(archive->files, local));

    const tb_stream_info *info = &on->track->info;
    char name[512];
    int size = *info->name ? snprintf(name, sizeof name, "%.400s", info->name)
                           : snprintf(name, sizeof name, "thread %" PRIu64, info->thread);
    if (on->number)
        snprintf(name + size, sizeof name - (size_t)size, " (overlap %" PRIu32 ")", on->number);
    OTF2_LocationGroupRef process = define_process(archive, info);
    archive_require(archive, OTF2_GlobalDefWriter_WriteLocation(
                                 archive->definitions, location, literal(archive, name),
                                 OTF2_LOCATION_TYPE_CPU_THREAD, events, process));
}

OTF2_AttributeRef archive_attribute(otf2_archive *archive, const char *name, OTF2_Type type) {
    OTF2_AttributeRef attribute;
    if (is_new(&archive->attributes, id_of_bytes(type, name, strlen(name)), &attribute))
        archive_require(archive, OTF2_GlobalDefWriter_WriteAttribute(
                                     archive->definitions, attribute, literal(archive, name),
                                     EMPTY_STRING, type));
    return attribute;
}

OTF2_MetricRef archive_metric(otf2_archive *archive, tb_bytes name, OTF2_Type type) {
    OTF2_MetricRef metric;
    if (!is_new(&archive->metrics, id_of_bytes(type, name.data, name.size), &metric)) return metric;
    archive_require(archive, OTF2_GlobalDefWriter_WriteMetricMember(
                                 archive->definitions, metric, archive_string(archive, name),
                                 EMPTY_STRING, OTF2_METRIC_TYPE_USER, OTF2_METRIC_ABSOLUTE_POINT,
                                 type, OTF2_BASE_DECIMAL, 0, EMPTY_STRING));
    archive_require(archive, OTF2_GlobalDefWriter_WriteMetricClass(
                                 archive->definitions, metric, 1, &metric, OTF2_METRIC_ASYNCHRONOUS,
                                 OTF2_RECORDER_KIND_CPU));
    return metric;
}

OTF2_InterruptGeneratorRef archive_generator(otf2_archive *archive, tb_bytes name) {
    OTF2_InterruptGeneratorRef generator;
    if (is_new(&archive->generators, id_of_text(name), &generator))
        archive_require(archive, OTF2_GlobalDefWriter_WriteInterruptGenerator(
                                     archive->definitions, generator, archive_string(archive, name),
                                     OTF2_INTERRUPT_GENERATOR_MODE_COUNT, OTF2_BASE_DECIMAL, 0, 1));
    return generator;
}

OTF2_CallingContextRef archive_context(otf2_archive *archive, OTF2_CallingContextRef parent,
                                       OTF2_RegionRef region) {
    OTF2_CallingContextRef context;
    if (is_new(&archive->contexts, (uint64_t)parent << 32 | region, &context))
        archive_require(archive, OTF2_GlobalDefWriter_WriteCallingContext(
                                     archive->definitions, context, region,
                                     OTF2_UNDEFINED_SOURCE_CODE_LOCATION, parent));
    return context;
}

void archive_close(otf2_archive *archive) {
    enum { NANOSECONDS = 1000000000 };
    if (!archive->locations) { /* readers refuse an archive without one */
        track nobody = {.info = {.name = "no events", .process_name = "", .host = "", .rank = -1}};
        archive_close_location(archive, &(lane){.track = &nobody}, archive_open_location(archive));
    }
    archive_write_ranks(archive);
    uint64_t start = archive->start < archive->end ? archive->start : archive->end;
    archive_require(archive, OTF2_GlobalDefWriter_WriteClockProperties(
                                 archive->definitions, NANOSECONDS, start, archive->end - start,
                                 OTF2_UNDEFINED_TIMESTAMP));
    archive_require(archive, OTF2_Archive_CloseEvtFiles(archive->files));
    archive_require(archive, OTF2_Archive_CloseDefFiles(archive->files));
    archive_require(archive, OTF2_Archive_Close(archive->files));
    dictionary *all[] = {&archive->strings,    &archive->hosts,   &archive->processes,
                         &archive->attributes, &archive->metrics, &archive->contexts,
                         &archive->generators, &archive->groups,  NULL};
    for (dictionary **each = all; *each; each++) id_map_clear(&(*each)->numbers);
    frames_free(&archive->frames);
}
