/* Writes DIRECTORY/traces.otf2 with libotf2, for tests and benchmarks:
 *     write_otf2 DIRECTORY RANKS STEPS [rich [threads]]
 * Each rank numbers the regions its own way and has a drifting clock. A step is 12 events. `rich`
 * adds 8 rarer ones to each, and `threads` puts all ranks into one process. */
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAIN, STEP, SOLVE, EXCHANGE, REGIONS };
enum { EMPTY = REGIONS, WORLD, REVERSED, HOST, THREAD, ITERATION, CYCLES, WATTS, TIMER, STRINGS };
enum { TICKS_PER_SECOND = 500000000, START = 1000000, EVENTS_IN_STEP = 12, RICH_EVENTS = 8 };

static const char *const strings[STRINGS] = {
    "main",  "step",          "solve",     "exchange", "",      "MPI_COMM_WORLD", "reversed",
    "node7", "Master thread", "iteration", "cycles",   "watts", "timer"};

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool last) {
    (void)data, (void)type, (void)location, (void)caller, (void)last;
    return OTF2_FLUSH;
}

typedef struct {
    OTF2_EvtWriter *out;
    OTF2_AttributeList *attributes;
    uint32_t rank, ranks;
    uint64_t time, random;
} timeline;

static uint64_t tick(timeline *line) {
    line->random = line->random * 6364136223846793005U + 1442695040888963407U;
    return line->time += 1 + (line->random >> 54);
}

static uint32_t local_region(const timeline *line, uint32_t region) {
    return (region + line->rank) % REGIONS;
}

static void write_rare_events(timeline *line, uint64_t step) {
    OTF2_EvtWriter *out = line->out;
    const OTF2_Type types[] = {OTF2_TYPE_UINT64, OTF2_TYPE_DOUBLE};
    const OTF2_MetricValue values[] = {{.unsigned_int = 1000 + step}, {.floating_point = 2.5}};
    OTF2_EvtWriter_Metric(out, NULL, tick(line), 0, 2, types, values);
    OTF2_EvtWriter_CallingContextSample(out, NULL, tick(line), 1, 2, 0);
    OTF2_EvtWriter_ParameterInt(out, NULL, tick(line), 0, -7);
    OTF2_EvtWriter_MpiIsend(out, NULL, tick(line), 0, 1, 9, 64, step);
    OTF2_EvtWriter_MpiIsendComplete(out, NULL, tick(line), step);
    OTF2_AttributeList_AddInt16(line->attributes, 0, -3);
    OTF2_AttributeList_AddFloat(line->attributes, 1, 0.5F);
    OTF2_AttributeList_AddStringRef(line->attributes, 2, HOST);
    OTF2_EvtWriter_ThreadFork(out, line->attributes, tick(line), OTF2_PARADIGM_OPENMP, 4);
    OTF2_EvtWriter_MeasurementOnOff(out, NULL, tick(line), OTF2_MEASUREMENT_OFF);
    OTF2_EvtWriter_MeasurementOnOff(out, NULL, tick(line), OTF2_MEASUREMENT_ON);
}

static void write_step(timeline *line, uint64_t step) {
    OTF2_EvtWriter *out = line->out;
    OTF2_AttributeList_AddUint64(line->attributes, 0, step);
    OTF2_EvtWriter_Enter(out, line->attributes, tick(line), local_region(line, STEP));
    for (int i = 0; i < 2; i++) {
        OTF2_EvtWriter_Enter(out, NULL, tick(line), local_region(line, SOLVE));
        OTF2_EvtWriter_Leave(out, NULL, tick(line), local_region(line, SOLVE));
    }
    OTF2_EvtWriter_Enter(out, NULL, tick(line), local_region(line, EXCHANGE));
    OTF2_EvtWriter_MpiSend(out, NULL, line->time, (line->rank + 1) % line->ranks, 0, 5, 4096);
    OTF2_EvtWriter_MpiRecv(out, NULL, tick(line), (line->rank + line->ranks - 1) % line->ranks, 0,
                           5, 4096);
    OTF2_EvtWriter_MpiCollectiveBegin(out, NULL, tick(line));
    OTF2_EvtWriter_MpiCollectiveEnd(out, NULL, tick(line), OTF2_COLLECTIVE_OP_ALLREDUCE, 0,
                                    OTF2_UNDEFINED_UINT32, 8, 8);
    OTF2_EvtWriter_Leave(out, NULL, tick(line), local_region(line, EXCHANGE));
    OTF2_EvtWriter_Leave(out, NULL, tick(line), local_region(line, STEP));
}

static void write_local_definitions(OTF2_Archive *archive, const timeline *line) {
    OTF2_DefWriter *out = OTF2_Archive_GetDefWriter(archive, line->rank);
    uint64_t global[REGIONS];
    for (uint32_t region = 0; region < REGIONS; region++)
        global[local_region(line, region)] = region;
    OTF2_IdMap *map = OTF2_IdMap_CreateFromUint64Array(REGIONS, global, false);
    OTF2_DefWriter_WriteMappingTable(out, OTF2_MAPPING_REGION, map);
    OTF2_IdMap_Free(map);
    OTF2_DefWriter_WriteClockOffset(out, START + 5000, -100 * (int64_t)line->rank, 0);
    OTF2_DefWriter_WriteClockOffset(out, START + 20000, 333 * (int64_t)line->rank, 0);
    OTF2_Archive_CloseDefWriter(archive, out);
}

