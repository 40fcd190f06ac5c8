/* Turns journal records into the payload of an events frame (spec/events.md). */
#ifndef FORMAT_BLOCK_BUILDER_H
#define FORMAT_BLOCK_BUILDER_H

#include "format/part.h"
#include "format/track.h"

typedef struct block_builder block_builder;

/* The spans of the tracks come from `memory`. */
block_builder *builder_new(budget *memory, tb_codec codec);
void builder_free(block_builder *builder);

bool builder_is_empty(const block_builder *builder);

/* If so, nothing may be added before builder_reset. */
bool builder_is_full(const block_builder *builder);

/* Adds records from at most one slot, and gives the words taken: maybe not all. It is 0 only if
 * the first record is not valid or memory has run out. */
size_t builder_add(block_builder *builder, track *line, const uint64_t *words, size_t length);

/* Must come before the last track that was added to changes or goes away. */
void builder_end_run(block_builder *builder);

/* The payload, with room for a frame header before it. Stays the same until builder_reset. */
sink builder_finish(block_builder *builder);
void builder_reset(block_builder *builder);

#endif
