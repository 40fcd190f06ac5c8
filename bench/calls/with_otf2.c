#include <stdio.h>

#include "calls/calls.h"
#include "support/measure.h"
#include "support/otf2_archive.h"

void write_otf2(const call_trace *trace, const char *directory) {
    OTF2_Archive *archive = archive_open(directory);
    OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, 0);
    uint64_t time = FIRST_TIME;
    for (const call *own = trace->calls, *end = own + trace->count; own < end; own++) {
        time += own->delta;
        if (own->is_exit)
            OTF2_EvtWriter_Leave(writer, NULL, time, own->function);
        else
            OTF2_EvtWriter_Enter(writer, NULL, time, own->function);
    }
    OTF2_Archive_CloseEvtWriter(archive, writer);
    archive_close(archive, 1, (uint32_t)trace->functions, time);
}

static OTF2_CallbackCode on_enter(OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position,
                                  void *sum, OTF2_AttributeList *attributes,
                                  OTF2_RegionRef region) {
    (void)location, (void)position, (void)attributes;
    answer_add(sum, time, region + 1);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_leave(OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position,
                                  void *sum, OTF2_AttributeList *attributes,
                                  OTF2_RegionRef region) {
    (void)location, (void)position, (void)attributes, (void)region;
    answer_add(sum, time, 0);
    return OTF2_CALLBACK_SUCCESS;
}

/* Through the reader of one location, which is faster than the global one. */
answer read_otf2(const char *directory) {
    char anchor[4096];
    snprintf(anchor, sizeof anchor, "%s/traces.otf2", directory);
    OTF2_Reader *reader = OTF2_Reader_Open(anchor);
    require(reader, anchor);
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    OTF2_Reader_SelectLocation(reader, 0);
    OTF2_Reader_OpenEvtFiles(reader);
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, 0);
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    answer sum = {0};
    uint64_t count;
    OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, &sum);
    OTF2_Reader_ReadAllLocalEvents(reader, events, &count);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    OTF2_Reader_Close(reader);
    return sum;
}
