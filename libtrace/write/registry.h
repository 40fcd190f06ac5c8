/* Gives definitions their ids, and writes them as tables: once before their first use, and once
 * more far away. One thread at a time may call it. */
#ifndef WRITE_REGISTRY_H
#define WRITE_REGISTRY_H

#include "format/definition.h"
#include "write/appender.h"
#include "write/journal_file.h"

enum { MOST_UNREPEATED = 256 };

typedef struct {
    /* Set by its owner; the rest starts zeroed. */
    appender *out;
    journal_file *journal; /* NULL if the definitions need not survive a kill */
    packer packing;
    _Atomic uint32_t highest[SECTION_SLOTS];
    uint32_t stopped_sections; /* bits: these take no new entries, but recent ones keep their ids */

    struct registry_pages *pages;
    uint64_t hash_seed;
    size_t pending_words;
    uint64_t commit;
    uint32_t pending_sections;      /* bits */
    uint32_t tabled[SECTION_SLOTS]; /* pending ids up to these were written before a failure */
    uint64_t unrepeated[MOST_UNREPEATED];
    size_t tables_written, tables_repeated;
    budget memory;
    byte_array read_back;
    int failure; /* why the last definition was refused: an errno */
} registry;

/* These give 0 or an errno. */
int registry_start(registry *names);
int registry_flush(registry *names);

/* Flushes, and writes the second copies that are still due. */
int registry_finish(registry *names);

/* Goes on in a forked child's file: copies what the child may use from the parent's. */
int registry_inherit(registry *names, appender *out, journal_file *journal);

/* The id, or 0. */
uint32_t registry_define(registry *names, const tb_definition *definition);
void registry_free(registry *names);

/* Whether tb_define and tb_amend take such an entry; if not, fills `error`. */
bool definition_is_open_to_callers(const tb_definition *definition, tb_error *error);

/* Tells why registry_define gave 0. */
tb_status registry_tell_failure(const registry *names, uint32_t section, tb_error *error);

/* Calls `visit` for the first copy of each table in `sections` (bits) that `from` has written. */
int each_written_table(const appender *from, uint32_t sections,
                       int (*visit)(void *context, const frame *table), void *context);

#endif
