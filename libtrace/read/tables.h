/* Pages definitions in: the index finds a table, and a cache that all files share keeps it. */
#ifndef READ_TABLES_H
#define READ_TABLES_H

#include "read/trace.h"

/* `definition` is NULL for an entry that does not decode, and valid only during the call. */
typedef void definition_visitor(void *context, const tb_definition *definition);

/* False if the table as a whole does not decode. `visit` may be NULL. */
bool table_each(trace *source, const frame *table, definition_visitor *visit, void *context);

/* Each entry of a section once, by id, without disturbing the cache. */
void section_each(trace *source, uint32_t section, definition_visitor *visit, void *context);

bool trace_lookup(trace *source, uint32_t section, uint32_t id, tb_definition *definition);
bool trace_lookup_next(trace *source, uint32_t section, uint32_t id, tb_definition *definition);

/* As trace_lookup, for an id that the file itself uses: failing is a loss, and is told. */
bool trace_lookup_used(trace *source, uint32_t section, uint32_t id, tb_definition *definition);

table_ref table_ref_of(const frame *table);

/* By section and id, with copies of a table counted in one. */
void table_refs_sort(table_refs *refs);

/* After audit_whole: each range of ids that is missing, and the entries that do not decode. For
 * those, the range gives only their number, and `position` their table. */
void each_lost_definition(const trace *source,
                          void (*visit)(void *context, uint32_t section, tb_range ids,
                                        uint64_t position),
                          void *context);

void tables_free(trace *source);
void table_cache_free(shelf *owner);

#endif