static void define_ranks(OTF2_GlobalDefWriter *out, uint32_t ranks, uint64_t events,
                         bool one_process) {
    uint64_t *members = calloc(2 * (size_t)ranks, sizeof *members), *reversed = members + ranks;
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, HOST, EMPTY, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t rank = 0; members && rank < ranks; rank++) {
        OTF2_GlobalDefWriter_WriteLocationGroup(out, rank, EMPTY, OTF2_LOCATION_GROUP_TYPE_PROCESS,
                                                0, OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(out, rank, THREAD, OTF2_LOCATION_TYPE_CPU_THREAD, events,
                                           one_process ? 0 : rank);
        members[rank] = reversed[ranks - 1 - rank] = rank;
    }
    for (uint32_t group = 0; group < 3; group++)
        OTF2_GlobalDefWriter_WriteGroup(
            out, group, EMPTY, group ? OTF2_GROUP_TYPE_COMM_GROUP : OTF2_GROUP_TYPE_COMM_LOCATIONS,
            OTF2_PARADIGM_MPI, 0, ranks, group == 2 ? reversed : members);
    OTF2_GlobalDefWriter_WriteComm(out, 0, WORLD, 1, OTF2_UNDEFINED_COMM, 0);
    OTF2_GlobalDefWriter_WriteComm(out, 1, REVERSED, 2, 0, 0);
    free(members);
}

static void define_the_rest(OTF2_GlobalDefWriter *out) {
    const OTF2_MetricMemberRef members[] = {0, 1};
    for (uint32_t region = 0; region < REGIONS; region++)
        OTF2_GlobalDefWriter_WriteRegion(out, region, region, region, EMPTY,
                                         OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER, 0, EMPTY, 0,
                                         0);
    OTF2_GlobalDefWriter_WriteAttribute(out, 0, ITERATION, EMPTY, OTF2_TYPE_UINT64);
    OTF2_GlobalDefWriter_WriteAttribute(out, 1, WATTS, EMPTY, OTF2_TYPE_FLOAT);
    OTF2_GlobalDefWriter_WriteAttribute(out, 2, THREAD, EMPTY, OTF2_TYPE_STRING);
    for (uint32_t member = 0; member < 2; member++)
        OTF2_GlobalDefWriter_WriteMetricMember(
            out, member, CYCLES + member, EMPTY, OTF2_METRIC_TYPE_OTHER, OTF2_METRIC_ABSOLUTE_POINT,
            member ? OTF2_TYPE_DOUBLE : OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, EMPTY);
    OTF2_GlobalDefWriter_WriteMetricClass(out, 0, 2, members, OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_CPU);
    OTF2_GlobalDefWriter_WriteParameter(out, 0, ITERATION, OTF2_PARAMETER_TYPE_INT64);
    OTF2_GlobalDefWriter_WriteCallingContext(out, 0, MAIN, OTF2_UNDEFINED_SOURCE_CODE_LOCATION,
                                             OTF2_UNDEFINED_CALLING_CONTEXT);
    OTF2_GlobalDefWriter_WriteCallingContext(out, 1, SOLVE, OTF2_UNDEFINED_SOURCE_CODE_LOCATION, 0);
    OTF2_GlobalDefWriter_WriteInterruptGenerator(out, 0, TIMER, OTF2_INTERRUPT_GENERATOR_MODE_TIME,
                                                 OTF2_BASE_DECIMAL, -3, 1);
}

int main(int argc, char **argv) {
    if (argc < 4)
        return fputs("usage: write_otf2 DIRECTORY RANKS STEPS [rich [threads]]\n", stderr), 2;
    uint32_t ranks = (uint32_t)strtoul(argv[2], NULL, 10);
    uint64_t steps = strtoull(argv[3], NULL, 10), end = START;
    bool rich = argc > 4 && !strcmp(argv[4], "rich");
    OTF2_Archive *archive = OTF2_Archive_Open(
        argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
        OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    if (!ranks || OTF2_Archive_SetSerialCollectiveCallbacks(archive) != OTF2_SUCCESS) return 1;
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        timeline line = {OTF2_Archive_GetEvtWriter(archive, rank),
                         OTF2_AttributeList_New(),
                         rank,
                         ranks,
                         START,
                         rank};
        for (uint64_t step = 0; step < steps; step++) {
            write_step(&line, step);
            if (rich) write_rare_events(&line, step);
        }
        OTF2_AttributeList_Delete(line.attributes);
        OTF2_Archive_CloseEvtWriter(archive, line.out);
        write_local_definitions(archive, &line);
        if (line.time > end) end = line.time;
    }
    OTF2_GlobalDefWriter *out = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(out, TICKS_PER_SECOND, START, end - START,
                                              OTF2_UNDEFINED_TIMESTAMP);
    for (uint32_t i = 0; i < STRINGS; i++) OTF2_GlobalDefWriter_WriteString(out, i, strings[i]);
    define_ranks(out, ranks, steps * (EVENTS_IN_STEP + (rich ? RICH_EVENTS : 0)), argc > 5);
    define_the_rest(out);
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
