/* An OTF2 archive being written, and its definitions. Each is written when it is first needed. */
#ifndef TOOLS_EXPORT_OTF2_ARCHIVE_H
#define TOOLS_EXPORT_OTF2_ARCHIVE_H

#include <otf2/otf2.h>

#include "events/nested.h"
#include "events/saved_event.h"
#include "export/export.h"
#include "export/frames.h"

/* A chunk, and the buffer that libotf2 gives each file. */
enum { OTF2_WRITER_COST = 4608 << 10 };

/* The ranks must fit one definition, and so one chunk. */
enum { OTF2_MOST_RANKS = 1 << 18 };

typedef struct {
    const export_job *job;
    OTF2_Archive *files;
    OTF2_GlobalDefWriter *definitions;
    dictionary strings, hosts, processes, attributes, metrics, contexts, generators, groups;
    frame_table frames; /* a position is a region */
    uint64_t locations;
    ARRAY_OF(OTF2_LocationRef) ranks;
    ARRAY_OF(struct message_group {
        OTF2_StringRef name;
        char *members;
    })
    message_groups;
    uint64_t start, end;
} otf2_archive;

void archive_open(otf2_archive *archive, const export_job *job);
void archive_close(otf2_archive *archive);

/* Ends the tool unless the call succeeded. */
void archive_require(const otf2_archive *archive, OTF2_ErrorCode result);

OTF2_EvtWriter *archive_open_location(otf2_archive *archive);
void archive_close_location(otf2_archive *archive, const lane *on, OTF2_EvtWriter *writer);

OTF2_StringRef archive_string(otf2_archive *archive, tb_bytes text);
OTF2_AttributeRef archive_attribute(otf2_archive *archive, const char *name, OTF2_Type type);
OTF2_MetricRef archive_metric(otf2_archive *archive, tb_bytes name, OTF2_Type type);
OTF2_InterruptGeneratorRef archive_generator(otf2_archive *archive, tb_bytes name);

OTF2_CallingContextRef archive_context(otf2_archive *archive, OTF2_CallingContextRef parent,
                                       OTF2_RegionRef region);

/* The one parameter: its value is the name of an instant. */
enum { INSTANT_PARAMETER = 0 };

/* In ranks.c. */
void archive_note_rank(otf2_archive *archive, int64_t rank, OTF2_LocationRef location);
OTF2_CommRef archive_communicator(otf2_archive *archive, tb_file *file, tb_bytes name);
void archive_write_ranks(otf2_archive *archive);

#endif
