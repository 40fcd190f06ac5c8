/* What the targets for the library share. */
#ifndef FUZZ_WORKPLACE_H
#define FUZZ_WORKPLACE_H

#include "damage/image.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* In a directory of its own, in memory. Valid for the next four calls. */
const char *workplace_path(const char *name);

/* Removes a directory and its files. */
void workplace_clear(const char *directory);

/* Aborts, unless `broken` is NULL. */
void require_kept(const char *broken);

/* An input is a file, which a packed journal may follow. Most changes leave good checksums, so
 * that they reach the decoders. Of 8 changes, `journal_share` go to the journal. */
size_t mutate_result(uint8_t *data, size_t size, size_t capacity, unsigned seed,
                     unsigned journal_share);

#endif
