/* The modules that traced functions lie in. */
#ifndef TOOLS_PRELOAD_CODE_H
#define TOOLS_PRELOAD_CODE_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the filters want the function. The first one in a module puts that on record, so
 * dlopen, which behaves by who calls it, needs no wrapper. */
bool code_is_wanted(uintptr_t function);

#endif
