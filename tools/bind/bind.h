/* Binding the addresses of one clean file, and appending what was found. */
#ifndef TOOLS_BIND_BIND_H
#define TOOLS_BIND_BIND_H

#include "bind/finalize.h"
#include "bind/origins.h"

/* Adds to `totals`. `homeless` counts the addresses that lie in no module. */
tb_status bind_file(origins *set, const char *path, finalize_totals *totals, uint64_t *homeless,
                    tb_error *error);

#endif
