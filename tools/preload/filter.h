/* --include and --exclude, applied to the symbols of one module. */
#ifndef TOOLS_PRELOAD_FILTER_H
#define TOOLS_PRELOAD_FILTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t *addresses; /* sorted */
    size_t count;
} function_set;

typedef struct {
    function_set included, excluded;
    bool only_included;
} function_filter;

/* `bias` is how far from its linked addresses the file is loaded. */
void filter_load(function_filter *filter, const char *path, uintptr_t bias);
bool filter_wants(const function_filter *filter, uintptr_t function);
void filter_free(function_filter *filter);

#endif
