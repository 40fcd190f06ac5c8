/* The baseline for whatever reads a trace and writes one: libotf2 at its best on both sides. It
 * copies calls and messages as they are, maps no ids and corrects no times.
 * Usage: copy_otf2 ANCHOR DIRECTORY. Prints how many records it read. */
#include <inttypes.h>
#include <stdio.h>

#include "support/measure.h"
#include "support/otf2_archive.h"

/* A callback that gives its record to the writer's function of the same name. */
#define COPY(record, parameters, ...)                                                              \
    static OTF2_CallbackCode copy_##record(OTF2_LocationRef location, OTF2_TimeStamp time,         \
                                           uint64_t position, void *writer,                        \
                                           OTF2_AttributeList *attributes UNWRAP parameters) {     \
        (void)location, (void)position;                                                            \
        require(OTF2_EvtWriter_##record(writer, attributes, __VA_ARGS__) == OTF2_SUCCESS,          \
                #record);                                                                          \
        return OTF2_CALLBACK_SUCCESS;                                                              \
    }
#define UNWRAP(...) __VA_ARGS__

COPY(Enter, (, OTF2_RegionRef region), time, region)
COPY(Leave, (, OTF2_RegionRef region), time, region)
COPY(MpiSend, (, uint32_t peer, OTF2_CommRef group, uint32_t tag, uint64_t bytes), time, peer,
     group, tag, bytes)
COPY(MpiRecv, (, uint32_t peer, OTF2_CommRef group, uint32_t tag, uint64_t bytes), time, peer,
     group, tag, bytes)
COPY(MpiCollectiveBegin, (), time)
COPY(MpiCollectiveEnd,
     (, OTF2_CollectiveOp operation, OTF2_CommRef group, uint32_t root, uint64_t sent,
      uint64_t received),
     time, operation, group, root, sent, received)

static OTF2_EvtReaderCallbacks *copying_callbacks(void) {
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, copy_Enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, copy_Leave);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, copy_MpiSend);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, copy_MpiRecv);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback(callbacks, copy_MpiCollectiveBegin);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, copy_MpiCollectiveEnd);
    return callbacks;
}

int main(int argc, char **argv) {
    OTF2_Reader *reader = argc == 3 ? OTF2_Reader_Open(argv[1]) : NULL;
    require(reader, "usage: copy_otf2 ANCHOR DIRECTORY");
    OTF2_Archive *copy = archive_open(argv[2]);
    OTF2_EvtReaderCallbacks *callbacks = copying_callbacks();
    uint64_t locations = 0, records = 0;
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    OTF2_Reader_GetNumberOfLocations(reader, &locations);
    for (uint64_t i = 0; i < locations; i++) OTF2_Reader_SelectLocation(reader, i);
    OTF2_Reader_OpenEvtFiles(reader);
    for (uint64_t i = 0, count = 0; i < locations; i++, records += count) {
        OTF2_EvtReader *from = OTF2_Reader_GetEvtReader(reader, i);
        OTF2_EvtWriter *to = OTF2_Archive_GetEvtWriter(copy, i);
        OTF2_EvtReader_ApplyMappingTables(from, false);
        OTF2_EvtReader_ApplyClockOffsets(from, false);
        OTF2_Reader_RegisterEvtCallbacks(reader, from, callbacks, to);
        require(OTF2_Reader_ReadAllLocalEvents(reader, from, &count) == OTF2_SUCCESS, argv[1]);
        OTF2_Reader_CloseEvtReader(reader, from);
        OTF2_Archive_CloseEvtWriter(copy, to);
    }
    archive_close(copy, (uint32_t)locations, 0, 0);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    OTF2_Reader_Close(reader);
    printf("%" PRIu64 "\n", records);
    return 0;
}
