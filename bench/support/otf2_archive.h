/* libotf2 at its best: 1 MiB chunks, each flushed as it fills. */
#ifndef BENCH_SUPPORT_OTF2_ARCHIVE_H
#define BENCH_SUPPORT_OTF2_ARCHIVE_H

#include <otf2/otf2.h>

OTF2_Archive *archive_open(const char *directory);

/* Defines the locations and regions, and closes. The event writers are closed already. */
void archive_close(OTF2_Archive *archive, uint32_t locations, uint32_t regions, uint64_t last_time);

#endif
