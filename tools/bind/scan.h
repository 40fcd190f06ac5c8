/* The distinct code addresses of a file. */
#ifndef TOOLS_BIND_SCAN_H
#define TOOLS_BIND_SCAN_H

#include "bind/origins.h"
#include "containers/sorter.h"

typedef struct {
    uint64_t address, offset; /* in the process, and in the module's file */
    uint32_t origin;          /* as from origin_of_module */
    uint32_t module;          /* 0 if the address lies in none */
    uint32_t location;        /* what it is already bound to, or 0 */
    uint32_t flags;           /* of that binding */
} code_address;

typedef struct {
    sorter *all;
    sort_scan *order;
    uint64_t taken, total; /* for progress; an address may count several times in both */
} address_list;

/* Reads all batches of `reader`, which has one file. */
address_list scan_addresses(tb_reader *reader, origins *set, size_t memory);

/* By origin, then offset. False at the end. */
bool addresses_next(address_list *list, code_address *next);

void addresses_free(address_list *list);

#endif
