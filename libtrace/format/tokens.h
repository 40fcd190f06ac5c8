/* The column that gives each event's site (spec/events.md). */
#ifndef FORMAT_TOKENS_H
#define FORMAT_TOKENS_H

#include "base/bytes.h"

/* Works in place: the empty `out` starts with `count` little-endian 16-bit tokens, and has room for
 * 64 more. */
void tokens_encode(sink *out, size_t count, size_t sites);

bool tokens_decode(cursor *in, uint16_t *tokens, size_t count, size_t sites);

#endif
