/* Fatal faults: each becomes a stream of the recorder's file with one event and a description. */
#ifndef TOOLS_RECORD_FAULTS_H
#define TOOLS_RECORD_FAULTS_H

#include "record/result.h"

void fault_write(tb_writer *writer, uint32_t process, const fault_note *note);

/* Takes in the notes that traced processes have left. True if one tells of a stack overflow. */
bool faults_collect(const result *out);

/* Once the recorder's file is finalized: adds each fault's last frames to its description, by
 * name, and says it. */
void faults_describe(const result *out);

#endif
