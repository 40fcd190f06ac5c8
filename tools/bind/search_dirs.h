/* --search-dir: where binaries that have moved are looked for, by binding and by unwinding. */
#ifndef TOOLS_BIND_SEARCH_DIRS_H
#define TOOLS_BIND_SEARCH_DIRS_H

#include <argp.h>

/* An argp child that needs no input. */
extern const struct argp search_dirs_parser;

/* Those of the command line; ends with NULL. */
const char *const *search_dirs(void);

#endif
