/* Where names come from. Modules of any process or file that map the same binary share an origin,
 * which is opened when it is first asked, and closed again when memory runs short. */
#ifndef TOOLS_BIND_ORIGINS_H
#define TOOLS_BIND_ORIGINS_H

#include "bind/binary.h"
#include "containers/array.h"
#include "containers/id_map.h"

typedef struct {
    char *path;  /* as recorded; for a JIT, the name of its map */
    char *trace; /* for a JIT, the file of its process */
    tb_bytes build_id;
    uint32_t kind;
    bool same_host, same_boot; /* as this machine, now */

    enum { ORIGIN_CLOSED, ORIGIN_OPEN, ORIGIN_MISSING } state;
    binary *binary;
    symbol_table jit;
    char *found;   /* the file that names came from */
    char *trouble; /* why there is no such file, and the next step */
    bool refused;  /* a file was there, but must not be used */
    bool searched; /* the user pointed to it */
    bool has_debug_information;
    uint64_t unbound, unverified;
} origin;

typedef struct {
    ARRAY_OF(origin) all;
    id_map by_key;
    const char *const *search_dirs;
    locator *where;
    size_t memory;
    size_t settled_memory; /* in use just after the last origin was opened */
    unsigned open_count, questions;
    struct running_kernel *kernel;
    bool same_host, same_boot; /* of the current file */
} origins;

void origins_open(origins *set, const char *const *search_dirs, size_t memory);
void origins_close(origins *set);

/* Call it before asking about the modules of `file`. */
void origins_enter_file(origins *set, tb_file *file);

#define NO_ORIGIN UINT32_MAX

/* The index in `all` for a module; NO_ORIGIN if that is 0 or lost. */
uint32_t origin_of_module(origins *set, tb_file *file, uint32_t module);

/* Fills `chain`, which is valid until the next call, and gives the binding's TB_SYMBOL_ flags. */
uint32_t origin_describe(origins *set, origin *from, const tb_module *module, uint64_t address,
                         source_chain *chain);

#endif
