/* Results whose samples are at chosen addresses, and what those read as afterwards. */
#ifndef TESTS_BIND_TRACES_H
#define TESTS_BIND_TRACES_H

#include <stdio.h>
#include <tracebook.h>

#include "support/harness.h"

#define LOAD_BIAS UINT64_C(0x7f1200000000)

/* Builds programs/subject.cpp with a compiler and its flags. */
void build_subject(const char *compiler, const char *output);

/* The code of an ELF file, as if it were loaded at LOAD_BIAS from its absolute path. */
tb_module module_of(const char *binary);

/* The link-time address of a symbol. */
uint64_t address_of(const char *binary, const char *symbol);

typedef struct {
    tb_writer *writer;
    tb_stream *stream;
    uint64_t time;
} trace;

/* Its one stream belongs to process `pid`, or to the calling one if that is 0. */
trace trace_begin(const char *result, uint64_t pid, tb_module module);
void trace_sample(trace *out, uint64_t address);
void trace_end(trace *out);

/* A sample at each instruction of the functions in `binary`; lists them in the file `addresses`. */
void trace_all_code(const char *result, const char *binary, tb_module module);

enum { WITH_FUNCTIONS = 1, WITH_LINES = 2 };

/* Each frame of the result, innermost inlined call first, a line each: "FUNCTION", "FILE:LINE" or
 * both. An unbound one is its name. "?" follows an unverified one. */
const char *frames_of(const char *result, unsigned what);

#endif
