/* C++ names take kilobytes, and each is in many call paths. So a path has only the start and the
 * hash of a long name, and the findings spell it out once. */
#ifndef TOOLS_REPORT_SPELLINGS_H
#define TOOLS_REPORT_SPELLINGS_H

#include "report/findings.h"

/* Adds the name if it is long, and gives the hash for key_path_name. */
uint64_t spellings_add(table *findings, key *scratch, tb_bytes name);
void key_path_name(key *k, tb_bytes name, uint64_t hash);

typedef struct {
    uint64_t hash, offset;
} spelling;

/* Names stay in memory while they fit, and the rest go to a file. */
typedef struct {
    ARRAY_OF(spelling) index; /* by hash, and one more for the end */
    key held, fetched;
    spill rest;
} spellings;

void spellings_load(spellings *all, table *findings, size_t memory);
void spellings_free(spellings *all);

/* A NUL follows it. Valid until the next call. */
tb_bytes take_path_name(tb_bytes *rest, spellings *all);

#endif
