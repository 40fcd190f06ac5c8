#ifndef TESTS_SHIP_TRANSCRIPT_H
#define TESTS_SHIP_TRANSCRIPT_H

#include <stdio.h>
#include <tracebook.h>

/* Prints what the library reads from one file, in the words of spec/decoder/README.md. There is a
 * footer line only if the file is clean. */
tb_verdict print_transcript(const char *path, FILE *out);

#endif
