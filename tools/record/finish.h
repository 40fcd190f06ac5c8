/* Finalizing the files of one recorder, which other ranks' files may stand beside. */
#ifndef TOOLS_RECORD_FINISH_H
#define TOOLS_RECORD_FINISH_H

#include "record/command.h"
#include "record/result.h"

typedef struct {
    size_t still_written; /* files that were left alone, because their processes live */
    bool failed;
    int interruptions; /* signals so far; the third gives up binding */
} finishing;

/* Repairs the files, and binds them through the tbfinalize beside this program. */
void finish_files(const result *out, command *child, finishing *progress);

#endif
