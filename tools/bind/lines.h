/* Source lines and inlined calls, from DWARF. */
#ifndef TOOLS_BIND_LINES_H
#define TOOLS_BIND_LINES_H

#include <elfutils/libdw.h>

enum { DEEPEST_INLINING = 256 };

/* Any of the texts may be NULL. They live as long as the DWARF. */
typedef struct {
    const char *function; /* mangled */
    const char *file;
    uint32_t line;
} source_frame;

typedef struct {
    source_frame frames[DEEPEST_INLINING]; /* the real function first, then what is inlined in it */
    size_t count;
    const char *directory; /* that relative file names start from */
} source_chain;

typedef struct line_index line_index;

line_index *lines_open(Dwarf *dwarf);
void lines_close(line_index *index);

/* Leaves `chain` empty if the DWARF does not cover `address`. */
void lines_find(line_index *index, uint64_t address, source_chain *chain);

#endif
