/* The distinct code addresses of a file. */
#ifndef TOOLS_BIND_SCAN_H
#define TOOLS_BIND_SCAN_H

#include <tracebook.h>

typedef struct {
    uint64_t address, offset; /* in the process, and in the module's file */
    uint32_t module;          /* 0 if the address lies in none */
    uint32_t location;        /* what it is already bound to, or 0 */
    uint32_t flags;           /* of that binding */
    uint32_t source;          /* for the caller */
} code_address;

/* If they do not all fit in memory, each pass over the file takes the lowest that are left. */
typedef struct {
    code_address *items; /* by module, then address */
    size_t count;
    code_address next; /* where the next pass starts; zero at first */
    bool has_more;
} address_list;

/* Reads all batches of `reader`, which has one file. The caller frees `list->items`. */
void scan_addresses(tb_reader *reader, size_t memory, address_list *list);

#endif
