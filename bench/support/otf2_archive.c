#include "support/otf2_archive.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/measure.h"

enum { EVENT_CHUNK = 1 << 20, DEFINITION_CHUNK = 4 << 20 };

static OTF2_FlushType always_flush(void *user, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final) {
    (void)user, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

typedef struct {
    bool lent;
    _Alignas(16) char bytes[];
} chunk;

/* One chunk a buffer, used again and again: a refusal makes the library flush. */
static void *lend_chunk(void *user, OTF2_FileType type, OTF2_LocationRef location, void **buffer,
                        uint64_t size) {
    (void)user, (void)type, (void)location;
    if (!*buffer) *buffer = calloc(1, sizeof(chunk) + size);
    chunk *own = *buffer;
    if (!own || own->lent) return NULL;
    own->lent = true;
    return own->bytes;
}

static void take_chunk_back(void *user, OTF2_FileType type, OTF2_LocationRef location,
                            void **buffer, bool final) {
    (void)user, (void)type, (void)location;
    if (*buffer) ((chunk *)*buffer)->lent = false;
    if (final) free(*buffer);
}

OTF2_Archive *archive_open(const char *directory) {
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, take_chunk_back};
    OTF2_Archive *archive =
        OTF2_Archive_Open(directory, "traces", OTF2_FILEMODE_WRITE, EVENT_CHUNK, DEFINITION_CHUNK,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    require(archive, "opening an OTF2 archive");
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    return archive;
}

void archive_close(OTF2_Archive *archive, uint32_t locations, uint32_t regions,
                   uint64_t last_time) {
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_GlobalDefWriter *global = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(global, 1000000000, 0, last_time,
                                              OTF2_UNDEFINED_TIMESTAMP);
    OTF2_GlobalDefWriter_WriteString(global, 0, "main");
    for (uint32_t i = 0; i < regions; i++) {
        char name[32];
        snprintf(name, sizeof name, "function_%u", i);
        OTF2_GlobalDefWriter_WriteString(global, i + 1, name);
        OTF2_GlobalDefWriter_WriteRegion(global, i, i + 1, i + 1, 0, OTF2_REGION_ROLE_FUNCTION,
                                         OTF2_PARADIGM_COMPILER, OTF2_REGION_FLAG_NONE, 0, 0, 0);
    }
    OTF2_GlobalDefWriter_WriteSystemTreeNode(global, 0, 0, 0, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteLocationGroup(global, 0, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
    for (uint32_t i = 0; i < locations; i++)
        OTF2_GlobalDefWriter_WriteLocation(global, i, 0, OTF2_LOCATION_TYPE_CPU_THREAD, 0, 0);
    require(OTF2_Archive_Close(archive) == OTF2_SUCCESS, "closing an OTF2 archive");
}
