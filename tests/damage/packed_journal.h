/* A journal without its idle slots and unused words, in which nothing has a checksum yet: any
 * change to it unpacks to a journal that lies. */
#ifndef TESTS_DAMAGE_PACKED_JOURNAL_H
#define TESTS_DAMAGE_PACKED_JOURNAL_H

#include "damage/image.h"

image journal_pack(image journal);

/* The boot word 1 stands for this boot. */
image journal_unpack(image packed);

/* Saves a file that may have a packed journal after it. */
void packed_result_save(const char *path, image both);

/* Where that journal starts, or the size. */
size_t packed_journal_start(image both);

#endif
