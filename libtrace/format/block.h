/* A decoded events frame (spec/events.md). block_builder.h is its encoder. */
#ifndef FORMAT_BLOCK_H
#define FORMAT_BLOCK_H

#include "format/blobs.h"
#include "format/part.h"
#include "format/sites.h"
#include "format/stacks.h"

typedef struct {
    run_header header;
    uint64_t *times;
    const uint16_t *tokens;
    tb_value *values;
    tb_open_span *open; /* outermost first */
} block_run;

/* A zeroed one is ready, and it can be used again. */
typedef struct {
    ARRAY_OF(block_run) runs;
    site_decoder sites;
    uint32_t highest[SECTION_SLOTS]; /* id that it refers to, in each section */

    byte_array decoded;
    ARRAY_OF(uint16_t) tokens;
    ARRAY_OF(uint64_t) times;
    ARRAY_OF(tb_value) values;
    ARRAY_OF(tb_open_span) open;
    ARRAY_OF(uint64_t) last_values;
    ARRAY_OF(uint32_t) last_values_of;
    stack_decoder stacks;
    blob_decoder blobs;
} block;

/* False if the payload breaks a rule, or the budget is exhausted. */
bool block_decode(block *out, unpacker *with, const frame *source);
void block_free(block *out, budget *memory);

#endif
