/* A coarse clock gives few distinct time deltas. Then the three usual ones take two bits each,
 * which leaves the codec a quarter of the bytes, and lets it see their order (spec/events.md). */
#ifndef FORMAT_USUAL_H
#define FORMAT_USUAL_H

#include "base/bytes.h"

enum { USUAL_STRIDE = 32 }; /* deltas to a word of codes */

/* Leaves only the other deltas in `deltas`, or changes nothing if that is not worth it. Both need
 * room for a lap more. */
void usual_encode(sink *out, sink *deltas);

/* Gives back all `count` deltas. `deltas` has room for a stride more. */
bool usual_decode(cursor *in, cursor *others, uint8_t *deltas, size_t count);

#endif
