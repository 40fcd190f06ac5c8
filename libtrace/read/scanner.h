/* Goes through a file's bytes without the index, telling frames from bad stretches. */
#ifndef READ_SCANNER_H
#define READ_SCANNER_H

#include "read/window.h"

typedef struct {
    window view;
    uint64_t at;
    uint64_t claimed_to; /* by frames whose payload was bad */
    bool decode;
    block decoded;
} scanner;

typedef struct {
    fault stretch; /* `broken` is RULE_READABLE for a frame */
    frame found;
    summary contents;
} finding;

scanner scanner_start(trace *source, uint64_t from, bool decode);
bool scanner_next(scanner *scan, finding *next);
void scanner_free(scanner *scan);

#endif
